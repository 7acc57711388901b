"""Names propose, and what keys and bones really move decides."""

import math

import bpy
import pytest
from mathutils import Quaternion

from face_puppet.rig.binding.binding import bind, report
from helpers.rigs import CROWN, add_driver, as_seen_from_the_front, same
from helpers.toy import DOWN, EYES, HEAD, LEFT, RIGHT, SPINE, UP, WINKS, add_empty, add_parts, add_toy, moves, turns

pytestmark = pytest.mark.usefixtures("clean_scene")
OPEN = {"lower lip": DOWN, "chin": DOWN, "teeth": DOWN}
EYE_SKIN = {"left eye": "eye.L", "right eye": "eye.R"}
JAW = {"CC_Base_JawRoot": ("Head", (0, -0.02, 1.63))}
TURN = {"pitch": 15, "yaw": 30, "roll": -10}


@pytest.mark.parametrize("joints", [SPINE, SPINE | EYES])
@pytest.mark.parametrize(
    "names", [("ウィンク２", "ｳｨﾝｸ２右"), ("ウィンク右", "ウィンク"), ("eyeBlinkRight", "eyeBlinkLeft")]
)
def test_a_wink_shuts_the_eye_on_its_side_whatever_the_keys_are_called(names, joints):
    toy = add_toy(
        {names[0]: {"left lid": DOWN}, names[1]: {"right lid": DOWN}}, joints, EYE_SKIN if "eye.L" in joints else {}
    )
    assert set(moves(toy, blink_left=1)) == {"left lid"}
    assert same(turns(toy, **TURN)["nose"], as_seen_from_the_front(**TURN))


def test_a_lone_wink_goes_to_its_true_side():
    toy = add_toy({"ウィンク": {"right lid": DOWN}})
    assert (set(moves(toy, blink_right=1)), moves(toy, blink_left=1)) == ({"right lid"}, {})


def test_keys_that_are_split_by_vertex_groups_have_the_sides_of_those():
    both = {"left lid": DOWN, "right lid": DOWN}
    toy = add_toy({"Blink_L": both, "Blink_R": both})
    for name, sign in (("Blink_L", -1), ("Blink_R", 1)):
        toy.vertex_groups.new(name=name).add(
            [each.index for each in toy.data.vertices if sign * each.co.x > 0], 1, "ADD"
        )
        toy.data.shape_keys.key_blocks[name].vertex_group = name
    assert set(moves(toy, blink_left=1)) == {"left lid"}


def test_eye_bones_that_are_named_for_the_viewers_sides_do_not_turn_the_character_round():
    swapped = dict(zip(EYES, reversed(EYES.values()), strict=True))
    toy = add_toy(joints=SPINE | swapped, skin={"left eye": "eye.R", "right eye": "eye.L"})
    assert same(turns(toy, **TURN)["nose"], as_seen_from_the_front(**TURN))
    assert same(turns(toy, gaze_pitch=20)["left eye"], as_seen_from_the_front(pitch=20))


@pytest.mark.parametrize(
    ("names", "shape"),
    [
        (("mouthRight", "mouthLeft"), "mouthLeft"),
        (("mouthHoriz_min", "mouthHoriz_max"), "mouthLeft"),
        (("jawLeft", "jawRight"), "jawLeft"),
    ],
)
def test_the_mouth_goes_the_way_that_the_performers_does(names, shape):
    toy = add_toy(WINKS | {names[0]: {"lower lip": LEFT}, names[1]: {"lower lip": RIGHT}})
    assert moves(toy, **{shape: 1})["lower lip"] == pytest.approx(LEFT, abs=1e-5)


def test_a_key_that_moves_nothing_gives_way_to_one_that_does():
    toy = add_toy(WINKS | {"jawOpen": {}, "mouthSmileLeft": {}, "Fcl_MTH_A": OPEN})
    assert set(moves(toy, jaw_drop=1)) == set(OPEN)
    assert report(toy).coverage == "3 of the 51 tracked shapes"


def test_keys_that_are_all_empty_still_carry_curves_but_count_for_nothing():
    binding = bind(add_toy({"jawOpen": {}}))
    assert binding.sources == {"jawOpen"}
    assert not binding.shapes
    assert binding.report.problems == ("Nothing on the character moves with jawOpen",)


@pytest.mark.parametrize("moved", [{"tail": UP}, {"left lid": DOWN, "right lid": DOWN}])
def test_a_key_that_moves_another_part_than_its_name_says_is_no_match(moved):
    assert not moves(add_toy(WINKS | {"jawOpen": OPEN, "mouthPucker": OPEN, "Smile": moved}), lip_corner_depressor=-1)


def test_a_tail_with_a_spines_names_is_not_the_head():
    tail = {f"spine.00{n}": (f"spine.00{n - 1}" if n > 1 else "Hips", (0, 0.08 * n, 1 - 0.03 * n)) for n in range(1, 7)}
    assert set(moves(add_toy(joints=SPINE | tail, skin={"tail": "spine.006"}), yaw=30)) == set(HEAD)


@pytest.mark.parametrize(
    ("neck", "head", "keys"),
    [
        ("NeckBone", "HeadBone", {}),
        ("neck_Armature", "head_Armature", {}),
        ("Neck", "Bone.002", {}),
        ("Bone.001", "Bone.002", WINKS),
    ],
)
def test_the_head_is_the_bone_that_carries_the_face(neck, head, keys):
    joints = {"Hips": SPINE["Hips"], neck: SPINE["Neck"], head: (neck, (0, 0, 1.6)), "Head_end": (head, (0, 0, 1.8))}
    toy = add_toy(keys, joints, head=head)
    assert set(moves(toy, yaw=30)) == set(HEAD)
    assert same(turns(toy, **TURN)["nose"], as_seen_from_the_front(**TURN))


def test_a_bone_that_is_named_head_but_carries_something_else_is_passed_over():
    joints = SPINE | {"Head": ("Hips", (0, 0.5, 0.8)), "Noggin": SPINE["Head"]}
    assert set(moves(add_toy(WINKS, joints, {"tail": "Head"}, head="Noggin"), yaw=30)) == set(HEAD)


def test_a_body_on_one_bone_is_not_turned_as_a_head():
    assert "head" in report(add_toy(WINKS, {"Hips": SPINE["Hips"]}, head="Hips")).unmatched


def test_eye_bones_with_empty_vertex_groups_do_not_count():
    found = report(add_toy(joints=SPINE | EYES))
    assert ("gaze" in found.unmatched, found.coverage) == (True, "0 of the 51 tracked shapes")
    assert report(add_toy(joints=SPINE | EYES, skin=EYE_SKIN)).coverage == "8 of the 51 tracked shapes"


@pytest.mark.parametrize("degrees", [90, 180, -90])
@pytest.mark.parametrize(
    "keys", [{"eyeSquintLeft": {"left lid": DOWN}, "eyeSquintRight": {"right lid": DOWN}}, {"jawOpen": OPEN}]
)
def test_a_nod_is_a_nod_whichever_way_the_keys_show_it_to_face(degrees, keys):
    stance = Quaternion(CROWN, math.radians(degrees))
    expected = stance @ as_seen_from_the_front(**TURN) @ stance.inverted()
    assert same(turns(add_toy(keys, turn=stance), **TURN)["nose"], expected)


@pytest.mark.parametrize(("key", "turned"), [({"lower lip": DOWN}, True), (OPEN, False)])
def test_the_jaw_bone_joins_a_key_that_leaves_its_teeth_behind(key, turned):
    toy = add_toy(WINKS | {"A25_Jaw_Open": key}, SPINE | JAW, {"teeth": "CC_Base_JawRoot"})
    assert moves(toy, jaw_drop=1)["teeth"][2] < -0.009
    assert same(turns(toy, jaw_drop=1)["teeth"], as_seen_from_the_front(pitch=15 * turned))


def test_a_jaw_bone_that_carries_hair_is_left_alone():
    toy = add_toy(WINKS, SPINE | EYES | JAW, EYE_SKIN | {"left brow": "CC_Base_JawRoot"})
    assert not moves(toy, jaw_drop=1)


@pytest.mark.parametrize("selected", ["Toy", ".placeholder"])
def test_a_group_morph_of_mmd_tools_blinks_while_the_head_turns(selected):
    toy, model = add_toy({"lidA": {"left lid": DOWN}, "lidB": {"right lid": DOWN}}), add_empty("Model")
    sliders = bpy.data.objects.new(".placeholder", bpy.data.meshes.new(".placeholder"))
    bpy.context.scene.collection.objects.link(sliders)
    toy.parent.parent = sliders.parent = model
    for name in ("Basis", "まばたき", "あ"):
        sliders.shape_key_add(name=name).value = 0
    for key in toy.data.shape_keys.key_blocks[1:]:
        add_driver(key, "value", sliders, 'data.shape_keys.key_blocks["まばたき"].value').driver.type = "SUM"
    assert set(moves(bpy.data.objects[selected], blink_left=1, blink_right=1)) == {"left lid", "right lid"}
    assert report(bpy.data.objects[selected]).matched == ("head", "neck", "blink")


@pytest.mark.parametrize(
    "names",
    [
        "Expressions_eyeClosedL_max Expressions_mouthOpen_max Expressions_mouthSmileL_max Expressions_browsMidVert_max",
        "h_expressions.LeyeClose_h h_expressions.MouthOpen_h h_expressions.LsmileClose_h h_expressions.LbrowUp_h",
        "EyeBlink_L JawOpen MouthSmile_L BrowsU_C",
        "Eye_Blink_L Jaw_Open Mouth_Corner_Pull_L Brow_Raise_In_L",
    ],
)
def test_more_families_wink_speak_smile_and_raise_their_brows(names):
    parts = {"eyeBlinkLeft": "left lid", "jawOpen": "chin", "mouthSmileLeft": "left corner", "browInnerUp": "left brow"}
    toy = add_toy({name: {part: DOWN} for name, part in zip(names.split(), parts.values(), strict=True)})
    assert {shape: set(moves(toy, **{shape: 1})) for shape in parts} == {shape: {part} for shape, part in parts.items()}


def test_a_signed_control_of_genesis_9_moves_the_mouth_both_ways():
    toy = add_toy(WINKS | {"aside": {"lower lip": LEFT}})
    armature, key = toy.parent, toy.data.shape_keys.key_blocks["aside"]
    for name in ("facs_ctrl_MouthLeft-Right", "facs_bs_MouthLeft", "facs_bs_MouthRight"):
        armature[name] = 0.0
    key.slider_min = -1
    armature.update_tag()
    add_driver(key, "value", armature, '["facs_ctrl_MouthLeft-Right"]', "x * 1")
    assert moves(toy, mouthLeft=1)["lower lip"] == pytest.approx(LEFT, abs=1e-5)
    assert moves(toy, mouthRight=1)["lower lip"] == pytest.approx(RIGHT, abs=1e-5)


def test_a_key_that_is_sculpted_later_counts_at_the_next_bind():
    face = add_parts("Face", HEAD, WINKS | {"jawOpen": {}})
    assert "jaw" in report(face).unmatched
    face.data.shape_keys.key_blocks["jawOpen"].data[32].co.z -= 0.01
    assert "jaw" in bind(face).report.matched
