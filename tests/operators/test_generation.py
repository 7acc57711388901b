import bpy
import numpy as np
import pytest

from face_puppet.autorig.markers import POINTS, TWINS
from face_puppet.operators.generation import shown_markers
from face_puppet.rig.generation import subject
from face_puppet.rig.generation.subject import Subject
from face_puppet.session.generation import advance_generation, generation
from helpers.heads import add_human, add_marked_suzanne, select
from helpers.props import wait_for

pytestmark = pytest.mark.slow


def test_bind_names_the_button_that_gives_a_sculpt_all_that_it_needs(add_on):
    select(skin := add_human()["Skin"])
    with pytest.raises(RuntimeError, match="Generate Face Rig can give it"):
        add_on.bind()
    bpy.ops.object.mode_set(mode="EDIT")
    assert add_on.generate_face_rig() == {"FINISHED"}
    assert generation.notice.text == "Gave Skin 52 shape keys and neck, head and eye bones"
    assert bpy.context.scene.face_puppet.target == skin.parent == bpy.data.objects["Tongue"].parent

    add_on.show_markers()  # those that were found
    corner = shown_markers()[POINTS.index("mouth_corner.L")]
    assert np.allclose(corner[::2], (0.023, -0.067), atol=0.004)


def test_a_mesh_with_no_face_is_told_so_and_left_alone(add_on):
    bpy.ops.mesh.primitive_torus_add()
    with pytest.raises(RuntimeError, match=r"No face was found on Torus\. If it has one, press Markers"):
        add_on.generate_face_rig()
    assert [*bpy.data.shape_keys, *bpy.data.armatures] == []


def test_what_cannot_be_rigged_is_refused_before_any_work(add_on, monkeypatch):
    bpy.ops.object.empty_add()
    with pytest.raises(RuntimeError, match="Select a mesh that has faces"):
        add_on.generate_face_rig()
    bpy.ops.mesh.primitive_monkey_add()
    bpy.context.object.shape_key_add().id_data.use_relative = False
    with pytest.raises(RuntimeError, match="Suzanne has absolute shape keys"):
        add_on.generate_face_rig()
    monkeypatch.setattr(subject, "MAX_VERTICES", 500)
    with pytest.raises(RuntimeError, match="Suzanne has 507 vertices, and the limit is 500"):
        add_on.generate_face_rig()


def test_markers_are_mirrored_and_one_that_is_out_of_order_is_named(add_on):
    add_marked_suzanne()
    add_on.move_marker(marker="nose", location=(0.3, -0.8, -0.9))
    markers = shown_markers()
    assert np.allclose(markers, markers[TWINS] * (-1, 1, 1), atol=1e-6)
    with pytest.raises(RuntimeError, match="The marker Nose Tip must be above Top of Lips"):
        add_on.generate_face_rig()
    bpy.context.window_manager.face_puppet.mirror_markers = False
    add_on.move_marker(marker="brow_inner.L", location=(0.2, -0.8, 0.7))
    assert (abs(shown_markers() - markers).max(axis=1) > 1e-6).sum() == 1


def test_markers_start_on_the_head_of_a_whole_body(add_on):
    add_human(whole=True, names=["Skin"])
    add_on.show_markers()
    assert np.linalg.norm(shown_markers() - (0, -0.02, -0.04), axis=1).max() < 0.11


def test_the_result_waits_for_object_mode_and_is_dropped_if_the_mesh_has_changed(add_on):
    generation.start(Subject([suzanne := add_marked_suzanne()]))
    bpy.ops.object.mode_set(mode="EDIT")
    wait_for(lambda: generation.job.request.rig, advance_generation)
    bpy.ops.mesh.subdivide()
    bpy.ops.object.mode_set(mode="OBJECT")
    wait_for(lambda: not generation.job, advance_generation)
    assert generation.notice.text == "Suzanne was changed meanwhile, so nothing was added. Generate again"
    assert not suzanne.data.shape_keys


def test_cancelling_or_opening_another_file_ends_the_worker(add_on):
    for stop in (add_on.cancel_generation, lambda: bpy.ops.wm.read_homefile(use_empty=True)):
        generation.start(Subject([add_marked_suzanne()]))
        process = generation.job.request.worker.process
        stop()
        assert (generation.job, bool(bpy.data.shape_keys)) == (None, False)
        assert process.poll() is not None


def test_shown_markers_say_whose_rig_it_is_until_another_head_is_selected(add_on):
    add_on.add_sample_head()
    suzanne = add_marked_suzanne()
    bpy.ops.object.select_all(action="DESELECT")
    add_on.show_markers()
    assert generation.marked == [suzanne]
    bpy.ops.mesh.primitive_monkey_add(location=(9, 0, 0))
    add_on.show_markers()
    assert generation.marked == [bpy.context.object]
