"""Giving neck, head and eye bones to a character that has no armature."""

import zlib

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...autorig.model import BONES, FaceRig
from ...support.arrays import Floats
from ...support.geometry import transformed
from ..anatomy.skin import Weights
from ..armatures import add_weights, editing_bones, new_armature
from ..character import Character, lineage
from ..rest_pose import parent_frame, rest_world
from .subject import GENERATED_BONES, Subject

GENERATED_WEIGHTS = "face_puppet_weights"  # on a mesh's object: their checksum


def add_bones(context: bpy.types.Context, subject: Subject, rig: FaceRig) -> bpy.types.Object:
    """Returns the character's root. Generated bones and weights are made again, unless the user has changed them."""
    if (armature := subject.root).type != "ARMATURE":
        armature = _new_armature(context, subject, rig)
    elif not (armature.get(GENERATED_BONES) == _bones_checksum(armature) and armature.visible_get()):
        return armature
    _adopt(subject, armature)
    context.view_layer.update()
    names, character = armature.data.bones.keys() or _free_names(subject), Character(armature)
    inward = armature.matrix_world.inverted_safe() @ subject.to_world
    # Moving a bone would move what hangs from it.
    held = {child: parent_frame(child) for child in armature.children if child.parent_type == "BONE"}
    with editing_bones(context, armature) as bones:
        made = {role: bones.get(name) or bones.new(name) for role, name in zip(BONES, names, strict=True)}
        for (role, bone), joint in zip(made.items(), rig.joints, strict=True):
            bone.head, bone.tail = transformed(inward, joint)
            bone.parent = made.get(BONES[role])
    armature[GENERATED_BONES] = _bones_checksum(armature)
    for child, frame in held.items():
        _hang(child, frame, armature, child.parent_bone)
    for part, span, _ in subject.spans():
        if part in subject.sharing:
            _hang(part, parent_frame(part), armature, names[rig.weights[:, span].sum(axis=1).argmax()])
        elif not (held and character.holding_bone(part)):
            _skin(part, armature, dict(zip(names, rig.weights[:, span], strict=True)))
    return armature


def _new_armature(context: bpy.types.Context, subject: Subject, rig: FaceRig) -> bpy.types.Object:
    """It stands as Blender expects, facing its own -Y, and takes the root's place among the scene's objects."""
    shown = (each for each in subject.root.users_collection if subject.root.visible_get())
    armature = new_armature(f"{subject.name} Rig", next(shown, context.scene.collection))
    _, (_, skull), (_, crown), *_ = rig.joints
    up, back = Vector(crown - skull).normalized(), -Vector(rig.forward)
    axes = Matrix((back.cross(up), back, up)).transposed()
    armature.parent = subject.root.parent
    armature.matrix_parent_inverse = armature.parent.matrix_world.inverted_safe() if armature.parent else Matrix()
    armature.matrix_basis = subject.to_world @ Matrix.Translation(rig.joints[0, 0]) @ axes.to_4x4()
    return armature


def _adopt(subject: Subject, armature: bpy.types.Object) -> None:
    """What hangs from what among the user's objects stays so."""
    above = lineage(armature)
    for line in (line for line in map(lineage, subject.parts) if armature not in line):
        top = [each for each in line if each not in above][-1]
        # With no parent, its frame would be what its constraints make of it, and those would count twice.
        _hang(top, parent_frame(top) if top.parent else Matrix(), armature)


def _hang(part: bpy.types.Object, frame: Matrix, armature: bpy.types.Object, bone: str = "") -> None:
    """So that its own location, rotation and scale stay as they are, in this frame."""
    holder = rest_world(armature)
    if held := armature.data.bones.get(bone):  # whose children hang from its tail
        holder @= held.matrix_local @ Matrix.Translation((0, held.length, 0))
    part.parent, part.parent_type, part.parent_bone = armature, "BONE" if bone else "OBJECT", bone
    part.matrix_parent_inverse = holder.inverted_safe() @ frame


def _free_names(subject: Subject) -> list[str]:
    """A vertex group of the user's must not come to be moved by a bone."""
    taken = {group.name for part in subject.parts for group in part.vertex_groups}
    spellings = ([name, name.capitalize(), *(f"{name}.{number:03}" for number in range(1, 999))] for name in BONES)
    return [next(name for name in each if name not in taken) for each in spellings]


def _skin(part: bpy.types.Object, armature: bpy.types.Object, weights: dict[str, Floats]) -> None:
    """If the user has worked on its weights, only the vertices that have none get any."""
    earlier = Weights.of(part)
    if part.get(GENERATED_WEIGHTS) == _weights_checksum(earlier, list(weights)):
        for group in [group for group in part.vertex_groups if group.name in weights]:
            part.vertex_groups.remove(group)
        is_bare = np.ones(earlier.vertices, bool)
    else:
        is_bare = earlier.total(weights) == 0
    for name, shares in weights.items():
        add_weights(part, name, shares * is_bare)
    if is_bare.all():
        part[GENERATED_WEIGHTS] = _weights_checksum(Weights.of(part), list(weights))
    if not any(each.type == "ARMATURE" and each.object == armature for each in part.modifiers):
        part.modifiers.new("Armature", "ARMATURE").object = armature


def _bones_checksum(armature: bpy.types.Object) -> str:
    joints = [(bone.name, bone.head_local[:], bone.tail_local[:]) for bone in armature.data.bones]
    return f"{zlib.crc32(repr(joints).encode()):08x}"


def _weights_checksum(weights: Weights, bones: list[str]) -> str:
    return f"{zlib.crc32(np.array([weights.total({bone}) for bone in bones]).tobytes()):08x}"
