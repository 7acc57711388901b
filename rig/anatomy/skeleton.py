"""Finding the head, neck, eye and jaw bones. Names propose them, and what they carry decides."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from ..bones import Bone, aim_of, control_of, is_free, is_mechanism, limb, looking_at
from ..mapping.bone_names import is_face_part, named_bones
from .facing import Features
from .survey import Survey

MAJORITY = 0.6  # of a face, which the bone that carries it has

Shares = Counter[str]  # of each bone in the face


class Skeleton(NamedTuple):
    """The bones to turn, which in a control rig are not those that deform."""

    head: Bone | None
    neck: Bone | None
    left_eye: Bone | None
    right_eye: Bone | None
    jaw: Bone | None


def find_skeleton(survey: Survey, features: Features, stated: dict[str, str]) -> Skeleton:
    """`stated` has the bones that the character's file gives for these roles."""
    bones = survey.character.bones

    def candidates(role: str) -> list[Bone]:
        """The likeliest first."""
        names = (stated[role],) if stated.get(role, "") in bones else named_bones(tuple(bones.keys()), role)
        found = (bones[name] for name in names if not is_mechanism(control_of(bones[name])))
        return sorted((bone for bone in found if survey.bone_moves(bone.name)), key=is_mechanism)

    eyes = [candidates(role) for role in ("left_eye", "right_eye")]
    # Where there is a jaw.L too, as in Rigify's face, jaw is a piece of the jawline and no hinge.
    hinges = [bone for bone in candidates("jaw") if f"{bone.name}.L" not in bones]
    face = _shares_in_face(survey, features) or _holders([each[0] for each in (*eyes, hinges) if each])
    heads = [bone for bone in candidates("head") if "head" in stated or _carries(survey, bone, face)]
    head = _freest(heads) or _carrier(survey, face) or _on_neck(survey, candidates("neck"))
    head = head or _freest([bone for bone in candidates("unnamed_head") if _is_uppermost(survey, bone)])

    skull = [head, control_of(head)] if head else []
    above = [bone for each in skull for bone in each.parent_recursive]
    neck = next((bone for bone in candidates("neck") + candidates("unnamed_neck") if bone in above), None)
    left, right = (next((bone for bone in each if _is_in(bone, skull)), None) for each in eyes)
    return Skeleton(*(bone and control_of(bone) for bone in (head, neck, left, right, _freest(hinges))))


def _shares_in_face(survey: Survey, features: Features) -> Shares:
    shares = Shares()
    for movement in features.values():
        shares.update(survey.carriers(movement))
    return shares


def _holders(parts: list[Bone]) -> Shares:
    """An eye may look at a bone that hangs from nothing."""
    return Shares(each.parent.name for part in parts for each in looking_at(part) or [part] if each.parent)


def _carries(survey: Survey, bone: Bone, face: Shares) -> bool:
    return not face or sum(face[name] for name in survey.following_bones(bone.name)) > face.total() * (1 - MAJORITY)


def _carrier(survey: Survey, face: Shares) -> Bone | None:
    """The last bone that has most of the face on it, or the first above it that is no part of the face."""
    bones = survey.character.bones
    line = [bones[name] for name, _ in face.most_common(1)]
    for bone in (*line, *(line[0].parent_recursive if line else ())):
        if sum(face[each.name] for each in limb(bone)) > MAJORITY * face.total() and not is_face_part(bone.name):
            # The root of a whole body is no head, though it may be the only bone that there is.
            return bone if not is_mechanism(control_of(bone)) and _is_small(survey, bone) else None
    return None


def _is_small(survey: Survey, bone: Bone) -> bool:
    return bool(bone.parent) or (len(survey.character.bones) == len(limb(bone)) and _is_round(survey, bone))


def _is_round(survey: Survey, bone: Bone) -> bool:
    points, _ = survey.carried(survey.following_bones(bone.name))
    sizes = np.ptp(points, axis=0) if len(points) else np.ones(3)
    return bool(sizes.max() < 2.5 * sizes.min())


def _on_neck(survey: Survey, necks: list[Bone]) -> Bone | None:
    """The one bone that moves anything at the end of the neck."""
    last = [neck for neck in necks if not any(child in necks for child in neck.children)]
    ends = [child for neck in last[:1] for child in neck.children if survey.bone_moves(child.name)]
    return ends[0] if len(ends) == 1 and not is_mechanism(control_of(ends[0])) else None


def _is_uppermost(survey: Survey, bone: Bone) -> bool:
    """A spine's bones have the same names in a tail, which does not rise from its root as a neck does."""
    line = bone.bone.head_local - (bone.parent_recursive or [bone])[-1].bone.head_local
    return bool((survey.character.root.matrix_world.to_3x3() @ line).normalized().z > 0.7)


def _freest(bones: list[Bone]) -> Bone | None:
    return next((bone for bone in bones if is_free(control_of(bone))), next(iter(bones), None))


def _is_in(eye: Bone, skull: list[Bone]) -> bool:
    return bool(any(each in eye.parent_recursive for each in skull) or not skull or aim_of(eye) or looking_at(eye))
