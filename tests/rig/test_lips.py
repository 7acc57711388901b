"""A character's lips are shut when the sample's are, and parted when those are, as seen on its mesh."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from face_puppet.rig.binding.binding import bind
from face_puppet.rig.binding.posing import Poser
from face_puppet.rig.character import Character
from face_puppet.rig.character_files import open_character, open_sample_head
from face_puppet.takes.formats.take_csv import read_take
from face_puppet.takes.lips import GAP
from face_puppet.takes.take import Take
from face_puppet.takes.tuning import Response, Tuning
from helpers.lips import MIDDLE, LipGauge
from helpers.props import SHUT_LIPS, face_of, make_take
from helpers.rigs import add_figure, add_mesh, key_values, keys_for, turn_of
from helpers.takes import bake

pytestmark = pytest.mark.usefixtures("clean_scene")
OPEN_LIPS = [
    face_of(jawOpen=0.13),
    face_of(jawOpen=0.04, mouthSmile=0.3, mouthLowerDown=0.5),
    face_of(jawOpen=0.14, mouthPucker=0.8),
    face_of(jawOpen=0.35, mouthClose=0.1, mouthShrugLower=0.5),
]
SHUT, PARTED, CROSSED = 0.6, 1.5, -3.0  # millimetres


def opened(path=None):
    root = (open_character(path) if path else open_sample_head()).root.find()
    return max(Character(root).key_names, key=lambda part: len(part.data.vertices))


def readings(gauge, binding, samples):
    """For each sample the widest gap, that in the middle, and how far the lips' middles have moved apart."""
    poser, rows = Poser(binding), []
    for values in samples:
        poser.pose(values)
        gaps, spacing = gauge.read()
        rows.append((gaps.max(), gaps[MIDDLE], spacing))
    poser.restore()
    return np.array(rows).T


def assert_follows(gauge, shut=SHUT_LIPS):
    """Also that it would not without the seal."""
    binding = bind(gauge.mesh)
    widest, _, spacing = readings(gauge, binding, shut)
    assert widest.max() < SHUT
    assert spacing.min() > CROSSED
    assert readings(gauge, binding, OPEN_LIPS)[1].min() > PARTED
    widest, _, spacing = readings(gauge, replace(binding, seal=None), shut)
    assert widest.max() > 2 * SHUT or spacing.min() < CROSSED


def remove_keys(mesh, unwanted):
    for key in [key for key in mesh.data.shape_keys.key_blocks[1:] if unwanted(key.name)]:
        mesh.shape_key_remove(key)


@pytest.mark.slow
@pytest.mark.parametrize("file", ["", "readyplayerme.glb", "Female_Adult_01_facial.fbx"])
def test_real_lips_shut_and_part_with_a_phones_take_and_without_their_mouth_close_key(shared, file):
    gauge = LipGauge(opened(file and shared / "data/avatars" / file))
    phone = read_take(shared / "data/formats/livelink_range_of_motion.csv").values * (GAP != 0)
    assert_follows(gauge, [*SHUT_LIPS, *phone[phone @ GAP <= 0][::40]])
    remove_keys(gauge.mesh, lambda name: name.lower().endswith("mouthclose"))
    assert_follows(gauge)


def test_a_real_character_speaks_by_its_visemes_or_without_them_by_its_jaw_bone(shared):
    gauge = LipGauge(opened(shared / "data/avatars/rb_female_adult_10.glb"))
    binding = bind(gauge.mesh)
    assert "Bip01 MJaw" not in binding.bones
    assert readings(gauge, binding, SHUT_LIPS)[0].max() < SHUT
    assert readings(gauge, binding, OPEN_LIPS)[1].min() > PARTED
    remove_keys(gauge.mesh, lambda name: name.startswith("viseme"))
    assert_follows(gauge)


def part_lips(mesh, key, by):
    """Add to a key what both sides of a lip's shape do."""
    keys = mesh.data.shape_keys.key_blocks
    points = {name: np.empty(3 * len(mesh.data.vertices), np.float32) for name in (key, 0, f"{by}Left", f"{by}Right")}
    for name, row in points.items():
        keys[name].data.foreach_get("co", row)
    keys[key].data.foreach_set("co", points[key] + (points[f"{by}Left"] + points[f"{by}Right"]) / 2 - points[0])


@pytest.mark.slow
def test_lips_that_part_in_a_smile_or_at_rest_are_shut_at_any_scale_live_and_in_keys():
    gauge = LipGauge(face := opened())
    part_lips(face, "mouthSmileLeft", "mouthUpperUp")
    face.shape_key_add(name="Slack", from_mix=False).value = 1
    part_lips(face, "Slack", "mouthLowerDown")
    assert gauge.read()[0].max() > 1
    assert_follows(gauge, SHUT_LIPS[:5])

    samples = np.array([*SHUT_LIPS, *OPEN_LIPS])
    poser, live = Poser(bind(face)), []
    for values in samples:
        poser.pose(values)
        live.append(key_values(face))
    poser.restore()
    face.parent.scale, face.parent.rotation_euler = (40, 40, 40), (1, 2, 3)
    bpy.context.view_layer.update()
    scene = bpy.context.scene
    frames = bake(Take(np.arange(len(samples)) / scene.render.fps, samples), face)
    for frame, keys in zip(frames, live, strict=True):
        scene.frame_set(frame)
        assert key_values(face) == pytest.approx(keys, abs=0.01)


def test_sealing_is_continuous_and_leaves_a_plainly_open_mouth_alone():
    binding = open_sample_head()
    corners = np.array([*SHUT_LIPS, *OPEN_LIPS])[np.random.default_rng(0).integers(0, len(SHUT_LIPS) + 4, 60)]
    path = np.array([np.interp(np.linspace(0, 59, 12000), range(60), curve) for curve in corners.T]).T
    curves = np.array([curve for _, curve in binding.curves(path) if curve.ndim == 1])
    assert abs(np.diff(curves)).max() < 0.15 * abs(np.diff(curves[:, ::10])).max()  # a jump would not shrink
    wide = face_of(jawOpen=0.4, mouthSmile=0.5, mouthFunnel=0.2)[None]
    assert np.array_equal(binding.signals(wide), replace(binding, seal=None).signals(wide))


def test_a_jaw_that_cannot_be_measured_shuts_the_lips_itself_unless_sealing_is_off(add_on):
    armature = add_figure(neck="neck", head="head", jaw="jaw")
    assert turn_of(armature, "jaw", jawOpen=0.5, mouthClose=0.43).angle < 0.005
    assert turn_of(armature, "jaw", lower_lip_depressor=1).angle > 0.015
    bpy.context.scene.face_puppet.target = armature
    add_on.edit_mapping()
    armature.face_puppet_mapping.seal_lips = False
    assert turn_of(armature, "jaw", jawOpen=0.5, mouthClose=0.43).angle == pytest.approx(np.radians(7.5), abs=1e-3)


def test_sealing_does_not_key_a_jaw_that_is_switched_off(clean_scene):
    face = add_mesh("Face", ["jawOpen", "mouthSmileLeft"])
    face.data.shape_keys.key_blocks["jawOpen"].value = 0.7
    take = make_take([0, 1], lower_lip_depressor=1, mouthSmileLeft=0.5)
    assert keys_for(face, lower_lip_depressor=1)["jawOpen"] > 0
    bake(take, face, tuning=Tuning(responses={"jaw_drop": Response(enabled=False)}))
    assert key_values(face) == {"jawOpen": 0.7, "mouthSmileLeft": 0.5}


@pytest.mark.parametrize(("shapes", "kept"), [({}, {"cheekPuff": 1}), ({"eyeWideLeft": 0.5}, {})])
def test_a_take_with_only_the_units_leaves_the_other_shapes_to_the_user(clean_scene, shapes, kept):
    face = add_mesh("Face", ["jawOpen", "cheekPuff", "tongueOut"])
    for name in ("cheekPuff", "tongueOut"):
        face.data.shape_keys.key_blocks[name].value = 1
    bake(make_take([0, 1], jaw_drop=0.5, **shapes), face)
    assert key_values(face) == {"jawOpen": 0.5, "tongueOut": 1} | kept
