"""Bake Video, with the real worker."""

import shutil

import bpy
import cv2
import numpy as np
import pytest

from face_puppet.rig.animation.reference import reference_of
from face_puppet.rig.animation.stored_takes import load, noted_frames, stored_takes
from face_puppet.session import session, tick
from face_puppet.session.video_bake import VideoBake
from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.takes.cut import Cut
from face_puppet.takes.formats.take_csv import read_take, write_take
from face_puppet.tracking.sources.footage import open_footage
from helpers.footage import pictures_of, write_video
from helpers.props import make_take, wait_for
from helpers.rigs import add_mesh, key_values
from helpers.sessions import head, keyed_frames, settings, start_tracking
from helpers.takes import jaws

pytestmark = pytest.mark.slow

__all__ = ["settings"]  # fixtures


@pytest.mark.parametrize(("mirror", "key"), [(False, "eyeBlinkLeft"), (True, "eyeBlinkRight")])
def test_bake_video_reads_a_relative_path_and_mirrors_only_when_asked(add_on, settings, tmp_path, mirror, key):
    write_take(make_take([0, 20], blink_left=1), tmp_path / "wink.csv")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    if mirror:
        settings.mirror_video = True
    add_on.bake_video(filepath="//wink.csv")
    assert key_values(bpy.data.objects["Face"]) == {key: 1}
    assert bpy.context.scene.frame_end == 481


def test_bake_video_keeps_what_a_damaged_file_holds_and_says_so(add_on, settings, shared):
    add_on.bake_video(filepath=str(shared / "data/awkward/cut_short.mp4"))
    assert keyed_frames() >= 171
    assert "ends early" in session.keys_notice.text


def test_a_bake_shows_progress_and_can_be_cancelled(add_on, settings, clean_scene):
    session.start_video_bake(VideoBake([SAMPLE_CLIP], clean_scene, pytest.fail, Cut(), 0))
    (worker,) = (job := session.video_bake.pool).workers
    wait_for(lambda: job.progress > 0, tick)
    add_on.cancel_bake()
    assert worker.process.poll() is not None
    assert tick() is None
    assert not bpy.data.actions


def test_bake_video_keys_from_the_in_point_to_the_out_point_with_the_sound_in_sync(add_on, settings, shared):
    scene = bpy.context.scene
    scene.frame_current = 100
    for _ in range(2):
        add_on.bake_video(filepath=str(shared / "data/awkward/ntsc_with_sound.mp4"), in_point=2, out_point=2.51)
    assert load(settings.take).take.times[[0, -1]] == pytest.approx([2.002, 2.5025])
    editor = scene.sequence_editor
    (strip,) = editor.strips if hasattr(editor, "strips") else editor.sequences
    assert (strip.frame_start, strip.frame_final_start, strip.frame_final_end) == (52, 100, 113)
    assert not strip.sound.packed_file


def test_a_chosen_neutral_frame_is_at_rest_and_straight_ahead(add_on, settings):
    truth = read_take(SAMPLE_CLIP.with_suffix(".csv"))
    row = np.argmax(truth["jaw_drop"])
    moment = truth.times[row]
    cut = {"in_point": moment - 0.2, "out_point": moment + 0.2}
    add_on.bake_video(filepath=str(SAMPLE_CLIP), use_neutral=True, neutral_time=moment, **cut)
    bpy.context.scene.frame_set(6)
    assert key_values(bpy.data.objects["Face"]).get("jawOpen", 0) < 0.1
    assert np.degrees(head().rotation_quaternion.angle) < 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"in_point": 30}, "has no frame from the in point"),
        ({"in_point": 2, "out_point": 1}, "must come after"),
        ({"out_point": 0.1, "use_neutral": True, "neutral_time": 30}, "no face was found at 30 s"),
    ],
)
def test_points_that_miss_the_clip_are_refused(add_on, settings, options, cause):
    with pytest.raises(RuntimeError, match=f"sample_clip.mp4: .*{cause}"):
        add_on.bake_video(filepath=str(SAMPLE_CLIP), **options)
    assert not bpy.data.texts


def test_each_picture_of_a_sequence_is_one_frame_and_a_sequence_plays_live(add_on, settings, tmp_path):
    for number, picture in enumerate(pictures_of(SAMPLE_CLIP)[30:42], 5):
        cv2.imwrite(str(tmp_path / f"v2_{number}.png"), picture)
    bpy.context.scene.render.fps = 6
    add_on.bake_video(filepath=str(tmp_path / "v2_5.png"))
    assert keyed_frames() == 12
    settings.video_path = str(tmp_path / "v2_16.png")
    start_tracking()
    wait_for(lambda: not session.live, tick)
    assert session.live_notice.text == "The video has ended"


def test_a_sequence_that_blender_rendered_in_linear_light_is_read_as_a_screen_shows_it(clean_scene, tmp_path):
    image = bpy.data.images.new("Grey", 8, 8, float_buffer=True)
    image.pixels, clean_scene.render.image_settings.file_format = [0.214, 0.214, 0.214, 1] * 64, "OPEN_EXR"
    image.save_render(str(tmp_path / "1.exr"))
    shutil.copy(tmp_path / "1.exr", tmp_path / "2.exr")
    assert [picture.mean() for _, picture in open_footage(tmp_path).frames()] == pytest.approx([127.5] * 2, abs=2)


def sound_strips():
    editor = bpy.context.scene.sequence_editor
    return list(editor.strips if hasattr(editor, "strips") else editor.sequences)


def test_the_sound_goes_with_its_take(add_on, settings, shared):
    add_on.bake_video(filepath=str(shared / "data/awkward/ntsc_with_sound.mp4"), out_point=1)
    settings.take.face_puppet_start = 41
    assert [(strip.frame_final_start, strip.frame_final_end) for strip in sound_strips()] == [(41, 66)]
    settings.take.face_puppet_in_use = False
    assert not sound_strips()
    settings.take.face_puppet_in_use = True
    assert sound_strips()
    add_on.delete_take()
    assert not sound_strips()


def test_many_clips_are_keyed_end_to_end_and_a_bad_one_does_not_stop_the_rest(add_on, settings, tmp_path):
    for name in ("a.avi", "c.avi"):
        write_video(tmp_path / name, pictures_of(SAMPLE_CLIP)[:16])
    (tmp_path / "b.avi").write_text("not a video")
    add_on.bake_video(directory=str(tmp_path), files=[{"name": f"{name}.avi"} for name in "abc"])
    assert {take.name: noted_frames(take, "keyed") for take in stored_takes()} == {"a": [1, 13], "c": [14, 26]}
    assert session.keys_notice.failed
    assert session.keys_notice.text.startswith(str(tmp_path / "b.avi"))


def test_the_user_is_told_of_two_faces_sees_them_and_picks_one_for_each_character(add_on, settings, tmp_path):
    pictures = pictures_of(SAMPLE_CLIP)
    open_jaw = int(np.argmax(read_take(SAMPLE_CLIP.with_suffix(".csv"))["jaw_drop"]))
    pairs = [np.hstack([pictures[0], pictures[0 if frame < 20 else open_jaw]]) for frame in range(30)]
    add_on.bake_video(filepath=str(write_video(tmp_path / "two.avi", pairs)))
    assert "shows 2 faces" in session.keys_notice.text
    assert session.portraits[1].shape[:2] == (160, 320)
    add_on.pick_face(face=1)
    settings.target = add_mesh("Other", ["jawOpen"])
    add_on.copy_take()
    add_on.pick_face(face=2)
    assert (jaws([23])[0] < 0.1, jaws([23], "Other")[0] > 0.4, session.portraits) == (True, True, None)
    with pytest.raises(RuntimeError, match="no face number 3; it shows only 2 faces"):
        add_on.pick_face(face=3)


def test_neutral_is_set_from_the_frame_that_is_seen_and_the_take_keeps_its_place(add_on, settings, clean_scene):
    truth = read_take(SAMPLE_CLIP.with_suffix(".csv"))
    add_on.bake_video(filepath=str(SAMPLE_CLIP), out_point=(moment := truth.times[np.argmax(truth["jaw_drop"])]) + 0.2)
    settings.take.face_puppet_start = 101
    assert jaws([frame := 101 + round(moment * 24)]) > 0.4
    add_on.set_neutral()
    assert (jaws([frame])[0] < 0.1, len(stored_takes()), settings.take.face_puppet_start) == (True, 1, 101)


def test_the_reference_follows_the_timeline_and_the_file_only_refers_to_it(add_on, settings, clean_scene, tmp_path):
    add_on.bake_video(filepath=str(SAMPLE_CLIP), in_point=1, out_point=2)
    add_on.show_reference()
    settings.take.face_puppet_start = 11
    screen = reference_of(settings.take)
    for frame, picture in ((11, 30), (35, 60)):
        clean_scene.frame_set(frame)
        assert screen.image_user.frame_offset == picture
    assert (screen.data.filepath, screen.data.packed_file, screen.hide_render) == (str(SAMPLE_CLIP), None, True)
    add_on.delete_take()
    assert not bpy.data.images
