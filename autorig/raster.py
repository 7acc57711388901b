"""Looking at triangles along -Z without perspective. Each pixel is also a ray that has been cast."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..support.arrays import Bools, Floats, Ints

MAX_ASPECT = 4


class Grid(NamedTuple):
    left: float  # of the first pixel's centre
    top: float
    pixel: float
    columns: int
    rows: int

    @classmethod
    def around(cls, centre: Floats, width: float, height: float, columns: int) -> "Grid":
        """With fewer columns if it would be very tall."""
        pixel = max(width, height / MAX_ASPECT) / columns
        columns, rows = (max(round(side / pixel), 2) for side in (width, height))
        return cls(centre[0] - pixel * (columns - 1) / 2, centre[1] + pixel * (rows - 1) / 2, pixel, columns, rows)

    @property
    def x(self) -> Floats:
        return self.left + self.pixel * np.arange(self.columns)

    @property
    def y(self) -> Floats:
        return self.top - self.pixel * np.arange(self.rows)

    def to_pixels(self, points: Floats) -> Floats:
        """(..., 2) columns and rows."""
        return np.asarray((points[..., :2] - (self.left, self.top)) / (self.pixel, -self.pixel))

    def from_pixels(self, pixels: Floats) -> Floats:
        return np.asarray(pixels[..., :2] * (self.pixel, -self.pixel) + (self.left, self.top))

    def cells(self, points: Floats) -> tuple[Ints, Ints]:
        """The rows and the columns of the pixels that are nearest to these."""
        nearest = np.rint(self.to_pixels(points)).clip(0, (self.columns - 1, self.rows - 1)).astype(int)
        return nearest[..., 1], nearest[..., 0]

    def holds(self, points: Floats) -> Bools:
        pixels = self.to_pixels(points)
        return np.asarray(((pixels > -0.5) & (pixels < (self.columns - 0.5, self.rows - 0.5))).all(axis=-1))


class Fragments(NamedTuple):
    """Every meeting of a pixel's ray with a triangle."""

    pixel: Ints  # counted row by row
    triangle: Ints
    weights: Floats  # (fragments, 3) barycentric
    depth: Floats


def fragments(points: Floats, triangles: Ints, grid: Grid) -> Fragments:
    x, y = np.ascontiguousarray(grid.to_pixels(points).T)
    y = y + 1e-6  # so that no row runs along an edge
    heights = y[triangles.T]
    triangle, rows = _spans(heights.min(axis=0), heights.max(axis=0), grid.rows)
    corners = triangles[triangle].T
    (ax, bx, cx), (ay, by, cy) = x[corners], y[corners] - rows
    with np.errstate(divide="ignore", invalid="ignore"):
        edges = ((ax, ay, bx, by), (bx, by, cx, cy), (cx, cy, ax, ay))
        crossings = [np.where(p * q < 0, u + (v - u) * p / (p - q), np.nan) for u, p, v, q in edges]
        span, columns = _spans(np.fmin.reduce(crossings) - 1e-6, np.fmax.reduce(crossings) + 1e-6, grid.columns)
    (ax, bx, cx), (ay, by, cy) = np.array([ax, bx, cx])[:, span] - columns, np.array([ay, by, cy])[:, span]
    areas = np.abs([bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx]) + 1e-12
    weights = areas / areas.sum(axis=0)
    depth = (weights * points[:, 2][corners[:, span]]).sum(axis=0)
    return Fragments(rows[span] * grid.columns + columns, triangle[span], weights.T, depth)


def _spans(low: Floats, high: Floats, size: int) -> tuple[Ints, Ints]:
    """Each whole number below `size` in each interval, after the interval's index."""
    first, last = np.ceil(low).clip(0), np.floor(high).clip(None, size - 1)
    filled = np.flatnonzero(last >= first)
    starts, counts = first[filled].astype(int), (last - first)[filled].astype(int) + 1
    return np.repeat(filled, counts), np.arange(counts.sum()) + np.repeat(starts - counts.cumsum() + counts, counts)


@dataclass(frozen=True)
class Raster:
    """The nearest triangle at each pixel. Arrays begin with (rows, columns)."""

    grid: Grid
    triangle: Ints  # -1 where there is none
    corners: Ints  # its vertices
    weights: Floats
    depth: Floats  # minus infinity where there is none

    @property
    def hit(self) -> Bools:
        return self.triangle >= 0

    def interpolated(self, values: Floats) -> Floats:
        """Of (vertices,) values; 0 where there is no triangle."""
        return np.asarray((values[self.corners] * self.weights).sum(axis=-1))

    def depth_at(self, points: Floats) -> Floats:
        return np.where(self.grid.holds(points), self.depth[self.grid.cells(points)], -np.inf)

    @cached_property
    def nearest_hit(self) -> Ints:
        """(2, rows, columns) the row and the column of the nearest pixel that has a triangle."""
        return np.asarray(ndimage.distance_transform_edt(~self.hit, return_distances=False, return_indices=True))

    def filled_depth(self) -> Floats:
        """Where there is no triangle, that of the nearest pixel that has one."""
        return np.asarray(self.depth[tuple(self.nearest_hit)]) if self.hit.any() else np.zeros(self.depth.shape)

    def bridged_depth(self, height: float) -> Floats:
        """As if tape were stretched from top to bottom over each slot that is no higher than this."""
        return np.asarray(ndimage.grey_closing(self.filled_depth(), size=(round(height / self.grid.pixel) | 1, 1)))

    def outer_depth(self, height: float) -> Floats:
        """With only the deep slots bridged, so that a marker on a lid or a lip does not fall in beside it."""
        depth, bridged = self.filled_depth(), self.bridged_depth(height)
        return np.where(bridged - depth > height / 3, bridged, depth)


def rasterise(points: Floats, triangles: Ints, grid: Grid) -> Raster:
    found, shape = fragments(points, triangles, grid), (grid.rows, grid.columns)
    depth = np.full(grid.rows * grid.columns, -np.inf)
    np.maximum.at(depth, found.pixel, found.depth)
    nearest = np.flatnonzero(found.depth == depth[found.pixel])
    triangle, corners, weights = np.full(len(depth), -1), np.zeros((len(depth), 3), int), np.zeros((len(depth), 3))
    pixels = found.pixel[nearest]
    triangle[pixels], weights[pixels] = found.triangle[nearest], found.weights[nearest]
    corners[pixels] = triangles[triangle[pixels]]
    return Raster(
        grid, triangle.reshape(shape), corners.reshape(*shape, 3), weights.reshape(*shape, 3), depth.reshape(shape)
    )
