"""What generating adds to a character, and what it leaves alone."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix

from face_puppet.rig.anatomy.skin import Weights
from face_puppet.rig.binding.binding import bind, mapping_of
from face_puppet.rig.character import Character
from face_puppet.rig.mapping.sources import SOURCE_INDEX
from face_puppet.support.errors import PuppetError
from face_puppet.takes.channels import NAMES
from face_puppet.takes.formats.take_csv import write_take
from helpers.heads import (
    add_human,
    add_marked_suzanne,
    editing,
    generate_here,
    lengths,
    offsets_of,
    points_of,
    shown_points,
)
from helpers.props import make_take

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("add_on")]


def add_key(part, name, vertex=300, offset=(0, 0, 0.05)):
    if not part.data.shape_keys:
        part.shape_key_add(name="Rest")
    key = part.shape_key_add(name=name, from_mix=False)
    key.points[vertex].co = np.add(key.points[vertex].co, offset)
    key.value = 0
    return key


def turn(armature, role, angles):
    bone = armature.pose.bones[getattr(mapping_of(Character(armature)), role)]
    bone.rotation_quaternion = Euler(angles).to_quaternion()


def test_nothing_of_the_users_changes_and_only_missing_shapes_are_added():
    suzanne = add_marked_suzanne()
    suzanne.location, suzanne.rotation_euler, suzanne.scale = (1, 2, 3), (0.2, 0, 2), (0.1, 0.1, 0.1)
    suzanne.parent = bpy.data.objects.new("Set", None)
    bpy.context.collection.objects.link(suzanne.parent)
    suzanne.parent.rotation_euler.z = 1
    suzanne.vertex_groups.new(name="head").add([1, 2], 0.25, "REPLACE")
    suzanne.modifiers.new("Mine", "SUBSURF")
    mouth = int(lengths(points_of(suzanne) - (0, -0.7, -0.85)).argmin())
    for name in ("cheekPuff", "Jaw_Open", "Fat"):
        add_key(suzanne, name, mouth, (0, 0, -0.1))
    suzanne.data.shape_keys.key_blocks["Fat"].value = 0.3

    def owned():
        keys = suzanne.data.shape_keys.key_blocks[:4]
        return [
            [(key.name, key.value, [point.co[:] for point in key.points]) for key in keys],
            [each.co[:] for each in suzanne.data.vertices] + [each.vector[:] for each in suzanne.data.uv_layers[0].uv],
            Weights.of(suzanne).total({"head"}).tolist(),
            (suzanne.modifiers[0].name, suzanne.matrix_basis.copy(), suzanne.active_shape_key_index),
        ]

    before, seen = owned(), shown_points(suzanne)
    outcome = generate_here(suzanne)
    assert owned() == before
    assert np.allclose(shown_points(suzanne), seen, atol=1e-5)
    assert outcome.summary.endswith("49 shape keys and neck, head and eye bones, and kept its own 2")
    assert "jawOpen" not in suzanne.data.shape_keys.key_blocks
    binding = bind(suzanne)
    assert bpy.context.scene.face_puppet.target == outcome.root == binding.root.find()
    assert (len(binding.report.shapes), len(binding.bones)) == (51, 4)


def test_generating_again_keeps_a_sculpted_key_and_sculpted_weights_and_follows_the_markers():
    generate_here(suzanne := add_marked_suzanne())
    keys = suzanne.data.shape_keys.key_blocks
    keys["mouthSmileLeft"].points[5].co.x += 0.001
    keys["jawOpen"].keyframe_insert("value")
    suzanne.vertex_groups["head"].add([400], 0.5, "REPLACE")
    suzanne.shape_key_remove(keys["cheekPuff"])
    smile, brow, jaw = offsets_of(suzanne, "mouthSmileLeft"), offsets_of(suzanne, "browInnerUp"), keys["jawOpen"]
    bpy.ops.face_puppet.move_marker(marker="brow_inner.R", location=(-0.2, -0.8, 0.75))
    assert generate_here(suzanne).summary == "Gave Suzanne Rig 50 shape keys, and kept the sculpted mouthSmileLeft"
    assert np.array_equal(offsets_of(suzanne, "mouthSmileLeft"), smile)
    assert abs(offsets_of(suzanne, "browInnerUp") - brow).max() > 0.005
    assert (keys["jawOpen"], len(keys), len(bpy.data.armatures), len(suzanne.modifiers)) == (jaw, 52, 1, 1)
    assert suzanne.vertex_groups["head"].weight(400) == 0.5


def test_bones_that_nobody_touched_are_placed_again():
    armature = generate_here(suzanne := add_marked_suzanne()).root
    joint = armature.data.bones["head"].head_local.copy()
    bpy.ops.face_puppet.move_marker(marker="chin", location=(0, -0.6, -0.87))
    generate_here(suzanne)
    assert (armature.data.bones["head"].head_local - joint).length > 0.01
    assert sorted(suzanne.vertex_groups.keys()) == ["eye.L", "eye.R", "head"]


def test_the_head_turns_with_all_that_is_in_it_and_the_body_stays():
    parts = add_human(whole=True, names=["Skin", "Ball A", "Ball B", "Lowers", "Mane"])
    armature = generate_here(skin := parts.pop("Skin")).root
    rest = {part: shown_points(part) for part in (skin, *parts.values())}
    turn(armature, "head", (0, 0.5, 0))
    turn(armature, "neck", (0.2, 0, 0))
    head = armature.pose.bones["head"]
    moves = lengths(shown_points(skin) - rest[skin])
    assert moves[(rest[skin][:, 2] < -0.23) | (abs(rest[skin][:, 0]) > 0.13)].max() < 1e-5
    pose = np.array(armature.matrix_world @ head.matrix @ (armature.matrix_world @ head.bone.matrix_local).inverted())
    on_face = (rest[skin][:, 2] > -0.105) & (rest[skin][:, 1] < 0.01)
    for part, chosen in ((skin, on_face), *((part, slice(None)) for part in parts.values())):
        assert np.allclose(shown_points(part)[chosen], rest[part][chosen] @ pose[:3, :3].T + pose[:3, 3], atol=1e-3)


def test_eyeballs_that_share_a_mesh_look_around_by_their_bones():
    parts = add_human(names=["Skin", "Ball A"])
    left, right = parts["Ball A"], parts["Ball A"].copy()
    bpy.context.collection.objects.link(right)
    right.scale.x = -1
    rest, outcome = shown_points(right), generate_here(parts["Skin"])
    assert not left.data.shape_keys
    assert np.allclose(shown_points(right), rest, atol=1e-6)
    turn(outcome.root, "right_eye", (0, 0, 0.5))
    assert (
        lengths(shown_points(right) - rest).max() > 0.005 > 1e-3 > lengths(shown_points(right).mean(0) - rest.mean(0))
    )
    assert np.allclose(shown_points(left), rest * (-1, 1, 1), atol=1e-6)


def test_half_a_head_with_a_mirror_modifier_is_refused_unchanged():
    skin = add_human(names=["Skin"])["Skin"]
    with editing(skin) as (mesh, operators):
        operators.delete(mesh, geom=[vertex for vertex in mesh.verts if vertex.co.x < -1e-5])
    skin.modifiers.new("Mirror", "MIRROR")
    with pytest.raises(PuppetError, match="Apply the Mirror modifier of Skin first"):
        generate_here(skin)
    assert (skin.data.shape_keys, len(bpy.data.armatures)) == (None, 0)


def test_an_edited_mapping_is_kept_and_gains_the_new_keys():
    suzanne = add_marked_suzanne()
    add_key(suzanne, "Gape")
    bpy.ops.face_puppet.bind()
    bpy.ops.face_puppet.add_link()
    suzanne.face_puppet_mapping.links[0].key = "Gape"
    mapping = mapping_of(Character(generate_here(suzanne).root))
    assert [link.name for link in mapping.links if link.source in ("jawOpen", "cheekPuff")] == ["Gape", "cheekPuff"]
    assert mapping.head == "head"


def test_seal_lips_shuts_a_generated_mouth_that_rests_open():
    signals = bind(generate_here(add_marked_suzanne()).root).signals(np.zeros((1, len(NAMES))))
    assert signals[0, SOURCE_INDEX["mouthClose"]] > 0.2


def test_a_rigged_character_is_found_by_its_head_bone_however_large_its_wings():
    armature = generate_here(skin := add_human(names=["Skin"])["Skin"]).root
    skin.shape_key_clear()
    del armature["face_puppet_bones"]  # and so it is the user's own
    with editing(skin) as (mesh, operators):
        operators.create_grid(mesh, x_segments=90, y_segments=90, size=8, matrix=Matrix.Translation((0, 9, -1)))
    bones = [bone.head_local.copy() for bone in armature.data.bones]
    assert "jawOpen" in generate_here(skin).root.children[0].data.shape_keys.key_blocks
    assert [bone.head_local for bone in armature.data.bones] == bones


def test_eyeballs_that_are_put_in_later_are_taken_in_by_generating_again():
    armature = generate_here(skin := add_human(names=["Skin"])["Skin"]).root
    skin.vertex_groups["head"].add([0], 0.5, "REPLACE")
    ball = add_human(names=["Ball A", "Ball B"])["Ball A"]
    assert generate_here(skin).root == armature == ball.parent
    rest = shown_points(ball)
    turn(armature, "left_eye", (0, 0, 0.5))
    assert lengths(shown_points(ball) - rest).max() > 0.005
    assert skin.vertex_groups["head"].weight(0) == 0.5


def test_a_take_from_before_the_rig_is_baked_again_onto_it(tmp_path):
    suzanne = add_marked_suzanne()
    add_key(suzanne, "jawOpen")
    bpy.ops.face_puppet.bind()
    write_take(make_take([0, 1], jaw_drop=0.6, blink_left=1, yaw=20), tmp_path / "take.csv")
    bpy.ops.face_puppet.import_take(filepath=str(tmp_path / "take.csv"))
    armature, keys = generate_here(suzanne).root, suzanne.data.shape_keys.key_blocks
    bpy.context.scene.frame_set(12)
    assert keys["jawOpen"].value > 0.3
    bpy.ops.face_puppet.bake_take()
    bpy.context.scene.frame_set(12)
    assert keys["eyeBlinkLeft"].value > 0.9
    assert armature.pose.bones["head"].rotation_quaternion.angle > 0.1
    bpy.ops.face_puppet.delete_take()
    bpy.context.scene.frame_set(12)
    assert keys["jawOpen"].value == 0
