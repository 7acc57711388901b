import re

import cv2
import numpy as np
import pytest

from face_puppet.support.errors import PuppetError
from face_puppet.tracking.sources import live
from face_puppet.tracking.sources.live import NewestFrame
from face_puppet.tracking.sources.stream import Stream
from face_puppet.tracking.sources.video import Video
from helpers.footage import blank_video
from helpers.mock_sources import free_port


def thumbnails(video):
    times, pictures = zip(
        *((time, picture[::8, ::8].astype(np.int16)) for time, picture in video.frames()), strict=True
    )
    return np.array(times), np.array(pictures)


@pytest.fixture(scope="module")
def original(shared):
    return thumbnails(Video(shared / "data/rendered/005_perform_plain.mp4"))


def test_a_phone_video_is_read_upright(shared, original):
    times, pictures = thumbnails(Video(shared / "data/awkward/phone_rotated.MOV"))
    assert times == pytest.approx(original[0])
    assert np.abs(pictures - original[1]).mean() < 4


def test_a_variable_rate_video_keeps_each_movement_at_its_second(shared, original):
    times, pictures = thumbnails(Video(shared / "data/awkward/variable_rate.mp4"))
    assert len(times) == 240
    assert np.abs(pictures - original[1][np.round(times * 30).astype(int)]).mean(axis=(1, 2, 3)).max() < 4


def test_an_ntsc_video_does_not_drift(shared):
    times, _ = thumbnails(Video(shared / "data/awkward/ntsc_with_sound.mp4"))
    assert times[-1] == pytest.approx(11.979, abs=1e-3)


def test_a_video_that_was_cut_short_keeps_its_frames_and_says_so(shared):
    video = Video(shared / "data/awkward/cut_short.mp4")
    assert sum(1 for _ in video.frames()) >= 214
    assert "cut_short.mp4: the file ends early" in video.warning


@pytest.mark.parametrize("name", ["blinks/000004M_UNN.avi", "videos/no_face.mp4", "videos/small_face_again.mkv"])
def test_a_whole_video_with_fewer_frames_than_its_header_claims_gets_no_warning(shared, name):
    video = Video(shared / "data" / name)
    assert sum(1 for _ in video.frames()) < cv2.VideoCapture(str(video.path)).get(cv2.CAP_PROP_FRAME_COUNT)
    assert not video.warning


def test_each_reading_starts_the_video_again(tmp_path):
    video = Video(blank_video(tmp_path / "clip.avi"))
    assert [len(list(video.frames())) for _ in range(2)] == [10, 10]


def test_any_characters_may_be_in_a_videos_name(tmp_path):
    name = "Öffentlich 顔 100%d.avi"
    blank_video(tmp_path / "clip.avi").rename(tmp_path / name)
    assert len(list(Video(tmp_path / name).frames())) == 10


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "cannot be read"), (b"", "is not a video"), (b"not a video", "is not a video")]
)
def test_an_unreadable_video_is_named_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "clip.mp4"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(PuppetError, match=re.escape(f"{path}: {cause}")):
        Video(path)


def test_a_file_is_played_at_its_own_pace(tmp_path, monkeypatch):
    clock = [100.0]
    monkeypatch.setattr(live.time, "perf_counter", lambda: clock[-1])
    monkeypatch.setattr(live.time, "sleep", lambda seconds: clock.append(clock[-1] + seconds))
    arrivals = [clock[-1] - 100 for _ in live.in_real_time(Video(blank_video(tmp_path / "clip.avi")).frames())]
    assert arrivals == pytest.approx(np.arange(10) / 30, abs=1e-3)


def test_a_slow_tracker_gets_the_newest_frame_and_no_backlog():
    newest = NewestFrame()
    newest.fill((time, None) for time in range(50))
    assert [time for time, _ in newest] == [49]


def test_a_dead_stream_is_reported_without_its_password():
    host = f"127.0.0.1:{free_port()}"
    with pytest.raises(PuppetError, match=host) as refusal:
        next(Stream(f"http://user:secret@{host}/cam?token=secret").pictures())
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize("address", ["", "cam.mjpg", "http://", "file://clip.avi"])
def test_an_address_that_is_no_stream_is_refused(address):
    with pytest.raises(PuppetError, match="whole address"):
        Stream(address)


def test_a_password_that_breaks_the_address_is_not_shown():
    with pytest.raises(PuppetError, match="%23") as refusal:
        Stream("rtsp://user:secret#1@127.0.0.1/cam")
    assert "secret" not in str(refusal.value)
