"""A toy figure whose every part is one small box, and measurements of where its vertices go. It faces -Y."""

import json
import struct

import bpy
import numpy as np
from mathutils import Matrix, Quaternion

from helpers.rigs import add_skeleton, posed

SPACING = 0.06
DOWN, UP, LEFT, RIGHT, STILL = (0, 0, -0.01), (0, 0, 0.01), (0.01, 0, 0), (-0.01, 0, 0), (0, 0, 0)
_THIN = (0.012, 0.001, 0.002)
# Each part's middle, and half its size.
PARTS = {
    "skull": ((0, 0, 1.69), (0.08, 0.09, 0.11)),
    "nose": ((0, -0.12, 1.67), (0.005, 0.005, 0.005)),
    "upper lip": ((0, -0.1, 1.637), _THIN),
    "lower lip": ((0, -0.1, 1.627), _THIN),
    "chin": ((0, -0.095, 1.6), _THIN),
    "teeth": ((0, -0.08, 1.62), _THIN),
    "body": ((0, 0.05, 0.9), (0.2, 0.1, 0.6)),
    "tail": ((0, 0.5, 0.8), (0.02, 0.02, 0.02)),
}
for _side, _x in (("left", 1), ("right", -1)):
    PARTS |= {
        f"{_side} eye": ((_x * 0.03, -0.08, 1.7), (0.012, 0.012, 0.012)),
        f"{_side} lid": ((_x * 0.03, -0.095, 1.708), _THIN),
        f"{_side} brow": ((_x * 0.03, -0.1, 1.725), _THIN),
        f"{_side} corner": ((_x * 0.025, -0.09, 1.632), (0.002, 0.002, 0.002)),
    }
HEAD = [name for name in PARTS if name not in ("body", "tail")]
SPINE = {"Hips": (None, (0, 0, 1)), "Neck": ("Hips", (0, 0, 1.5)), "Head": ("Neck", (0, 0, 1.6))}
EYES = {"eye.L": ("Head", PARTS["left eye"][0]), "eye.R": ("Head", PARTS["right eye"][0])}
WINKS = {"eyeBlinkLeft": {"left lid": DOWN}, "eyeBlinkRight": {"right lid": DOWN}}
_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
_SIDES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def add_parts(name, parts, keys=(), parent=None, turn=None):
    """`keys` gives each key's parts and their offsets."""
    turn = np.array((turn or Quaternion()).to_matrix())
    points = np.vstack([np.add(PARTS[part][0], _CORNERS * PARTS[part][1]) for part in parts])
    mesh = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    mesh.data.from_pydata(
        (points @ turn.T).tolist(), [], [(8 * i + side).tolist() for i in range(len(parts)) for side in _SIDES]
    )
    mesh["parts"], mesh.parent = json.dumps(list(parts)), parent
    bpy.context.scene.collection.objects.link(mesh)
    for key, offsets in ({"Basis": {}} | keys).items() if keys else ():
        block = mesh.shape_key_add(name=key, from_mix=False)
        block.value = 0
        moved = points + np.repeat([offsets.get(part, STILL) for part in parts], 8, axis=0)
        block.data.foreach_set("co", (moved @ turn.T).ravel())
    bpy.context.view_layer.update()
    return mesh


def add_toy(keys=(), joints=SPINE, skin=(), head="Head", turn=None):
    """`skin` gives the bones of the parts that are not simply on the head or the hips. Returns the mesh."""
    armature = add_skeleton(joints, turn)
    mesh = add_parts("Toy", list(PARTS), keys, armature, turn)
    mesh.modifiers.new("Armature", "ARMATURE").object = armature
    groups = {name: mesh.vertex_groups.new(name=name) for name in joints}  # as importers do, also for idle bones
    bones = dict.fromkeys(PARTS, "Hips") | dict.fromkeys(HEAD, head) | dict(skin)
    for index, part in enumerate(PARTS):
        groups[bones[part]].add(range(8 * index, 8 * index + 8), 1, "REPLACE")
    bpy.context.view_layer.update()
    return mesh


def add_empty(name, parent=None, location=(0, 0, 0)):
    empty = bpy.data.objects.new(name, None)
    empty.parent, empty.location = parent, location
    bpy.context.scene.collection.objects.link(empty)
    return empty


def vertices(mesh):
    shown = mesh.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])


def places():
    """The (8, 3) corners of every part in the scene."""
    meshes = (each for each in bpy.context.scene.objects if "parts" in each)
    return {
        part: box
        for mesh in meshes
        for part, box in zip(json.loads(mesh["parts"]), vertices(mesh).reshape(-1, 8, 3), strict=True)
    }


def moves(character, **channels):
    """How far a sample takes the middle of each part that it moves."""
    before = places()
    with posed(character, **channels):
        after = places()
    return {
        part: (after[part] - before[part]).mean(axis=0)
        for part in after
        if abs(after[part] - before[part]).max() > 1e-4
    }


def turn_between(before, after):
    """The rigid turn of some points."""
    first, _, second = np.linalg.svd((after - after.mean(axis=0)).T @ (before - before.mean(axis=0)))
    return Matrix((first @ second).tolist()).to_quaternion()


def turns(character, **channels):
    before = places()
    with posed(character, **channels):
        return {part: turn_between(before[part], box) for part, box in places().items()}


def save_as_glb(path, edit):
    """`edit` changes the file's JSON."""
    bpy.ops.export_scene.gltf(filepath=str(glb := path.with_suffix(".glb")), export_extras=True)
    whole = glb.read_bytes()
    end = 20 + struct.unpack_from("<I", whole, 12)[0]
    edit(document := json.loads(whole[20:end]))
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    path.write_bytes(
        struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(whole) - end, len(text), b"JSON") + text + whole[end:]
    )
    return path
