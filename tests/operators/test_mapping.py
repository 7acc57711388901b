"""The Bind button, the editable mapping and its presets."""

import json
import pickle
import random
from dataclasses import replace

import bpy
import pytest

import face_puppet
from face_puppet.rig.binding.binding import bind
from face_puppet.rig.character import Character
from face_puppet.rig.character_files import open_character
from face_puppet.rig.mapping.model import BONE_AXES, CHARACTER_AXES, KINDS, Link, Mapping
from face_puppet.rig.mapping.presets import read_preset, write_preset
from face_puppet.rig.mapping.sources import SOURCES
from face_puppet.rig.mapping.stored import load_mapping, store_mapping, stored_for
from face_puppet.session.puppet import Puppet
from face_puppet.support.errors import PuppetError
from face_puppet.takes.take import Sample
from face_puppet.takes.units import LOOK_SHAPES
from helpers.props import sample
from helpers.rigs import (
    add_armature,
    add_figure,
    add_mesh,
    as_seen_from_the_front,
    key_values,
    keys_for,
    posed,
    same,
    shift_of,
    turn_of,
)

PRESET = Mapping(
    "頭", links=(Link("jaw_drop", "shape_key", 'Mund "öffnen"', gain=0.5), Link("yaw", "rotation", bone="ear"))
)


def select(*parts):
    for part in bpy.context.view_layer.objects:
        if part:
            part.select_set(part in parts)
    bpy.context.view_layer.objects.active = parts[0] if parts else None


def add_link(root, **fields):
    bpy.ops.face_puppet.add_link()
    for name, value in fields.items():
        setattr(stored_for(root).links[-1], name, value)


@pytest.fixture
def face(add_on):
    """A bound character's mesh."""
    face = add_mesh("Face", ["jawOpen", "Grr", "Huff", *LOOK_SHAPES], add_armature())
    select(face)
    add_on.bind()
    return face


def test_bind_takes_the_selected_part_and_says_what_matched(face):
    assert bpy.context.scene.face_puppet.target == face.parent
    report = bind(face).report
    assert (report.origin, report.matched) == ("ARKit", ("head", "gaze", "neck", "jaw"))
    assert "blink" in report.unmatched


def test_bind_refuses_a_thing_with_no_controls_and_keeps_the_target(face, add_on):
    rock = add_mesh("Rock", [])
    rock.shape_key_clear()
    select(rock)
    with pytest.raises(RuntimeError, match="Rock has no armature"):
        add_on.bind()
    assert bpy.context.scene.face_puppet.target == face.parent


def test_a_rig_with_unknown_names_can_be_mapped_by_hand(add_on):
    armature = add_figure(neck="Hals", head="Kopf")
    select(armature)
    add_on.bind()
    armature.face_puppet_mapping.head = "Kopf"
    assert same(turn_of(armature, "Kopf", yaw=30, roll=5), as_seen_from_the_front(yaw=30, roll=5))


def test_links_run_one_to_many_and_many_to_one(face):
    add_link(face.parent, source="jaw_drop", key="Grr", gain=0.5)
    add_link(face.parent, source="brow_lowerer", key="Grr", gain=0.25)
    assert keys_for(face, jaw_drop=1, brow_lowerer=1) == {"jawOpen": 1, "Grr": 0.75}
    face.parent.face_puppet_mapping.links[-1].enabled = False
    assert keys_for(face, jaw_drop=1, brow_lowerer=1) == {"jawOpen": 1, "Grr": 0.5}
    bpy.ops.face_puppet.remove_link()
    bpy.ops.face_puppet.remove_link()
    assert keys_for(face, jaw_drop=1, brow_lowerer=1) == {"jawOpen": 1}


def test_links_turn_and_move_bones_and_set_properties(face):
    armature = face.parent
    armature['a "b"'] = 0.0
    armature.id_properties_ui('a "b"').update(max=1.5)
    add_link(armature, source="pucker", kind="rotation", bone="spine", axis="up", gain=10)
    add_link(armature, source="pucker", kind="location", bone="spine", axis="forward", gain=0.1)
    add_link(armature, source="pucker", kind="property", key='a "b"', gain=2)
    assert same(turn_of(armature, "spine", pucker=1), as_seen_from_the_front(yaw=10))
    assert shift_of(armature, "spine", pucker=1)[:] == pytest.approx((0, -0.1, 0), abs=1e-6)
    with posed(armature, pucker=1):
        (path,) = (target.data_path for target, _ in bind(face).curves(sample()[None]) if target.custom)
        assert armature.path_resolve(path) == 1.5


def test_switching_off_the_eye_bones_hands_the_gaze_to_the_shapes(face):
    assert not keys_for(face, gaze_yaw=30)
    face.parent.face_puppet_mapping.use_eye_bones = False
    assert keys_for(face, gaze_yaw=30) == {"eyeLookOutLeft": 1, "eyeLookInRight": 1}
    assert turn_of(face.parent, "eye.L", gaze_yaw=30).angle < 1e-3


def test_an_edit_shows_while_live_and_stop_puts_everything_back(face):
    puppet, scene = Puppet(), bpy.context.scene
    puppet.receive(*[Sample(0, sample(jaw_drop=1))] * 2)
    puppet.pose(scene)
    face.parent.face_puppet_mapping.links[0].key = "Huff"
    puppet.pose(scene)
    assert key_values(face) == {"Huff": 1}
    puppet.release()
    assert not key_values(face)


def test_bind_keeps_edits_and_match_again_drops_them(face, add_on):
    face.parent.face_puppet_mapping.links[0].key = "Huff"
    add_on.bind()
    assert keys_for(face, jaw_drop=1) == {"Huff": 1}
    add_on.match_again()
    assert keys_for(face, jaw_drop=1) == {"jawOpen": 1}


def test_a_copy_has_its_own_mapping_and_both_survive_renaming_and_saving(face, tmp_path):
    add_link(face.parent, source="pucker", key="Huff", part=face)
    select(face, face.parent)
    bpy.ops.object.duplicate()
    copy = bpy.context.active_object
    copy.parent.face_puppet_mapping.links[-1].key = "Grr"
    face.name, face.parent.name, copy.name = 'Anna "1"', "顔", "Twin"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "two.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "two.blend"))
    face, copy = bpy.data.objects['Anna "1"'], bpy.data.objects["Twin"]
    with posed(face, pucker=1):
        assert (key_values(face), key_values(copy)) == ({"Huff": 1}, {})
    assert keys_for(copy, pucker=1) == {"Grr": 1}


def test_the_command_line_uses_the_mapping_that_a_file_has(face, tmp_path):
    face.parent.face_puppet_mapping.links[0].key = "Huff"
    add_mesh("Extra", ["jawOpen", "mouthPucker"], add_armature())
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mapped.blend"))
    face_puppet.unregister()
    paths = [target.data_path for target, _ in open_character(tmp_path / "mapped.blend").curves(sample()[None])]
    assert 'key_blocks["Huff"].value' in paths


def test_a_link_to_something_that_is_gone_is_pointed_out_and_the_rest_works(face):
    add_link(face.parent, source="pucker", key="Huff")
    face.shape_key_remove(face.data.shape_keys.key_blocks["Huff"])
    face.shape_key_add(name="Other").value = 0
    assert "Missing from the character: Huff" in bind(face).shortfall
    assert keys_for(face, jaw_drop=1, pucker=1) == {"jawOpen": 1}


def test_renamed_bones_and_keys_are_followed_even_while_live(face, add_on):
    teeth, armature = add_mesh("Teeth", ["jawOpen"], face.parent), face.parent
    add_on.bind()
    with posed(face, jaw_drop=1, yaw=30):
        face.data.shape_keys.key_blocks["jawOpen"].name, armature.data.bones["head"].name = "Mund", "Kopf"
    assert not key_values(face)
    assert armature.pose.bones["Kopf"].rotation_quaternion.angle == 0
    assert (keys_for(face, jaw_drop=1), keys_for(teeth, jaw_drop=1)) == ({"Mund": 1}, {"jawOpen": 1})
    assert same(turn_of(armature, "Kopf", yaw=30), as_seen_from_the_front(yaw=30))


def test_a_mapping_from_a_newer_release_is_refused_by_name_and_left_whole(face, add_on):
    face.parent.face_puppet_mapping.version = 3
    with pytest.raises(RuntimeError, match="Figure's mapping has format version 3"):
        add_on.bind()
    assert face.parent.face_puppet_mapping.version == 3


def test_a_linked_character_needs_an_override_which_then_keeps_its_own_mapping(face, add_on, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, loaded):
        loaded.objects = ["Figure"]
    bpy.context.scene.collection.objects.link(linked := loaded.objects[0])
    bpy.context.view_layer.update()
    with pytest.raises(PuppetError, match="needs a library override: Figure"):
        bind(linked)
    armature = linked.override_create(remap_local_usages=True)
    bpy.context.view_layer.update()
    mapping = Mapping("head", links=(Link("pucker", "rotation", bone="spine", gain=10),))
    store_mapping(Character(armature), mapping, edited=True)
    bpy.context.scene.face_puppet.target = armature
    add_link(armature, source="jaw_drop", kind="rotation", bone="spine", gain=5)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    armature = bpy.context.scene.face_puppet.target
    assert same(turn_of(armature, "spine", pucker=1, jaw_drop=1), as_seen_from_the_front(pitch=15))
    assert set(bind(armature).bones) == {"head", "spine"}


def test_a_preset_carries_a_mapping_to_a_character_in_another_namespace(add_on, tmp_path):
    first, second = (add_figure(neck=f"{space}:Hals", head=f"{space}:Kopf") for space in ("anna", "ben"))
    face = add_mesh("Face", ["Grr"], second)
    select(first)
    add_on.bind()
    first.face_puppet_mapping.head = "anna:Kopf"
    add_link(first, source="pucker", key="Grr")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    add_on.save_preset(filepath="//Öffentlich 顔.json")
    bpy.context.scene.face_puppet.target = face
    add_on.load_preset(filepath=str(tmp_path / "Öffentlich 顔.json"))
    assert keys_for(face, pucker=1) == {"Grr": 1}
    assert same(turn_of(second, "ben:Kopf", yaw=30), as_seen_from_the_front(yaw=30))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_preset_saved_by_a_windows_editor_reads_the_same(tmp_path, encoding):
    path = tmp_path / "mine.json"
    write_preset(PRESET, path)
    path.write_bytes(path.read_bytes().decode().replace("\n", "\r\n").encode(encoding))
    assert read_preset(path) == replace(PRESET, origin="mine")


def preset(**changes):
    return json.dumps({"face_puppet_preset": 1, "links": []} | changes).encode()


BAD_PRESETS = {
    "line 1": preset()[:-5],
    "no face_puppet_preset version": b'{"name": "package"}',
    "is damaged": b"[" * 100_000,
    "pickle": pickle.dumps({"links": []}),
    "UTF-8": b'{"head": "K\xf6pfchen"}',
    "10 MB": preset() + b" " * 10_000_000,
    "format 3 needs a newer": preset(face_puppet_preset=3, novelty=1),
    "limit of 10000": preset(links=[{}] * 10_001),
    "'jaw_dorp' as the source in link 1": preset(links=[{"source": "jaw_dorp", "kind": "shape_key"}]),
    "nan as the gain": preset(links=[{"source": "yaw", "kind": "rotation", "gain": float("nan")}]),
    "unknown field 'gian'": preset(links=[{"source": "yaw", "kind": "rotation", "gian": 2}]),
    "as the head": preset(head="\ud800\n"),
}


@pytest.mark.parametrize("cause", BAD_PRESETS)
def test_a_bad_preset_gets_one_line_and_leaves_the_mapping(face, add_on, tmp_path, cause):
    before = load_mapping(Character(face.parent))
    (tmp_path / "bad.json").write_bytes(BAD_PRESETS[cause])
    with pytest.raises(RuntimeError, match=rf"^Error: .*bad\.json: .*{cause}.*\n$"):
        add_on.load_preset(filepath=str(tmp_path / "bad.json"))
    assert load_mapping(Character(face.parent)) == before


def test_a_preset_that_could_not_be_read_back_is_not_written(tmp_path):
    (path := tmp_path / "old.json").write_text("old")
    with pytest.raises(PuppetError, match=r"old\.json: not written"):
        write_preset(Mapping(links=(Link("typo", "shape_key"),)), path)
    assert path.read_text() == "old"


@pytest.mark.parametrize("seed", range(5))
def test_any_mapping_survives_the_blend_and_the_preset_and_any_damage_is_read_or_refused(face, tmp_path, seed):
    chance, path = random.Random(seed), tmp_path / "any.json"

    def name():
        return "".join(chance.choices("ab \"'\\[].%{}é顔😀\t", k=chance.randrange(8)))

    def link():
        choices = (chance.choice(each) for each in (SOURCES, KINDS))
        axis, gain = chance.choice(CHARACTER_AXES + BONE_AXES), round(chance.uniform(-99, 99), 3)
        return Link(*choices, name(), name(), axis, gain, chance.choice(["", "Face"]), chance.random() < 0.8)

    links = tuple(link() for _ in range(chance.randrange(30)))
    switches, objects = chance.choices((True, False), k=2), chance.choices(("", "Face"), k=3)
    mapping = Mapping(name(), name(), name(), name(), *objects, round(chance.random(), 3), *switches, "any", links)
    store_mapping(Character(face.parent), mapping, edited=True)
    write_preset(load_mapping(Character(face.parent)), path)
    assert read_preset(path) == mapping

    whole, refusals = path.read_bytes(), []
    for _ in range(150):
        at = chance.randrange(len(whole))
        path.write_bytes(whole[:at] + chance.randbytes(chance.randrange(3)) + whole[at + chance.randrange(9) :])
        try:
            store_mapping(Character(face.parent), read_preset(path), edited=True)
        except PuppetError as error:
            refusals.append(str(error))
    assert refusals
    assert all(line.startswith(f"{path}: ") and "\n" not in line for line in refusals)
