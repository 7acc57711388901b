"""A figure's head, in face space: its skin, its eyes and its mouth, and where each vertex is on the template."""

from functools import cached_property

import numpy as np
from scipy.interpolate import RBFInterpolator

from ..support.arrays import Floats, Ints
from ..support.errors import PuppetError
from ..support.geometry import ramp
from .eyes import find_socket
from .lips import cut_apart, find_mouth
from .markers import AVERAGE, EYE_MARKERS, SIDES, check_order, row, space_of
from .mesh import SEAM, Mesh, welding
from .model import Figure
from .pieces import COVERING, Pieces, skin_island
from .raster import Grid, rasterise

LIPS_APART = 0.5  # in the template's fourth dimension


class Head:
    def __init__(self, figure: Figure, markers: Floats) -> None:
        self.space = space_of(markers)
        self._given = self.space.enter(markers)
        check_order(self._given)
        unwelded = Mesh(self.space.enter(figure.points), figure.triangles)
        whole = welding(unwelded.points, unwelded.triangles, SEAM)
        self._weld(unwelded, whole)
        if self.mouth.opening.sealed and (cut := cut_apart(unwelded, whole, self.mouth.opening)).max() > whole.max():
            self._weld(unwelded, cut)
            if self.mouth.opening.sealed:
                self._weld(unwelded, whole)
        self.sockets = {side: find_socket(self.pieces, self.skin, self.markers, side) for side in SIDES}
        self._snap_markers()

    def _weld(self, unwelded: Mesh, numbers: Ints) -> None:
        self.numbers = numbers  # of the figure's vertices in `mesh`
        self.mesh = unwelded.welded(numbers)
        self.pieces = Pieces(self.mesh)
        self.is_skin = np.arange(len(self.pieces.counts)) == skin_island(self.mesh, self._given)
        self.skin_vertices = self.pieces.vertices(self.is_skin)
        self.skin = self.mesh.part(self.skin_vertices)
        low, high = self._given.min(axis=0), self._given.max(axis=0)
        grid = Grid.around((low + high) / 2, high[0] - low[0] + 1, high[1] - low[1] + 1, 256)
        self.front = rasterise(self.skin.points, self.skin.triangles, grid)
        self.markers, depths = self._given.copy(), self.front.outer_depth(0.3)[grid.cells(self._given)]
        on_skin = (np.abs(depths - self._given[:, 2]) < 2 * COVERING) & self.front.hit.any()
        if (on_skin & np.isfinite(self.front.depth_at(self._given))).mean() < 0.4:
            raise PuppetError("Most of the markers are not on the mesh. Drag each to its place on the face")
        self.markers[on_skin, 2] = depths[on_skin]
        self.mouth = find_mouth(self.skin, self.markers)

    def _snap_markers(self) -> None:
        """The mesh knows its rims better than a network or a hand."""
        for side, socket in self.sockets.items():
            opening = socket.opening
            places = np.array([*opening.ends[:: SIDES[side]], opening.upper.middle, opening.lower.middle]) @ socket.turn
            rows = [row(name, side) for name in EYE_MARKERS]
            self.markers[rows, :2] = places[:, :2]
        opening, (top, line, bottom) = self.mouth.opening, map(row, ("lip_upper", "lip_line", "lip_lower"))
        self.markers[line, 1] = opening.line(self.markers[line, :1])[0]
        self.markers[top, 1] = max(self.markers[top, 1], opening.upper.middle[1] + 0.06 * opening.width)
        self.markers[bottom, 1] = min(self.markers[bottom, 1], opening.lower.middle[1] - 0.06 * opening.width)
        for side, end in zip(SIDES, opening.ends[::-1], strict=True):
            corner = self.markers[row("mouth_corner", side)]
            beyond = SIDES[side] * (corner[0] - end[0]) / 2  # the crease goes on a little past the opening
            corner[:2] = end[0] + SIDES[side] * np.clip(beyond, 0, 0.1 * opening.width), end[1]

    def _span(self, first: int, second: int, axis: int) -> float:
        """Between two markers, against the average face's."""
        return float(np.ptp(self.markers[[first, second], axis]) / np.ptp(AVERAGE[[first, second], axis]))

    @cached_property
    def length(self) -> float:
        return self._span(row("eye_outer", "L"), row("chin"), 1)

    @cached_property
    def mouth_scale(self) -> Floats:
        """(3,) by which the template's movements are scaled. A small mouth on a large face still opens well."""
        across = self._span(row("mouth_corner", "L"), row("mouth_corner", "R"), 0)
        return np.array([across, *[np.sqrt(across * self.length)] * 2])

    @cached_property
    def eye_scale(self) -> float:
        return float(
            np.sqrt(np.mean([self._span(row("eye_inner", each), row("eye_outer", each), 0) for each in SIDES]))
        )

    @cached_property
    def _warp(self) -> RBFInterpolator:
        """What is left between the markers and the average face's, once the face is as long."""
        shut = [row(name, side) for side in SIDES if self.sockets[side].is_shut for name in ("lid_upper", "lid_lower")]
        own, average = (np.delete(each, shut, axis=0) for each in (self._stretched(self.markers), AVERAGE))
        return RBFInterpolator(own, average - own, kernel="multiquadric", epsilon=12, smoothing=0.02)

    def _stretched(self, points: Floats) -> Floats:
        return np.asarray(points / (1, self.length, np.sqrt(self.length)))

    @cached_property
    def on_template(self) -> Floats:
        """(vertices, 3) where each would be on the average face."""
        stretched = self._stretched(self.mesh.points)
        return np.asarray(stretched + self._warp(stretched))

    @cached_property
    def skin_on_template(self) -> Floats:
        """(skin, 4) with a fourth coordinate that holds the lips apart."""
        places = self.on_template[self.skin_vertices]
        opening, (x, y, _) = self.mouth.opening, self.skin.points.T
        along = (x - opening.ends[:, 0].mean()) / (opening.width / 2)
        off_lips = (np.abs(y - opening.line(x)) - opening.gap(x) / 2) / self.mouth_scale[1]
        apart = (1 - along**2).clip(0) * ramp(off_lips, 0.35, 0) * ramp(places[:, 2], -0.8, -0.3)
        # Smoothed along the skin, or it would pinch where the lips turn out to be joined.
        near = (np.abs(along) < 1.4) & (off_lips < 0.5) & (places[:, 2] > -0.8)
        sides = self.skin.smoothed((self.mouth.lowness - 0.5) * apart, near, 0.06 * opening.width)
        return np.column_stack([places, LIPS_APART * sides * (not opening.sealed)])
