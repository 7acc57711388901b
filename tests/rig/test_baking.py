from itertools import pairwise

import bpy
import numpy as np
import pytest

from face_puppet.rig.animation.actions import action_curves
from face_puppet.rig.scene_settings import set_scene_rate
from face_puppet.support.errors import PuppetError
from helpers.props import make_take
from helpers.rigs import add_armature, add_mesh, key_values
from helpers.takes import bake, key, reload


@pytest.fixture
def figure(clean_scene):
    armature = add_armature()
    add_mesh("Face", ["jawOpen", "cheekPuff"], armature)
    return armature


def bake_at(start, take):
    return bake(take, bpy.data.objects["Figure"], start)


def at(frame):
    bpy.context.scene.frame_set(frame)
    return bpy.data.objects["Figure"].pose.bones, key_values(bpy.data.objects["Face"])


@pytest.mark.parametrize(("rate", "last"), [(24, 490), (30000 / 1001, 609), (60, 1210)])
def test_keys_are_placed_by_timestamp_and_the_scenes_range_covers_them(figure, clean_scene, rate, last):
    set_scene_rate(clean_scene, rate)
    frames = bake_at(10, make_take([0, 5, 20], jaw_drop=[0, 1, 0]))
    assert (frames[0], frames[-1]) == (10, last)
    assert (clean_scene.frame_start, clean_scene.frame_end) == (1, last)
    assert at(10 + round(5 * rate))[1]["jawOpen"] == pytest.approx(1, abs=2e-3)


def test_a_bake_is_ordinary_curves_that_play_after_reloading_without_the_add_on(figure, tmp_path):
    bake_at(1, make_take([0, 1], jaw_drop=[0, 1], yaw=[0, 40]))
    reload(tmp_path)
    points = [
        point for action in bpy.data.actions for curve in action_curves(action) for point in curve.keyframe_points
    ]
    assert {point.interpolation for point in points} == {"LINEAR"}
    bones, keys = at(13)
    assert keys == {"jawOpen": 0.5}
    assert bones["head"].rotation_quaternion.angle + bones["neck"].rotation_quaternion.angle == pytest.approx(
        np.radians(20), abs=1e-3
    )


def test_the_users_animation_goes_on_playing_under_a_take_and_around_it(figure, tmp_path):
    key(figure.pose.bones["spine"], "location", {2.5: (0, 0, 0), 100: (1, 0, 0)})
    blocks = bpy.data.objects["Face"].data.shape_keys.key_blocks
    key(blocks["jawOpen"], "value", {1: 0.2, 100: 0.2})
    key(blocks["cheekPuff"], "value", {1: 0.7})
    frames = (-5, 1, 20, 50, 99, 200)
    walk = [at(frame)[0]["spine"].location.x for frame in frames]
    bake_at(40, make_take([0, 1], jaw_drop=1))
    reload(tmp_path)
    assert [at(frame)[0]["spine"].location.x for frame in frames] == pytest.approx(walk, abs=1e-5)
    assert at(50)[1] == {"jawOpen": 1, "cheekPuff": 0.7}
    assert at(20)[1] == at(90)[1] == {"jawOpen": 0.2, "cheekPuff": 0.7}


def test_a_walk_cycle_goes_on_cycling(figure):
    key(figure.pose.bones["spine"], "location", {1: (0, 0, 0), 6: (1, 0, 0), 11: (0, 0, 0)})
    action_curves(figure.animation_data.action)[0].modifiers.new("CYCLES")
    bake_at(1, make_take([0, 1]))
    assert [at(frame)[0]["spine"].location.x for frame in (16, 21, 5006)] == pytest.approx([1, 0, 1])


@pytest.mark.parametrize("setting", ["blended", "nla off", "solo"])
def test_layered_body_animation_looks_the_same_after_a_bake(figure, setting):
    spine, animation = figure.pose.bones["spine"], figure.animation_data_create()
    key(spine, "location", {1: (1, 0, 0), 50: (2, 0, 0)})
    bake_at(100, make_take([0, 1]))  # leaves that action in a track
    animation.action = None
    key(spine, "location", {1: (0, 1, 0), 50: (4, 3, 0)})
    animation.action_blend_type, animation.action_influence = "ADD", 0.5
    animation.use_nla = setting != "nla off"
    animation.nla_tracks[0].is_solo = setting == "solo"
    before = at(20)[0]["spine"].location[:]
    bake_at(10, make_take([0, 1], yaw=30))
    assert at(20)[0]["spine"].location[:] == pytest.approx(before)
    assert at(20)[0]["head"].rotation_quaternion.angle > 0.3


def test_a_second_take_leaves_the_first_whole(figure, tmp_path):
    bake_at(1, make_take([0, 4], jaw_drop=0.25))
    bake_at(25, make_take([0, 1], jaw_drop=0.75))
    reload(tmp_path)
    assert [at(frame)[1]["jawOpen"] for frame in (10, 30, 70)] == [0.25, 0.75, 0.25]


def test_euler_curves_never_flip(figure):
    figure.pose.bones["head"].rotation_mode = "XYZ"
    figure.data.bones["head"].use_inherit_rotation = False
    bake_at(1, make_take([0, 4], yaw=[-120, 120], pitch=5))
    angles = np.array([at(frame)[0]["head"].rotation_euler[:] for frame in range(1, 98)])
    assert np.abs(np.diff(angles, axis=0)).max() < 1


def test_a_take_timed_in_milliseconds_is_refused_before_anything_changes(figure):
    with pytest.raises(PuppetError, match="lasts 60000 seconds"):
        bake_at(1, make_take([0, 60_000]))
    assert not bpy.data.actions


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "ZXY"])
@pytest.mark.parametrize("seed", range(3))
def test_between_two_keys_the_head_takes_the_short_way(figure, clean_scene, mode, seed):
    head = figure.pose.bones["head"]
    head.rotation_mode = mode
    pitch = np.random.default_rng(seed).uniform(-9, 9) * seed
    bake_at(1, make_take([0, 1, 2, 5], roll=[-50, 45, 170, 300], pitch=pitch * np.array([-1, 0.9, 0, 0])))
    poses = []
    for frame in np.arange(1, 121, 0.5):
        clean_scene.frame_set(int(frame), subframe=frame % 1)
        poses.append(head.matrix.to_quaternion())
    assert min(abs(first.dot(second)) for first, second in pairwise(poses)) > np.cos(np.radians(6) / 2)


def test_ten_minutes_at_29_97_baked_at_24_drift_by_less_than_a_frame(figure):
    times = np.arange(17_983) * 1001 / 30000
    frames = bake_at(1, make_take(times, jaw_drop=times / 601))
    assert abs(frames[-1] - 1 - times[-1] * 24) < 1
    for frame in (2, 7201, 14_400):
        at(frame)
        shown_time = bpy.data.objects["Face"].data.shape_keys.key_blocks["jawOpen"].value * 601
        assert shown_time * 24 == pytest.approx(frame - 1, abs=0.01)


def test_reduced_keys_keep_each_meeting_of_the_lips(add_on, figure, clean_scene):
    take = make_take(np.arange(5) / clean_scene.render.fps, jaw_drop=[0.04, 0.04, 0, 0.04, 0.04])
    clean_scene.face_puppet.reduce_keys, clean_scene.face_puppet.key_tolerance = True, 5
    bake(take, figure)
    assert [at(frame)[1] for frame in (1, 3)] == [{"jawOpen": 0.04}, {}]
