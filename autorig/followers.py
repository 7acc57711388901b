"""Loose pieces that grow on the face: lashes, brows and beards. Each vertex goes where the skin takes its root."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ..support.arrays import Bools, Floats, Ints
from .eyes import Socket
from .head import Head
from .mesh import Mesh

TOUCHING = 0.06
FACE_BOX = np.array([[-1.35, -4.5, -1.35], [1.35, 0.75, 1.5]])  # on the template; hair, glasses and collars leave it
LASH_ROOT = 0.13  # in widths of the eye, from the lid's edge


@dataclass(frozen=True)
class Followers:
    pieces: Bools
    vertices: Ints
    weights: sparse.csr_matrix  # (vertices, skin)


@dataclass(frozen=True)
class Lashes(Followers):
    reach: Floats  # (vertices, 3) from its root


def find_lashes(head: Head, socket: Socket, free: Bools) -> Lashes:
    pieces, opening, width = head.pieces, socket.opening, socket.opening.width
    upper, lower = opening.upper, opening.lower
    places = np.vstack([upper.places, lower.places]) @ socket.turn
    distances, nearest = KDTree(places).query(head.mesh.points, distance_upper_bound=1.2 * width)
    closest = pieces.least(distances)
    lashes = free & (closest < LASH_ROOT * width) & (pieces.mean(distances) < 0.45 * width)
    vertices = pieces.vertices(lashes)
    rooted = (distances < (closest + LASH_ROOT * width * (pieces.sizes / width).clip(0.1, 1))[pieces.of])[vertices]
    own, count = head.mesh.part(vertices), len(upper.places)
    on_lower, along = np.divmod(nearest[vertices[_roots(own, rooted)]], count)
    # Evened out, or a card of lashes would crumple at the eye's corner.
    on_lower, along = (own.smoothed(each, np.ones(len(each), bool), 0.12 * width) for each in (on_lower, along))
    roots = count * (on_lower > 0.5) + along.round().astype(int)
    corners = socket.vertices[np.vstack([upper.corners, lower.corners])[roots]]
    weights = _weights(corners, np.vstack([upper.weights, lower.weights])[roots], head.skin)
    return Lashes(lashes, vertices, weights, head.mesh.points[vertices] - places[roots])


def find_facial_hair(head: Head, free: Bools) -> Followers:
    """With whatever else sits on the face and stays within it, such as a nose ring or a cartoon's nose."""
    pieces, places = head.pieces, head.on_template
    within = free & ((pieces.least(places) > FACE_BOX[0]) & (pieces.greatest(places) < FACE_BOX[1])).all(axis=1)
    x, y, z = pieces.middle(places).T
    on_brows = (np.abs(x) < 0.95) & (y < 0.6) & (z > -0.35)
    within &= on_brows | (pieces.greatest(places[:, 1]) < -0.1)
    is_double = _doubles_skin(head, free)
    vertices = pieces.vertices(within | is_double)
    distances = np.full(len(places), np.inf)
    corners, weights, distances[vertices] = _closest(head, head.mesh.points[vertices])
    closest = pieces.least(distances)
    on_face = pieces.least(np.where(places[:, 1] > -2, distances, np.inf)) < TOUCHING
    # A brow lies flat on the skin, which a lock of the fringe and a pair of glasses do not.
    grown = within & on_face & ((pieces.greatest(places[:, 1]) < -0.1) | (pieces.mean(distances) < TOUCHING))
    grown |= is_double
    kept = grown[pieces.of[vertices]]
    rooted = (distances < (closest + 0.1 * pieces.sizes.clip(0.1, 1))[pieces.of])[vertices[kept]]
    roots = np.flatnonzero(kept)[_roots(head.mesh.part(vertices[kept]), rooted)]
    return Followers(grown, vertices[kept], _weights(corners[roots], weights[roots], head.skin))


def _doubles_skin(head: Head, free: Bools) -> Bools:
    """Of each piece: whether it lies close over the whole face, as a toon's outline or a level of detail does."""
    pieces, (x, y, z) = head.pieces, head.on_template.T
    central = (np.abs(x) < 0.9) & (np.abs(y + 0.5) < 1.1) & (z > -0.2)
    spans = free & (pieces.mean(central & (y > 0.2)) > 0) & (pieces.mean(central & (y < -1.2)) > 0)
    tried, is_close = np.flatnonzero(central & spans[pieces.of]), np.zeros(len(x), bool)
    is_close[tried] = _closest(head, head.mesh.points[tried])[2] < TOUCHING / 2
    return spans & (pieces.mean(is_close) > 0.7 * pieces.mean(central))


def _roots(mesh: Mesh, rooted: Bools) -> Ints:
    return mesh.nearest(np.flatnonzero(rooted))[1] if rooted.any() else np.zeros(0, int)


def _weights(corners: Ints, weights: Floats, skin: Mesh) -> sparse.csr_matrix:
    rows = np.arange(len(corners)).repeat(3)
    return sparse.csr_matrix((weights.ravel(), (rows, corners.ravel())), shape=(len(corners), len(skin.points)))


def _closest(head: Head, points: Floats) -> tuple[Ints, Floats, Floats]:
    """For each point, the corners and the weights of the nearest place on the outer skin, and how far that is."""
    skin = head.skin
    triangles = skin.triangles[head.mouth.inwardness[skin.triangles].min(axis=1) == 0]
    best = np.zeros((len(points), 3), int), np.zeros((len(points), 3)), np.full(len(points), np.inf)
    if not len(points):
        return best
    for candidates in KDTree(skin.points[triangles].mean(axis=1)).query(points, k=min(6, len(triangles)))[1].T:
        corners = skin.points[triangles[candidates]]
        a, b, c = (corners - points[:, None]).swapaxes(0, 1)
        areas = np.einsum("cpk,pk->pc", np.cross([b, c, a], [c, a, b]), np.cross(b - a, c - a)).clip(1e-18)
        weights = areas / areas.sum(axis=1, keepdims=True)
        distances = np.linalg.norm(np.einsum("pc,pck->pk", weights, corners) - points, axis=1)
        nearer = distances < best[2]
        for kept, new in zip(best, (triangles[candidates], weights, distances), strict=True):
            kept[nearer] = new[nearer]
    return best
