"""Finding an eye's ball and the edges of its lids. Lengths here are in widths of the eye."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial.transform import Rotation

from ..support.arrays import Bools, Floats, Ints
from .markers import EYE_MARKERS, row
from .mesh import Mesh
from .opening import Opening
from .pieces import Pieces, coverage
from .raster import Grid, Raster, fragments, rasterise

FORWARD_ENOUGH = np.radians(25)  # a human eye's outer corner lies that far behind the inner
SOCKET_DEPTH = 0.16
SHUT = 0.14  # lids that are one surface and no further apart were modelled shut


@dataclass(frozen=True)
class Socket:
    """An eye, in face space that is turned until the eye looks along Z."""

    turn: Floats  # (3, 3) from face space
    skin: Mesh  # around the eye
    vertices: Ints  # the numbers of those in the whole skin
    opening: Opening
    ball_pieces: Bools  # (pieces,) with the iris, the cornea and a highlight
    turning_pieces: Bools  # all of those, but for a white that is a flat or hollow backdrop
    ball: Raster
    pivot: Floats  # in face space itself

    @property
    def height(self) -> float:
        return float(self.opening.gap(self.opening.upper.places[:, 0]).max())

    @property
    def is_shut(self) -> bool:
        return self.opening.sealed and self.height < SHUT * self.opening.width


def find_socket(pieces: Pieces, skin: Mesh, markers: Floats, side: str) -> Socket:
    own = markers[[row(name, side) for name in EYE_MARKERS]]
    across = own[1] - own[0]
    slant = np.arctan(across[2] / across[0])
    turn = Rotation.from_euler("y", slant - np.clip(slant, -FORWARD_ENOUGH, FORWARD_ENOUGH)).as_matrix()
    own = own @ turn.T
    width, centre = abs(own[1, 0] - own[0, 0]), np.append(own[:2, 0].mean(), own[2:, 1:].mean(axis=0))
    radii = np.array([width, max(own[2, 1] - own[3, 1], 0.3 * width)]) / 2
    grid = Grid.around(centre, 1.8 * width, 2 * radii[1] + 0.9 * width, 160)
    out = np.hypot(*np.meshgrid((grid.x - centre[0]) / radii[0], (grid.y - centre[1]) / radii[1]))  # 1 on the lids

    turned = Mesh(skin.points @ turn.T, skin.triangles)
    vertices = turned.around(centre, 1.4 * max(width, 2 * radii[1]))
    patch, points = turned.part(vertices), pieces.mesh.points @ turn.T
    ball_pieces = _ball_pieces(pieces, points, centre, radii, grid, out)
    raster = rasterise(patch.points, patch.triangles, grid)
    ball = rasterise(points, pieces.triangles(ball_pieces), grid)

    sunk = (raster.bridged_depth(2 * radii[1] + 0.3 * width) - raster.depth) / width
    plain = ((ball.depth > raster.depth) | (sunk > 2 * SOCKET_DEPTH)) & (out < 1.9)
    # A shallow hollow, such as the white around a drawn iris, is believed only when there is nothing better.
    for seen in (plain, plain | ((sunk > SOCKET_DEPTH) & (out < 1.2))):
        regions = ndimage.label(seen)[0]
        hole = np.isin(regions, regions[out < 0.6]) & (regions > 0)
        if hole.any(axis=0).sum() * grid.pixel > 0.7 * width:
            break
    if hole.any(axis=0).sum() * grid.pixel > 0.5 * width and hole[out < 0.6].mean() > 0.3:
        opening = Opening.around(raster, hole)
    else:
        opening = Opening.drawn(raster, own[:2], own[2], own[3])
    largest = np.arange(len(ball_pieces)) == (pieces.sizes * ball_pieces).argmax()
    pivot = _sphere_centre(points[pieces.vertices(largest & ball_pieces)], width)
    turning = ball_pieces & ~largest if pivot is None and ball_pieces.sum() > 1 else ball_pieces
    pivot = centre - (0, 0, 0.55 * width) if pivot is None else pivot
    return Socket(turn, patch, vertices, opening, ball_pieces, turning, ball, pivot @ turn)


def _ball_pieces(pieces: Pieces, points: Floats, centre: Floats, radii: Floats, grid: Grid, out: Floats) -> Bools:
    """Those that fill the middle of the eye, or lie wholly in it. A lens is in front of the lids."""
    width, offsets = 2 * radii[0], pieces.middle(points) - centre
    near = (pieces.sizes < 3 * width) & (np.abs(offsets) < np.array([0.6, 0.6, 1.5]) * width).all(axis=1)
    near &= pieces.counts > 2
    triangles = pieces.triangles(near)
    found = fragments(points, triangles, grid)
    central = out.ravel()[found.pixel] < 0.6
    fills = coverage(pieces.of, triangles[found.triangle[central]], found.pixel[central]) > 0.4 * (out < 0.6).sum()
    balls = fills & (pieces.least(points[:, 2]) < centre[2] + 0.15 * width)
    within = pieces.greatest(np.linalg.norm((points - centre)[:, :2] / radii, axis=1)) < 0.8
    front = points[pieces.vertices(balls), 2].max(initial=-np.inf)
    return np.asarray(balls | (near & within & (pieces.least(points[:, 2]) < front + 0.1 * width)))


def _sphere_centre(ball: Floats, width: float) -> Floats | None:
    """None if it is flat or hollow."""
    if len(ball) < 5:
        return None
    middle = ball.mean(axis=0)
    terms = np.column_stack([2 * (ball - middle), np.ones(len(ball))])
    *offset, rest = np.linalg.lstsq(terms, ((ball - middle) ** 2).sum(axis=1), rcond=None)[0]
    radius, pivot = np.sqrt(rest + np.dot(offset, offset)), middle + offset
    is_round = radius < 1.3 * width and pivot[2] < ball[:, 2].max() - 0.6 * radius
    return np.asarray(pivot) if is_round else None
