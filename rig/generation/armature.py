"""Giving neck, head and eye bones to a character that has no armature."""

import zlib

import bpy
from mathutils import Matrix, Vector

from ...autorig.model import BONES, FaceRig
from ...support.arrays import Floats
from ..anatomy.skin import Weights
from ..armatures import add_vertex_group, editing_bones, new_armature
from ..character import lineage
from ..rest_pose import parent_frame, rest_world
from .stored_markers import transformed
from .subject import Subject

PROPERTY = "face_puppet_bones"  # on a generated armature: the checksum of its bones and their weights


def add_bones(context: bpy.types.Context, subject: Subject, rig: FaceRig) -> bpy.types.Object:
    """Returns the character's root. Generated bones are placed again, unless the user has worked on them."""
    armature = subject.root
    if armature.type != "ARMATURE":
        armature = _new_root(context, subject, rig)
    elif not (PROPERTY in armature and armature.visible_get() and armature[PROPERTY] == _checksum(armature, subject)):
        return armature
    names = armature.data.bones.keys() or _free_names(subject)
    inward = armature.matrix_world.inverted_safe() @ subject.to_world
    frames = {part: _own_frame(part) for part in subject.sharing}  # which moving a bone would change
    with editing_bones(context, armature) as bones:
        made = {role: bones.get(name) or bones.new(name) for role, name in zip(BONES, names, strict=True)}
        for (role, bone), joint in zip(made.items(), rig.joints, strict=True):
            bone.head, bone.tail = transformed(inward, joint)
            bone.parent = made.get(BONES[role])
    for part, span, _ in subject.spans():
        if part in frames:
            _hang(part, frames[part], armature, names[rig.weights[:, span].sum(axis=1).argmax()])
        else:
            _skin(part, armature, dict(zip(names, rig.weights[:, span], strict=True)))
    armature[PROPERTY] = _checksum(armature, subject)
    return armature


def _new_root(context: bpy.types.Context, subject: Subject, rig: FaceRig) -> bpy.types.Object:
    """It stands as Blender expects, facing its own -Y, and takes the meshes' place among the scene's objects."""
    lines = [lineage(part) for part in subject.parts]
    tops = dict.fromkeys(subject.root if subject.root in line else line[-1] for line in lines)
    shown = (each for each in subject.root.users_collection if subject.root.visible_get())
    armature = new_armature(f"{subject.name} Rig", next(shown, context.scene.collection))
    _, (_, skull), (_, crown), *_ = rig.joints
    up, back = Vector(crown - skull).normalized(), -Vector(rig.forward)
    axes = Matrix((back.cross(up), back, up)).transposed()
    world = subject.to_world @ Matrix.Translation(rig.joints[0, 0]) @ axes.to_4x4()
    armature.parent = subject.root.parent
    armature.matrix_parent_inverse = armature.parent.matrix_world.inverted_safe() if armature.parent else Matrix()
    armature.matrix_basis = world
    for top in (top for top in tops if top not in lineage(subject.root)[1:]):
        _hang(top, _own_frame(top), armature)
    context.view_layer.update()
    return armature


def _own_frame(part: bpy.types.Object) -> Matrix:
    """Not what a constraint makes of it, which would then count twice."""
    return parent_frame(part) if part.parent else Matrix()


def _hang(part: bpy.types.Object, frame: Matrix, armature: bpy.types.Object, bone: str = "") -> None:
    """So that its own location, rotation and scale stay as they are, in this frame."""
    holder = rest_world(armature)
    if held := armature.data.bones.get(bone):  # whose children hang from its tail
        holder @= held.matrix_local @ Matrix.Translation((0, held.length, 0))
    part.parent, part.parent_type, part.parent_bone = armature, "BONE" if bone else "OBJECT", bone
    part.matrix_parent_inverse = holder.inverted_safe() @ frame


def _free_names(subject: Subject) -> list[str]:
    """A vertex group of the user's must not come to be moved by a bone."""
    taken = {name for part in subject.parts for name in part.vertex_groups.keys()}  # noqa: SIM118 - not a dict
    spellings = ([name, name.capitalize(), *(f"{name}.{number:03}" for number in range(1, 999))] for name in BONES)
    return [next(name for name in each if name not in taken) for each in spellings]


def _skin(part: bpy.types.Object, armature: bpy.types.Object, weights: dict[str, Floats]) -> None:
    for name, shares in weights.items():
        if group := part.vertex_groups.get(name):
            part.vertex_groups.remove(group)
        if shares.any():
            add_vertex_group(part, name, shares)
    if not any(each.type == "ARMATURE" and each.object == armature for each in part.modifiers):
        part.modifiers.new("Armature", "ARMATURE").object = armature


def _checksum(armature: bpy.types.Object, subject: Subject) -> str:
    bones = armature.data.bones
    checksum = zlib.crc32(repr([(bone.name, bone.head_local[:], bone.tail_local[:]) for bone in bones]).encode())
    for weights in map(Weights.of, sorted(subject.parts, key=lambda part: part.name)):
        for bone in bones:
            checksum = zlib.crc32(weights.total({bone.name}).tobytes(), checksum)
    return f"{checksum:08x}"
