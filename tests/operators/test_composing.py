"""Several takes on one character, beside the user's own animation."""

import bpy
import numpy as np
import pytest

from face_puppet.rig.animation import keys
from face_puppet.rig.animation.actions import action_curves, played_curves
from face_puppet.rig.animation.composition import compositions
from face_puppet.rig.animation.curves import points_of
from face_puppet.rig.animation.stored_takes import load, stored_takes
from face_puppet.session import session
from helpers.props import make_take
from helpers.rigs import add_mesh
from helpers.takes import KEYS, face, jaws, key, only, reload, turn

pytestmark = pytest.mark.usefixtures("keyed_figure")


def spine():
    return bpy.data.objects["Figure"].pose.bones["spine"]


def walk(frames=(1, 10, 30, 60)):
    return [round(bpy.context.scene.frame_set(frame) or spine().location.x, 4) for frame in frames]


def all_keys():
    curves = ((action, curve) for action in bpy.data.actions for curve in action_curves(action))
    return sorted(
        (action.name, curve.data_path, curve.array_index, points_of(curve).tolist()) for action, curve in curves
    )


def test_playing_an_early_take_changes_nothing_and_the_mouth_redo_is_back_afterwards(add_on, keyed_figure, bring):
    first = bring(jaw_drop=0.25, yaw=20)
    only(keyed_figure, "mouth")
    bring(jaw_drop=1)
    key(spine(), "location", {1: (0, 0, 0), 60: (3, 0, 0)})
    before, body = all_keys(), walk()
    keyed_figure.take = first
    add_on.play_take()
    assert (face(10), turn(11), walk((30,))) == ({"jawOpen": 0.25}, 20, body[2:3])
    add_on.stop_take()
    assert (face(10), turn(10), walk(), all_keys()) == ({"jawOpen": 1}, 20, body, before)


def test_a_take_that_is_not_in_use_is_kept_and_can_be_played(add_on, keyed_figure, bring):
    bring(jaw_drop=0.25)
    (second := bring(jaw_drop=1)).face_puppet_in_use = False
    assert face(10) == {"jawOpen": 0.25}
    add_on.play_take()
    assert face(10) == {"jawOpen": 1}
    add_on.stop_take()
    assert face(10) == {"jawOpen": 0.25}
    second.face_puppet_in_use = True
    assert face(10) == {"jawOpen": 1}


def test_body_keys_set_after_a_take_have_an_action_of_their_own_which_outlasts_all_takes(add_on, keyed_figure, bring):
    bring(yaw=20, jaw_drop=1)
    key(spine(), "location", {1: (0, 0, 0), 60: (3, 0, 0)})
    own, body = keyed_figure.target.animation_data.action, walk()
    assert {curve.data_path for curve in action_curves(own)} == {'pose.bones["spine"].location'}
    bring(yaw=-20, start=30)
    add_on.bake_take()
    assert (walk(), turn(10), turn(50), keyed_figure.target.animation_data.action) == (body, 20, -20, own)
    add_on.delete_take()
    add_on.delete_take()
    assert (walk(), list(bpy.data.actions), list(compositions())) == (body, [own], [])


def test_the_users_own_head_keys_play_around_a_take_and_are_the_active_action_again_without_it(
    add_on, keyed_figure, bring
):
    head = keyed_figure.target.pose.bones["head"]
    key(head, "rotation_quaternion", {1: (1, 0, 0.3, 0), 200: (1, 0, 0.3, 0)})
    own, before = keyed_figure.target.animation_data.action, turn(10)
    bring(yaw=-20, start=50)
    turns = [turn(frame) for frame in range(30, 120)]
    assert (turns[0], turns[40], turns[-1]) == (before, -20, before)
    assert abs(np.diff(turns)).max() < 0.35 * abs(before + 20)
    add_on.delete_take()
    assert (keyed_figure.target.animation_data.action, turn(70)) == (own, before)


def test_deleting_a_take_leaves_a_copy_of_its_action_and_what_the_user_keyed_beside_it(add_on, bring):
    shapes = add_mesh("Hair", ["jawOpen", "wind"], bpy.data.objects["Figure"]).data.shape_keys
    bring(jaw_drop=0.5)
    copy = shapes.animation_data.action.copy()
    copy.name, count = "My copy", len(action_curves(copy))
    key(shapes.key_blocks["wind"], "value", {1: 0.75})  # which lands in the face's action
    add_on.bake_take()
    assert face(5, "Hair") == {"jawOpen": 0.5, "wind": 0.75}
    add_on.delete_take()
    shapes.key_blocks["wind"].value = 0
    assert (len(action_curves(bpy.data.actions["My copy"])), face(6, "Hair"), face(6)) == (count, {"wind": 0.75}, {})


def test_the_face_rests_between_takes_and_holds_the_last_one_with_no_snap(bring):
    bring(jaw_drop=1)
    bring(jaw_drop=0.5, start=100)
    jaw = jaws(range(1, 200))
    assert (*jaw[[0, 48, 70, 99, 147, 198]],) == (1, 1, 0, 0.5, 0.5, 0.5)
    assert abs(np.diff(jaw)).max() < 0.3


def test_a_shorter_retake_blends_back_into_the_old_one(bring):
    bring(jaw_drop=0.125, seconds=4)
    bring(jaw_drop=1, start=25, seconds=1)
    jaw = jaws(range(1, 98))
    assert (*jaw[[10, 24, 48, 70]],) == (0.125, 1, 1, 0.125)
    assert abs(np.diff(jaw)).max() < 0.3


def test_bake_again_keeps_a_take_on_its_own_character(add_on, keyed_figure, bring):
    first = bring(jaw_drop=0.5)
    keyed_figure.target = add_mesh("Other", KEYS)
    bring(name="Answer", jaw_drop=0.125)
    keyed_figure.take, keyed_figure.tuning.jaw_drop.gain = first, 2
    add_on.bake_take()
    assert (face(10), face(10, "Other")) == ({"jawOpen": 1}, {"jawOpen": 0.125})
    add_on.copy_take()
    assert (face(10), face(10, "Other"), len(stored_takes())) == ({"jawOpen": 1}, {"jawOpen": 1}, 3)


def test_each_take_keeps_its_own_tuning_through_a_saved_file(add_on, keyed_figure, bring, tmp_path):
    keyed_figure.tuning.jaw_drop.gain = 2
    bring(name="First", jaw_drop=0.25)
    add_on.reset_tuning()
    reload(tmp_path)
    bring(jaw_drop=0.25, start=100)
    assert jaws((10, 110)).tolist() == [0.5, 0.25]
    (settings := bpy.context.scene.face_puppet).take = bpy.data.texts["First"]
    add_on.load_take_tuning()
    assert settings.tuning.jaw_drop.gain == 2


def test_a_take_is_moved_and_trimmed_and_loses_nothing(add_on, bring, clean_scene):
    bring(jaw_drop=0.125, seconds=8)
    take = bring(jaw_drop=[0.25, 0.75])
    take.face_puppet_start = 101
    assert jaws((20, 101, 149)).tolist() == [0.125, 0.25, 0.75]
    for point, frame in (("IN", 113), ("OUT", 125)):
        clean_scene.frame_set(frame)
        add_on.trim_take(point=point)
    assert jaws((101, 113, 125, 149)).tolist() == [0.125, 0.375, 0.5, 0.125]
    clean_scene.frame_set(20)
    with pytest.raises(RuntimeError, match="does not reach frame 20"):
        add_on.trim_take(point="IN")
    add_on.trim_take(point="CLEAR")
    assert jaws((101, 149)).tolist() == [0.25, 0.75]


def test_neutral_centres_the_head_of_a_take_that_has_no_clip(add_on, bring, clean_scene):
    bring(yaw=[0, 20])
    clean_scene.frame_set(49)
    add_on.set_neutral()
    assert (turn(1), turn(49)) == (-20, 0)


def test_a_take_whose_character_was_deleted_goes_onto_the_chosen_one(add_on, keyed_figure, bring):
    bring(jaw_drop=0.5)
    for part in list(bpy.data.objects):
        bpy.data.objects.remove(part)
    keyed_figure.target = add_mesh("Other", KEYS)
    add_on.bake_take()
    assert (face(10, "Other"), len(list(compositions()))) == ({"jawOpen": 0.5}, 1)


def test_keys_that_say_nothing_are_left_out(bring):
    bring(jaw_drop=[0, 1], seconds=10)
    curves = played_curves(bpy.data.objects["Face"].data.shape_keys)
    assert sorted(len(curve.keyframe_points) for curve in curves) == [2, 2, 2, 241]


def test_meshes_that_move_alike_share_their_keys(keyed_figure, bring):
    for number in range(10):
        add_mesh(f"Copy {number}", KEYS, keyed_figure.target)
    bring(jaw_drop=[0, 1])
    assert sum("jawOpen" in path for _, path, *_ in all_keys()) == 1
    assert face(25, "Copy 7") == {"jawOpen": 0.5}


def test_too_many_keys_are_refused_before_anything_changes(add_on, keyed_figure, bring, monkeypatch):
    take = bring(jaw_drop=[0, 1])
    before = all_keys()
    monkeypatch.setattr(keys, "MAX_KEYS", 200)
    with pytest.raises(RuntimeError, match="more than 200 keys, which is the limit"):
        bring(make_take([0, 20], jaw_drop=[0, 1]), name="Long")
    assert (all_keys(), stored_takes()) == (before, [take])
    monkeypatch.setattr(keys, "MAX_KEYS", 20)
    take.face_puppet_start = 9
    assert (all_keys(), load(take).start, session.keys_notice.failed) == (before, 1, True)
