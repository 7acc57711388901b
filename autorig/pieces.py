"""The connected pieces of a figure, and which of them is the skin."""

from functools import cached_property

import numpy as np
from scipy.interpolate import NearestNDInterpolator

from ..support.arrays import Bools, Floats, Ints
from .mesh import Mesh
from .raster import Grid, fragments

COVERING = 0.4  # a marker that was put on a beard, a fringe or a lens stands no further than this before the skin


def skin_island(mesh: Mesh, features: Floats) -> int:
    """The piece that fills most of the box around a face's features, at about their depth; or else -1."""
    low, high = features.min(axis=0), features.max(axis=0)
    grid = Grid.around((low + high) / 2, high[0] - low[0], high[1] - low[1], 48)
    expected = NearestNDInterpolator(features[:, :2], features[:, 2])(*np.meshgrid(grid.x, grid.y)).ravel()
    found = fragments(mesh.points, mesh.triangles, grid)
    near = np.abs(found.depth - expected[found.pixel]) < COVERING
    covered = coverage(mesh.islands, mesh.triangles[found.triangle[near]], found.pixel[near])
    return int(covered.argmax()) if near.any() else -1


def coverage(islands: Ints, corners: Ints, pixels: Ints) -> Ints:
    """(pieces,) how many pixels each covers, from fragments' (n, 3) corners and (n,) pixels."""
    return np.bincount(np.unique([islands[corners[:, 0]], pixels], axis=1)[0], minlength=islands.max() + 1)


class Pieces:
    """Figures for each piece from (vertices, ...) values, all at once, since hair may be thousands."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh, self.of = mesh, mesh.islands
        self.counts = np.bincount(self.of)
        self._order, self._starts = np.argsort(self.of, kind="stable"), self.counts.cumsum() - self.counts

    def least(self, values: Floats) -> Floats:
        return np.asarray(np.minimum.reduceat(values[self._order], self._starts))

    def greatest(self, values: Floats) -> Floats:
        return -self.least(-values)

    def mean(self, values: Floats | Bools) -> Floats:
        return np.asarray((np.add.reduceat(values[self._order].astype(float), self._starts).T / self.counts).T)

    def middle(self, points: Floats) -> Floats:
        return (self.least(points) + self.greatest(points)) / 2

    @cached_property
    def sizes(self) -> Floats:
        """The longest side of each one's box."""
        return np.asarray((self.greatest(self.mesh.points) - self.least(self.mesh.points)).max(axis=1))

    def vertices(self, chosen: Bools) -> Ints:
        return np.flatnonzero(chosen[self.of])

    def triangles(self, chosen: Bools) -> Ints:
        return self.mesh.triangles.compress(chosen[self.of[self.mesh.triangles[:, 0]]], axis=0)
