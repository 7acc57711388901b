"""Heads and eyeballs that are objects."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix, Vector

from face_puppet.rig.binding.binding import bind, clear_obstacles, report
from face_puppet.takes.take import Take
from helpers.props import sample
from helpers.rigs import NOSE, as_seen_from_the_front, posed, same
from helpers.takes import bake
from helpers.toy import HEAD, LEFT, PARTS, WINKS, add_empty, add_parts, add_toy, moves, places, turn_between, turns

pytestmark = pytest.mark.usefixtures("clean_scene")
BALLS = ("left eye", "right eye")
FACE = [part for part in HEAD if part not in BALLS]
TURN = {"pitch": 15, "yaw": 30, "roll": -10}


def add_eyeballs(parent=None, names=("Eye.L", "Eye.R")):
    return [add_parts(name, [part], parent=parent) for name, part in zip(names, BALLS, strict=True)]


def scramble(part, random):
    """Give it another origin, axes and scale, and leave it as it looks."""
    matrix = Matrix.LocRotScale(random.normal(size=3), Euler(random.normal(size=3)), (0.01,) * 3)
    part.data.transform(matrix.inverted(), shape_keys=True)
    part.matrix_world = matrix
    bpy.context.view_layer.update()


def check_turns(character):
    head = as_seen_from_the_front(**TURN)
    found = turns(character, **TURN, gaze_yaw=25, gaze_pitch=-10)
    assert same(found["nose"], head)
    assert all(same(found[eye], head @ as_seen_from_the_front(-10, 25)) for eye in BALLS)
    before = places()
    with posed(character, **TURN, gaze_yaw=25):
        after = places()
    for eye in BALLS:  # it stays in its socket
        socket = Vector(before[eye].mean(axis=0) - before["nose"].mean(axis=0))
        assert after[eye].mean(axis=0) - after["nose"].mean(axis=0) == pytest.approx(np.array(head @ socket), abs=1e-4)
    assert np.linalg.norm(after["skull"].mean(axis=0) - before["skull"].mean(axis=0)) < 0.05


@pytest.mark.parametrize("arrangement", ["children", "loose", "siblings", "under empties"])
@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_a_head_and_its_eyeballs_turn_without_an_armature(arrangement, mode):
    group = add_empty("Group") if arrangement in ("siblings", "under empties") else None
    face = add_parts("Face", FACE, WINKS, group)
    eyes = add_eyeballs(face if arrangement == "children" else group)
    for eye in eyes if arrangement == "under empties" else ():
        eye.parent = add_empty(f"Holder {eye.name}", group)
    for part in bpy.data.objects:
        part.rotation_mode = mode
    check_turns(eyes[0])
    assert report(face).matched == ("head", "gaze", "blink")


def test_origins_axes_and_scales_make_no_difference():
    face, random = add_parts("Face", FACE, WINKS), np.random.default_rng(3)
    for eye in add_eyeballs(names=("Sphere", "Sphere.001")):
        scramble(eye, random)
    face.data.transform(Matrix.Diagonal((2, 1, 0.5, 1)), shape_keys=True)
    face.scale = 0.5, 1, 2
    bpy.context.view_layer.update()
    check_turns(face)


def test_a_head_without_keys_is_known_by_its_name(add_on):
    head = add_parts("Head", FACE)
    bpy.context.view_layer.objects.active = add_eyeballs(head)[0]
    add_on.bind()
    head.name = "Renamed"
    check_turns(head)


def test_a_body_stays_still_and_a_whole_figure_is_not_turned():
    group = add_empty("Group")
    face, body = add_parts("Face", HEAD, WINKS, group), add_parts("Body", ["body"], parent=group)
    assert set(moves(face, yaw=30)) == set(HEAD)
    bpy.data.objects.remove(face)
    bpy.data.objects.remove(body)
    assert "head" in report(add_parts("Figure", list(PARTS), WINKS)).unmatched


@pytest.mark.parametrize("held", ["by the bone", "by skin"])
def test_eyeballs_on_an_armature_without_eye_bones_turn(held):
    armature = add_toy(WINKS).parent
    for eye in add_eyeballs(armature):
        if held == "by skin":
            eye.vertex_groups.new(name="Head").add(range(8), 1, "ADD")
            eye.modifiers.new("Armature", "ARMATURE").object = armature
        else:
            eye.parent_type, eye.parent_bone, eye.matrix_world = "BONE", "Head", Matrix()
        eye.name = f"z{eye.name}"  # after the toy, whose own eyes it hides from `places`
    bpy.context.view_layer.update()
    assert same(
        turns(armature, **TURN, gaze_yaw=25)["left eye"],
        as_seen_from_the_front(**TURN) @ as_seen_from_the_front(yaw=25),
    )


def test_eyeballs_that_track_an_empty_are_turned_by_moving_it():
    face, target = add_parts("Face", FACE, WINKS), add_empty("Look", location=(0, -5, 1.7))
    for eye, part in zip(add_eyeballs(face), BALLS, strict=True):
        eye.data.transform(Matrix.Translation(PARTS[part][0]).inverted())
        eye.location = PARTS[part][0]
        aim = eye.constraints.new("DAMPED_TRACK")
        aim.target, aim.track_axis = target, "TRACK_NEGATIVE_Y"
    bpy.context.view_layer.update()
    assert (turns(face, yaw=10, gaze_yaw=15)["left eye"] @ NOSE).angle(as_seen_from_the_front(yaw=25) @ NOSE) < 0.01
    assert not report(face).problems


def test_eyeballs_that_have_their_own_look_keys_are_not_turned_as_well():
    face = add_parts("Face", FACE, WINKS)
    for part, key in zip(BALLS, ("eyeLookOutLeft", "eyeLookInRight"), strict=True):
        add_parts(part, [part], {key: {part: LEFT}}, face)
    assert moves(face, gaze_yaw=30)["left eye"] == pytest.approx(LEFT, abs=1e-5)
    assert turns(face, gaze_yaw=30)["left eye"].angle < 1e-3


def test_takes_add_to_the_objects_own_deltas_and_a_second_is_as_the_first(clean_scene):
    face = add_parts("Face", FACE, WINKS)
    add_eyeballs(face)
    face.delta_location, face.delta_rotation_euler = (1, 2, 0), (0, 0, 0.5)
    stance, rest = face.delta_rotation_euler.to_quaternion(), places()
    take = Take(np.arange(3) / 24, np.array([sample(), sample(**TURN), sample(**TURN)]))
    for name in ("First", "Second"):
        bake(take, face, name=name)
        clean_scene.frame_set(1)
        assert places()["left eye"] == pytest.approx(rest["left eye"], abs=1e-5)
        clean_scene.frame_set(3)
        assert same(
            turn_between(rest["nose"], places()["nose"]), stance @ as_seen_from_the_front(**TURN) @ stance.inverted()
        )


def test_a_head_in_axis_angle_mode_is_named_and_can_be_cleared():
    face = add_parts("Face", HEAD, WINKS)
    face.rotation_mode = "AXIS_ANGLE"
    assert "Axis Angle mode cannot be turned: Face" in bind(face).shortfall
    clear_obstacles(face)
    assert same(turns(face, **TURN)["nose"], as_seen_from_the_front(**TURN))
