"""Each rig family binds with no manual step."""

import bpy
import numpy as np
import pytest
from mathutils import Quaternion

from face_puppet.rig.binding.binding import bind
from face_puppet.rig.character_files import open_character
from face_puppet.rig.mapping.families import PAIRS, families, match_shapes, match_visemes
from face_puppet.rig.mapping.model import NECK_SHARE, ROLES
from face_puppet.rig.mapping.sources import FACE_SHAPES
from face_puppet.support.assets import FACE_MOVEMENTS
from face_puppet.takes.columns import ARKIT_SHAPES
from face_puppet.takes.visemes import VISEMES
from helpers.rigs import (
    NOSE,
    add_armature,
    add_driver,
    add_figure,
    add_mesh,
    as_seen_from_the_front,
    generate_rigify_human,
    keys_for,
    posed,
    same,
    shift_of,
    shown_keys,
    turn_of,
    world_matrix,
)

pytestmark = pytest.mark.usefixtures("clean_scene")
TURN = {"pitch": 15, "yaw": 30, "roll": -10}
VROID = "Face.M_F00_000_00_Fcl_"
# The neck, head, left and right eye; then the keys for the left wink, the right wink and the jaw, and any others.
RIGS = {
    "VRM 1": ("neck|head|leftEye|rightEye", "blinkLeft blinkRight aa blink ih ou happy"),
    "VRM 0": ("Neck|Head|Eye_L|Eye_R", "Blink_L Blink_R A Blink I U Joy"),
    "VRoid": (
        "J_Bip_C_Neck|J_Bip_C_Head|J_Adj_L_FaceEye|J_Adj_R_FaceEye",
        " ".join(VROID + key for key in ("EYE_Close_L", "EYE_Close_R", "MTH_A", "EYE_Close", "MTH_Angry", "ALL_Fun")),
    ),
    "VRChat": ("Neck|Head|LeftEye|RightEye", "vrc.blink_left vrc.blink_right vrc.v_aa vrc.v_ih vrc.lowerlid_left"),
    "MMD": ("首|頭|左目|右目", "ウィンク２ ｳｨﾝｸ２右 あ あ２ まばたき ウィンク ウィンク右"),
    "MMD Tools": ("首|頭|目.L|目.R", "ウィンク ウィンク右 あ まばたき"),
    "CC4": (
        "CC_Base_NeckTwist01|CC_Base_Head|CC_Base_L_Eye|CC_Base_R_Eye",
        "Eye_Blink_L Eye_Blink_R Jaw_Open V_Open Eye_L_Look_L Brow_Drop_L",
    ),
    "Daz 8.1 export": (
        "neckUpper|head|lEye|rEye",
        "G8__facs_jnt_EyeBlinkLeft G8__facs_jnt_EyeBlinkRight G8__facs_jnt_JawOpen G8__facs_cbs_Smile_JawOpen",
    ),
    "Mixamo": (
        "mixamorig7:Neck|mixamorig7:Head|mixamorig7:LeftEye|mixamorig7:RightEye",
        "Facial_Blends.Blink_Left Facial_Blends.Blink_Right Facial_Blends.MouthOpen Facial_Blends.Jaw_Down",
    ),
    "MPFB": ("neck01|head|eye.L|eye.R", "eye-left-closure eye-right-closure mouth-open eye-left-slit"),
    "Sketchfab": ("Neck_05|Head_06|LeftEye_08|RightEye_09", "eyeBlink_L eyeBlink_R jawOpen mouthOpen"),
    "Maya": ("ns:neck_jnt|ns:head_jnt|ns:L_eye_jnt|ns:R_eye_jnt", "bs1.L_eyeBlink bs1.R_eyeBlink bs1.jawOpen"),
}


@pytest.mark.parametrize("family", RIGS)
def test_a_family_turns_its_head_and_eyes_winks_on_the_right_side_and_opens_its_mouth(family):
    (neck, head, left, right), keys = RIGS[family][0].split("|"), RIGS[family][1].split()
    armature = add_figure(neck=neck, head=head, left=left, right=right)
    face = add_mesh("Face", keys, armature)
    assert same(turn_of(armature, head, **TURN), as_seen_from_the_front(**TURN))
    assert same(turn_of(armature, neck, yaw=40), as_seen_from_the_front(yaw=40 * NECK_SHARE))
    assert same(turn_of(armature, left, gaze_yaw=20), as_seen_from_the_front(yaw=20))
    for channel, key in zip(("blink_left", "blink_right", "jaw_drop"), keys, strict=False):
        assert keys_for(face, **{channel: 1}) == {key: 1}


def test_every_name_in_a_family_file_is_found_as_its_own_shape():
    for family in families():
        assert set(family.bones) <= {*ROLES, "jaw", "unnamed_head", "unnamed_neck"}
        assert {control.part for control in family.controls.values()} <= set(np.load(FACE_MOVEMENTS))
        for shape, spellings in family.shapes.items():
            for names in (tuple(spelling.removeprefix("-").split(" + ")) for spelling in spellings):
                found = {(match.shape, match.name) for match in match_shapes(names)}
                wanted = {(side, name) for side in PAIRS.get(shape, [shape]) for name in names}
                assert wanted <= found, family.name
                # A signed control makes two shapes, and so does a brow that stands in for its outer part.
                assert len({shape for shape, _ in found - wanted}) <= 2 * ("-" in names[0] or "browUp" in names[0])
        for sound, spellings in family.visemes.items():
            assert f"viseme_{sound}" in VISEMES
            assert {match.shape for name in spellings for match in match_visemes((name,))} == {f"viseme_{sound}"}


@pytest.mark.parametrize(
    "name",
    [
        *("EyeBlinkLeft", "eyeBlink_L", "eyeblinkleft", "EYE_BLINK_LEFT", "eyeBlink.L", "Eye Blink Left", "eyeBlinkL"),
        *("AK_09_EyeBlinkLeft", "A14_Eye_Blink_Left", 'blend"Shape1.eyeBlinkLeft', "eyeBlinkLeft.001", "leftEyeBlink"),
    ],
)
def test_other_spellings_of_a_key_are_found(name):
    face = add_mesh("Face", [name, "eyeBlinkLeftCorrective", "Half_Blink", "Pose_A", "fix_eyeBlinkLeft"])
    assert keys_for(face, blink_left=1, jaw_drop=1) == {name: 1}
    assert not keys_for(face, blink_right=1)


def test_a_mesh_with_several_families_gets_one_and_a_mesh_with_only_another_gets_that():
    armature = add_armature()
    arkit = [f"AK_{number:02}_{shape}" for number, shape in enumerate(ARKIT_SHAPES)]
    face = add_mesh("Face", ["SR_21_Jaw_Open", "viseme_aa", "Fcl_MTH_A", "Blink", *arkit], armature)
    teeth = add_mesh("Teeth", ["viseme_aa"], armature)
    assert keys_for(face, jaw_drop=1, blink_left=1) == {"AK_17_jawOpen": 1, "AK_00_eyeBlinkLeft": 1}
    assert keys_for(teeth, jaw_drop=1) == {"viseme_aa": 1}


@pytest.mark.parametrize("others", [[], ["Blink_L"]])
def test_one_key_for_both_eyes_shuts_fully_for_a_blink_and_half_for_a_wink(others):
    face = add_mesh("Face", ["Blink", *others])
    assert keys_for(face, blink_left=1, blink_right=1) == {"Blink": 1}
    assert keys_for(face, blink_right=1) == {"Blink": 0.5}


def test_a_key_split_by_side_moves_as_one_and_a_missing_side_is_reported():
    face = add_mesh("Face", ["browInnerUp_L", "browInnerUp_R", "mouthSmileLeft"])
    assert keys_for(face, inner_brow_raiser=1) == {"browInnerUp_L": 1, "browInnerUp_R": 1}
    report = bind(face).report
    assert {"inner brows", "left smile"} == set(report.matched)
    assert {"head", "right smile", "jaw"} < set(report.unmatched)


@pytest.mark.parametrize(
    ("keys", "skinned", "used"),
    [
        (["jawOpen", "viseme_aa"], True, {"jawOpen": 1}),
        (["viseme_aa"], True, {}),
        (["viseme_aa"], False, {"viseme_aa": 1}),
    ],
)
def test_the_mouth_opens_by_a_key_or_else_a_bone_that_moves_something_or_else_a_viseme(keys, skinned, used):
    armature = add_figure(neck="neck", head="head", jaw="jaw")
    face = add_mesh("Face", keys, armature)
    for name in ("head", "jaw")[: 1 + skinned]:
        face.vertex_groups.new(name=name).add([0], 1, "REPLACE")
    face.modifiers.new("Armature", "ARMATURE").object = armature
    assert keys_for(face, jaw_drop=1) == used
    assert same(turn_of(armature, "jaw", jaw_drop=1), as_seen_from_the_front(pitch=0 if used else 15))


@pytest.mark.parametrize(("reach", "degrees"), [(0.003, 15), (0.03, 0)])
def test_a_cc4_jaw_key_that_only_shapes_the_skin_is_joined_by_the_bone(reach, degrees):
    armature = add_figure(neck="neck", head="head", jaw="CC_Base_JawRoot", left="L_Eye", right="R_Eye")
    face = add_mesh("Face", ["Jaw_Open", "Brow_Drop_L", "Brow_Drop_R"], armature)
    face.data.shape_keys.key_blocks["Jaw_Open"].data[0].co.z = -reach
    face.parent_type, face.parent_bone = "BONE", "CC_Base_JawRoot"
    assert keys_for(face, jaw_drop=1) == {"Jaw_Open": 1}
    assert same(turn_of(armature, "CC_Base_JawRoot", jaw_drop=1), as_seen_from_the_front(pitch=degrees))


def test_eye_bones_that_nothing_is_skinned_to_give_way_to_the_shapes():
    face = add_mesh("Face", ["lookLeft", "lookRight"], add_armature())
    face.parent_type, face.parent_bone = "BONE", "head"
    assert keys_for(face, gaze_yaw=15) == {"lookLeft": 0.5}
    assert "eye.L" not in bind(face).bones


@pytest.mark.parametrize("prefix", ["facs_jnt_", "facs_bs_"])
def test_daz_is_driven_by_its_custom_properties(prefix):
    armature = add_figure(neck="neck2", head="head", jaw="lowerjaw", left="l_eye", right="r_eye")
    names = [prefix + shape for shape in ("JawOpen", "EyeBlinkLeft", "EyeBlinkRight", "MouthSmileLeft_div2")]
    face = add_mesh("Face", names, armature)
    for name in names:
        armature[name] = armature.data[f"{name}(fin)"] = 0.0
        add_driver(armature.data, f'["{name}(fin)"]', armature, f'["{name}"]', "x + 0")
        add_driver(face.data.shape_keys.key_blocks[name], "value", armature.data, f'["{name}(fin)"]')
    with posed(face, jaw_drop=0.5, blink_left=1, lip_corner_depressor=-1):
        assert shown_keys(face) == {names[0]: 0.5, names[1]: 1, names[3]: 1}
    assert "lowerjaw" not in bind(face).bones
    assert not bind(face).report.problems


@pytest.mark.slow
@pytest.mark.parametrize("upgraded", [False, True])
def test_a_rigify_human_is_posed_through_its_controls(upgraded, tmp_path, monkeypatch):
    binding = open_character(generate_rigify_human(tmp_path / "human.blend", upgraded))
    rig = binding.root.find()
    as_rigify_adds_it = bpy.props.PointerProperty(type=bpy.types.Object)
    monkeypatch.setattr(bpy.types.Armature, "rigify_target_rig", as_rigify_adds_it, raising=False)
    assert bind(bpy.data.objects["metarig"]).name == "rig"
    assert (binding.name, binding.report.problems) == ("rig", ())
    assert binding.shapes == set(FACE_SHAPES)
    lips = [shift_of(rig, f"DEF-lip.{lip}.L", jawOpen=0.25, mouthClose=0.21).z for lip in "TB"]
    assert abs(lips[0] - lips[1]) < 0.001
    assert shift_of(rig, "DEF-lip.B.L", mouthRollLower=1).y > 0.003
    assert shift_of(rig, "DEF-chin", jawLeft=1).x > 0.003
    assert not [bone for bone in binding.bones if bone.startswith(("DEF-", "ORG-", "MCH-"))]
    for follow in (1.0, 0.4, 0.0):
        rig.pose.bones["torso"]["head_follow"] = follow
        rig.update_tag()
        assert same(turn_of(rig, "DEF-spine.006", **TURN), as_seen_from_the_front(**TURN))
    assert turn_of(rig, "DEF-spine.004", yaw=40).angle > 0.1
    assert shift_of(rig, "DEF-upper_arm.L", **TURN).length < 1e-5
    gaze = turn_of(rig, "MCH-eye.R", yaw=20, gaze_yaw=15, gaze_pitch=10) @ NOSE
    assert gaze.angle(as_seen_from_the_front(pitch=10, yaw=35) @ NOSE) < 0.01

    def opening(side):
        top, bottom = (world_matrix(rig, f"DEF-lid.{lid}.{side}.002").translation for lid in "TB")
        return top.z - bottom.z

    wide = opening("R")
    with posed(rig, blink_left=1):
        assert (opening("L"), opening("R")) == pytest.approx((0, wide), abs=0.1 * wide)
    assert shift_of(rig, "DEF-chin", jaw_drop=1).z < -0.015
    assert shift_of(rig, "DEF-cheek.B.L", lip_corner_depressor_left=-1).z > 0.01
    assert shift_of(rig, "DEF-cheek.B.R", lip_corner_depressor_left=-1).length < 1e-4


@pytest.mark.parametrize(
    ("file", "head", "shapes", "shoulder"),
    [
        ("readyplayerme.glb", "Head", 43, "LeftArm"),
        ("Female_Adult_01_facial.fbx", "Bip01 Head", 43, "Bip01 L UpperArm"),
        ("rb_female_adult_10.glb", "Bip01 Head", 30, "Bip01 L UpperArm"),
    ],
)
def test_real_avatars_turn_head_and_neck_with_still_shoulders_and_wink_on_their_left(
    shared, file, head, shapes, shoulder
):
    binding = open_character(shared / "data/avatars" / file)
    armature = binding.root.find()
    assert len(binding.shapes) == shapes
    assert not binding.report.problems
    assert same(turn_of(armature, head, **TURN), as_seen_from_the_front(**TURN))
    assert same(turn_of(armature, head.replace("Head", "Neck"), yaw=40), as_seen_from_the_front(yaw=40 * NECK_SHARE))
    assert same(turn_of(armature, shoulder, **TURN), Quaternion())
    assert shift_of(armature, shoulder, **TURN).length < 1e-5

    def points():
        meshes = (part.evaluated_get(bpy.context.evaluated_depsgraph_get()) for part in armature.children)
        return np.array([mesh.matrix_world @ vertex.co for mesh in meshes for vertex in mesh.data.vertices])

    rest = points()
    with posed(armature, blink_left=1):
        moved = rest[np.linalg.norm(points() - rest, axis=1) > 0.002]
    assert len(moved)
    assert moved[:, 0].min() > 0
