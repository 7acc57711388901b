"""Finding the lips on a face's mesh, by where it tears when the mouth opens.

Points are (n, 3) in the character's left, up and forward, in any unit.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...support.arrays import Bools, Floats, Ints

SECTIONS = 9  # across the mouth
MOVING = 0.2  # of the furthest drop: the skin that drops so far is the jaw's
# These are shares of the jaw's width.
SEARCH_STEP = 1 / 50
TOUCHING = 0.03
LIP_REACH = 0.08  # along the skin, from where the lips meet
DEPTH = 0.04  # a tear so much further back counts about a third as much
WELD = 1e-4

TORN = 1.0  # skin that only stretches grows by less than this share of its length
PARTING = 0.3  # of the lips' parting in the middle: toward the corners, where it is less, no shape can shut them
SPAN = 40.0  # millimetres across the reference head's mouth within which the lips part so far
_SIDES = np.array([[0, 1], [1, 2], [2, 0]])  # of a triangle


class EdgePoints(NamedTuple):
    """Points on a mesh's edges."""

    ends: Ints  # (points, 2) vertices
    shares: Floats  # (points, 2) of each

    def of(self, values: Floats) -> Floats:
        """(points, ...) from (vertices, ...)."""
        return self.between(values[self.ends])

    def between(self, values: Floats) -> Floats:
        """(points, ...) from (points, 2, ...) at their ends."""
        blended: Floats = np.einsum("pe,pe...->p...", self.shares, values)
        return blended


class _LipSection(NamedTuple):
    upper: EdgePoints
    lower: EdgePoints
    place: Floats  # where the lips meet
    parting: float


@dataclass(frozen=True)
class LipContours:
    cut: EdgePoints  # the upper lip's outline in each section, and then the lower lip's in each
    starts: Ints  # (2 * SECTIONS,) where each outline begins
    millimetre: float  # in the mesh's unit, if its mouth were as wide as the reference head's


def find_lips(points: Floats, triangles: Ints, drops: Floats) -> LipContours | None:
    """`drops` is how far down each vertex goes as the mouth opens. None if it has no lips that part."""
    jaw = drops > MOVING * drops.max(initial=0)
    if not jaw.any() or not (width := float(np.ptp(points[jaw, 0]))):
        return None
    near = ((points > points[jaw].min(axis=0) - width / 3) & (points < points[jaw].max(axis=0) + width / 3)).all(axis=1)
    skin = _skin(points, triangles[near[triangles].any(axis=1)], drops, width)
    middle = _section(points, skin, drops, float(points[jaw, 0].min() + width / 2), width)
    if middle is None:
        return None
    skin = skin[(abs(points[:, 1] - middle.place[1]) < width / 4)[skin].any(axis=1)]

    def toward_corner(step: float) -> list[_LipSection]:
        found = [middle]
        while (beyond := _section(points, skin, drops, found[-1].place[0] + step, width)) and (
            beyond.parting > PARTING * middle.parting and abs(beyond.place - found[-1].place).max() < LIP_REACH * width
        ):
            found.append(beyond)
        return found

    row = [*toward_corner(-SEARCH_STEP * width)[:0:-1], *toward_corner(SEARCH_STEP * width)]
    if len(row) < 3:
        return None
    sections = [row[round(place)] for place in np.linspace(0, len(row) - 1, SECTIONS)]
    outlines = [*(each.upper for each in sections), *(each.lower for each in sections)]
    starts = np.cumsum([0, *(len(each.ends) for each in outlines[:-1])])
    millimetre = (len(row) - 1) * SEARCH_STEP * width / SPAN
    return LipContours(EdgePoints(*map(np.concatenate, zip(*outlines, strict=True))), starts, millimetre)


def _skin(points: Floats, triangles: Ints, drops: Floats, width: float) -> Ints:
    """The triangles of the widest island that moves, which leaves out loose teeth and tongues."""
    used, corners = np.unique(triangles, return_inverse=True)
    # Exporters split a mesh along its seams. Lips that touch are told from those by how they move.
    places = (np.column_stack([points[used], drops[used]]) / (WELD * width)).round()
    _, first, welded = np.unique(places, axis=0, return_index=True, return_inverse=True)
    faces, vertices = welded.ravel()[corners.reshape(-1, 3)], used[first]
    islands = _islands(faces[:, _SIDES].reshape(-1, 2), len(vertices))
    moving = np.unique(islands[drops[vertices] > MOVING * drops.max()])
    widest = max(moving, key=lambda each: np.ptp(points[vertices[islands == each], 0]).item(), default=-1)
    kept: Ints = vertices[faces[islands[faces[:, 0]] == widest]]
    return kept


def _islands(edges: Ints, count: int) -> Ints:
    """For each vertex, the lowest that it is connected to."""
    labels = np.arange(count)
    while len(apart := (ends := labels[edges])[ends[:, 0] != ends[:, 1]]):
        labels[apart.max(axis=1)] = apart.min(axis=1)
        while (labels != (roots := labels[labels])).any():
            labels = roots
    return labels


def _section(points: Floats, triangles: Ints, drops: Floats, across: float, width: float) -> _LipSection | None:
    """The lips in an upright plane. They meet where two points that are close at rest are pulled furthest apart."""
    cut, segments = _cut(points[:, 0] - across, triangles)
    if not len(segments):
        return None
    places, falls = cut.of(points), cut.of(drops)
    distances = np.linalg.norm(places - places[:, None], axis=2)
    strains = (falls - falls[:, None]) / (distances + TOUCHING * width)
    # Teeth that are joined to the skin part too, but further back.
    nearness = np.exp((places[:, 2] - places[:, 2].max()) / (DEPTH * width))
    tears = strains * (strains >= TORN)  # or a long nose that stretches a little would win
    above, below = divmod(int((tears * np.minimum(nearness, nearness[:, None])).argmax()), len(places))
    if not tears[above, below]:
        return None
    parting = float(falls[below] - falls[above])
    upper, lower = (
        _around(seed, segments, distances, LIP_REACH * width) & (abs(falls - falls[seed]) < parting / 2)
        for seed in (above, below)
    )
    outlines = [EdgePoints(cut.ends[lip], cut.shares[lip]) for lip in (upper, lower)]
    return _LipSection(outlines[0], outlines[1], (places[above] + places[below]) / 2, parting)


def _cut(sides: Floats, triangles: Ints) -> tuple[EdgePoints, Ints]:
    """Where the vertices' `sides` pass zero, and the (segments, 2) that join those points."""
    edges = triangles[:, _SIDES]
    beyond = (sides > 0)[edges]
    ends, joined = np.unique(np.sort(edges[beyond[..., 0] != beyond[..., 1]]), axis=0, return_inverse=True)
    distances = abs(sides[ends])
    return EdgePoints(ends, distances[:, ::-1] / distances.sum(axis=1, keepdims=True)), joined.reshape(-1, 2)


def _around(seed: int, segments: Ints, distances: Floats, reach: float) -> Bools:
    """The points that are within reach along the segments."""
    here, there = np.vstack([segments, segments[:, ::-1]]).T
    paths = np.where(np.arange(len(distances)) == seed, 0, reach)
    while ((longer := paths[here] + distances[here, there]) < paths[there]).any():
        np.minimum.at(paths, there, longer)
    return paths < reach
