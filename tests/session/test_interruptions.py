"""Working in Blender while the add-on runs. tests/ui/test_window.py does the same with timers and threads."""

import bpy
import pytest

from face_puppet.rig.pose_backup import KEY
from face_puppet.session import feedback, session, state, tick
from face_puppet.session.journals import journals
from helpers.props import wait_for
from helpers.rigs import key_values
from helpers.sessions import head, keyed_frames, live, next_sample, record_for, recording, settings, start_tracking

pytestmark = pytest.mark.slow

__all__ = ["live", "recording", "settings"]  # fixtures

OWN_TURN = (0.5, 0.5, 0.5, 0.5)


@pytest.fixture
def posed(add_on, settings):
    """Live, on a character that the user had posed."""
    head().rotation_quaternion, face().data.shape_keys.key_blocks["jawOpen"].value = OWN_TURN, 0.875
    bpy.ops.ed.undo_push(message="before")
    start_tracking()
    assert not has_own_pose()


def face():
    return bpy.data.objects["Face"]


def has_own_pose():
    turn, keys = bpy.data.objects["Figure"].pose.bones[2].rotation_quaternion[:], key_values(face())
    backed_up = KEY in bpy.data.objects["Figure"] or KEY in face().data.shape_keys
    return turn == OWN_TURN and list(keys.values()) == [0.875] and not backed_up


def step(name):
    next_sample()
    bpy.ops.ed.undo_push(message=name)


def test_no_step_that_was_made_while_live_brings_the_performers_pose_back(add_on, posed):
    step("first")
    head().name, face().data.shape_keys.key_blocks["jawOpen"].name = "skull", "gape"
    step("renamed")
    step("last")
    add_on.stop()
    for move in [bpy.ops.ed.undo] * 3 + [bpy.ops.ed.redo] * 3:
        move()
        assert has_own_pose()


def test_undoing_while_live_goes_on_posing_and_stop_still_restores(add_on, posed):
    step("first")
    step("second")
    bpy.ops.ed.undo()
    next_sample()
    assert not has_own_pose()
    add_on.stop()
    assert has_own_pose()


def test_a_target_that_was_deleted_while_live_comes_back_in_its_own_pose(add_on, posed):
    step("live")
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    step("deleted")
    add_on.stop()
    bpy.ops.ed.undo()
    assert has_own_pose()


def test_a_copy_made_while_live_gets_the_users_pose_too(add_on, posed):
    copy = bpy.data.objects["Figure"].copy()
    add_on.stop()
    assert copy.pose.bones["head"].rotation_quaternion[:] == OWN_TURN


def test_a_file_written_unannounced_as_an_auto_save_is_opens_in_the_users_pose(posed, tmp_path):
    bpy.data.libraries.write(str(tmp_path / "auto.blend"), {bpy.context.scene})
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "auto.blend"))
    assert has_own_pose()


def test_a_render_shows_the_users_pose(posed, clean_scene, tmp_path):
    clean_scene.collection.objects.link(camera := bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera")))
    seen = []

    class Engine(bpy.types.RenderEngine):
        bl_idname = bl_label = "SPY"

        def render(self, depsgraph):
            seen.append(depsgraph.objects["Figure"].pose.bones["head"].rotation_quaternion[:])

    bpy.utils.register_class(Engine)
    clean_scene.camera, clean_scene.render.engine, clean_scene.frame_end = camera, "SPY", 2
    clean_scene.render.resolution_percentage, clean_scene.render.filepath = 1, str(tmp_path / "frame")
    try:
        for animation in (False, True):
            next_sample()
            bpy.ops.render.render(animation=animation)
    finally:
        bpy.utils.unregister_class(Engine)
    assert seen == [OWN_TURN] * 3
    next_sample()
    assert not has_own_pose()


def test_during_a_render_samples_are_journalled_and_keys_wait(add_on, recording, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(state, "is_rendering", lambda: True)
        patch.setattr(state, "is_engaged", lambda: True)
        wait_for(lambda: session.recording.seconds > 1, tick)
        assert head().rotation_quaternion[:] == (1, 0, 0, 0)
        add_on.stop()
        assert recording.worker.process.poll() is not None
        assert tick()
        assert not bpy.data.actions
    assert tick() is None
    assert keyed_frames() > 24


def test_the_panels_wait_for_a_render_to_end_since_a_draw_could_leave_blender_read_only(live, monkeypatch):
    redrawn, rendering = [], [True]
    monkeypatch.setattr(feedback, "_tag", redrawn.extend)
    monkeypatch.setattr(feedback, "is_rendering", lambda: rendering[0])
    next_sample()
    session.stop_live()
    tick()
    assert bpy.app.timers.is_registered(feedback.redraw_after_render)
    assert feedback.redraw_after_render()
    assert "UI" not in redrawn
    rendering[0] = False
    assert feedback.redraw_after_render() is None
    assert "UI" in redrawn


def test_a_countdown_that_ends_while_blender_is_busy_loses_nothing(add_on, live):
    add_on.record(countdown=0.1)
    wait_for(lambda: session.recording.seconds > 0.2, live.drain, seconds=5)


def test_saving_while_the_timeline_plays_stores_the_users_sync_mode(live, settings, clean_scene, tmp_path):
    settings.play_timeline = True
    record_for(0)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert clean_scene.sync_mode == "NONE"
    clean_scene.frame_set(2)
    assert clean_scene.sync_mode == "AUDIO_SYNC"


def test_a_take_whose_scene_was_deleted_can_be_recovered(add_on, recording, clean_scene):
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    next_sample()
    assert head().rotation_quaternion[:] == (1, 0, 0, 0)
    bpy.data.scenes.remove(clean_scene)
    add_on.stop()
    assert "The character is gone" in session.keys_notice.text
    assert journals.left()[0].seconds > 0.5


def test_an_error_in_the_timer_stops_the_worker_and_keeps_the_take(recording, monkeypatch):
    monkeypatch.setattr(recording.puppet, "pose", lambda _: 1 / 0)
    monkeypatch.setattr(session.recording.destination.__class__, "write", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        wait_for(lambda: False, tick)
    assert recording.worker.process.poll() is not None
    assert journals.left()[0].seconds > 0.5
