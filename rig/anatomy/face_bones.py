"""Finding the bones of the lids, brows, lips and cheeks. Names tell the kind, and places tell the rest.

Places are left, up and forward of the point between the eyes, in distances between them.
"""

from dataclasses import dataclass

import numpy as np

from ...support.arrays import Floats
from ..bones import Bone, can_slide, is_free, is_mechanism, limb
from ..mapping.bone_names import face_part, half_of
from ..mapping.families import Family, families
from .facing import ASIDE, FACE_REACH, Face
from .skeleton import Skeleton
from .survey import MOST, Survey

LID_LEVER = 0.16  # a lid whose joint is so far behind its edge turns over the eye, and any other slides


@dataclass
class FaceBone:
    bone: Bone
    part: str
    joint: Floats
    points: Floats  # (n, 3) the skin that it carries most, or else its joint
    shares: Floats  # (n,) its own in each

    @property
    def anchor(self) -> Floats:
        return np.array(np.average(self.points, axis=0, weights=self.shares))

    @property
    def side(self) -> int:
        return int(np.sign(across := self.anchor[0])) * int(abs(across) > ASIDE)

    @property
    def limb(self) -> set[str]:
        return {each.name for each in limb(self.bone)}

    @property
    def edge(self) -> tuple[Floats, float]:
        """The point of a lid that borders the middle of the eye, and the bone's share in it."""
        across, depth = abs(self.points[:, 0] - self.anchor[0]), self.points[:, 2]
        chosen = (across <= np.quantile(across, 0.5)) & (depth >= min(self.joint[2], depth.max()))
        index = int(np.argmax(self.points[:, 1] * (1 if self.part == "lower_lid" else -1) - FACE_REACH * ~chosen))
        return self.points[index], float(self.shares[index])

    @property
    def pivots(self) -> bool:
        """Whether it is turned, and not slid."""
        return not can_slide(self.bone) or (
            self.part.endswith("lid")
            and bool(np.hypot(*(self.edge[0] - self.joint)[1:]) >= LID_LEVER)
            and self.edge[0][2] > self.joint[2]
        )


def find_face_bones(survey: Survey, face: Face, skeleton: Skeleton) -> tuple[list[FaceBone], Family | None]:
    """With the family, if they are the controls of a known rig."""
    bones = survey.character.bones
    for family in families():
        if family.controls and any(name in bones for name in family.bones["jaw"]):
            names = (name for name in family.controls if name in bones and survey.bone_moves(name))
            return [_measured(survey, face, bones[name], family.controls[name].part, set()) for name in names], family

    on_head = survey.following_bones(skeleton.head.name) if skeleton.head else bones
    named = (bone for bone in bones.values() if bone.name in on_head and face_part(bone.name) and bone not in skeleton)
    found = [
        _measured(survey, face, bone, face_part(bone.name), {each.name for each in limb(bone)})
        for bone in named
        if is_free(bone, "location" if can_slide(bone) else "rotation")
        and not is_mechanism(bone)
        and survey.bone_moves(bone.name)
    ]
    found = [each for each in found if np.linalg.norm(each.anchor) < FACE_REACH]
    _tell_lids([each for each in found if each.part == "lid"])
    _tell_lips([each for each in found if each.part in ("lip", "corner")], skeleton.jaw)
    return [each for each in found if each.part != "lip"], None


def _measured(survey: Survey, face: Face, bone: Bone, part: str, carriers: set[str]) -> FaceBone:
    joint, (points, shares) = face.place(bone.bone.head_local), survey.carried(carriers)
    if not len(points):  # it acts through constraints or drivers
        return FaceBone(bone, part, joint, joint[None], np.ones(1))
    most = shares >= MOST * shares.max()
    return FaceBone(bone, part, joint, face.place(points[most]), shares[most])


def _tell_lids(lids: list[FaceBone]) -> None:
    heights = [each.anchor[1] for each in lids]
    for each in lids:
        is_below = np.ptp(heights) > ASIDE and each.anchor[1] < (min(heights) + max(heights)) / 2
        each.part = "lower_lid" if (half_of(each.bone.name) or -is_below.item()) < 0 else "upper_lid"


def _tell_lips(mouth: list[FaceBone], jaw: Bone | None) -> None:
    """Which are upper and lower ones, and which are corners. One bone for a whole mouth is none of these."""
    lips = [each for each in mouth if each.part == "lip"]
    heights, widest = [each.anchor[1] for each in lips], max((abs(each.anchor[0]) for each in mouth), default=0)
    for each in lips:
        half = half_of(each.bone.name)
        if not half and each.side and abs(each.anchor[0]) > 0.9 * widest:
            each.part = "corner"
        elif half or np.ptp(heights) > ASIDE / 2:
            is_below = jaw in each.bone.parent_recursive or each.anchor[1] < (min(heights) + max(heights)) / 2
            each.part = "lower_lip" if (half < 0 if half else is_below) else "upper_lip"
