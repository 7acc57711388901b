"""The built zip in a real Blender window, under Xvfb. FACE_PUPPET_BLENDER names another Blender to use."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from helpers.footage import sample_photos
from helpers.mock_sources import MockStream, stand_in_webcam
from helpers.network import real_packets, replaying, slots_of
from helpers.props import wait_for
from helpers.window import HEIGHT, WIDTH, run_in_window

pytestmark = pytest.mark.slow

HEAD_TURN = 'pose.bones["head"].rotation_quaternion[2]'


def click_through(blender, archive, clip, folder):
    with stand_in_webcam(clip) as (address, _):
        return run_in_window(blender, "click_through.py", [archive, address], folder)


def previews_corner(screenshot):
    return cv2.split(cv2.imread(str(screenshot))[HEIGHT // 2 :, : WIDTH // 3].astype(np.int16))


def skin_and_wire(screenshot):
    """How many pixels are reddish, and how many bluish, in the part of the preview that is clear of the character."""
    blue, _, red = (channel[HEIGHT // 8 : HEIGHT * 3 // 8, : WIDTH // 5] for channel in previews_corner(screenshot))
    return np.count_nonzero(red > blue + 25), np.count_nonzero(blue > red + 50)


def wireframe_pixels(screenshot):
    blue, green, red = previews_corner(screenshot)
    return np.count_nonzero(np.minimum(green, blue) > np.maximum(red + 30, 180))  # brighter than the sweater


def test_a_new_user_records_plays_tunes_and_exports_a_take(blender, shared, window_zip, tmp_path):
    report, printed = click_through(blender, window_zip, shared / "data/videos/expressions_d6.mp4", tmp_path)

    assert "error" not in report, report["error"] + printed
    assert "Traceback" not in printed
    assert "Camera 63 cannot be opened" in report["missing camera"]
    jaw, turn = (report["curves"][path] for path in ('key_blocks["jawOpen"].value[0]', HEAD_TURN))
    assert min(len(jaw), len(turn)) > 24
    assert np.ptp(turn) > 0.002
    assert max(np.ptp(values) for path, values in report["curves"].items() if "key_blocks" in path) > 0.3
    assert report["live poses after recording"] > 1
    assert report["head at first key"] == pytest.approx(turn[0])
    assert report["worker exited"]
    assert report["countdown"] > 0
    assert abs(report["timeline's lead"]) < 1  # the window draws only a few frames a second
    assert set(report["takes"]) == {"Take 1", "sample_clip"}
    assert not report["playing after the take"]
    assert max(report["jaw"]) > 0.3
    whole, half = np.array([report["jaw"], report["jaw at half the gain"]])
    wide = whole > 0.3  # Seal Lips has a say in some frames, and which ones a live take holds is chance
    assert np.median(half[wide] / whole[wide]) == pytest.approx(0.5, abs=1e-4)
    assert report["jaw after undo"] == report["jaw"]
    assert (tmp_path / "顔_ é.fap").read_text().split()[:3:2] == ["2.1", "25"]
    assert not report["libraries in Blender"]
    assert wireframe_pixels(tmp_path / "recording.png") > wireframe_pixels(tmp_path / "baked.png") + 300
    previews = [skin_and_wire(tmp_path / f"{name}.png") for name in ("recording", "wireframe", "no_overlays")]
    assert np.greater(previews, 500).tolist() == [[True, True], [False, True], [False, False]]


def test_a_new_user_takes_a_performance_to_an_exported_shot_on_a_small_screen(blender, window_zip, tmp_path):
    report, printed = run_in_window(blender, "whole_job.py", [window_zip], tmp_path, (1366, 768))

    assert "error" not in report, report["error"] + printed
    assert "Traceback" not in printed
    assert set(report["takes"]) == {"Take 1", "sample_clip", "Take 2"}
    assert [report["slider shows"], report["fix"]] == pytest.approx([0.5] * 2, abs=0.1)
    before, after = np.array([report["before tuning"], report["after tuning"]])
    assert (before - after)[:50].max() > 0.3
    assert after[-20:] == pytest.approx(before[-20:])
    assert report["fix after tuning"] == pytest.approx(0.5, abs=0.1)
    assert report["imported"] == pytest.approx(after, abs=0.01)


def test_a_phone_drives_the_sample_head_and_obs_gets_a_clean_view(blender, shared, window_zip, tmp_path):
    with replaying(packets := real_packets(shared)) as port, MockStream() as stream:
        report, printed = run_in_window(blender, "stream_through.py", [window_zip, str(port), stream.address], tmp_path)

    assert "error" not in report, report["error"] + printed
    assert "Traceback" not in printed
    assert report["shown"] > 2
    differences = abs(np.subtract.outer(report["recorded"], [slots_of(each)[23] for each in packets]))
    assert max(differences.min(axis=0).max(), differences.min(axis=1).max()) < 1e-5
    x, y, width, height = report["area"]
    is_key = (cv2.imread(str(tmp_path / "clean.png"))[y : y + height, x : x + width] == (0, 255, 0)).all(axis=2)
    assert is_key[8:-8, 8 : width // 5].all()  # where the toolbar and the camera's picture were
    assert 0.5 < is_key.mean() < 0.9
    assert report["after"] == report["before"]


def test_a_character_is_framed_tested_and_given_an_expression(blender, shared, window_zip, tmp_path):
    avatar = shutil.copy(shared / "data/avatars/rb_female_adult_10.glb", tmp_path)  # where any Blender can see it
    report, printed = run_in_window(blender, "check_character.py", [window_zip, avatar], tmp_path)

    assert "error" not in report, report["error"] + printed
    assert "Traceback" not in printed
    assert np.array(report["eyes"]) == pytest.approx(np.array([(0.55, 0.55), (0.45, 0.55)]), abs=0.03)
    assert report["head put back"]
    assert report["stored"] == [[f"browOuterUp{side}", f"Bip01 {side[0]}OuterEyebrow"] for side in ("Left", "Right")]
    assert report["row"] > 0
    assert report["clicked"][0] == report["clicked"][1]


@pytest.mark.parametrize("doing", ["recording+baking+training", "counting+reviewing", "playing", "capturing"])
def test_nothing_that_is_done_in_blender_meanwhile_breaks_it_or_leaves_a_worker(blender, window_zip, tmp_path, doing):
    photos = sample_photos(tmp_path / "photos", every=25)
    with MockStream() as stream:
        arguments = [window_zip, stream.address, photos, doing]
        report, printed = run_in_window(blender, "interruptions.py", arguments, tmp_path, (800, 700))
        assert "error" not in report, report["error"] + printed
        assert not [line for line in printed.splitlines() if "Traceback" in line or "Python" in line], printed
        assert report["survived"][-1] == "quit"
        assert report["workers"]
        wait_for(lambda: not any(Path("/proc", str(pid), "exe").exists() for pid in report["workers"]), seconds=10)
        wait_for(lambda: not stream.watchers, seconds=10)
    if "recording" in doing:  # quitting left its take both ways
        newest = {kind: max(tmp_path.glob(f"user/**/{kind}/*")).name for kind in ("takes", "journal")}
        assert min(newest.values()) >= report["last began"]
