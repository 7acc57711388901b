"""Videos of every kind that people bring."""

import os
import re
import struct
import sys

import cv2
import numpy as np
import pytest

from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.support.errors import PuppetError
from face_puppet.takes.cut import Cut
from face_puppet.tracking import clip_files
from face_puppet.tracking.clip_files import ClipTracking
from face_puppet.tracking.sources import decoding
from face_puppet.tracking.sources.timestamps import steadied
from face_puppet.tracking.sources.video import Video
from face_puppet.tracking.tracker import TrackerSettings
from helpers.footage import blank_video, columns, correlation, pictures_of, pretrained, track

CORNERS = np.array([[40, 100], [160, 220]], np.uint8).repeat(24, 0).repeat(32, 1)
EVEN = np.arange(50) / 25
YUV = ("-pix_fmt", "yuv420p")


@pytest.fixture
def encode(ffmpeg, tmp_path):
    """Two seconds of four grey corners."""
    cv2.imwrite(str(tmp_path / "corners.png"), CORNERS)
    return lambda name, *options: ffmpeg("-loop", "1", "-t", "2", "-i", "corners.png", *options, name)


def times_of(video):
    return [time for time, _ in video.frames()]


def assert_shows(path, expected):
    picture = pictures_of(path)[-1]
    assert (picture.dtype, picture.shape) == (np.uint8, (*expected.shape[:2], 3))
    assert np.abs(picture[..., 1].astype(int) - expected).mean() < 6


def baked(path):
    return ClipTracking(Video(path), pretrained(), TrackerSettings(), lambda _: None).for_baking().take


@pytest.mark.slow
@pytest.mark.parametrize(
    "recipe",
    [
        "ten_bit.mp4 -pix_fmt yuv420p10le",
        "fragments.mp4 -movflags frag_keyframe -g 10",
        "grey.mkv -c:v ffv1 -pix_fmt gray16le",
        "alpha.mov -c:v prores_ks -pix_fmt yuva444p10le",
        "no_length.webm -live 1 -deadline realtime -pix_fmt yuv420p",
        "late.ts -output_ts_offset 100",
        "last_stamp_missing.mpg",
        "no_stamps.h264",
        "wild_stamps.mjpeg",
        "wild_stamps.m2v",
        "old.wmv",
        "reordered.avi -c:v libx264 -bf 3 -pix_fmt yuv420p",
        "full_range.mp4 -color_range pc -colorspace bt709 -vf scale=out_range=pc -pix_fmt yuv420p",
        "wide_pixels.mkv -vf scale=32:48,setsar=2",
        "tall_pixels.avi -vf scale=64:24,setsar=1/2",
    ],
)
def test_any_container_depth_and_pixel_shape_gives_the_same_pictures_and_times(encode, recipe):
    video = Video(encode(*recipe.split()))
    assert times_of(video) == pytest.approx(EVEN, abs=2e-3)
    assert not video.warning
    assert_shows(video.path, CORNERS)


@pytest.mark.parametrize("matrix", [(a, 0, 0, d) for a in (1, -1) for d in (1, -1)])
@pytest.mark.parametrize("sideways", [False, True])
def test_any_rotation_or_mirror_is_shown_as_ffmpeg_shows_it(encode, ffmpeg, matrix, sideways):
    a, b, c, d = (matrix[1], matrix[0], matrix[3], matrix[2]) if sideways else matrix
    path = encode("turned.mov", "-vf", "scale=32:48,setsar=2", *YUV)
    data = bytearray(path.read_bytes())
    struct.pack_into(">2i4x2i", data, data.index(b"tkhd") + 44, *(each << 16 for each in (a, b, c, d)))
    path.write_bytes(data)
    shown = ffmpeg("-i", path, "-frames:v", "1", "-s", "48x64" if sideways else "64x48", "shown.png")
    assert_shows(path, cv2.imread(str(shown), cv2.IMREAD_GRAYSCALE))


def test_a_clip_that_was_trimmed_without_encoding_is_not_said_to_end_early(encode, ffmpeg):
    video = Video(ffmpeg("-ss", "1.2", "-i", encode("whole.mp4"), "-c", "copy", "trimmed.mp4"))
    assert times_of(video) == pytest.approx(EVEN[:20])
    assert not video.warning


@pytest.mark.slow
@pytest.mark.parametrize("order", [1, -1])
def test_recordings_that_were_joined_play_on_without_a_gap(encode, tmp_path, order):
    parts = [encode("first.ts").read_bytes(), encode("later.ts", "-output_ts_offset", "100").read_bytes()]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts[::order]))
    video = Video(tmp_path / "joined.ts")
    take = ClipTracking(video, pretrained(), TrackerSettings(), lambda _: None).as_live().take
    assert take.times == pytest.approx(np.arange(100) / 25, abs=2e-3)
    assert not video.warning


@pytest.mark.parametrize("seed", range(20))
def test_bad_timestamps_cost_the_good_ones_nothing(seed):
    random = np.random.default_rng(seed)
    true = np.append(0, random.uniform(0.01, 0.2, 199).cumsum())
    stamps, bad = true.copy(), random.choice(np.arange(0, 198, 3), 20, replace=False)
    for index in bad:
        stamps[index] = random.choice([0, -7e12, np.nan, 1e9, true[index] + 9, true[max(index - 1, 0)]])
    times = np.array([time for time, _ in steadied(((stamp, None) for stamp in stamps), 0.1)])
    assert np.diff(times).min() > 1e-6
    assert np.delete(times, bad).tolist() == np.delete(true, bad).tolist()


@pytest.mark.parametrize("seed", range(20))
def test_times_rise_whatever_the_timestamps(seed):
    random = np.random.default_rng(seed)
    stamps = random.choice([0, 1e-5, 0.04, 1, 59, -7e12, 1e300, np.nan], 300) * random.integers(0, 3, 300)
    times, items = zip(*steadied(zip(stamps.tolist(), range(300), strict=True), 0.04), strict=True)
    assert items == tuple(range(300))
    assert times[0] >= 0
    assert 1e-6 < np.diff(times).min() <= np.diff(times).max() < 61


@pytest.mark.parametrize("name", ["clip.mp4", "clip.mkv", "clip.avi", "clip.ts"])
def test_a_file_damaged_anywhere_is_read_or_refused_by_name(encode, name):
    random, path = np.random.default_rng(0), encode(name, "-g", "10", *YUV)
    whole, refusals, readings = path.read_bytes(), [], []
    for _ in range(60):
        data, place = bytearray(whole), random.integers(len(whole) - 8)
        data[place : place + 8] = random.choice([0, 0, 1, 255], 8).tolist()
        path.write_bytes(data[: random.choice([place + 8, len(data)])])
        try:
            readings.append(times_of(Video(path)))
        except PuppetError as error:
            refusals.append(str(error))
    assert readings
    assert all((np.diff(times) > 0).all() for times in readings)
    assert all(text.startswith(str(path)) for text in refusals)


@pytest.mark.parametrize("recipe", ["mp4", "mov", "mkv", "webm", "avi", "flv", "wmv", "ts", "mpg", "live.mkv -live 1"])
def test_sound_that_outlasts_the_picture_is_no_early_end(encode, recipe):
    suffix, *options = recipe.split()
    codecs = ("-c:v", "mpeg4", "-c:a", "mp3") if options else ()  # from whose bit rates FFmpeg guesses a length
    video = Video(encode(f"long.{suffix}", "-f", "lavfi", "-i", "sine=d=5", *codecs, *options, *YUV))
    assert len(times_of(video)) == 50
    assert not video.warning


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["mp4 -movflags faststart", "mkv", "webm -deadline realtime", "avi", "flv"])
def test_a_file_that_was_cut_short_says_how_much_was_read(ffmpeg, recipe):
    suffix, *options = recipe.split()
    path = ffmpeg("-i", SAMPLE_CLIP, "-f", "lavfi", "-i", "sine", "-t", "4", "-s", "160x120", *options, f"cut.{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    video = Video(path)
    last = times_of(video)[-1]
    read, stated = map(float, re.search(r"ends early; (.+) s of (.+) s", video.warning).groups())
    assert (read, stated) == pytest.approx((last, 4), abs=0.3)


def test_a_recording_may_change_its_size_and_colours_midway(encode, tmp_path):
    parts = [encode("small.ts", *YUV), encode("large.ts", "-s", "128x96", "-pix_fmt", "yuv444p")]
    (tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert_shows(tmp_path / "joined.ts", CORNERS.repeat(2, 0).repeat(2, 1))


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["ts", "mpg", "mkv", "avi", "flv"])
def test_reading_goes_on_after_a_long_stretch_of_damage(ffmpeg, suffix):
    path = ffmpeg("-i", SAMPLE_CLIP, "-r", "30", "-g", "10", "-b:v", "3M", f"holed.{suffix}")
    data = bytearray(path.read_bytes())
    data[len(data) // 3 : len(data) // 3 + 200_000] = bytes(200_000)
    path.write_bytes(data)
    assert_shows(path, pictures_of(SAMPLE_CLIP)[-1][..., 1])


def test_an_avi_that_ends_with_repeated_frames_does_not_end_early(encode):
    path = encode("still.avi", "-c:v", "mjpeg")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"strh") + 40, 100)  # the count, of which empty frames are a part
    path.write_bytes(data)
    video = Video(path)
    assert len(times_of(video)) == 50
    assert not video.warning


def test_tags_in_any_encoding_are_no_fault(encode):
    path = encode("tagged.avi", "-metadata", "title=QQQQ")
    path.write_bytes(path.read_bytes().replace(b"QQQQ", "视频".encode("gbk")))
    assert len(times_of(Video(path))) == 50


def test_a_song_with_a_cover_is_no_video(ffmpeg, encode):
    cover = ("-i", encode("cover.png", "-frames:v", "1"), "-map", "0", "-map", "1", "-c:v", "copy")
    with pytest.raises(PuppetError, match=r"song\.mp3: is not a video"):
        Video(ffmpeg("-f", "lavfi", "-i", "sine=d=1", *cover, "song.mp3"))


@pytest.mark.parametrize("size", ["1x1", "33x17", "4000x2"])
def test_a_tiny_or_odd_video_has_no_face_and_breaks_nothing(encode, size):
    with pytest.raises(PuppetError, match=r"odd\.mkv: no face was found"):
        baked(encode("odd.mkv", "-s", size, "-c:v", "ffv1", "-frames:v", "3"))


@pytest.mark.slow
@pytest.mark.parametrize("picture", ["scale=-2:4320", "scale=iw/2:ih,setsar=2", "scale=427:-1,format=gray"])
def test_8k_squeezed_and_odd_grey_footage_is_tracked_like_the_original(ffmpeg, picture):
    options = ("-vf", f"select=not(mod(n\\,2)),{picture}", "-frames:v", "8", "-fps_mode", "vfr")
    clip = ffmpeg("-ss", "1", "-i", SAMPLE_CLIP, *options, "-c:v", "mjpeg", "-q:v", "3", "changed.mkv")
    take = columns(ClipTracking(Video(clip), pretrained(), TrackerSettings(), lambda _: None).as_live().take)
    original = track(pictures_of(SAMPLE_CLIP)[30:46:2])
    assert take["tracked"].all()
    assert take["z"] == pytest.approx(original["z"], rel=0.05)
    assert np.abs(take["yaw"] - original["yaw"]).max() < 3


@pytest.mark.slow
def test_a_clip_without_timestamps_is_baked(ffmpeg):
    take = baked(ffmpeg("-i", SAMPLE_CLIP, "-frames:v", "100", "-q:v", "2", "raw.m2v"))
    assert take.seconds == pytest.approx(99 / 30, abs=0.01)
    assert correlation(columns(take)["yaw"], track(pictures_of(SAMPLE_CLIP)[:100])["yaw"]) > 0.95


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid some of these names")
@pytest.mark.parametrize("name", [b"100%d.gif", b"%03d.jpg", b"caf\xe9.avi", b"http:a.avi", b"a\n'\"*?|.avi", b"-"])
def test_any_name_is_taken_literally(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    path = blank_video(tmp_path / "clip.avi").rename(os.fsdecode(name))
    assert len(times_of(Video(path))) == 10


def test_a_text_file_is_no_video(tmp_path):
    (tmp_path / "notes.txt").write_text("Take one was good\n" * 500)
    with pytest.raises(PuppetError, match=r"notes\.txt: is not a video"):
        Video(tmp_path / "notes.txt")


def test_av1_is_tracked_like_the_original(ffmpeg):
    clip = ffmpeg("-i", SAMPLE_CLIP, "-frames:v", "60", "-c:v", "libsvtav1", "-preset", "12", "-crf", "20", "obs.mkv")
    take, original = (
        columns(ClipTracking(Video(clip), pretrained(), TrackerSettings(), lambda _: None).as_live().take),
        track(pictures_of(SAMPLE_CLIP)[:60]),
    )
    assert take["tracked"].all()
    assert np.abs(take["yaw"] - original["yaw"]).max() < 1


def test_a_codec_that_cannot_be_decoded_is_blamed(encode):
    path = encode("new.avi", "-c:v", "mpeg4")
    path.write_bytes(path.read_bytes().replace(b"FMP4", b"ZZZ9"))
    with pytest.raises(PuppetError, match=r"new\.avi: .*codec .*not supported"):
        times_of(Video(path))


def test_frames_past_the_limit_are_refused_on_opening(encode, tmp_path, monkeypatch):
    with pytest.raises(PuppetError, match=r"long\.mkv: its frames of 32768 x 2 are past the limit"):
        Video(encode("long.mkv", "-s", "32768x2", "-c:v", "ffv1", "-frames:v", "1"))
    monkeypatch.setattr(decoding, "MAX_FRAME_PIXELS", 160 * 120 - 1)
    with pytest.raises(PuppetError, match="160 x 120 are past the limit"):
        Video(blank_video(tmp_path / "clip.avi"))


@pytest.mark.parametrize(("name", "frames_read"), [("has_length.mp4", 0), ("no_length.h264", 26)])
def test_a_clip_past_a_takes_length_is_refused_as_soon_as_that_is_known(encode, monkeypatch, name, frames_read):
    monkeypatch.setattr(clip_files, "MAX_SECONDS", 1.01)
    video, heard = Video(encode(name)), []
    with pytest.raises(PuppetError, match=f"{name}: .*the limit for a take"):
        ClipTracking(video, pretrained(), TrackerSettings(), heard.append).as_live()
    assert len(heard) == frames_read


def test_a_part_of_a_clip_that_is_too_long_can_be_baked(monkeypatch):
    monkeypatch.setattr(clip_files, "MAX_SECONDS", 1)
    take = (
        ClipTracking(Video(SAMPLE_CLIP), pretrained(), TrackerSettings(), lambda _: None, cut=Cut(2, 2.5))
        .for_baking()
        .take
    )
    assert take.times[[0, -1]] == pytest.approx([2, 2.5])
