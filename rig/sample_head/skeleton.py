"""The bones, and how the neck shares its skin between them."""

import bpy
import numpy as np

from ...support.arrays import Floats
from ...support.geometry import ramp
from ..armatures import editing_bones, new_armature
from .geometry import SIDES
from .makehuman import Human

EYE_HEIGHT = 290.0  # above the bust's base
_NECK_JOINT = (0, 98, -145)
_HEAD_JOINT = (0, 78, -45)


def to_metres(points: Floats) -> Floats:
    """From the parts' frame to the objects', whose origin is under the neck."""
    return np.asarray((points + np.array([0, -_NECK_JOINT[1], EYE_HEIGHT])) / 1000)


def neck_weights(points: Floats) -> dict[str, Floats]:
    y, z = points[:, 1], points[:, 2]
    # Both borders slope down to the front, one under the jaw and the skull, the other along the collar.
    below_head = ramp(z - 0.5 * y, -108, -150)
    chest = ramp(z - 0.3 * y, -125, -175) * below_head
    return {"neck": below_head - chest, "chest": chest}


def add_armature(context: bpy.types.Context, human: Human) -> bpy.types.Object:
    """Add the armature, and leave it active and selected in Object mode."""
    joints = {
        "chest": (None, (0, _NECK_JOINT[1], -EYE_HEIGHT), _NECK_JOINT),
        "neck": ("chest", _NECK_JOINT, _HEAD_JOINT),
        "head": ("neck", _HEAD_JOINT, np.add(_HEAD_JOINT, (0, 0, 150))),
        **{f"eye.{side}": ("head", human.eye_centre(side), human.eye_centre(side) - (0, 14, 0)) for side in SIDES},
    }
    armature = new_armature("Sample Head", context.collection)
    with editing_bones(context, armature) as bones:
        for name, (parent, head, tail) in joints.items():
            bone = bones.new(name)
            bone.head, bone.tail = to_metres(np.array([head, tail]))
            bone.parent = bones[parent] if parent else None
    return armature
