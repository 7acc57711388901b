"""Giving neck, head and eye bones to a character that has no armature."""

import zlib

import bpy
from mathutils import Matrix, Vector

from ...autorig.model import BONES, FaceRig
from ...support.arrays import Floats
from ..anatomy.skin import Weights
from ..armatures import add_vertex_group, editing_bones, new_armature
from ..character import lineage
from ..rest_pose import parent_frame
from .stored_markers import transformed
from .subject import Subject

PROPERTY = "face_puppet_bones"  # on a generated armature: the checksum of its bones and their weights


def add_bones(context: bpy.types.Context, subject: Subject, rig: FaceRig) -> bpy.types.Object:
    """Returns the character's root. Generated bones are placed again, unless the user has worked on them."""
    armature = subject.root
    if armature.type != "ARMATURE":
        armature = _new_root(context, subject, rig)
    elif armature.get(PROPERTY) != _checksum(armature, subject) or not armature.visible_get():
        return armature
    names = armature.data.bones.keys() or _free_names(subject)
    inward = armature.matrix_world.inverted_safe() @ subject.to_world
    with editing_bones(context, armature) as bones:
        made = {role: bones.get(name) or bones.new(name) for role, name in zip(BONES, names, strict=True)}
        for (role, bone), joint in zip(made.items(), rig.joints, strict=True):
            bone.head, bone.tail = transformed(inward, joint)
            bone.parent = made.get(BONES[role])
    for part, span, _ in subject.spans():
        _attach(part, armature, dict(zip(names, rig.weights[:, span], strict=True)), part in subject.sharing)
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
        _hang(top, armature, world)
    context.view_layer.update()
    return armature


def _hang(part: bpy.types.Object, armature: bpy.types.Object, frame: Matrix, bone: str = "") -> None:
    """Where it is, with its own location, rotation and scale as they are. `frame` is the parent's, in the world."""
    inverse = frame.inverted_safe() @ parent_frame(part)
    part.parent, part.parent_type, part.parent_bone = armature, "BONE" if bone else "OBJECT", bone
    part.matrix_parent_inverse = inverse


def _free_names(subject: Subject) -> list[str]:
    """A vertex group of the user's must not come to be moved by a bone."""
    taken = {name for part in subject.parts for name in part.vertex_groups.keys()}  # noqa: SIM118 - not a dict
    spellings = ([name, name.capitalize(), *(f"{name}.{number:03}" for number in range(1, 999))] for name in BONES)
    return [next(name for name in each if name not in taken) for each in spellings]


def _attach(part: bpy.types.Object, armature: bpy.types.Object, weights: dict[str, Floats], rigid: bool) -> None:
    if rigid:
        bone = armature.data.bones[max(weights, key=lambda name: weights[name].sum())]
        tail = armature.matrix_world @ bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
        _hang(part, armature, tail, bone.name)
        return
    for name, shares in weights.items():
        if group := part.vertex_groups.get(name):
            part.vertex_groups.remove(group)
        if shares.any():
            add_vertex_group(part, name, shares)
    if not any(each.type == "ARMATURE" and each.object == armature for each in part.modifiers):
        part.modifiers.new("Armature", "ARMATURE").object = armature


def _checksum(armature: bpy.types.Object, subject: Subject) -> str:
    if PROPERTY not in armature and subject.root == armature:
        return "the user's own"
    bones = armature.data.bones
    checksum = zlib.crc32(repr([(bone.name, bone.head_local[:], bone.tail_local[:]) for bone in bones]).encode())
    for weights in map(Weights.of, sorted(subject.parts, key=lambda part: part.name)):
        for bone in bones:
            checksum = zlib.crc32(weights.total({bone.name}).tobytes(), checksum)
    return f"{checksum:08x}"
