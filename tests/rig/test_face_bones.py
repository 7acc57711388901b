"""Faces that are made of bones."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils.bvhtree import BVHTree

from face_puppet.rig.binding.binding import bind, face_in_world
from face_puppet.rig.binding.posing import Poser
from face_puppet.rig.character import Character
from face_puppet.rig.character_files import open_character
from face_puppet.rig.mapping.sources import FACE_SHAPES
from helpers.props import sample
from helpers.rigs import posed
from helpers.toy import EYES, PARTS, SPINE, WINKS, add_toy, moves, places, vertices

pytestmark = pytest.mark.usefixtures("clean_scene")
TOON = ("eyelid_upper.{}", "brow.{}", "mouth_corner.{}")


def add_toon(names=TOON, lid_joint="eye", eyes=True, keys=()):
    joints, skin = SPINE | {"jaw": ("Head", (0, -0.02, 1.64))}, dict.fromkeys(("lower lip", "chin", "teeth"), "jaw")
    for side, letter in (("left", "L"), ("right", "R")):
        for name, part in zip(names, ("lid", "brow", "corner"), strict=True):
            joints[name.format(letter)] = "Head", PARTS[f"{side} {lid_joint if part == 'lid' else part}"][0]
            skin[f"{side} {part}"] = name.format(letter)
        skin |= {f"{side} eye": f"eye.{letter}"} if eyes else {}
    return add_toy(keys, joints | (EYES if eyes else {}), skin)


@pytest.mark.parametrize("eyes", [True, False])
@pytest.mark.parametrize("lid_joint", ["eye", "lid"])
@pytest.mark.parametrize(
    "names", [TOON, ("{}_EyeLidTop", "Eyebrow_{}", "Bip01 {}MouthCorner"), ("lid.{}", "brow.{}", "lips.{}")]
)
def test_a_toon_winks_raises_its_brows_smiles_and_speaks(names, lid_joint, eyes):
    toon = add_toon(names, lid_joint, eyes)
    assert set(moves(toon, blink_left=1)) == {"left lid"}
    with posed(toon, blink_left=1):
        assert places()["left lid"][:, 2].min() < PARTS["left eye"][0][2] - 0.003
    assert moves(toon, browOuterUpRight=1)["right brow"][2] > 0.003
    assert moves(toon, browDownLeft=1)["left brow"][2] < -0.002
    smile = moves(toon, mouthSmileLeft=1)
    assert set(smile) == {"left corner"}
    assert smile["left corner"][[0, 2]].min() > 0.004
    assert moves(toon, mouthPucker=1)["left corner"][0] < -0.002
    jaw = moves(toon, jawOpen=1)
    assert jaw["chin"][2] < jaw["left corner"][2] < -0.003
    assert "cheek puff" in bind(toon).report.unmatched


def test_a_connected_bone_is_turned_and_not_slid():
    toon = add_toon()
    armature = bpy.context.view_layer.objects.active = toon.parent
    bpy.ops.object.mode_set(mode="EDIT")
    armature.data.edit_bones["Head"].tail = 0, -0.03, 1.725
    armature.data.edit_bones["brow.L"].use_connect = True
    bpy.ops.object.mode_set(mode="OBJECT")
    assert moves(toon, browOuterUpLeft=1)["left brow"][2] > 0.003
    assert not bind(toon).report.problems


def test_bones_make_only_the_shapes_that_no_key_does():
    toon = add_toon(keys=WINKS)
    assert moves(toon, blink_left=1)["left lid"] == pytest.approx((0, 0, -0.01), abs=1e-5)
    assert "left corner" in moves(toon, mouthSmileLeft=1)


def movements(mesh):
    poser = Poser(replace(bind(mesh), seal=None))
    poser.pose(sample())
    rest = vertices(mesh)
    for shape in FACE_SHAPES:
        poser.pose(sample(**{shape: 1}))
        yield (vertices(mesh) - rest).ravel()
    poser.restore()


def eye_in_view(mesh):
    """How many rays from the front reach the left eyeball, past all but the lashes."""
    group, points = mesh.vertex_groups["Bip01 LEye"].index, face_in_world(mesh).place(vertices(mesh))
    eyeball = {
        vertex.index
        for vertex in mesh.data.vertices
        if any(each.group == group and each.weight > 0.9 for each in vertex.groups)
    }
    solid = [
        each.vertices[:]
        for each in mesh.data.polygons
        if "opacity" not in mesh.data.materials[each.material_index].name
    ]
    tree = BVHTree.FromPolygons(points.tolist(), solid)
    hits = (
        tree.ray_cast((x, y, 3), (0, 0, -1))[2] for x in np.linspace(0.2, 0.8, 40) for y in np.linspace(-0.2, 0.2, 30)
    )
    return sum(hit is not None and solid[hit][0] in eyeball for hit in hits)


@pytest.mark.slow
def test_a_rocketbox_without_its_keys_moves_much_as_it_did_with_them(shared):
    mesh = Character(open_character(shared / "data/avatars/Female_Adult_01_facial.fbx").root.find()).meshes[0]
    keyed = np.array(list(movements(mesh)))
    mesh.shape_key_clear()
    boned = np.array(list(movements(mesh)))
    cosines = (keyed * boned).sum(axis=1) / np.linalg.norm(keyed, axis=1) / np.linalg.norm(boned, axis=1)
    assert cosines.mean() > 0.7
    assert cosines.min() > 0


@pytest.mark.parametrize("file", ["Female_Adult_01_facial.fbx", "rb_female_adult_10.glb"])
def test_the_lids_of_a_rocketbox_without_its_keys_hide_its_eye(shared, file):
    mesh = Character(open_character(shared / "data/avatars" / file).root.find()).meshes[0]
    mesh.shape_key_clear()
    wide = eye_in_view(mesh)
    with posed(mesh, blink_left=1):
        assert eye_in_view(mesh) < 0.05 * wide
