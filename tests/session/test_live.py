"""The add-on as a user drives it, with the real worker. In the bpy module no timer fires, so these call `tick`."""

import time

import bpy
import numpy as np
import pytest

import face_puppet
from face_puppet.rig.animation.stored_takes import load
from face_puppet.rig.scene_settings import set_gains
from face_puppet.session import session, tick
from face_puppet.session.live import Status
from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.takes.channels import INDEX, NAMES, POSE
from face_puppet.takes.formats.take_csv import read_take
from face_puppet.takes.take import Sample
from face_puppet.takes.tuning.tuner import Tuner
from helpers.footage import blank_video, moved, pictures_of, write_video
from helpers.props import sample, wait_for
from helpers.rigs import add_mesh, key_values
from helpers.sessions import (
    head,
    keyed_frames,
    live,
    next_sample,
    record_for,
    recording,
    settings,
    start_tracking,
    treat_clips_as_cameras,
)

__all__ = ["live", "recording", "settings"]  # fixtures


def kept_take(folder):
    (path,) = folder.rglob("*.csv")
    assert "Recover it under Unsaved Takes" in session.keys_notice.text
    return read_take(path)


def test_add_sample_head_makes_it_the_target(add_on, clean_scene):
    assert not add_on.bake_video.poll()
    add_on.add_sample_head()
    assert "head" in clean_scene.face_puppet.target.pose.bones
    assert add_on.bake_video.poll()


def test_the_start_up_cube_does_not_hide_the_sample_head(add_on):
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    add_on.add_sample_head()
    assert not bpy.data.objects["Cube"].visible_get()


def test_start_poses_the_target_and_stop_puts_the_pose_back(add_on, settings):
    head().rotation_quaternion = (0.5, 0.5, 0.5, 0.5)
    bpy.data.objects["Face"].data.shape_keys.key_blocks["jawOpen"].value = 0.875
    add_on.start()
    worker = session.live.worker.process
    wait_for(lambda: session.live.status == Status.TRACKING and session.live.picture is not None, tick)
    assert head().rotation_quaternion.angle < 1
    assert key_values(bpy.data.objects["Face"]).get("jawOpen") != 0.875
    add_on.stop()
    assert head().rotation_quaternion[:] == (0.5, 0.5, 0.5, 0.5)
    assert key_values(bpy.data.objects["Face"]) == {"jawOpen": 0.875}
    assert worker.poll() is not None
    assert tick() is None
    assert not bpy.data.actions


def test_a_hidden_preview_is_dropped(live, settings):
    wait_for(lambda: live.picture is not None, tick)
    settings.show_preview = False
    wait_for(lambda: live.picture is None, tick, seconds=5)  # a tick that poses may leave this to the next


@pytest.mark.slow
def test_calibrating_makes_the_present_pose_straight_ahead(add_on, live):
    wait_for(lambda: abs(live.puppet.sample["yaw"]) > 10, tick)
    add_on.calibrate_neutral()
    next_sample()
    tuning = live.connection.tuning
    assert abs(tuning.centre[INDEX["yaw"]]) > 5
    turned = Sample(0, sample(**dict(zip(NAMES[POSE], tuning.centre, strict=True))))
    assert Tuner(tuning).step(turned).values[POSE] == pytest.approx(0, abs=1e-6)


@pytest.mark.slow
def test_a_recording_is_what_was_seen_live(add_on, recording, clean_scene):
    wait_for(lambda: abs(recording.puppet.sample["yaw"]) > 10, tick)
    seconds, seen = session.recording.seconds, head().rotation_quaternion.copy()
    wait_for(lambda: session.recording.seconds > seconds + 0.2, tick)
    add_on.stop_recording()
    assert session.live
    add_on.stop()
    frame = 1 + seconds * clean_scene.render.fps
    clean_scene.frame_set(int(frame), subframe=frame % 1)
    assert np.degrees(head().rotation_quaternion.rotation_difference(seen).angle) < 1


def test_live_posing_wins_over_keys_until_stop_while_the_body_plays_on(add_on, settings, clean_scene):
    spine = settings.target.pose.bones["spine"]
    for frame in (1, 2):
        head().rotation_quaternion, spine.location.x = (0, 1, 0, 0), frame
        head().keyframe_insert("rotation_quaternion", frame=frame)
        spine.keyframe_insert("location", frame=frame)
    add_on.start()
    wait_for(lambda: session.live.status == Status.TRACKING, tick)
    clean_scene.frame_set(2)
    shown = settings.target.evaluated_get(bpy.context.evaluated_depsgraph_get()).pose.bones
    assert shown["head"].rotation_quaternion.w > 0.9
    assert shown["spine"].location.x == 2
    add_on.stop()
    assert head().rotation_quaternion[:] == (0, 1, 0, 0)


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["stop", "worker killed"])
def test_a_recording_is_keyed_however_tracking_ends(add_on, recording, ending):
    if ending == "stop":
        add_on.stop()
    else:
        recording.worker.process.kill()
        wait_for(lambda: not session.live, tick)
        assert "stopped unexpectedly" in session.live_notice.text
    assert keyed_frames() > 12


@pytest.mark.slow
@pytest.mark.parametrize("purged", [False, True])
def test_deleting_the_target_while_recording_keeps_the_take_in_a_file(add_on, recording, settings, tmp_path, purged):
    bpy.context.scene.collection.objects.unlink(settings.target)
    if purged:
        bpy.data.objects.remove(settings.target)
    next_sample()
    add_on.stop_recording()
    assert np.ptp(kept_take(tmp_path).times) > 0.5


def test_opening_a_file_stops_the_worker_and_keeps_the_take(recording, tmp_path):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert recording.worker.process.poll() is not None
    assert tick() is None
    assert np.ptp(kept_take(tmp_path).times) > 0.5


def test_disabling_the_add_on_stops_the_worker_and_keys_the_recording(recording):
    face_puppet.unregister()
    assert recording.worker.process.poll() is not None
    assert not bpy.app.timers.is_registered(tick)
    assert keyed_frames() > 12


def test_undo_does_not_interrupt_a_recording_and_a_take_is_one_undo_step(add_on, recording):
    for step in ("first", "second"):
        bpy.ops.ed.undo_push(message=step)
    bpy.ops.ed.undo()
    next_sample()
    add_on.stop()
    frames = keyed_frames()
    bpy.ops.ed.undo()
    assert not bpy.data.actions
    bpy.ops.ed.redo()
    assert keyed_frames() == frames > 12


def test_a_file_saved_while_live_has_the_users_pose_and_no_stream_address(live, tmp_path):
    bpy.context.window_manager.face_puppet.stream_url = "http://me:hunter2@127.0.0.1/"
    assert head().rotation_quaternion[:] != (1, 0, 0, 0)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"), compress=False)
    assert b"hunter2" not in (tmp_path / "saved.blend").read_bytes()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    assert head().rotation_quaternion[:] == (1, 0, 0, 0)
    assert not session.live
    assert not bpy.data.images


def test_a_recording_with_no_face_keys_nothing_and_says_so(add_on, settings, tmp_path):
    settings.video_path = str(blank_video(tmp_path / "clip.avi"))
    add_on.start()
    add_on.record()
    wait_for(lambda: not session.live, tick)
    assert "No face was seen" in session.keys_notice.text
    assert not bpy.data.actions


def test_a_bad_video_gives_a_message_in_the_panel_and_no_traceback(add_on, settings, tmp_path, capfd):
    (tmp_path / "clip.mp4").write_text("not a video")
    settings.video_path = str(tmp_path / "clip.mp4")
    add_on.start()
    wait_for(lambda: not session.live, tick)
    assert session.live_notice.failed
    assert "is not a video" in session.live_notice.text
    assert not capfd.readouterr().err


def test_a_shape_that_is_not_tracked_is_left_to_the_user_until_its_tuning_moves_it(add_on, settings):
    puff = add_mesh("Cheeks", ["cheekPuff"], settings.target).data.shape_keys.key_blocks["cheekPuff"]
    puff.value = 0.25
    start_tracking()
    assert puff.value == 0.25
    settings.tuning.cheekPuff.low = 0.5
    wait_for(lambda: puff.value == 0.5, tick, seconds=3)
    add_on.stop()
    assert puff.value == 0.25


def test_tuning_is_seen_at_once_while_live(live, settings):
    settings.tuning.jaw_drop.low = 0.875
    wait_for(lambda: key_values(bpy.data.objects["Face"]).get("jawOpen", 0) == 0.875, tick, seconds=3)


@pytest.mark.slow
def test_recentring_makes_the_present_turn_straight_ahead(add_on, settings, tmp_path):
    settings.video_path = str(write_video(tmp_path / "turned.avi", [pictures_of(SAMPLE_CLIP)[36]] * 300))
    live = start_tracking()
    assert abs(live.puppet.sample["yaw"]) > 15
    add_on.recentre()
    wait_for(lambda: abs(live.puppet.sample["yaw"]) < 1, tick, seconds=5)


@pytest.mark.slow
def test_range_calibration_raises_the_gains_of_what_moved(add_on, settings, tmp_path):
    pictures, widest = pictures_of(SAMPLE_CLIP), read_take(SAMPLE_CLIP.with_suffix(".csv"))["jaw_drop"].argmax()
    # The gape is held, since a busy machine may drop the frames of a brief one.
    settings.video_path = str(write_video(tmp_path / "gape.avi", [*pictures[:widest], *[pictures[widest]] * 240]))
    live = start_tracking()
    add_on.calibrate_range()
    assert not add_on.record.poll()
    wait_for(lambda: live.puppet.sample["jaw_drop"] > 0.3 and live.puppet.sample.time > widest / 30 + 1, tick)
    biggest = np.nanmax(live.range_trial.samples.take()["jaw_drop"])
    live.range_trial.ends_at = 0
    tick()
    assert not live.range_trial
    assert settings.tuning.jaw_drop.gain == pytest.approx(1 / biggest, rel=0.1)
    assert settings.tuning.yaw.gain == 1


@pytest.mark.slow
def test_takes_are_numbered_and_nothing_is_recorded_during_the_countdown(add_on, live, monkeypatch):
    treat_clips_as_cameras(monkeypatch)
    add_on.record(countdown=9)
    next_sample()
    assert session.recording.countdown > 5
    add_on.stop_recording()
    assert not bpy.data.texts
    for _ in range(2):
        add_on.record(countdown=0.5)
        wait_for(lambda: session.recording.seconds > 0.1, tick)
        add_on.stop_recording()
    assert bpy.data.texts.keys() == ["Take 1", "Take 2"]
    assert load(bpy.data.texts["Take 2"]).take.seconds < 0.5


@pytest.mark.slow
def test_a_frame_range_is_recorded_in_time_with_the_timeline_less_the_latency(add_on, live, settings, clean_scene):
    settings.play_timeline, settings.latency = True, 400
    settings.use_range, settings.range_start, settings.range_end = True, 20, 44
    add_on.record()
    recording, began = session.recording, time.perf_counter() + 0.3  # the sound is slow to start

    def play():
        if (frame := 20 + int((time.perf_counter() - began) * 24)) > clean_scene.frame_current:
            clean_scene.frame_set(frame)
        tick()

    wait_for(lambda: not session.recording, play)
    take = load(settings.take).take
    assert "frames 20 to 44" in session.keys_notice.text
    # The source is a file, so the moment at which each of its frames was shown is known.
    shown_at = recording.samples.times[-1] + live.connection.clock_offset
    assert take.times[-1] == pytest.approx(shown_at - began - 0.4, abs=1 / 24)
    assert (clean_scene.frame_current, clean_scene.sync_mode) == (20, "NONE")


def test_a_take_that_is_played_is_not_overridden_by_the_camera(add_on, recording, settings, clean_scene):
    settings.tuning.jaw_drop.low = 0.875
    add_on.stop_recording()
    add_on.reset_tuning()
    add_on.play_take()
    clean_scene.frame_set(3)
    next_sample()
    assert key_values(bpy.data.objects["Face"])["jawOpen"] == 0.875
    add_on.stop_take()
    wait_for(lambda: key_values(bpy.data.objects["Face"]).get("jawOpen") != 0.875, tick, seconds=3)


@pytest.mark.slow
def test_a_performer_who_leaned_before_record_is_keyed_where_they_were_shown(add_on, settings, tmp_path, monkeypatch):
    treat_clips_as_cameras(monkeypatch)
    still = pictures_of(SAMPLE_CLIP)[0]
    leaning = [moved(still, x=shift) for shift in np.interp(range(150), [15, 30], [0, 90])]
    settings.video_path, settings.follow_position = str(write_video(tmp_path / "lean.avi", leaning)), True
    start_tracking()
    wait_for(lambda: abs(settings.target.delta_location.x) > 0.05, tick)
    record_for(1)
    shown = settings.target.delta_location.copy()
    add_on.stop()
    bpy.context.scene.frame_set(24)
    assert (settings.target.delta_location - shown).length < 0.005


@pytest.mark.slow
@pytest.mark.parametrize("started", [False, True])
def test_recording_a_video_file_takes_all_of_it_whatever_the_countdown(add_on, settings, tmp_path, started):
    settings.video_path = str(write_video(tmp_path / "short.avi", pictures_of(SAMPLE_CLIP)[:60]))
    if started:
        start_tracking()
        wait_for(lambda: session.live.puppet.sample.time > 0.5, tick)
    add_on.record(countdown=3)
    wait_for(lambda: not session.live, tick)
    assert load(settings.take).take.seconds == pytest.approx(59 / 30, abs=0.1)


def test_calibrating_the_range_leaves_a_reversed_channel_reversed(settings):
    settings.tuning.jaw_drop.gain = -1
    set_gains(bpy.context.scene, {"jaw_drop": 2})
    assert settings.tuning.jaw_drop.gain == -2
