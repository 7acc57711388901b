"""How a rig's bones act on each other."""

from typing import Any, TypeAlias

import bpy
import numpy as np

from ..support.arrays import Floats
from .animation.actions import played_curves
from .animation.curves import is_ours
from .drivers import drivers_on
from .mapping.spelling import words

Bone: TypeAlias = bpy.types.PoseBone
AIMING = {"DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "IK", "STRETCH_TO"}
_ARM_WORDS = {"clavicle", "shoulder", "collar", "arm", "upperarm", "肩", "腕"}
_ROTATIONS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


def is_bone(control: object) -> bool:
    return isinstance(control, bpy.types.PoseBone)


def rotation_property(bone: Bone | bpy.types.Object) -> str:
    return _ROTATIONS.get(bone.rotation_mode, "rotation_euler")


def rest_axes(bone: Bone) -> Floats:
    """(3, 3) the bone's own, as columns in the armature's space."""
    return np.array(bone.bone.matrix_local.to_3x3())


def own_axes(bone: Bone, kind: str) -> Floats:
    """Those that its rotation, location or scale is given in."""
    if kind != "location" or bone.bone.use_local_location:
        return rest_axes(bone)
    return rest_axes(bone.parent) if bone.parent else np.eye(3)


def is_mechanism(bone: Bone) -> bool:
    """Rigify's inner bones are not for animators. A rig exported without its controls has only the DEF- ones."""
    if bone.name.startswith("DEF-"):
        return "rig_id" in bone.id_data.data or bool(overriding(bone))
    return bool(bone.name.startswith(("ORG-", "MCH-", "VIS_")))


def limb(bone: Bone) -> list[bpy.types.Bone]:
    """The bone and all that hang from it. Blender's `children_recursive` visits the whole armature."""
    found = [bone.bone]
    for each in found:
        found.extend(each.children)
    return found


def overriding(bone: Bone | bpy.types.Object, kind: str = "rotation") -> list[Any]:
    """The constraints that take the place of the bone's own rotation or location."""
    return [constraint for constraint in bone.constraints if constraint.influence > 0 and _replaces(constraint, kind)]


def _replaces(constraint: Any, kind: str) -> bool:
    if constraint.mute or not getattr(constraint, "target", None):
        return False
    if constraint.type in ("COPY_LOCATION", "COPY_SCALE"):
        return bool(constraint.type == f"COPY_{kind.upper()}" and not constraint.use_offset)
    if constraint.type == "COPY_TRANSFORMS" or (constraint.type == "COPY_ROTATION" and kind == "rotation"):
        return bool(constraint.mix_mode == "REPLACE")
    return kind == "rotation" and constraint.type in AIMING


def is_free(bone: Bone, kind: str = "rotation") -> bool:
    """Whether nothing would override it, other than a bone that it looks at and that can be moved instead."""
    driven = drivers_on(bone.id_data, bone.path_from_id(rotation_property(bone) if kind == "rotation" else kind))
    return not driven and (not overriding(bone, kind) or (kind == "rotation" and aim_of(bone) is not None))


def can_slide(bone: Bone) -> bool:
    return not (bone.bone.use_connect or all(bone.lock_location))


def subtarget(bone: Bone, constraint: Any) -> Bone | None:
    return bone.id_data.pose.bones.get(constraint.subtarget) if constraint.target == bone.id_data else None


def control_of(bone: Bone) -> Bone:
    """The bone whose rotation this one copies, through any number of others, or else itself."""
    chain = [bone]
    while copies := [each for each in overriding(chain[-1]) if each.type not in AIMING and each.influence == 1]:
        if (copied := subtarget(chain[-1], copies[-1])) is None or copied in chain:
            break
        chain.append(copied)
    return next((each for each in reversed(chain) if not is_mechanism(each)), bone)


def aim_of(bone: Bone) -> Bone | None:
    """The bone that this one is constrained to look at."""
    return next((subtarget(bone, each) for each in overriding(bone) if each.type in AIMING), None)


def looking_at(target: Bone) -> list[Bone]:
    name, bones = target.name, target.id_data.pose.bones
    aiming = (bone for bone in bones for each in bone.constraints if each.type in AIMING and each.subtarget == name)
    return [bone for bone in dict.fromkeys(aiming) if aim_of(bone) == target]


def inherited_share(bone: Bone, ancestor: Bone) -> float:
    """How much of the ancestor's turn reaches the bone. A control rig puts a hinge between the head and the neck."""
    if ancestor not in (above := bone.parent_recursive):
        return 0.0
    between = above[: above.index(ancestor)]
    share = float(all(each.bone.use_inherit_rotation for each in (bone, *between)))
    for hinge in between:
        for constraint in overriding(hinge):
            copied = subtarget(hinge, constraint)
            if not (copied and ancestor in (copied, *copied.parent_recursive)):
                share *= 1 - constraint.influence
    return share


def shoulders_on(neck: Bone, head: Bone) -> list[Bone]:
    """The bones that hang from the neck and carry an arm, as in 3ds Max's bipeds."""
    spine = [head, *head.parent_recursive]
    carriers = spine[1 : spine.index(neck) + 1] if neck in spine else [neck]
    length = (head.bone.head_local - neck.bone.head_local).length

    def is_arm(bone: Bone) -> bool:
        parts = limb(bone)
        far = len(parts) > 2 and any((part.head_local - neck.bone.head_local).length > 4 * length for part in parts)
        return not is_mechanism(bone) and (far or any(_ARM_WORDS.intersection(words(part.name)) for part in parts))

    return [child for carrier in carriers for child in carrier.children if child not in spine and is_arm(child)]


def can_be_held(bone: Bone) -> bool:
    """Whether keys can undo its parent's turn, and would replace none of the user's own animation."""
    free = not (bone.constraints or bone.bone.use_connect) and bone.bone.use_local_location
    return free and bone.bone.use_inherit_rotation and not _is_animated(bone)


def _is_animated(bone: Bone) -> bool:
    """Importers key every bone, so a flat curve does not count."""
    if (animation := bone.id_data.animation_data) is None:
        return False
    path = f"{bone.path_from_id()}."
    own = (curve for curve in played_curves(bone.id_data) if not is_ours(curve))
    curves = (curve for curve in own if curve.data_path.startswith(path))
    return any(map(_varies, curves)) or any(driver.data_path.startswith(path) for driver in animation.drivers)


def _varies(curve: bpy.types.FCurve) -> bool:
    points = [0.0] * (2 * len(curve.keyframe_points))
    curve.keyframe_points.foreach_get("co", points)
    return bool(curve.modifiers) or max(points[1::2], default=0) - min(points[1::2], default=0) > 1e-3
