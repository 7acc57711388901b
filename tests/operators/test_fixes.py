"""An animator's corrections, on top of the takes."""

import bpy
import pytest

import face_puppet
from face_puppet.rig.animation.actions import action_curves
from face_puppet.session import session
from helpers.rigs import add_mesh, key_values
from helpers.takes import curve_of, face, jaws, reload, turn


@pytest.fixture
def controls(add_on, keyed_figure, bring):
    add_mesh("Teeth", ["jawOpen"], keyed_figure.target)
    bring(jaw_drop=0.25, seconds=4)
    add_on.add_fixes()
    return bpy.data.objects["Figure Face Fixes"]


def fix(controls, frame, **values):
    bpy.context.scene.frame_set(frame)
    for name, value in values.items():
        controls[name] = value
    bpy.ops.face_puppet.key_fix()


def test_a_fix_moves_every_mesh_at_its_moment_only(controls):
    fix(controls, 40, jawOpen=0.5, yaw=10.0)
    assert jaws((20, 40, 60)).tolist() == jaws((20, 40, 60), "Teeth").tolist() == [0.25, 0.75, 0.25]
    assert (turn(20), turn(40)) == (0, 10)


def test_a_fix_outlasts_bake_again_new_tuning_and_a_new_take(add_on, keyed_figure, controls, bring):
    fix(controls, 40, jawOpen=0.25)
    keyed_figure.tuning.jaw_drop.gain = 2
    add_on.bake_take()
    assert jaws((20, 40), "Teeth").tolist() == [0.5, 0.75]
    bring(jaw_drop=0.125, seconds=4)
    assert jaws((20, 40), "Teeth").tolist() == [0.25, 0.5]


def test_controls_are_keyed_as_in_any_rig_and_the_saved_file_plays_without_the_add_on(controls, tmp_path):
    for frame, value in ((30, 0.0), (40, -1.0), (50, 0.0)):
        controls["jawOpen"] = value
        controls.keyframe_insert('["jawOpen"]', frame=frame)
    reload(tmp_path)
    face_puppet.unregister()
    try:
        assert jaws((20, 40), "Teeth").tolist() == [0.25, 0]
    finally:
        face_puppet.register()


def test_a_slider_shows_at_once_and_is_forgotten_if_it_is_not_keyed(controls):
    fix(controls, 40, jawOpen=0.5)
    bpy.context.scene.frame_set(70)
    controls["jawOpen"] = 0.25
    controls.update_tag(refresh={"OBJECT"})
    bpy.context.view_layer.update()
    assert key_values(bpy.data.objects["Teeth"]) == {"jawOpen": 0.5}
    assert jaws((71, 70), "Teeth").tolist() == [0.25, 0.25]


def test_deleting_the_controls_takes_the_fixes_away(add_on, controls):
    fix(controls, 40, jawOpen=0.5)
    bpy.data.objects.remove(controls)
    assert face(40) == {"jawOpen": 0.25}


def test_a_change_to_one_meshs_curve_becomes_a_fix_of_them_all(add_on, keyed_figure, bring):
    add_mesh("Teeth", ["jawOpen"], keyed_figure.target)
    bring(jaw_drop=[0, 0.5])
    curve_of("jawOpen").keyframe_points[24].co.y = 0.875
    add_on.bake_take()
    assert jaws((13, 25)).tolist() == jaws((13, 25), "Teeth").tolist() == [0.125, 0.875]


def test_a_change_that_is_no_shape_is_kept_in_an_action_that_the_panel_names(add_on, keyed_figure, bring):
    bring(yaw=[0, 20])
    curves = (curve for action in bpy.data.actions for curve in action_curves(action))
    next(curve for curve in curves if '"head"' in curve.data_path).keyframe_points[5].co.y = 0.875
    add_on.bake_take()
    (kept,) = [action for action in bpy.data.actions if action.name.startswith("Edited")]
    assert kept.name in session.keys_notice.text
    assert action_curves(kept)[0].evaluate(6) == 0.875
