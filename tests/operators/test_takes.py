"""Takes in a .blend, through the operators."""

import bpy
import numpy as np
import pytest

import face_puppet
from face_puppet.rig.animation.actions import action_curves
from face_puppet.rig.animation.stored_takes import KEY, load, stored_takes
from face_puppet.session import session, tick
from face_puppet.takes.channels import GAZE, SHAPES
from face_puppet.takes.formats.take_csv import read_take, write_take
from helpers.props import make_take
from helpers.rigs import add_figure, add_mesh
from helpers.takes import curve_of, face, only, turn


@pytest.fixture
def settings(keyed_figure):
    return keyed_figure


def test_a_saved_take_is_baked_again_with_other_tuning_in_place_of_its_old_keys(add_on, settings, bring, tmp_path):
    bring(jaw_drop=0.25, blink_left=1, yaw=20)
    actions = bpy.data.actions.keys()
    face_puppet.unregister()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    face_puppet.register()
    settings = bpy.context.scene.face_puppet
    settings.tuning.jaw_drop.gain, bpy.data.texts["Line"].face_puppet_mirror = 2, True
    add_on.bake_take()
    assert (face(10), turn(10)) == ({"jawOpen": 0.5, "eyeBlinkRight": 1}, -20)
    assert bpy.data.actions.keys() == actions
    add_on.reset_tuning()
    add_on.bake_take(recentre=True)
    assert (face(10)["jawOpen"], turn(10)) == (0.25, 0)


def test_a_channel_that_is_off_is_left_to_the_users_animation(add_on, settings, bring):
    lid = bpy.data.objects["Face"].data.shape_keys.key_blocks["eyeBlinkRight"]
    lid.value = 0.4
    lid.keyframe_insert("value", frame=1)
    bring(blink_left=1, jaw_drop=1, inner_brow_raiser=1).face_puppet_mirror = True
    settings.tuning.blink_left.enabled = settings.tuning.jaw_drop.enabled = False
    add_on.bake_take()
    assert face(10) == {"eyeBlinkRight": 0.4, "browInnerUp": 1}


def test_every_shape_has_a_gain_and_a_switch_under_its_own_name(add_on, settings, bring):
    settings.target = add_mesh("Whole", SHAPES)
    gains = dict(zip(SHAPES, np.linspace(0.5, 1.52, 52).round(2), strict=True))
    gains["mouthClose"] *= gains["jawOpen"]  # which it follows
    for name in SHAPES:
        getattr(settings.tuning, name).gain = gains[name] / (gains["jawOpen"] if name == "mouthClose" else 1)
    bring(**dict.fromkeys(SHAPES, 0.5))
    assert face(10, "Whole") == pytest.approx({name: gain / 2 for name, gain in gains.items()}, abs=1e-3)
    for name in SHAPES:
        getattr(settings.tuning, name).enabled = name == "mouthSmileLeft"
    add_on.bake_take()
    assert list(face(10, "Whole")) == ["mouthSmileLeft"]


def test_a_csv_of_shapes_alone_opens_a_jaw_bone(add_on, clean_scene, tmp_path):
    clean_scene.face_puppet.target = figure = add_figure(neck="neck", head="head", jaw="jaw")
    (tmp_path / "shapes.csv").write_text("time,arkit_jawOpen\n0,1\n1,1\n")
    add_on.import_take(filepath=str(tmp_path / "shapes.csv"))
    assert np.degrees(figure.pose.bones["jaw"].rotation_quaternion.angle) == pytest.approx(15, abs=0.01)


def test_redoing_the_mouth_leaves_the_rest_even_when_the_first_take_is_baked_again(add_on, settings, bring):
    first = bring(jaw_drop=0.25, inner_brow_raiser=0.5, yaw=20)
    only(settings, "mouth")
    bring(jaw_drop=1, blink_left=1, yaw=-30)
    assert (face(10), turn(10)) == ({"jawOpen": 1, "browInnerUp": 0.5}, 20)
    settings.key_head = settings.key_eyes = settings.key_brows = True
    settings.take, settings.tuning.yaw.gain = first, 2
    add_on.bake_take()
    assert (face(10), turn(10)) == ({"jawOpen": 1, "browInnerUp": 0.5}, 40)


def test_redoing_a_frame_range_blends_into_the_take_around_it(add_on, settings, bring):
    bring(jaw_drop=0.25)
    settings.use_range, settings.range_start, settings.range_end = True, 10, 30
    settings.tuning.jaw_drop.gain = 4
    add_on.bake_take()
    jaw = np.array([face(frame)["jawOpen"] for frame in range(1, 50)])
    assert (*jaw[[0, 8, 19, 30, 48]], len(stored_takes())) == (0.25, 0.25, 1, 0.25, 0.25, 2)
    assert abs(np.diff(jaw)).max() < 0.3
    settings.range_start, settings.range_end = 200, 300
    with pytest.raises(RuntimeError, match="none from 200 to 300"):
        add_on.bake_take()
    assert len(stored_takes()) == 2


def test_playing_a_take_shows_it_whatever_was_recorded_over_it(add_on, settings, bring, clean_scene):
    takes = {jaw: bring(jaw_drop=jaw) for jaw in (0.25, 0.5, 0.75)}
    for jaw in (0.25, 0.75, 0.5, 0.25):
        settings.take = takes[jaw]
        add_on.play_take()
        assert face(10) == {"jawOpen": jaw}
    clean_scene.frame_set(49)
    assert tick() is None
    assert (clean_scene.frame_current, clean_scene.sync_mode) == (1, "NONE")


def test_a_take_in_the_nla_plays_the_same_and_is_baked_again_at_another_rate(add_on, settings, bring, clean_scene):
    bring(jaw_drop=[0, 1]).face_puppet_name = 'He said "no" 顔'
    add_on.push_take()
    animation = bpy.data.objects["Face"].data.shape_keys.animation_data
    assert (animation.action, len(animation.nla_tracks), settings.take.name) == (None, 1, 'He said "no" 顔')
    assert face(25) == {"jawOpen": 0.5}
    clean_scene.render.fps = 48
    add_on.bake_take()
    assert (face(25), face(97)) == ({"jawOpen": 0.25}, {"jawOpen": 1})


def test_deleting_takes_uncovers_the_one_before_and_then_the_resting_face(add_on, settings, bring):
    bring(jaw_drop=0.25, yaw=10)
    bring(jaw_drop=1, yaw=30)
    spine = settings.target.pose.bones["spine"]
    spine.location.x = 2
    spine.keyframe_insert("location", frame=1)
    add_on.delete_take()
    assert (face(10), turn(10)) == ({"jawOpen": 0.25}, 10)
    add_on.delete_take()
    assert (face(10), turn(10), stored_takes()) == ({}, 0, [])
    assert {curve.data_path for curve in action_curves(settings.target.animation_data.action)} == {
        'pose.bones["spine"].location'
    }
    assert len(bpy.data.actions) == 1


def test_deleting_the_only_take_does_not_leave_the_face_in_mid_expression(add_on, settings, bring):
    bring(jaw_drop=1, yaw=30)
    add_on.delete_take()
    assert (face(10), turn(10), len(bpy.data.actions)) == ({}, 0, 0)


def test_the_panel_no_longer_says_that_a_deleted_take_is_keyed(add_on, settings, bring):
    first, _ = bring(name="First", jaw_drop=1), bring(name="Second", jaw_drop=1)
    settings.take = first
    add_on.delete_take()
    assert session.keys_notice.text.startswith("Second: keyed")
    add_on.delete_take()
    assert not session.keys_notice.text


def test_a_gap_is_marked_once_however_often_it_is_baked(add_on, settings, bring, clean_scene):
    clean_scene.timeline_markers.new("Mine", frame=25)
    take = make_take(np.arange(96) / 24, jaw_drop=1)
    take.values[24:48] = take.values[50:60] = np.nan
    bring(take)
    add_on.bake_take()
    marks = [(marker.name, marker.frame) for marker in clean_scene.timeline_markers]
    assert (marks, face(47)) == ([("Mine", 25), ("Face lost 1.50 s", 25)], {})
    add_on.delete_take()
    assert clean_scene.timeline_markers.keys() == ["Mine"]


def test_key_reduction_keeps_the_peak_of_every_blink(settings, bring):
    times, lid = np.arange(300) / 30, np.zeros(300)
    lid[31], lid[100:104], lid[200:207] = 1, (0.5, 0.84, 0.9, 0.86), (0.2, 0.6, 0.95, 1, 0.95, 0.6, 0.2)
    settings.reduce_keys, settings.key_tolerance = True, 10
    bring(make_take(times, blink_left=lid, jaw_drop=np.sin(times) ** 2))
    keys = [round(point.co.y, 4) for point in curve_of("eyeBlinkLeft").keyframe_points]
    assert (keys.count(1), keys.count(0.9)) == (2, 1)
    assert max(len(keys), len(curve_of("jawOpen").keyframe_points)) < 30


def test_a_live_link_take_keeps_its_52_shapes_on_the_character_and_in_the_file(add_on, settings, shared, tmp_path):
    settings.target = add_mesh("Whole", SHAPES)
    add_on.import_take(filepath=str(real := shared / "data/formats/livelink.csv"))
    shapes = read_take(real).values[:, GAZE.stop :]
    keys = face(1, "Whole")
    assert [keys.get(name, 0) for name in SHAPES] == pytest.approx(shapes[0], abs=1e-3)
    for kind in ("LIVELINK", "CSV"):
        add_on.export_take(filepath=str(tmp_path / f"{kind}.csv"), format=kind)
        np.testing.assert_allclose(read_take(tmp_path / f"{kind}.csv").values[:, GAZE.stop :], shapes, atol=1e-5)


@pytest.mark.parametrize(
    ("kind", "tuned", "jaw"), [("LIVELINK", True, 0.5), ("LIVELINK", False, 0.25), ("CSV", True, 0.25)]
)
def test_a_take_is_imported_without_a_target_and_its_own_csv_stays_raw(add_on, bring, tmp_path, kind, tuned, jaw):
    bring(jaw_drop=0.25)
    bpy.context.scene.face_puppet.tuning.jaw_drop.gain = 2
    add_on.export_take(filepath=str(tmp_path / "out.csv"), format=kind, use_tuning=tuned)
    assert read_take(tmp_path / "out.csv")["jawOpen"][0] == jaw


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [("version", 3, "format version 3, which needs a newer"), ("values", b"cut", "damaged"), ("times", 7, "damaged")],
)
def test_a_newer_or_damaged_take_is_refused_by_name_and_its_keys_stay(add_on, settings, bring, field, value, cause):
    bring(jaw_drop=1)[KEY][field] = value
    with pytest.raises(RuntimeError, match=f"Line: .*{cause}"):
        add_on.bake_take()
    assert face(10) == {"jawOpen": 1}


def test_a_take_of_format_version_1_is_read_by_its_columns_names(clean_scene):
    record = bpy.data.texts.new("Old")
    samples = {"times": np.array([0, 1], "<f8").tobytes(), "values": np.array([1, 9, 0.5, 8], "<f4").tobytes()}
    choices = {"start": 5, "mirror": 1, "centre": [], "regions": "mouth", "frames": [6, 9]}
    record[KEY] = {"version": 1, "columns": "jaw_drop yaw", **samples, **choices}
    stored = load(record)
    assert stored.take.values.tolist() == make_take([0, 1], jaw_drop=[1, 0.5], yaw=[9, 8]).values.tolist()
    assert (stored.start, stored.mirror, stored.scope.regions, stored.scope.frames) == (5, True, {"mouth"}, (6, 9))


def test_importing_and_baking_again_are_one_undo_step_each(add_on, settings, tmp_path):
    write_take(make_take([0, 1], jaw_drop=0.25), tmp_path / "line.csv")
    settings.tuning.jaw_drop.gain = 2
    bpy.ops.ed.undo_push(message="before")
    add_on.import_take("EXEC_DEFAULT", True, filepath=str(tmp_path / "line.csv"))
    settings.tuning.jaw_drop.gain = 4
    add_on.bake_take("EXEC_DEFAULT", True)
    assert face(5) == {"jawOpen": 1}
    bpy.ops.ed.undo()
    assert face(5) == {"jawOpen": 0.5}
    bpy.ops.ed.undo()
    assert (len(bpy.data.actions), len(bpy.data.texts)) == (0, 0)


def test_baking_again_lets_go_of_a_mesh_that_is_no_longer_driven(add_on, settings, bring):
    teeth = add_mesh("Teeth", ["jawOpen"], settings.target)
    bring(jaw_drop=1)
    teeth.data.shape_keys.key_blocks["jawOpen"].name = "spare"
    add_on.bake_take()
    assert (face(10), face(10, "Teeth")) == ({"jawOpen": 1}, {})
