"""The skin of the head and neck: cropped, sealed at the lips and lids, smoothed and painted."""

from dataclasses import dataclass

import numpy as np
from mathutils.bvhtree import BVHTree

from ...support.arrays import Floats, Ints
from ...support.geometry import MIRROR, ramp
from .geometry import SIDES, Part
from .makehuman import Human
from .palette import Paint
from .skeleton import neck_weights
from .topology import Subdivision, enclosed, relaxed, rings_around


@dataclass(frozen=True)
class EdgeLoop:
    """An edge loop of the base mesh, as two chains of vertices that run the same way between its corners."""

    upper: tuple[int, ...]
    lower: tuple[int, ...]
    inside: int  # any vertex of the pocket behind it


# fmt: off
_LIPS = EdgeLoop(
    (435, 434, 3731, 436, 420, 421, 516, 5360, 515, 514, 522, 521, 520,
     7267, 7268, 7261, 7262, 11962, 7263, 7181, 7180, 7196, 10399, 7194, 7195),
    (3708, 445, 446, 519, 518, 517, 523, 7264, 7265, 7266, 7206, 7205, 10376),
    696,
)
_LEFT_LIDS = EdgeLoop(
    (13365, 13363, 13364, 13369, 13371, 13359, 13352, 13353, 13358, 13357, 13356, 13355, 13354, 13377),
    (13360, 13361, 13362, 13378, 13367, 13368, 13370, 13372, 13373, 13374, 13366, 13379, 13375, 13376),
    11915,
)
# fmt: on
_LEFT_NOSTRIL = (7152, 7155)  # its deepest vertices
_RINGS = 12
_LID_REST = 0.12
_LID_CLEARANCE = 0.9
_LID_FOLLOWS_GAZE = 0.35


@dataclass(frozen=True)
class Skin:
    part: Part
    surface: BVHTree  # of the neutral shape
    eye_radius: float
    lids: dict[str, tuple[Ints, Ints]]  # side -> the upper and the lower lid's edge, from the nose outward


def build_skin(human: Human) -> Skin:
    body = human.groups["body"]
    _, y, z = np.moveaxis(human.shapes[0, body], -1, 0)
    body = body[(z - 0.3 * y > -160).any(axis=1)]  # ends inside the collar
    kept = np.unique(body)
    quads, shapes = np.searchsorted(kept, body), human.shapes[:, kept]
    own = np.searchsorted(kept, np.arange(len(human.mirrored)))
    index = {"L": own, "R": own[human.mirrored]}

    lip_ring, lip_shift = _closing(shapes[0], quads, _LIPS, own, overlap=0.5)
    shapes += lip_shift
    # The smile units fold the cheeks into hard creases. Only the cheeks are eased; the lips keep their travel.
    for name in ("mouthSmileLeft", "mouthSmileRight"):
        smile = shapes[1 + human.units.index(name)]
        smile[:] = shapes[0] + relaxed(smile - shapes[0], quads, ramp(lip_ring, 7, 11), passes=5)
    lid_rings: dict[str, Floats] = {}
    lids: dict[str, tuple[Ints, Ints]] = {}
    blinks = {"L": 1 + human.units.index("eyeBlinkLeft"), "R": 1 + human.units.index("eyeBlinkRight")}
    for side in SIDES:
        blink = shapes[blinks[side]]
        lid_rings[side], lid_shift = _closing(blink, quads, _LEFT_LIDS, index[side], overlap=1.8)
        blink += lid_shift
        # MakeHuman's eyes stare, so the lids rest a little way into the blink.
        shapes[np.arange(len(shapes)) != blinks[side]] += _LID_REST * (blink - shapes[0])
        lids[side] = (index[side][list(_LEFT_LIDS.upper)], index[side][list(_LEFT_LIDS.lower)])

    nostrils = np.concatenate([index[side][list(_LEFT_NOSTRIL)] for side in SIDES])
    nostril_ring, _ = rings_around(quads, nostrils, _RINGS)

    subdivision = Subdivision(quads)
    quads = subdivision.quads
    shapes = subdivision.refine(shapes.swapaxes(0, 1)).swapaxes(0, 1)
    lip_ring = subdivision.refine(lip_ring)
    neutral = shapes[0]
    eye_radius = float(np.linalg.norm(neutral[lids["L"][1]] - human.eye_centre("L"), axis=1).min()) - 0.3
    weights = neck_weights(neutral)
    for side in SIDES:
        ring = lid_rings[side] = subdivision.refine(lid_rings[side])
        centre = human.eye_centre(side)
        _keep_outside(shapes, np.flatnonzero((ring > -0.25) & (ring < 9)), centre, eye_radius + _LID_CLEARANCE)
        # Weighted where they meet, the two lids move as one and cannot part when shut.
        between_corners = ramp(abs(shapes[blinks[side], :, 0] - centre[0]), 18, 6)
        weights[f"eye.{side}"] = _LID_FOLLOWS_GAZE * ramp(abs(ring), 8, 2) * between_corners

    lid_ring = np.minimum(lid_rings["L"], lid_rings["R"])
    paints = _paints(neutral, quads, lip_ring, lid_ring, subdivision.refine(nostril_ring))
    part = Part(shapes, quads, paints, weights, _tint(neutral, lid_ring))
    return Skin(part, BVHTree.FromPolygons(neutral.tolist(), quads.tolist()), eye_radius, lids)


def _closing(points: Floats, quads: Ints, opening: EdgeLoop, index: Ints, overlap: float) -> tuple[Floats, Floats]:
    """Each vertex's ring around an opening (negative inside), and the shift that just closes the opening."""
    upper, lower = index[list(opening.upper)], index[list(opening.lower)]
    loop = np.concatenate([upper, lower])
    ring, nearest = rings_around(quads, loop, _RINGS)
    ring[enclosed(quads, loop, index[opening.inside])] *= -1
    across = lower[np.argsort(points[lower, 0])]
    gap = points[upper, 2] - np.interp(points[upper, 0], points[across, 0], points[across, 2])
    drop = np.concatenate([(gap + overlap) * ramp(np.sin(np.linspace(0, np.pi, len(upper))), 0, 0.4), 0 * lower])
    return ring, np.outer(drop[nearest] * ramp(abs(ring), 7, 1), (0, 0, -1))


def _keep_outside(shapes: Floats, vertices: Ints, centre: Floats, radius: float) -> None:
    """Lift the lids off the eyeball, which is a sphere about its bone and so stays clear at any gaze."""
    offsets = shapes[:, vertices] - centre
    shapes[:, vertices] = centre + offsets * np.maximum(radius / np.linalg.norm(offsets, axis=2, keepdims=True), 1)


def _paints(points: Floats, quads: Ints, lip_ring: Floats, lid_ring: Floats, nostril_ring: Floats) -> Ints:
    centres = points[quads].mean(axis=1)
    lip, lid = lip_ring[quads].mean(axis=1), lid_ring[quads].mean(axis=1)
    upper_lid = (centres[:, 2] > -0.5) & (abs(centres[:, 0]) > 19)
    regions = {
        Paint.MOUTH: lip < -2,
        Paint.LIP_LINE: lip < 1,
        Paint.LIPS: lip < 5.5,
        Paint.LIP_EDGE: lip < 6,
        Paint.LASHES: upper_lid & (lid > -1) & (lid < 2),
        Paint.TEAR_DUCT: lid < 0.5,
        Paint.EYELID: lid < 2.5,
        Paint.NOSTRIL: nostril_ring[quads].mean(axis=1) < 2.5,
    }
    return np.select(list(regions.values()), list(regions), Paint.SKIN)


def _tint(points: Floats, lid_ring: Floats) -> Floats:
    folded = np.where(points[:, :1] < 0, points * MIRROR, points)

    def near(centre: tuple[float, float, float], radius: float) -> Floats:
        return ramp(np.linalg.norm(folded - centre, axis=1), radius, 0)

    blush = near((42, -8, -32), 34) + 0.6 * near((0, -40, -30), 22) + 0.8 * near((80, 75, -10), 40)
    shadow = ramp(lid_ring, 9, 2) * (0.35 + 0.65 * ramp(points[:, 2], -4, 4))
    return np.asarray((1 - np.outer(blush, (0.02, 0.2, 0.12))) * (1 - np.outer(shadow, (0.24, 0.34, 0.32))))
