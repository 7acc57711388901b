"""Links that shut lids of bones. Lengths are distances between the eyes."""

from collections.abc import Iterator

import numpy as np

from ..anatomy.face_bones import FaceBone
from ..anatomy.facing import Face
from .model import Link, rounded

USUAL_OPENING, LEAST_OPENING = 0.16, 0.08  # between the lids
LOWER_SHARE = 0.15  # of the opening
OVERLAP = 1.25  # skin that is weighted less than the edge must get there too


def blink_links(shape: str, found: list[FaceBone], face: Face) -> Iterator[Link]:
    """Each upper lid goes down to the lower one's edge, which comes a little to meet it."""
    sides = (1 if shape.endswith("Left") else -1, 0)
    uppers, lowers = (
        [each for each in found if each.part == part and each.side in sides] for part in ("upper_lid", "lower_lid")
    )
    for upper in uppers:
        if any(other.bone in upper.bone.parent_recursive for other in uppers):
            continue
        top = upper.edge[0][1]
        lower = min(lowers, key=lambda each: abs(each.anchor[0] - upper.anchor[0]), default=None)
        if lower:
            opening = max(top - lower.edge[0][1], LEAST_OPENING)
        else:  # the eye is taken to be open as far below its middle as above
            opening = max(2 * (top - upper.joint[1] * upper.pivots), USUAL_OPENING)
        rise = LOWER_SHARE * opening * (len(lowers) == len(uppers))
        yield _link(shape, upper, rise - opening * (OVERLAP if len(upper.points) > 1 else 1), face)
        if lower and rise:
            yield _link(shape, lower, rise, face)


def _link(shape: str, lid: FaceBone, rise: float, face: Face) -> Link:
    edge, share = lid.edge
    amount = (1 if lid.side else 0.5) / share  # one bone for both eyes has a link from each
    if not lid.pivots:
        return Link(shape, "location", bone=lid.bone.name, axis="up", gain=rounded(amount * rise * face.spacing))
    _, up, forward = edge - lid.joint
    angle = np.arctan2(up, forward) - np.arcsin(np.clip((up + rise) / (np.hypot(up, forward) or 1), -1, 1))
    return Link(shape, "rotation", bone=lid.bone.name, gain=rounded(amount * np.degrees(angle)))
