"""The loose pieces in a mouth: which go with the jaw, and which is the tongue."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ..support.arrays import Bools, Floats, Ints
from ..support.geometry import ramp
from .head import Head

MOUTH_BOX = np.array([[-0.62, -1.6, -1.3], [0.62, -0.55, 0.45]])  # on the template, around their middles
OVERBITE = 0.1  # a tooth reaches no further past the bite


@dataclass(frozen=True)
class MouthParts:
    pieces: Bools
    vertices: Ints
    lowness: Floats  # (vertices,) 1 on the jaw
    tongue: Floats  # (head's vertices,) 1 on the tongue, and less toward its root


def find_mouth_parts(head: Head, free: Bools) -> MouthParts:
    pieces, points = head.pieces, head.mesh.points
    middles, cells = pieces.middle(head.on_template), head.front.grid.cells(points)
    opening = head.mouth.opening
    gape = float(opening.upper.middle[1] - opening.lower.middle[1])
    hidden = points[:, 2] < head.front.bridged_depth(0.2 + 1.5 * gape)[cells] - 0.02
    inside = free & ((middles > MOUTH_BOX[0]) & (middles < MOUTH_BOX[1])).all(axis=1) & (pieces.mean(hidden) > 0.7)
    inside &= pieces.sizes < 2.2 * max(head.mouth_scale)
    vertices = pieces.vertices(inside)

    from_lips = (points - (opening.upper.middle + opening.lower.middle) / 2) / head.mouth_scale
    offset, slope = _bite(pieces.middle(from_lips)[inside])
    height = from_lips[:, 1] - offset - slope * from_lips[:, 2]
    nearest, furthest = pieces.greatest(from_lips[:, 2]), pieces.least(from_lips[:, 2])
    is_lower = pieces.middle(height) < 0

    in_front = from_lips[:, 2] > (0.7 * nearest + 0.3 * furthest)[pieces.of]
    is_tongue = inside & _tongue_like(head, from_lips, in_front)
    over, under = pieces.greatest(height * in_front), pieces.greatest(-height * in_front)
    has_both = ~is_tongue & (np.minimum(over, under) > np.maximum(OVERBITE, np.maximum(over, under) / 2))
    has_both = has_both[pieces.of[vertices]]
    lowness = np.where(has_both, height[vertices] < 0, (is_lower | is_tongue)[pieces.of[vertices]]).astype(float)
    lowness = head.mesh.part(vertices).smoothed(lowness, has_both & (np.abs(height[vertices]) < OVERBITE))
    lowness = ramp(lowness, 0.35, 0.65)
    if is_tongue.any():
        return MouthParts(inside, vertices, lowness, is_tongue[pieces.of].astype(float))
    on_jaw = np.zeros(len(points), bool)
    on_jaw[vertices] = lowness > 0.5
    on_jaw[head.skin_vertices] = (head.mouth.lowness > 0.5) & (head.mouth.inwardness > 0)
    return MouthParts(inside, vertices, lowness, _joined_tongue(head, from_lips, on_jaw))


def _tongue_like(head: Head, from_lips: Floats, in_front: Bools) -> Bools:
    """Of each piece. Unlike a row of teeth, a tongue is as long down its middle as anywhere; and its tip is thin."""
    pieces, (x, y, z) = head.pieces, from_lips.T
    half_width = pieces.greatest(np.abs(x))
    length = pieces.greatest(z) - pieces.least(np.where(np.abs(x) < 0.3 * half_width[pieces.of], z, np.inf))
    top, bottom = pieces.greatest(np.where(in_front, y, -9)), pieces.least(np.where(in_front, y, 9))
    is_solid = length > np.maximum(0.7 * (pieces.greatest(z) - pieces.least(z)), 0.3)
    return is_solid & (np.abs(pieces.middle(x)) < 0.08) & (half_width < 0.55) & (top < 0.2) & (top - bottom < 0.4)


def _joined_tongue(head: Head, from_lips: Floats, on_jaw: Bools) -> Floats:
    """One that is joined to the gums or to the lining. Its back is the highest thing in the middle of the jaw."""
    x, y, z = from_lips.T
    middle = np.flatnonzero(on_jaw & (np.abs(x) < 0.12) & (z < -0.3) & (z > -0.8) & (y > -0.27) & (y < 0.2))
    if not len(middle):
        return np.zeros(len(x))
    back = middle[(y + 0.4 * z)[middle].argmax()]
    vertices, tongue = np.flatnonzero(on_jaw), np.zeros(len(x))
    along = head.mesh.part(vertices).nearest(np.flatnonzero(vertices == back))[0] / head.mouth_scale[2]
    tongue[vertices] = ramp(along.clip(0, 9), 0.6, 0.3) * ramp(y[vertices] - y[back], -0.3, -0.15)
    return tongue


def _bite(middles: Floats) -> tuple[float, float]:
    """The height at the lips, and the slope, of a plane near their line that passes between these."""

    def cost(plane: tuple[float, float]) -> float:
        offset, slope = plane
        crowding = np.exp(-(((middles[:, 1] - offset - slope * middles[:, 2]) / 0.04) ** 2)).sum()
        return float(crowding / np.sqrt(len(middles) + 1) + (offset / 0.12) ** 2 + (slope / 0.4) ** 2)

    return min(product(np.linspace(-0.1, 0.1, 21).tolist(), np.linspace(-0.3, 0.3, 13).tolist()), key=cost)
