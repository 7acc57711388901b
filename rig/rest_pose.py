"""Where objects are when no performance poses them. A performance turns and slides them by their delta transforms."""

from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion, Vector

from ..support.arrays import Floats
from .animation.curves import noted_rest
from .bones import AIMING, rotation_property
from .pose_backup import backed_up


def own_delta(part: bpy.types.Object, name: str) -> Any:
    """The user's own value, also while it is posed live or keyed by a take."""
    return noted_rest(part, name) or backed_up(part, name) or getattr(part, name)[:]


def own_delta_rotation(part: bpy.types.Object) -> Quaternion:
    if part.rotation_mode == "AXIS_ANGLE":  # for which Blender offers none
        return Quaternion()
    value = own_delta(part, f"delta_{rotation_property(part)}")
    return Quaternion(value) if len(value) == 4 else Euler(value, part.rotation_mode).to_quaternion()


def rest_basis(part: bpy.types.Object) -> Matrix:
    """In the space that `parent_frame` gives."""
    rotation = getattr(part, rotation_property(part))
    if part.rotation_mode == "AXIS_ANGLE":
        rotation = Quaternion(rotation[1:], rotation[0])
    turn = own_delta_rotation(part) @ (rotation.to_quaternion() if len(rotation) == 3 else rotation).normalized()
    return Matrix.LocRotScale(
        part.location + Vector(own_delta(part, "delta_location")), turn, part.scale * part.delta_scale
    )


def parent_frame(part: bpy.types.Object) -> Matrix:
    """To the world, from the space of the object's own location and rotation."""
    parent = part.parent
    placed = any(each.type not in AIMING and each.enabled and each.influence for each in part.constraints)
    if placed or (parent and part.parent_type.startswith("VERTEX")):
        return part.matrix_world @ part.matrix_basis.inverted_safe()
    if parent is None:
        return Matrix()
    frame = rest_world(parent)
    if part.parent_type == "BONE" and parent.type == "ARMATURE" and (bone := parent.data.bones.get(part.parent_bone)):
        frame @= Matrix() if bone.use_relative_parent else bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    return frame @ part.matrix_parent_inverse


def rest_world(part: bpy.types.Object) -> Matrix:
    return parent_frame(part) @ rest_basis(part)


def character_space(root: bpy.types.Object) -> Matrix:
    """To the world, from the space in which a character is measured: its armature's, or its top object's unscaled."""
    world = rest_world(root)
    if root.type == "ARMATURE":
        return world
    return Matrix.Translation(world.translation) @ Matrix(unscaled(world).tolist()).to_4x4()


def unscaled(matrix: Matrix) -> Floats:
    """(3, 3) the rotation, which may be a reflection too."""
    after, _, before = np.linalg.svd(np.array(matrix.to_3x3()))
    rotation: Floats = after @ before
    return rotation
