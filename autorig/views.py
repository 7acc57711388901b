"""Pictures of a figure, and the landmarks in them cast back onto it."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from ..support.arrays import Bools, Floats, Image, Ints
from ..tracking.finding.search import Landmarks
from ..tracking.fitting.registration import similarity
from ..tracking.model import anatomy
from ..tracking.model.trained import load_wireframe
from .markers import FaceSpace
from .mesh import Mesh
from .model import Paintwork
from .portrait import portrait
from .raster import Grid, Raster, rasterise


class FigureView(NamedTuple):
    space: FaceSpace
    raster: Raster
    picture: Image

    def cast(self, landmarks: Landmarks) -> Floats:
        """(468, 3) in the view's space, infinitely far back where they miss."""
        flat = self.raster.grid.from_pixels(landmarks.points)
        return np.column_stack([flat, self.raster.depth_at(flat)])


@dataclass(frozen=True)
class Guise:
    """One way to show a figure."""

    mesh: Mesh
    shown: Ints  # triangles
    paintwork: Paintwork | None = None

    def only(self, chosen: Bools) -> "Guise":
        """Of the mesh's triangles."""
        return Guise(self.mesh, self.shown[chosen[self.shown]], self.paintwork)

    def near(self, vertices: Bools) -> "Guise":
        return self.only(vertices[self.mesh.triangles].any(axis=1))

    def view(self, space: FaceSpace, grid: Grid, crease: float) -> FigureView:
        raster = rasterise(space.enter(self.mesh.points), self.mesh.triangles[self.shown], grid)
        return FigureView(space, raster, portrait(raster, self.paintwork, self.shown, crease))


class AverageFace(NamedTuple):
    landmarks: Ints
    points: Floats  # in face space
    is_central: Bools  # and so faces the camera


@cache
def average_face() -> AverageFace:
    wireframe = load_wireframe()
    corners = wireframe.mean[np.searchsorted(wireframe.landmarks, anatomy.EYE_CORNERS)]
    points = (wireframe.mean - corners.mean(axis=0)) / np.linalg.norm(corners[:2].mean(0) - corners[2:].mean(0))
    return AverageFace(wireframe.landmarks, points, np.linalg.norm(points[:, :2] - (0, -0.5), axis=1) < 0.95)


def fitted_space(average: Floats, seen: Floats) -> tuple[FaceSpace, float]:
    """The space in which the points are most like the average face's, and by how much half of them miss it."""
    used = np.ones(len(seen), bool)
    for _ in range(3):
        turn, scale = similarity(average[used], seen[used])
        space = FaceSpace(turn.T, seen[used].mean(axis=0) - scale * turn @ average[used].mean(axis=0), scale)
        misses = np.linalg.norm(space.enter(seen) - average, axis=1)
        used = misses <= np.quantile(misses, 0.75)
    return space, float(np.median(misses))
