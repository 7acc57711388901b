"""What a character's file says of itself, and files that Blender's importers stumble on."""

import math
import subprocess
import sys

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

from face_puppet.rig.character_files import open_character
from face_puppet.rig.gltf_files import NUMBER
from face_puppet.support.errors import PuppetError
from helpers.rigs import CROWN, as_seen_from_the_front, posed, same
from helpers.toy import DOWN, EYES, LEFT, PARTS, SPINE, add_toy, save_as_glb, turn_between, vertices

pytestmark = pytest.mark.usefixtures("clean_scene")
# The names mislead, so that only the file's tables can tell.
BONES = {"hips": "Hips", "neck": "b1", "head": "b2", "leftEye": "b3", "rightEye": "b4"}
KEYS = {
    "blink": {"chin": DOWN},
    "k2": {"left lid": DOWN},
    "k3": {"right lid": DOWN},
    "k4": {"left corner": LEFT},
    "k5": {"left eye": LEFT},
}
PRESETS = {
    ("a", "aa"): (0, 1),
    ("blink_l", "blinkLeft"): (1, 0.8),
    ("blink_r", "blinkRight"): (2, 1),
    ("lookleft", "lookLeft"): (4, 1),
}
RANGES = {"HorizontalInner": 6, "HorizontalOuter": 12, "VerticalDown": 9, "VerticalUp": 90}
IMPORT_WITH_ADD_ON = """
import os, sys, bpy, addon_utils
bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
addon_utils.enable("io_scene_vrm", default_set=True)
assert bpy.ops.import_scene.vrm(filepath=sys.argv[1]) == {"FINISHED"}
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[2])
os._exit(0)
"""


def vrm0(nodes, by_bones):
    groups = [
        {"name": "x", "presetName": name, "binds": [{"mesh": 0, "index": key, "weight": 100 * weight}]}
        for (name, _), (key, weight) in PRESETS.items()
    ]
    groups.append(
        {"name": "MouthSmileLeft", "presetName": "unknown", "binds": [{"mesh": 0, "index": 3, "weight": 100}]}
    )
    ranges = {f"lookAt{way}": {"xRange": 90, "yRange": degrees if by_bones else 0.5} for way, degrees in RANGES.items()}
    return {
        "humanoid": {"humanBones": [{"bone": role, "node": nodes[name]} for role, name in BONES.items()]},
        "blendShapeMaster": {"blendShapeGroups": groups},
        "firstPerson": {"lookAtTypeName": "Bone" if by_bones else "BlendShape"} | ranges,
    }


def vrm1(nodes, by_bones):
    def expression(key, weight):
        return {"morphTargetBinds": [{"node": nodes["Toy"], "index": key, "weight": weight}]}

    ranges = {
        f"rangeMap{way}": {"inputMaxValue": 90, "outputScale": degrees if by_bones else 0.5}
        for way, degrees in RANGES.items()
    }
    return {
        "specVersion": "1.0",
        "humanoid": {"humanBones": {role: {"node": nodes[name]} for role, name in BONES.items()}},
        "expressions": {
            "preset": {name: expression(*bind) for (_, name), bind in PRESETS.items()},
            "custom": {"mouthSmileLeft": expression(3, 1)},
        },
        "lookAt": {"type": "bone" if by_bones else "expression"} | ranges,
    }


def make_vrm(path, version, by_bones=True, damage=lambda table: None):
    names = dict(zip((*SPINE, *EYES), BONES.values(), strict=True))
    joints = {names[name]: (names.get(parent), place) for name, (parent, place) in (SPINE | EYES).items()}
    add_toy(KEYS, joints, {"left eye": "b3", "right eye": "b4"}, "b2", Quaternion(CROWN, math.pi * (version == 0)))

    def edit(document):
        nodes = {node["name"]: number for number, node in enumerate(document["nodes"])}
        damage(table := (vrm1 if version else vrm0)(nodes, by_bones))
        document["extensions"] = {"VRMC_vrm" if version else "VRM": table}
        document["extensionsUsed"] = list(document["extensions"])
        if version == 0:  # as UniVRM writes it
            document["meshes"][0]["primitives"][0]["extras"] = document["meshes"][0].pop("extras")

    return save_as_glb(path, edit)


def shown(root, part, **channels):
    """A part's corners before and after, as if it faced -Y. The importer has split and shuffled the vertices."""
    mesh = bpy.data.objects["Toy"]
    rest = vertices(mesh)
    about = (1, 1, 1) if rest[:, 1].max() > 0.4 else (-1, -1, 1)
    own = np.isclose(abs(rest * about - PARTS[part][0]), PARTS[part][1], atol=1e-5).all(axis=1)
    with posed(root, **channels):
        return (rest * about)[own], (vertices(mesh) * about)[own]


def shift(root, part, **channels):
    before, after = shown(root, part, **channels)
    return pytest.approx((after - before).mean(axis=0), abs=1e-5)


@pytest.mark.parametrize("importer", ["command line", pytest.param("add-on", marks=pytest.mark.slow)])
@pytest.mark.parametrize("by_bones", [True, False])
@pytest.mark.parametrize("version", [0, 1])
def test_a_vrm_is_bound_by_its_own_tables(version, by_bones, importer, tmp_path):
    path = make_vrm(tmp_path / "toy.vrm", version, by_bones)
    if importer == "add-on":
        subprocess.run(
            [sys.executable, "-c", IMPORT_WITH_ADD_ON, path, path := tmp_path / "toy.blend"], check=True, timeout=120
        )
    root = open_character(path).root.find()
    assert bpy.data.objects["Toy"].data.shape_keys.key_blocks.keys()[1:] == list(KEYS)
    assert same(turn_between(*shown(root, "nose", yaw=30, pitch=10)), as_seen_from_the_front(10, 30))
    assert shift(root, "left lid", blink_left=1) == (0, 0, -0.008)
    assert shift(root, "chin", blink_left=1, blink_right=1) == (0, 0, 0)
    assert shift(root, "chin", jaw_drop=1) == DOWN
    assert shift(root, "left corner", mouthSmileLeft=1) == LEFT
    if not by_bones:
        assert shift(root, "left eye", gaze_yaw=40) == (0.005, 0, 0)
        return
    for eye, gaze, turn in (
        ("left eye", (0, 40), (0, 12)),
        ("right eye", (0, 15), (0, 3)),
        ("left eye", (30, 0), (9, 0)),
        ("left eye", (-20, 0), (-20, 0)),
    ):
        assert same(
            turn_between(*shown(root, eye, gaze_pitch=gaze[0], gaze_yaw=gaze[1])), as_seen_from_the_front(*turn)
        )


@pytest.mark.parametrize(
    "damage",
    [
        lambda table: table["expressions"]["preset"]["aa"]["morphTargetBinds"][0].update(index=99),
        lambda table: table["expressions"]["preset"]["aa"]["morphTargetBinds"][0].update(node=-1),
        lambda table: table["humanoid"]["humanBones"]["leftEye"].update(node=999),
        lambda table: table.pop("lookAt"),
    ],
)
def test_one_bad_entry_in_a_vrms_tables_does_not_lose_the_rest(damage, tmp_path):
    root = open_character(make_vrm(tmp_path / "toy.vrm", 1, damage=damage)).root.find()
    assert shift(root, "right lid", blink_right=1) == DOWN
    holders = (*bpy.data.objects, *bpy.data.meshes, *root.pose.bones, *root.data.bones)
    assert not any(NUMBER in each for each in holders)


def test_compressed_meshes_that_cannot_be_read_come_with_advice(tmp_path):
    add_toy()
    needs = {"extensionsUsed": ["KHR_meshopt_next"], "extensionsRequired": ["KHR_meshopt_next"]}
    with pytest.raises(PuppetError, match=r"compressed meshes\. Unpack it first"):
        open_character(save_as_glb(tmp_path / "small.glb", lambda document: document.update(needs)))


@pytest.mark.parametrize("field", ["accessors", "bufferViews", "skins"])
def test_a_damaged_file_is_refused_without_a_traceback(tmp_path, field):
    add_toy()
    with pytest.raises(PuppetError, match=r"bad\.glb: cannot be opened: \w") as refusal:
        open_character(save_as_glb(tmp_path / "bad.glb", lambda document: document[field].clear()))
    assert "Traceback" not in str(refusal.value)
