"""Posing a character and storing that, poses that bind by themselves, and trying it without a camera."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion

from face_puppet.rig.binding.binding import report
from face_puppet.session import preview, session, tick
from helpers.rigs import add_driver, posed
from helpers.toy import DOWN, LEFT, PARTS, SPINE, UP, WINKS, add_toy, moves, places

MIRROR = np.array([-1, 1, 1])


def add_riddle(names, keys=()):
    """Its corners are on bones with these names, and its chin on a third."""
    joints = SPINE | {
        name: ("Head", PARTS[part][0])
        for name, part in zip(names, ("left corner", "right corner", "chin"), strict=True)
    }
    return add_toy(WINKS | dict(keys), joints, dict(zip(("left corner", "right corner", "chin"), names, strict=True)))


def bound(toy, add_on):
    bpy.context.scene.face_puppet.target = toy
    add_on.bind()
    return toy.parent.pose.bones


def slide(bone, offset):
    bone.location = bone.bone.matrix_local.to_3x3().inverted() @ Matrix.Translation(offset).translation


def shape_of(toy, **channels):
    with posed(toy, **channels):
        return places()


@pytest.mark.parametrize("names", [("grin.L", "grin.R", "b"), ("Bone.001", "Bone.002", "b")])
@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("mode", ["QUATERNION", "ZXY"])
def test_a_pose_of_one_side_is_stored_and_mirrored(add_on, names, side, mode):
    toy = add_riddle(names)
    bone, rest = bound(toy, add_on)[names[side]], places()
    bone.rotation_mode = mode
    add_on.pose_expression(expression="mouthSmile")
    bone.matrix_basis = Matrix.LocRotScale((0.004, 0.007, -0.002), Quaternion((1, 2, 3), 0.7), (1.5,) * 3)
    wanted = places()
    add_on.store_expression()
    assert all(np.allclose(box, rest[part], atol=1e-6) for part, box in places().items())
    own, other = ("left", "right")[side], ("right", "left")[side]
    shown = shape_of(toy, **{f"mouthSmile{own.title()}": 1})
    assert all(np.allclose(shown[part], wanted[part], atol=2e-5) for part in wanted)
    image = shape_of(toy, **{f"mouthSmile{other.title()}": 1})[f"{other} corner"] * MIRROR
    assert np.sort(image, axis=0) == pytest.approx(np.sort(wanted[f"{own} corner"], axis=0), abs=2e-5)


def test_a_pose_of_both_sides_is_shared_out_and_what_lies_between_adds_up(add_on):
    toy = add_riddle("abc")
    bones = bound(toy, add_on)
    add_on.pose_expression(expression="mouthFrown")
    for name, offset in zip("abc", (DOWN, (0, 0, -0.02), UP), strict=True):
        slide(bones[name], offset)
    add_on.store_expression()
    assert set(moves(toy, mouthFrownLeft=1)) == {"left corner", "chin"}
    both = moves(toy, mouthFrownLeft=1, mouthFrownRight=1)
    assert [both[part][2] for part in ("left corner", "right corner", "chin")] == pytest.approx(
        (-0.01, -0.02, 0.01), abs=1e-4
    )


def test_keys_and_properties_are_stored_and_keys_that_form_the_face_are_left_alone(add_on):
    keys = {
        "Key 1": {"left brow": UP},
        "Key 2": {"right brow": DOWN},
        "Key 3": {"right brow": UP},
        "Long": {"nose": DOWN},
    }
    toy = add_riddle("abc", keys | {"Left": {"left corner": UP}, "Right": {"right corner": UP}})
    blocks = toy.data.shape_keys.key_blocks
    for name, key in (("lift_L", "Left"), ("lift_R", "Right")):
        toy.parent[name] = 0.0
        add_driver(blocks[key], "value", toy.parent, f'["{name}"]', "x / 2")
    blocks["Long"].value = 0.5
    toy.parent.update_tag()
    bound(toy, add_on)
    add_on.pose_expression(expression="browOuterUp")
    blocks["Key 1"].value, toy.parent["lift_L"] = 0.5, 2.0
    add_on.store_expression()
    found = moves(toy, browOuterUpRight=1)
    assert {part: round(move[2], 4) for part, move in found.items()} == {"right brow": 0.005, "right corner": 0.01}
    assert (blocks["Long"].value, blocks["Key 1"].value, toy.parent["lift_L"]) == (0.5, 0, 0)


def test_controls_that_do_not_rest_at_zero_keep_their_rest(add_on):
    toy = add_riddle("abc", {"Droop": {"nose": DOWN}})
    chin, droop = bound(toy, add_on)["c"], toy.data.shape_keys.key_blocks["Droop"]
    chin.rotation_quaternion, droop.value = Quaternion((1, 0, 0), 0.5), 0.25
    for turn in (0.9, 0.7):  # the second replaces the first
        add_on.pose_expression(expression="mouthPucker")
        chin.rotation_quaternion, droop.value = Quaternion((0, 1, 0), turn), turn
        wanted = places()
        add_on.store_expression()
    assert not moves(toy)
    assert all(np.allclose(box, wanted[part], atol=2e-5) for part, box in shape_of(toy, pucker=1).items())


def test_a_sideways_pose_is_mirrored_to_the_other_way_and_replaces_the_old_links(add_on):
    toy = add_riddle("abc", {"jawLeft": {"teeth": LEFT}})
    bones = bound(toy, add_on)
    add_on.pose_expression(expression="jawLeft")
    slide(bones["c"], LEFT)
    add_on.store_expression()
    add_on.bind()
    assert set(moves(toy, jawLeft=1)) == {"chin"}
    assert moves(toy, jawRight=1)["chin"] == pytest.approx(LEFT * MIRROR, abs=1e-4)


def test_nothing_is_stored_without_a_change_and_cancel_puts_all_back(add_on):
    toy = add_riddle("abc")
    toy.data.shape_keys.key_blocks["eyeBlinkLeft"].value = 0.5
    bones, rest = bound(toy, add_on), places()
    add_on.pose_expression(expression="jawOpen")
    assert toy.data.shape_keys.key_blocks["eyeBlinkLeft"].value == 0
    with pytest.raises(RuntimeError, match="Nothing on Figure has changed"):
        add_on.store_expression()
    slide(bones["c"], DOWN)
    assert not add_on.test_character.poll()
    add_on.cancel_expression()
    assert all(np.allclose(box, rest[part]) for part, box in places().items())
    assert "chin" not in moves(toy, jaw_drop=1)


def add_action(armature, name, poses):
    """`poses` has each frame's offsets of bones."""
    for frame, offsets in poses.items():
        for bone, offset in offsets.items():
            slide(armature.pose.bones[bone], offset)
            armature.pose.bones[bone].keyframe_insert("location", frame=frame)
    action, armature.animation_data.action = armature.animation_data.action, None
    action.name = name
    for bone in armature.pose.bones:
        bone.location = 0, 0, 0
    return action


def test_actions_and_pose_assets_that_are_named_for_shapes_bind_by_themselves(clean_scene):
    toy, still = add_riddle("abc"), (0, 0, 0)
    add_action(toy.parent, "jawOpen", {1: {"c": DOWN}}).asset_mark()
    add_action(
        toy.parent,
        "Figure|Smile",
        {1: {"a": still, "b": still, "Hips": still}, 5: {"a": UP, "b": UP, "Hips": UP}, 9: {"a": still, "b": still}},
    )
    add_action(toy.parent, "mouthFrownRight", {1: {"b": DOWN}})
    add_action(toy.parent, "Library", {1: {"c": LEFT}, 2: {"c": UP}}).pose_markers.new("mouthShrugLower").frame = 2
    add_action(toy.parent, "eyeBlinkLeft", {1: {"a": UP}})
    add_action(toy.parent, "Kiss", {1: {"Hips": UP}})
    for shape, part, offset in (
        ("jawOpen", "chin", DOWN),
        ("mouthSmileLeft", "left corner", UP),
        ("mouthFrownLeft", "left corner", DOWN),
        ("mouthShrugLower", "chin", UP),
        ("eyeBlinkLeft", "left lid", DOWN),
    ):
        assert moves(toy, **{shape: 1}) == {part: pytest.approx(offset, abs=1e-4)}
    assert "pucker" in report(toy).unmatched


@pytest.fixture
def clock(monkeypatch):
    """Call it to let seconds pass, and to tick."""
    now = [1.0]
    monkeypatch.setattr(preview.time, "perf_counter", lambda: now[0])

    def wait(seconds):
        now[0] += seconds
        tick()

    return wait


def shifted(rest):
    return {part for part, box in places().items() if abs(box - rest[part]).max() > 1e-4}


def test_the_test_plays_and_names_each_movement_and_then_puts_the_pose_back(add_on, clock):
    toy = add_toy(WINKS | {"viseme_aa": {"chin": DOWN}})
    bound(toy, add_on)["Head"].rotation_quaternion = Quaternion((1, 0, 0), 0.1)
    own, seen = places(), {}
    add_on.test_character()
    clock(0)
    rest = places()
    clock(0.5)
    while session.preview:
        seen[session.preview.label] = shifted(rest)
        clock(1)
    assert list(seen)[:3] == ["Turn to Its Left", "Nod", "Tilt to Its Right"]
    assert "nose" in seen["Nod"]
    assert [seen[name] for name in ("Blink, Its Left", "Blink, Its Right", "Viseme aa")] == [
        {"left lid"},
        {"right lid"},
        {"chin"},
    ]
    assert not shifted(own)


def test_a_click_on_a_link_shows_it_and_a_save_meanwhile_keeps_the_users_pose(add_on, clock, tmp_path):
    bound(add_toy(WINKS), add_on)
    rest, bpy.context.window_manager.face_puppet.link = places(), 1
    clock(0)
    clock(1)
    assert shifted(rest) == {"right lid"}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    clock(0.1)
    assert shifted(rest) == {"right lid"}
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert not session.preview
    assert not shifted(rest)
