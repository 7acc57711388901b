"""Small characters of each rig family, and measurements of how they move."""

import math
import subprocess
import sys
from contextlib import contextmanager

import bpy
import numpy as np
from mathutils import Euler, Quaternion, Vector

from face_puppet.rig.binding.binding import bind
from face_puppet.rig.binding.posing import Poser
from helpers.props import sample

NOSE, CROWN = Vector((0, -1, 0)), Vector((0, 0, 1))
JOINTS = {
    "spine": (None, (0, 0, 1)),
    "neck": ("spine", (0, 0.01, 1.5)),
    "head": ("neck", (0, -0.01, 1.6)),
    "jaw": ("head", (0, -0.02, 1.63)),
    "left": ("head", (0.03, -0.1, 1.7)),
    "right": ("head", (-0.03, -0.1, 1.7)),
}
ARMS = {
    f"{name}.{side}": (parent.format(side), (sign * reach, 0, 1.45))
    for side, sign in (("L", 1), ("R", -1))
    for name, parent, reach in (("clavicle", "neck", 0.05), ("arm", "clavicle.{}", 0.2))
}


def add_mesh(name, keys, parent=None):
    mesh = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    mesh.data.from_pydata([(0, 0, 0)], [], [])
    mesh.parent = parent
    bpy.context.scene.collection.objects.link(mesh)
    for key in ("Basis", *keys):
        block = mesh.shape_key_add(name=key, from_mix=False)
        block.value, block.data[0].co.z = 0, -0.01 * (key != "Basis")
    return mesh


def add_armature(random=None, eyes=True, orientation=None):
    """A figure that faces -Y, unless `orientation` turns it within the armature. `random` scrambles the bones' axes."""
    joints = {
        "spine": (None, (0, 0, 1)),
        "neck": ("spine", (0, 0.01, 1.5)),
        "head": ("neck", (0, -0.01, 1.6)),
        **({"eye.L": ("head", (0.03, -0.1, 1.7)), "eye.R": ("head", (-0.03, -0.1, 1.7))} if eyes else {}),
    }
    return build_armature(joints, (orientation or Euler()).to_matrix(), random)


def build_armature(joints, turn, random):
    armature = bpy.data.objects.new("Figure", bpy.data.armatures.new("Figure"))
    bpy.context.scene.collection.objects.link(armature)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, joint) in joints.items():
        bone = armature.data.edit_bones.new(name)
        bone.head = turn @ Vector(joint)
        bone.tail = bone.head + Vector(random.normal(size=3) if random else (0, 0, 1)) / 10
        bone.roll = random.uniform(-3, 3) if random else 0
        bone.parent = armature.data.edit_bones[parent] if parent else None
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def world_rotation(armature, bone):
    evaluated = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return (evaluated.matrix_world @ evaluated.pose.bones[bone].matrix).to_quaternion()


def key_values(mesh):
    """The keys that are not at zero."""
    return {key.name: round(key.value, 3) for key in mesh.data.shape_keys.key_blocks[1:] if key.value > 5e-4}


def add_skeleton(joints, turn=None, seed=0):
    """`joints` gives each bone's parent and place. The bones' axes are scrambled, as an importer's may be."""
    return build_armature(joints, turn or Quaternion(), np.random.default_rng(seed))


def add_figure(**names):
    """A spine, with those of JOINTS that are given a name."""
    names["spine"] = "spine"
    return add_skeleton(
        {names[role]: (names.get(parent), at) for role, (parent, at) in JOINTS.items() if role in names}
    )


def generate_rigify_human(path, upgraded):
    """In another process, since one that has generated a rig hangs on its way out."""
    script = f"""
import os, sys, bpy
bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
bpy.ops.preferences.addon_enable(module="rigify")
bpy.ops.object.armature_human_metarig_add()
if {upgraded}:
    bpy.ops.pose.rigify_upgrade_face()
bpy.ops.pose.rigify_generate()
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[1])
os._exit(0)
"""
    subprocess.run([sys.executable, "-c", script, path], check=True, timeout=300)
    return path


def add_driver(holder, path, source, source_path, expression="x"):
    curve = holder.driver_add(path)
    variable = curve.driver.variables.new()
    variable.name, variable.targets[0].id_type = "x", source.id_type
    variable.targets[0].id, variable.targets[0].data_path = source, source_path
    curve.driver.expression = expression
    return curve


@contextmanager
def posed(part, **channels):
    bpy.context.view_layer.update()
    poser = Poser(bind(part))
    poser.pose(sample(**channels))
    bpy.context.view_layer.update()
    yield
    poser.restore()


def shown_keys(mesh):
    """The keys that are not at zero once drivers have run."""
    keys = mesh.data.shape_keys.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return {key.name: round(key.value, 3) for key in keys.key_blocks[1:] if abs(key.value) > 5e-4}


def keys_for(mesh, **channels):
    with posed(mesh, **channels):
        return shown_keys(mesh)


def world_matrix(armature, bone):
    evaluated = armature.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return evaluated.matrix_world @ evaluated.pose.bones[bone].matrix


def turn_of(armature, bone, **channels):
    """How a sample turns a bone, in the world."""
    before = world_rotation(armature, bone)
    with posed(armature, **channels):
        return world_rotation(armature, bone) @ before.inverted()


def shift_of(armature, bone, **channels):
    before = world_matrix(armature, bone).translation
    with posed(armature, **channels):
        return world_matrix(armature, bone).translation - before


def as_seen_from_the_front(pitch=0, yaw=0, roll=0):
    """The take's rotation for a character that faces -Y: the image's right is X, and its up is Z."""
    about = lambda axis, degrees: Quaternion(axis, math.radians(degrees))  # noqa: E731
    return about(CROWN, yaw) @ about((1, 0, 0), pitch) @ about(NOSE, roll)


def same(first, second, tolerance=2e-3):
    return np.allclose(first.to_matrix(), second.to_matrix(), atol=tolerance)
