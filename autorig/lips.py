"""Finding where the lips part, which skin is of which lip, and which lines the mouth."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ..support.arrays import Bools, Floats, Ints
from ..support.geometry import ramp
from .markers import SIDES, row
from .mesh import Mesh
from .opening import Margin, Opening
from .raster import Grid, Raster, rasterise

# In widths of the mouth.
DETOUR = 0.12  # neighbouring pixels that are further apart along the skin are on two lips
NARROWEST = 0.28  # the landmarks make a small mouth too wide
POCKET_DEPTH = 0.1
SURE = 0.025  # skin that is seen this far from the lips' line is of the lip on that side


@dataclass(frozen=True)
class Mouth:
    opening: Opening  # its margins' corners are vertices of the whole skin
    lowness: Floats  # (skin,) 0 on the upper lip and above it, 1 on the lower lip and below
    inwardness: Floats  # (skin,) how far into the mouth's lining, along the skin; 0 outside


def find_mouth(skin: Mesh, markers: Floats) -> Mouth:
    ends = markers[[row("mouth_corner", side) for side in SIDES]]
    top, line, bottom, nose, chin = markers[list(map(row, ("lip_upper", "lip_line", "lip_lower", "nose", "chin")))]
    width = float(np.ptp(ends[:, 0]))
    height = max(nose[1] - line[1], line[1] - chin[1], np.ptp([*ends[:, 1], line[1]]))
    grid = Grid.around(line, 1.7 * width, 2.2 * height, 200)
    front = skin.triangles[skin.points[skin.triangles, 2].max(axis=1) > ends[:, 2].min() - 2 * width]
    raster = rasterise(skin.points, front, grid)
    drawn, lips = (Opening.drawn(raster, ends, *middles) for middles in ((line, line), (top, bottom)))
    slack = np.maximum(lips.gap(grid.x) / 2, 0.18 * width)
    window = np.abs(grid.y[:, None] - lips.line(grid.x)) < 1.1 * slack
    window &= np.abs(grid.x - ends[:, 0].mean()) < 0.65 * width

    hole = _hole(skin, raster, window, (top + nose) / 2, (bottom + chin) / 2, width, top[1] - bottom[1])
    is_open = hole.any(axis=0).sum() * grid.pixel > NARROWEST * width
    opening = Opening.around(raster, hole) if is_open else drawn
    x, y, _ = skin.points.T
    under = opening.line(x) - y
    if opening.sealed:
        return Mouth(opening, (under > 0).astype(float), np.zeros(len(x)))
    return _with_sides(skin, opening, under)


def _hole(skin: Mesh, raster: Raster, window: Bools, above: Floats, below: Floats, width: float, lips: float) -> Bools:
    """The pixels between the lips. Lips that touch have none, and get the one at which the skin breaks off."""
    hole = ~raster.hit | (raster.bridged_depth(max(lips, 0.3 * width)) - raster.depth > POCKET_DEPTH * width)
    for seed, downward in ((above, 1), (below, -1)):
        start = Margin.at(raster, *raster.grid.cells(seed[None]))
        along = raster.interpolated(start.distances(skin).clip(0, 99))
        jump = (along - np.roll(along, downward, axis=0)) * window * np.roll(raster.hit, downward, axis=0)
        breaks = (jump > DETOUR * width) & (jump > 0.5 * jump.max(axis=0))
        # From one lip to the other is a long way round, unlike from a lip to the skin that it overhangs.
        hole |= breaks & (jump.max() > 0.35 * breaks.any(axis=0).sum() * raster.grid.pixel)
    hole &= window
    regions = ndimage.label(ndimage.binary_dilation(hole, iterations=3))[0]
    spans = [part[1].stop - part[1].start for part in ndimage.find_objects(regions)]
    return np.asarray(hole & (regions == 1 + np.argmax(spans or [0])))


def _with_sides(skin: Mesh, opening: Opening, under: Floats) -> Mouth:
    width, (x, _, z) = opening.width, skin.points.T
    grid = Grid.around(opening.ends.mean(axis=0), 3 * width, 3 * width, 300)
    near = grid.holds(skin.points) & (z > opening.ends[:, 2].min() - 2 * width)
    raster = rasterise(skin.points, skin.triangles[near[skin.triangles].any(axis=1)], grid)
    behind = ndimage.minimum_filter(raster.depth, 3)[grid.cells(skin.points)] - z
    beside = (np.abs(x - opening.ends[:, 0].mean()) - width / 2).clip(0)
    off_lips = np.hypot((np.abs(under) - opening.gap(x) / 2).clip(0), beside)
    seen = near & (behind < 0.01 * width) & (off_lips > SURE * width)

    # The lining is the hidden skin that is reached from the outside only over the lips' edges.
    above, below = opening.upper.distances(skin).clip(0, 99), opening.lower.distances(skin).clip(0, 99)
    rim, outside = np.minimum(above, below), skin.nearest(np.flatnonzero(seen))[0].clip(0, 9)
    lining: Bools = ~seen & (rim < outside + DETOUR * width) & (np.abs(under) < 2 * width)
    # There it is of the lip that is on its side of the line, unless the other is the nearer along the skin.
    lead, off_line = (above - below) * np.sign(under) / width, np.abs(under) / width
    is_plain = ((off_line > 3 * SURE) & (lead > SURE)) | ((off_line > 0.2) & (lead > -0.2))
    unsure = (lining | (near & ~seen & (rim < 4 * SURE * width))) & ~is_plain
    lowness = skin.smoothed((under > 0).astype(float), unsure)
    inwardness = np.where(lining, np.maximum(outside - SURE * width, 1e-6), 0)
    return Mouth(opening, ramp(lowness, 0.3, 0.7), inwardness)


def cut_apart(figure: Mesh, numbers: Ints, opening: Opening) -> Ints:
    """The welding, undone along the lips: a cut that was made there looks like any seam."""
    (x, y, z), width = figure.points.T, opening.width
    on_line = np.hypot(y - opening.line(x), (z - opening.upper.depth(x)) / 3) < 0.12 * width
    on_line &= np.abs(x - opening.ends[:, 0].mean()) < 0.55 * width
    heights = np.repeat(y[figure.triangles].mean(axis=1), 3)
    around = np.bincount(figure.triangles.ravel(), heights, len(y)) / np.bincount(
        figure.triangles.ravel(), None, len(y)
    ).clip(1)
    return np.asarray(np.unique(2 * numbers + (on_line & (around < y)), return_inverse=True)[1])
