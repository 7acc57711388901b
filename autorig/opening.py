"""The rim of an eye or a mouth, as it is seen from the front."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..support.arrays import Bools, Floats, Ints
from ..support.errors import PuppetError
from ..support.geometry import ramp
from .mesh import Mesh
from .raster import Raster

CREST_SHARE = 11  # a crest is sought over the picture's width divided by this


@dataclass(frozen=True)
class Margin:
    """Places along the edge of a lid or a lip, with X rising."""

    corners: Ints  # (places, 3) the skin's vertices around each
    weights: Floats  # (places, 3)
    places: Floats  # (places, 3)
    crests: Floats  # (places,) the Z of the lid's or the lip's front, since a place may be on its inner wall

    @classmethod
    def at(cls, raster: Raster, rows: Ints, columns: Ints) -> "Margin":
        """At these pixels, or at the nearest that show skin."""
        if not (raster.hit.any() and len(columns)):
            raise PuppetError("The markers of an eye or the mouth have no vertices under them")
        pixels = tuple(raster.nearest_hit[:, rows.clip(0, raster.grid.rows - 1), columns])
        corners, weights, depths = raster.corners[pixels], raster.weights[pixels], raster.depth[pixels]
        flat = ndimage.gaussian_filter1d(raster.grid.y[pixels[0]], 1.5, mode="nearest")
        crests = ndimage.maximum_filter1d(raster.depth, raster.grid.columns // CREST_SHARE | 1, axis=0)[pixels]
        return cls(corners, weights, np.column_stack([raster.grid.x[columns], flat, depths]), crests)

    @property
    def middle(self) -> Floats:
        return np.asarray(self.places[len(self.places) // 2])

    def height(self, x: Floats) -> Floats:
        return np.interp(x, self.places[:, 0], self.places[:, 1])

    def depth(self, x: Floats) -> Floats:
        return np.interp(x, self.places[:, 0], ndimage.median_filter(self.crests, 7, mode="nearest"))

    def values(self, of_skin: Floats) -> Floats:
        """(places,) from (vertices,)."""
        return np.asarray((self.weights * of_skin[self.corners]).sum(axis=1))

    def distances(self, skin: Mesh) -> Floats:
        return skin.distances(self.places, self.corners)


@dataclass(frozen=True)
class Opening:
    upper: Margin
    lower: Margin
    sealed: bool  # the two are one surface with what lies between them

    @classmethod
    def around(cls, raster: Raster, hole: Bools) -> "Opening":
        """The skin's pixels just above and below those of a hole."""
        columns = np.flatnonzero(hole.any(axis=0))
        top, bottom = hole[:, columns].argmax(axis=0) - 1, len(hole) - hole[::-1, columns].argmax(axis=0)
        return cls(Margin.at(raster, top, columns), Margin.at(raster, bottom, columns), False)

    @classmethod
    def drawn(cls, raster: Raster, ends: Floats, top: Floats, bottom: Floats) -> "Opening":
        """Arcs between two markers, through two others."""
        (start, end), x = ends[np.argsort(ends[:, 0])], raster.grid.x
        columns = np.flatnonzero((x >= start[0]) & (x <= end[0]))
        across = np.linspace(-1, 1, len(columns))
        margins = []
        for middle in (top, bottom):
            heights = np.linspace(start[1], end[1], len(columns))
            heights += (middle[1] - (start[1] + end[1]) / 2) * (1 - across**2) ** 0.85
            margins.append(Margin.at(raster, *raster.grid.cells(np.column_stack([x[columns], heights]))))
        return cls(margins[0], margins[1], True)

    @property
    def ends(self) -> Floats:
        """(2, 3) its corners."""
        return np.asarray((self.upper.places[[0, -1]] + self.lower.places[[0, -1]]) / 2)

    @property
    def width(self) -> float:
        return float(np.ptp(self.upper.places[:, 0]))

    def line(self, x: Floats) -> Floats:
        return np.asarray((self.upper.height(x) + self.lower.height(x)) / 2)

    def gap(self, x: Floats) -> Floats:
        """Which dies away just past the corners."""
        beyond = np.abs(x - self.ends[:, 0].mean()) / self.width - 0.5
        return np.asarray((self.upper.height(x) - self.lower.height(x)).clip(0) * ramp(beyond, 0.08, 0))
