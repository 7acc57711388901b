import math

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix, Quaternion, Vector

from face_puppet.rig.binding import rotations
from face_puppet.rig.binding.binding import bind, clear_obstacles
from face_puppet.rig.binding.posing import Poser
from face_puppet.rig.character_files import open_sample_head
from face_puppet.rig.mapping.model import NECK_SHARE
from face_puppet.rig.mapping.sources import FACE_SHAPES
from face_puppet.support.errors import PuppetError
from face_puppet.takes.channels import INDEX, SHAPES, TRACKED
from face_puppet.takes.units import LOOK_SHAPES
from helpers.props import sample
from helpers.rigs import (
    ARMS,
    CROWN,
    JOINTS,
    NOSE,
    add_armature,
    add_driver,
    add_figure,
    add_mesh,
    add_skeleton,
    as_seen_from_the_front,
    key_values,
    keys_for,
    posed,
    same,
    shift_of,
    shown_keys,
    turn_of,
    world_matrix,
)

pytestmark = pytest.mark.usefixtures("clean_scene")
ALL_KEYS = FACE_SHAPES + LOOK_SHAPES


@pytest.mark.parametrize(
    ("channels", "keys"),
    [
        ({"jaw_drop": 0.5}, {"jawOpen": 0.5}),
        ({"jaw_drop": 1.4, "pucker": -0.2}, {"jawOpen": 1}),
        ({"upper_lip_raiser": 1}, {"mouthUpperUpLeft": 1, "mouthUpperUpRight": 1}),
        ({"mouth_stretch": 1}, {"mouthStretchLeft": 1, "mouthStretchRight": 1}),
        ({"lip_corner_depressor": 1}, {"mouthFrownLeft": 1, "mouthFrownRight": 1}),
        ({"lip_corner_depressor": -1}, {"mouthSmileLeft": 1, "mouthSmileRight": 1}),
        ({"lip_corner_depressor_left": -1}, {"mouthSmileLeft": 1}),
        ({"outer_brow_raiser_right": 1, "brow_lowerer_left": 1}, {"browOuterUpRight": 1, "browDownLeft": 1}),
        ({"outer_brow_raiser_left": 1, "brow_lowerer_right": 1}, {"browOuterUpLeft": 1, "browDownRight": 1}),
        ({"inner_brow_raiser": 1, "pucker": 1}, {"browInnerUp": 1, "mouthPucker": 1}),
        ({"blink_left": 1}, {"eyeBlinkLeft": 1}),
        ({"gaze_yaw": 15}, {"eyeLookOutLeft": 0.5, "eyeLookInRight": 0.5}),
        ({"gaze_pitch": -30}, {"eyeLookUpLeft": 1, "eyeLookUpRight": 1}),
    ],
)
def test_each_channel_moves_its_own_shape_keys(channels, keys):
    face = add_mesh("Face", ALL_KEYS)
    Poser(bind(face)).pose(sample(**channels))
    assert key_values(face) == keys


def test_any_part_binds_all_of_its_character_and_no_other():
    armature = add_armature()
    face, teeth = add_mesh("Face", ["jawOpen"], armature), add_mesh("Teeth", ["jawOpen"])
    teeth.modifiers.new("Armature", "ARMATURE").object = armature
    stranger = add_mesh("Stranger", ["jawOpen"], add_armature())
    Poser(bind(face)).pose(sample(jaw_drop=1))
    assert [key_values(mesh) for mesh in (face, teeth, stranger)] == [{"jawOpen": 1}, {"jawOpen": 1}, {}]


def test_a_target_with_nothing_to_drive_is_refused_by_name():
    with pytest.raises(PuppetError, match="Rock has nothing to drive"):
        bind(add_mesh("Rock", ["Crack"]))


def test_the_head_turns_as_the_columns_are_documented():
    armature = add_armature()
    assert (turn_of(armature, "head", pitch=20) @ NOSE).z < -0.3  # nose down
    assert (turn_of(armature, "head", yaw=20) @ NOSE).x > 0.3  # nose to the image's right
    assert (turn_of(armature, "head", roll=20) @ CROWN).x < -0.3  # counter-clockwise


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
@pytest.mark.parametrize("seed", range(3))
def test_head_and_eyes_turn_rightly_whatever_the_bones_axes_and_the_objects_rotation(mode, seed):
    random = np.random.default_rng(seed)
    inside = Euler(random.integers(0, 4, 3) * math.pi / 2)
    armature = add_armature(random, orientation=inside)
    armature.rotation_euler, armature.scale = random.uniform(-3, 3, 3), (0.01,) * 3
    for bone in armature.pose.bones:
        bone.rotation_mode = mode
    stance = armature.rotation_euler.to_quaternion() @ inside.to_quaternion()
    values = {"pitch": 20, "yaw": -35, "roll": 10, "gaze_yaw": 15, "gaze_pitch": -8}
    head = as_seen_from_the_front(20, -35, 10)
    for bone, expected in {"head": head, "eye.L": head @ as_seen_from_the_front(-8, 15)}.items():
        assert same(turn_of(armature, bone, **values), stance @ expected @ stance.inverted())


def test_the_neck_takes_a_share():
    assert same(turn_of(add_armature(), "neck", yaw=40), as_seen_from_the_front(yaw=40 * NECK_SHARE))


def test_a_head_that_does_not_follow_its_neck_still_turns_all_the_way():
    armature = add_armature()
    armature.data.bones["head"].use_inherit_rotation = False
    assert same(turn_of(armature, "head", yaw=40), as_seen_from_the_front(yaw=40))


@pytest.mark.parametrize("eye_bones", [True, False])
def test_eyes_use_bones_or_shapes_but_never_both(eye_bones):
    face = add_mesh("Face", ALL_KEYS, add_armature(eyes=eye_bones))
    Poser(bind(face)).pose(sample(gaze_yaw=20))
    assert bool(key_values(face)) != eye_bones


@pytest.mark.parametrize(("follow", "expected"), [(False, (0, 0, 0)), (True, (0.1, -0.3, 0.2))])
def test_the_character_slides_with_the_performer_only_when_asked(follow, expected):
    armature = add_armature()
    Poser(bind(armature, follow_position=follow)).pose(sample(x=10, y=20, z=30))
    bpy.context.view_layer.update()
    assert armature.matrix_world.translation[:] == pytest.approx(expected)


def test_restoring_puts_back_the_users_pose_even_after_renaming_and_deleting():
    armature = add_armature()
    face, teeth = add_mesh("Face", ["jawOpen", "mouthPucker"], armature), add_mesh("Teeth", ["jawOpen"], armature)
    face.data.shape_keys.key_blocks["jawOpen"].value = 0.25
    armature.pose.bones["head"].rotation_quaternion = (0.5, 0.5, 0.5, 0.5)
    poser = Poser(bind(armature))
    armature.name = "Renamed"
    bpy.data.meshes.remove(teeth.data)
    face.shape_key_remove(face.data.shape_keys.key_blocks["mouthPucker"])
    poser.pose(sample(jaw_drop=1, yaw=30))
    poser.restore()
    assert key_values(face) == {"jawOpen": 0.25}
    assert armature.pose.bones["head"].rotation_quaternion[:] == (0.5, 0.5, 0.5, 0.5)


def test_a_live_pose_follows_keys_that_shift_as_others_are_deleted():
    face = add_mesh("Face", ["Grr", "jawOpen", "mouthPucker", "browInnerUp"])
    poser = Poser(bind(face))
    poser.pose(sample())
    for name in ("Grr", "mouthPucker"):
        face.shape_key_remove(face.data.shape_keys.key_blocks[name])
    bpy.context.view_layer.update()
    poser.pose(sample(jaw_drop=0.5, pucker=1, inner_brow_raiser=0.25))
    assert shown_keys(face) == {"jawOpen": 0.5, "browInnerUp": 0.25}


def test_the_sample_head_lacks_nothing():
    binding = open_sample_head()
    assert not binding.shortfall
    assert set(binding.bones) == {"head", "neck", "eye.L", "eye.R"}


TURN = {"pitch": 15, "yaw": 30, "roll": -10}
BIPED = {name: JOINTS[name] for name in ("spine", "neck", "head")} | ARMS


def test_hair_on_its_own_armature_and_eyes_on_a_bone_belong_to_the_character_but_a_rider_does_not():
    armature, wig, rider = add_armature(), add_skeleton({"strand": (None, (0, 0, 2))}), add_armature()
    wig.parent = rider.parent = armature
    fringe, eye = add_mesh("Fringe", ["browInnerUp"], wig), add_mesh("Eye", ["browInnerUp"], armature)
    eye.parent_type, eye.parent_bone = "BONE", "head"
    other = add_mesh("Other", ["browInnerUp"], rider)
    with posed(fringe, inner_brow_raiser=1):
        assert [bool(key_values(mesh)) for mesh in (fringe, eye, other)] == [True, True, False]


@pytest.mark.parametrize(("distance", "together"), [(0, True), (2, False)])
def test_meshes_under_one_empty_are_one_head_only_if_they_touch(distance, together):
    group = bpy.data.objects.new("Group", None)
    bpy.context.scene.collection.objects.link(group)
    face, teeth = (add_mesh(name, ["jawOpen"], group) for name in ("Face", "Teeth"))
    teeth.location.x = distance
    with posed(teeth, jaw_drop=1):
        assert key_values(teeth)
        assert bool(key_values(face)) == together


@pytest.mark.parametrize("chosen", ["Face", "Teeth"])
def test_loose_meshes_inside_a_head_belong_to_it_but_a_second_head_does_not(chosen):
    sizes_and_places = {"Face": (1, 0), "Teeth": (0.3, 0.2), "Twin": (0.9, -0.4), "Doll": (0.3, 2)}
    for name, (size, x) in sizes_and_places.items():
        bpy.ops.mesh.primitive_cube_add(size=size, location=(x, 0, 0))
        bpy.context.object.name = name
        for key in ("Basis", "jawOpen"):
            bpy.context.object.shape_key_add(name=key).value = 0
    with posed(bpy.data.objects[chosen], jaw_drop=1):
        assert {mesh.name for mesh in bpy.data.objects if key_values(mesh)} == {"Face", "Teeth"}


@pytest.mark.parametrize("degrees", [37, 90, 180, -90])
def test_a_character_without_eye_bones_may_face_any_way_in_its_armature(degrees):
    stance = Quaternion(CROWN, math.radians(degrees))
    expected = stance @ as_seen_from_the_front(**TURN) @ stance.inverted()
    assert same(turn_of(add_skeleton(BIPED, stance), "head", **TURN), expected)


def test_a_bust_with_no_paired_bones_faces_the_way_that_its_blinks_say():
    armature = add_figure(neck="neck", head="head")
    face = add_mesh("Face", [], armature)
    face.shape_key_clear()
    face.data.vertices.add(1)
    face.data.vertices.foreach_set("co", (-0.03, 0.1, 1.7, 0.03, 0.1, 1.7))
    face.shape_key_add(name="Basis")
    for vertex, name in enumerate(("eyeBlinkLeft", "eyeBlinkRight")):
        face.shape_key_add(name=name, from_mix=False).data[vertex].co.z -= 0.01
    assert (turn_of(armature, "head", pitch=20) @ -NOSE).z < -0.3


def test_an_animal_with_a_level_spine_turns_about_the_vertical():
    joints = JOINTS | {"spine": (None, (0, 1, 1.4))}
    joints["eye.L"], joints["eye.R"] = joints.pop("left"), joints.pop("right")
    assert same(turn_of(add_skeleton(joints), "head", **TURN), as_seen_from_the_front(**TURN))


@pytest.mark.parametrize("scale", [(-1, 1, 1), (-2, -2, -2), (1, 2, 0.7), (-1, 0.5, 1.5)])
def test_the_nose_points_the_performers_way_on_a_mirrored_or_stretched_object(scale):
    armature = add_armature(np.random.default_rng(1))
    armature.scale = scale
    rest = world_matrix(armature, "head").to_3x3()
    forward, up = (Vector(np.sign(scale) * axis) for axis in (NOSE, CROWN))
    stance = Matrix((up.cross(forward), -forward, up)).transposed().to_quaternion()
    expected = stance @ as_seen_from_the_front(**TURN) @ stance.inverted()
    with posed(armature, **TURN):
        change = world_matrix(armature, "head").to_3x3() @ rest.inverted()
    assert (change @ forward).angle(expected @ forward) < 2e-3
    assert (change @ up).cross(change @ forward).angle(expected @ up.cross(forward)) < 2e-3


def test_a_mirrored_object_winks_with_the_eye_that_is_now_on_its_left():
    armature = add_armature()
    armature.scale.x = -1
    assert keys_for(add_mesh("Face", ALL_KEYS, armature), blink_left=1) == {"eyeBlinkRight": 1}


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XZY"])
def test_shoulders_that_hang_from_the_neck_stay_as_they_were_posed(mode):
    armature = add_skeleton(BIPED)
    clavicle = armature.pose.bones["clavicle.L"]
    clavicle.rotation_mode = mode
    clavicle.matrix_basis = Matrix.LocRotScale((0.01, 0, 0.02), Euler((0.3, -0.2, 0.5)), None)
    before = world_matrix(armature, "arm.L")
    assert same(turn_of(armature, "neck", yaw=40), as_seen_from_the_front(yaw=40 * NECK_SHARE))
    with posed(armature, **TURN), posed(armature, yaw=-40):  # as when a second take is baked over the first
        assert np.allclose(world_matrix(armature, "arm.L"), before, atol=1e-4)


def test_shoulders_that_the_user_animated_are_left_alone_and_the_head_turns_all_the_way():
    armature = add_skeleton(BIPED)
    for frame in (1, 10):
        armature.pose.bones["clavicle.L"].location.y = frame / 100
        armature.pose.bones["clavicle.L"].keyframe_insert("location", frame=frame)
    assert bind(armature).bones == ("head",)
    assert same(turn_of(armature, "head", **TURN), as_seen_from_the_front(**TURN))


@pytest.mark.parametrize("mode", ["QUATERNION", "AXIS_ANGLE", "XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
def test_rotations_are_exact_and_never_flip_even_through_whole_turns(mode):
    random = np.random.default_rng(5)
    wandering = np.cumsum(random.normal(0, 0.004, (400, 3)), axis=0) + np.linspace(-1, 1, 400)[:, None] * (1, 2, 1)
    through_poles = [np.linspace(-4, 4, 400)[:, None] * axis for axis in np.eye(3)]
    for vectors in (wandering, *through_poles):
        quaternions = rotations.from_vectors(vectors)
        stored = rotations.in_mode(quaternions * random.choice((-1, 1), (400, 1)), mode)
        for wanted, row in zip(quaternions[::7], stored[::7], strict=True):
            if mode == "QUATERNION":
                turn = Quaternion(row)
            else:
                turn = Quaternion(row[1:], row[0]) if mode == "AXIS_ANGLE" else Euler(row, mode).to_quaternion()
            assert same(turn, Quaternion(wanted))
        assert abs(np.diff(stored, axis=0)).max() < 1.5


@pytest.mark.parametrize("channels", [TRACKED, np.ones_like(TRACKED)])
def test_each_shape_drives_its_own_key_unless_the_source_does_not_measure_it(channels):
    face, shapes = add_mesh("Face", SHAPES), dict(zip(SHAPES, np.linspace(0.1, 0.61, 52).round(2), strict=True))
    face.data.shape_keys.key_blocks["cheekPuff"].value = 1
    Poser(bind(face), channels).pose(sample(**shapes))
    assert key_values(face) == {"cheekPuff": 1} | {name: shapes[name] for name in SHAPES if channels[INDEX[name]]}


def test_a_key_that_copies_a_property_is_driven_through_the_property():
    armature = add_armature()
    face, teeth = add_mesh("Face", ["jawOpen"], armature), add_mesh("Teeth", ["jawOpen"], armature)
    armature.pose.bones["head"]['say "ah"'] = 0.25
    armature.update_tag()
    keys = face.data.shape_keys
    add_driver(keys.key_blocks["jawOpen"], "value", armature, r'pose.bones["head"]["say \"ah\""]')
    add_driver(teeth.data.shape_keys.key_blocks["jawOpen"], "value", keys, 'key_blocks["jawOpen"].value', "x / 2")
    with posed(face, jaw_drop=0.8):
        assert (shown_keys(face), shown_keys(teeth)) == ({"jawOpen": 0.8}, {"jawOpen": 0.4})
    assert armature.pose.bones["head"]['say "ah"'] == 0.25
    assert not bind(face).report.problems


def test_what_would_hide_the_performance_is_named_and_can_be_cleared():
    armature = add_armature()
    face = add_mesh("Face", ["jawOpen", "mouthPucker"], armature)
    keys = face.data.shape_keys.key_blocks
    add_driver(keys["jawOpen"], "value", armature, "location.x")
    keys["mouthPucker"].mute = face.show_only_shape_key = True
    armature.pose.bones["head"].constraints.new("DAMPED_TRACK").target = add_mesh("Lamp", [])
    armature.data.pose_position = "REST"
    for words in (
        "driver overrides jawOpen",
        "muted: mouthPucker",
        "pinned on Face",
        "constraint overrides head",
        "Rest",
    ):
        assert words in bind(face).shortfall
    clear_obstacles(face)
    assert not bind(face).report.problems
    assert keys_for(face, jaw_drop=1) == {"jawOpen": 1}
    assert same(turn_of(armature, "head", **TURN), as_seen_from_the_front(**TURN))


def test_the_head_makes_up_for_a_constrained_neck():
    armature = add_armature()
    armature.pose.bones["neck"].constraints.new("COPY_ROTATION").target = add_mesh("Brace", [])
    assert bind(armature).bones == ("head", "eye.L", "eye.R")


def test_a_head_that_copies_a_control_is_turned_by_the_control():
    armature = add_skeleton(BIPED | {"noggin": ("spine", JOINTS["head"][1])}, seed=2)
    copying = armature.pose.bones["head"].constraints.new("COPY_ROTATION")
    copying.target, copying.subtarget = armature, "noggin"
    assert same(turn_of(armature, "head", **TURN), as_seen_from_the_front(**TURN))


@pytest.mark.parametrize("carrier", ["head", "spine"])
def test_eyes_that_look_at_a_bone_are_turned_by_moving_it(carrier):
    joints = BIPED | {"eye.L": JOINTS["left"], "eye.R": JOINTS["right"], "look": (carrier, (0, -2, 1.7))}
    armature = add_skeleton(joints)
    for eye in ("eye.L", "eye.R"):
        aiming = armature.pose.bones[eye].constraints.new("DAMPED_TRACK")
        aiming.target, aiming.subtarget = armature, "look"
    with posed(armature, yaw=20, gaze_yaw=15):
        assert world_matrix(armature, "eye.L").col[1].xyz.angle(as_seen_from_the_front(yaw=35) @ NOSE) < 0.08
    assert shift_of(armature, "look").length < 1e-6
    assert not bind(armature).report.problems


def test_a_key_stays_within_its_slider():
    face = add_mesh("Face", ["jawOpen", "mouthSmileLeft"])
    keys = face.data.shape_keys.key_blocks
    keys["jawOpen"].slider_max, keys["mouthSmileLeft"].slider_min = 0.6, -1
    curves = [curve[0] for _, curve in bind(face).curves(sample(jaw_drop=1, lip_corner_depressor=1)[None])]
    assert curves == pytest.approx([0.6, 0])
