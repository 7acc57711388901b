"""An exported character must play as it does in Blender."""

import bpy
import numpy as np
import pytest

from face_puppet.rig.animation.actions import action_curves
from helpers.rigs import add_armature
from helpers.takes import curve_of, key, only

FRAMES = range(1, 122, 4)


def add_triangle(name, armature, bone, keys):
    mesh = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    bpy.context.scene.collection.objects.link(mesh)
    mesh.data.from_pydata([(0, 0, 1.6), (0.2, 0, 1.6), (0, -0.2, 1.7)], [], [(0, 1, 2)])
    for number, shape in enumerate(("Basis", *keys) if keys else ()):
        mesh.shape_key_add(name=shape, from_mix=False).data[number % 3].co[number % 3] += 0.3 * number
    if armature:
        mesh.parent = mesh.modifiers.new("Skin", "ARMATURE").object = armature
        mesh.vertex_groups.new(name=bone).add([0, 1, 2], 1, "REPLACE")
    return mesh


def make_shot(settings, bring, rigged=True):
    """Two takes, a mouth redo, a take that was put aside, a fix, and a changed key that was copied away."""
    armature = add_armature() if rigged else None
    settings.target = add_triangle("Face", armature, "head", ("jawOpen", "eyeBlinkLeft"))
    if rigged:
        add_triangle("Teeth", armature, "head", ("jawOpen",))
        add_triangle("Body", armature, "spine", ())
    bring(jaw_drop=[0, 1], blink_left=[1, 0], yaw=[0, 30])
    bring(jaw_drop=[0.5, 0.1], yaw=[-20, 0], start=73)
    only(settings, "mouth")
    bring(jaw_drop=[0.9, 0.2], seconds=1, start=10)
    bring(jaw_drop=1, seconds=4).face_puppet_in_use = False
    only(settings)
    curve_of("jawOpen").modifiers.new("NOISE")
    bpy.ops.face_puppet.bake_take()
    assert any(action.name.startswith("Edited") and action_curves(action) for action in bpy.data.actions)
    bpy.ops.face_puppet.add_fixes()
    bpy.context.scene.frame_set(85)
    next(part for part in bpy.data.objects if part.name.endswith("Fixes"))["jawOpen"] = 0.4
    bpy.ops.face_puppet.key_fix()
    bpy.context.scene.frame_end = FRAMES[-1]
    return armature


def meshes():
    """The glTF importer may number their names."""
    found = {part.name.partition(".")[0]: part for part in bpy.data.objects if part.type == "MESH"}
    return [found[name] for name in ("Face", "Teeth", "Body") if name in found]


def performance(shift=0):
    rows = []
    for frame in FRAMES:
        bpy.context.scene.frame_set(frame + shift)
        shown = [mesh.evaluated_get(bpy.context.evaluated_depsgraph_get()) for mesh in meshes()]
        rows.append(
            [np.sum([mesh.matrix_world @ vertex.co for vertex in mesh.data.vertices], axis=0) for mesh in shown]
        )
    return np.array(rows)


def imported(path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    (bpy.ops.import_scene.gltf if path.suffix == ".glb" else bpy.ops.import_scene.fbx)(filepath=str(path))
    return performance(round(meshes()[0].data.shape_keys.animation_data.action.frame_range[0]) - 1)


@pytest.mark.parametrize("rigged", [True, False])
@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_face_takes_alone_survive_blenders_own_exporters(add_on, clean_scene, bring, tmp_path, suffix, rigged):
    make_shot(clean_scene.face_puppet, bring, rigged)
    before, path = performance(), tmp_path / f"shot.{suffix}"
    getattr(bpy.ops.export_scene, {"glb": "gltf"}.get(suffix, suffix))(filepath=str(path))
    assert np.ptp(before[:, 0], axis=0).max() > 0.3
    np.testing.assert_allclose(imported(path), before, atol=0.01)


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_export_character_plays_face_and_body_and_leaves_the_file_as_it_was(
    add_on, clean_scene, bring, tmp_path, suffix
):
    armature = make_shot(clean_scene.face_puppet, bring)
    key(armature.pose.bones["spine"], "location", {1: (0, 0, 0), 121: (1, 0, 0)})
    add_triangle("Prop", None, "", ())
    before, path = performance(), tmp_path / f"shot.{suffix}"
    add_on.export_character(filepath=str(path))
    assert np.ptp(before[:, 2], axis=0).max() > 1
    assert (performance().tolist(), len(bpy.data.collections)) == (before.tolist(), 0)
    np.testing.assert_allclose(imported(path), before, atol=0.01)
    assert "Prop" not in bpy.data.objects


def test_export_character_does_not_replace_a_file_of_another_kind(add_on, keyed_figure, tmp_path):
    for name, cause in (("notes.txt", "must end in .glb or .fbx"), ("notes.glb", "is not a glTF file")):
        (path := tmp_path / name).write_text("mine")
        with pytest.raises(RuntimeError, match=cause):
            add_on.export_character(filepath=str(path))
        assert path.read_text() == "mine"
