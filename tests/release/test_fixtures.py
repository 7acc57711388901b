"""Files that users have stored. Every later release must open them, so they are never made again, only added to.

The scenes were saved by Blender 4.2: scene-0.1.0.blend with that release, which stored only settings and keys.
test_0_2_0.py opens those of that release, and tracking/test_model_file.py the models.
"""

from dataclasses import replace

import bpy
import numpy as np

from face_puppet.rig.animation.stored_takes import load, stored_takes
from face_puppet.rig.character import Character
from face_puppet.rig.mapping.model import Link, Mapping
from face_puppet.rig.mapping.presets import read_preset
from face_puppet.rig.mapping.stored import load_mapping
from face_puppet.takes.formats.take_csv import read_take
from face_puppet.tracking.model.trained import load_wireframe
from face_puppet.tracking.training.corrections import Corrections
from face_puppet.tracking.training.prompts import Capture, read_capture
from helpers.props import CHECKOUT, make_take
from helpers.rigs import key_values

FIXTURES = CHECKOUT / "tests/fixtures"
LINKS = (
    *(Link(shape, "shape_key", shape) for shape in ("eyeBlinkLeft", "eyeBlinkRight", "jawOpen")),
    Link("pucker", "shape_key", "Grr", gain=0.5, part="Face"),
    Link("jaw_drop", "rotation", bone="spine", axis="forward", gain=5, enabled=False),
)
MAPPING = Mapping("head", "neck", "eye.L", "eye.R", neck_share=0.25, links=LINKS)
SETTINGS = {
    "source": "FILE",
    "camera_index": 2,
    "video_path": "//clips/line.mp4",
    "field_of_view": 48,
    "mirror_live": False,
    "show_preview": False,
    "follow_position": True,
}


def assert_is_the_take(take):
    curves = {
        "jaw_drop": [0, 0.5, 1, 0.25],
        "yaw": [0, 10, 20, -10],
        "blink_left": [0, 0, 1, 0],
        "pucker": [0, 0, 0.5, 0],
    }
    assert take.times.tolist() == [0, 0.5, 1, 1.5, 2]
    assert take.tracked.tolist() == [True, True, True, False, True]
    assert np.array_equal(take.values[take.tracked], make_take(range(4), **curves).values)


def opened(name, **settings):
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / name))
    scene, expected = bpy.context.scene, SETTINGS | settings | {"target": bpy.data.objects["Figure"]}
    assert {key: getattr(scene.face_puppet, key) for key in expected} == expected
    return scene


def face(frame):
    bpy.context.scene.frame_set(frame)
    return key_values(bpy.data.objects["Face"])


def test_a_takes_csv_opens():
    assert_is_the_take(read_take(FIXTURES / "take-1.csv"))


def test_a_preset_of_format_1_opens():
    assert read_preset(FIXTURES / "preset-1.json") == replace(MAPPING, origin="preset-1")


def test_a_preset_of_format_2_opens():
    links = (*LINKS, Link("viseme_oh", "shape_key", "お"))
    assert read_preset(FIXTURES / "preset-2.json") == replace(MAPPING, origin="preset-2", seal_lips=False, links=links)


def test_a_mapping_of_format_1_has_its_lips_sealed_and_becomes_format_2_when_edited(add_on):
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "scene-1.blend"))
    stored = bpy.data.objects["Figure"].face_puppet_mapping
    assert (stored.version, stored.seal_lips) == (1, True)
    stored.links[2].source = "viseme_aa"
    assert stored.version == 2


def assert_is_the_fit(fit):
    moved = {name: amount for name, amount in zip(load_wireframe().unit_names, fit.units, strict=True) if amount}
    assert (fit.pose, fit.shape[0]) == ([5, -10, 0, 0.5, 0.4, 0.3], 0.5)
    assert moved == {"mouthUpperUpLeft": 0.25, "mouthUpperUpRight": 0.25}


def test_corrections_of_format_1_open_and_still_apply_to_the_bundled_wireframe():
    assert Corrections().of(FIXTURES / "blurred.jpg").excluded
    fit = Corrections().of(FIXTURES / "José.jpg").fit_for(load_wireframe())
    assert_is_the_fit(fit)


def test_corrections_of_format_2_open_and_find_their_units_by_name():
    assert_is_the_fit(Corrections().of(FIXTURES / "corrections-2/José.jpg").fit_for(load_wireframe()))


def test_a_correction_whose_unit_is_misspelt_loses_nothing_on_its_own_wireframe(tmp_path):
    stored = FIXTURES / "corrections-2/face-puppet-corrections.json"
    (tmp_path / stored.name).write_text(stored.read_text().replace("upper_lip_raiser", "upper lip"))
    assert_is_the_fit(Corrections().of(tmp_path / "José.jpg").fit_for(load_wireframe()))


def test_a_capture_of_format_1_opens():
    assert read_capture(FIXTURES) == Capture(48, {"neutral-1.jpg": "neutral", "jaw-1.jpg": "jaw"})


def test_a_capture_of_format_2_opens():
    assert read_capture(FIXTURES / "capture-2") == Capture(
        48, {"neutral-1.jpg": "neutral", "jaw-left-1.jpg": "jaw-left"}
    )


def test_a_scene_of_format_1_opens_whole_and_bakes_again(add_on):
    tracker = {"engine": "CLASSIC", "model_path": "//Mine.npz", "rotation": "90", "resolution": "1280x720"}
    scene = opened("scene-1.blend", countdown=5, latency=80, **tracker)
    tuning, training = scene.face_puppet.tuning, scene.face_puppet_training
    assert (tuning.jaw_drop.gain, tuning.yaw.dead_zone, tuning.roll.enabled) == (0.75, 2, False)
    assert tuning.smooth_head == 0.125
    assert [folder.path for folder in training.folders] == ["//photos"]
    assert (training.model_name, training.wireframe_path) == ("Mine", "//face.wfm")
    assert replace(load_mapping(Character(scene.face_puppet.target)), origin="") == MAPPING
    (placed,) = map(load, stored_takes())
    assert_is_the_take(placed.take)
    assert (placed.start, placed.mirror) == (5, True)
    assert face(29) == {"jawOpen": 0.75, "eyeBlinkRight": 1, "Grr": 0.25}
    tuning.jaw_drop.gain = 0.5
    add_on.bake_take()
    assert face(29) == {"jawOpen": 0.5, "eyeBlinkRight": 1, "Grr": 0.25}
    assert len(scene.timeline_markers) == 1


def test_a_scene_of_release_0_1_0_keeps_its_settings_and_keys_under_a_new_take(add_on):
    scene = opened("scene-0.1.0.blend", mirror_video=True, engine="HYBRID", model_path="")
    assert face(25) == {"jawOpen": 1, "eyeBlinkRight": 1}
    scene.frame_set(101)
    add_on.import_take(filepath="//take-1.csv")
    assert face(25) == {"jawOpen": 1, "eyeBlinkRight": 1}
    assert face(125) == {"jawOpen": 1, "eyeBlinkLeft": 1}


def test_composed_takes_of_format_2_open_with_their_choices_and_fixes(add_on):
    opened("scene-2.blend")
    first, second = stored_takes()
    assert (load(first).trim, load(first).tuning.responses["jaw_drop"].gain, load(second).in_use) == (
        (0, 1.5),
        0.75,
        False,
    )
    saved = [face(frame) for frame in (17, 29)]
    assert saved == [{"jawOpen": 0.5}, {"jawOpen": 0.75, "eyeBlinkRight": 1, "Grr": 0.25}]
    bpy.context.scene.face_puppet.take = second
    add_on.delete_take()
    assert [face(frame) for frame in (17, 29)] == saved
