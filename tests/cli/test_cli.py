import shutil
import subprocess
import sys

import bpy
import cv2
import numpy as np
import pytest

from face_puppet.cli import main
from face_puppet.rig.animation.actions import action_curves
from face_puppet.rig.animation.stored_takes import load
from face_puppet.rig.scene_settings import scene_rate
from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.takes.channels import INDEX
from face_puppet.takes.formats.take_csv import read_take, write_take
from face_puppet.tracking.sources.video import Video
from helpers.footage import blank_video, pictures_of, write_video
from helpers.props import make_take
from helpers.rigs import add_armature, add_mesh, key_values

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path):
    def face_puppet(*arguments, status=0):
        command = [sys.executable, "-m", "face_puppet.cli", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600, check=False)
        assert result.returncode == status, result.stderr
        return result

    return face_puppet


@pytest.fixture
def wink(tmp_path):
    write_take(make_take(np.arange(60) * 1001 / 30000, blink_left=1), tmp_path / "wink.csv")
    return "wink.csv"


def opened(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene


def test_the_demo_saves_a_head_that_follows_the_clip_and_a_preview(run, tmp_path):
    run("demo")
    scene, truth = opened(tmp_path / "demo/demo.blend"), read_take(SAMPLE_CLIP.with_suffix(".csv"))
    assert scene.frame_end == len(truth.times)
    jaw = []
    for frame in range(1, scene.frame_end + 1):
        scene.frame_set(frame)
        jaw.append(key_values(bpy.data.objects["Face"]).get("jawOpen", 0))
    assert np.corrcoef(jaw, truth["jaw_drop"])[0, 1] > 0.8
    renders = np.array([picture[:, -250:] for _, picture in Video(tmp_path / "demo/preview.mp4").frames()])
    assert renders.std(axis=0).mean() > 3
    assert cv2.imread(str(tmp_path / "demo/preview.png")).std() > 10


def test_track_goes_on_past_a_bad_clip_and_keeps_clips_of_one_name_apart(run, tmp_path):
    (tmp_path / "bad.mp4").write_text("not a video")
    clips = [blank_video(tmp_path / "take.avi", 3), blank_video(tmp_path / "take-2.avi", 4), tmp_path / "Take.mp4"]
    shutil.copy(SAMPLE_CLIP, clips[-1])
    result = run("track", "bad.mp4", *clips, "--out", "new/folder", "--engine", "hybrid", status=1)
    assert result.stderr == "face-puppet: bad.mp4: is not a video, or is damaged\n"
    takes = {path.stem: read_take(path) for path in (tmp_path / "new/folder").iterdir()}
    assert {stem: len(take.times) for stem, take in takes.items()} == {
        "take": 3,
        "take-2": 4,
        "Take-3": len(list(Video(SAMPLE_CLIP).frames())),
    }
    assert not takes["take"].tracked.any()
    assert takes["Take-3"].tracked.mean() > 0.95


def test_a_narrower_field_of_view_puts_the_face_further_away(run, tmp_path):
    for degrees in ("30", "60"):
        run("track", SAMPLE_CLIP, "--out", degrees, "--fov", degrees, "--gradient", "mean")
    far, near = (np.nanmean(read_take(tmp_path / out / "sample_clip.csv")["z"]) for out in ("30", "60"))
    assert far / near > 1.5


@pytest.mark.parametrize(("options", "rate", "last"), [((), 30000 / 1001, 60), (("--fps", "12"), 12, 25)])
def test_a_take_is_baked_at_its_own_rate_unless_told_otherwise(run, tmp_path, wink, options, rate, last):
    assert not run("bake", wink, "--out", "out.blend", *options).stderr
    scene = opened(tmp_path / "out.blend")
    assert (scene_rate(scene), scene.frame_start, scene.frame_end) == pytest.approx((rate, 1, last))
    assert key_values(bpy.data.objects["Face"]) == {"eyeBlinkLeft": 1}


def test_a_blend_avatar_keeps_its_rate_and_its_file(run, tmp_path, wink, clean_scene):
    add_mesh("Hero", ["eyeBlinkLeft", "eyeBlinkRight"], add_armature())
    clean_scene.render.fps = 50
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    original = (tmp_path / "hero.blend").read_bytes()
    warning = run("bake", wink, "--avatar", "hero.blend", "--out", "out.blend", "--mirror").stderr
    assert "jaw" in warning.partition("no match for ")[2].split(", ")
    assert scene_rate(opened(tmp_path / "out.blend")) == 50
    assert key_values(bpy.data.objects["Hero"]) == {"eyeBlinkRight": 1}
    assert (tmp_path / "hero.blend").read_bytes() == original


def test_an_avatar_that_was_saved_in_edit_mode_plays_when_the_result_is_opened(run, tmp_path, wink, clean_scene):
    add_armature()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    run("bake", wink, "--avatar", "hero.blend", "--out", "out.blend")
    assert opened(tmp_path / "out.blend").objects["Figure"].mode == "OBJECT"


def test_a_live_link_take_is_baked_with_all_its_shapes_and_stored(run, tmp_path, shared):
    run("bake", shared / "data/formats/livelink.csv", "--out", "out.blend")
    assert scene_rate(opened(tmp_path / "out.blend")) == pytest.approx(60, abs=0.1)
    assert key_values(bpy.data.objects["Face"])["noseSneerLeft"] == 0.182
    assert load(bpy.data.texts["livelink"]).take.values.shape == (328, len(INDEX))


def test_a_real_clip_is_baked_onto_an_imported_avatar(run, tmp_path, shared):
    clip, avatar = shared / "data/videos/grid_bbaf2n.mpg", shared / "data/avatars/readyplayerme.glb"
    assert not run("bake", clip, "--avatar", avatar, "--out", "out.blend").stderr
    scene = opened(tmp_path / "out.blend")
    assert (scene_rate(scene), scene.frame_end) == (25, 75)
    assert bpy.data.objects["Wolf3D_Teeth"].data.shape_keys.animation_data.action


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("bake", "missing.mp4"), "missing.mp4: cannot be read"),
        (("bake", "blank.avi"), "blank.avi: no face was found"),
        (("bake", "junk.csv"), "junk.csv: is not a take"),
        (("bake", "wink.csv", "--avatar", "rock.blend"), "rock.blend: nothing in it has ARKit-named shape keys"),
        (("bake", "wink.csv", "--avatar", "junk.blend"), "junk.blend: cannot be opened"),
        (("bake", "wink.csv", "--avatar", "junk.glb"), "junk.glb: cannot be opened"),
        (("bake", "wink.csv", "--avatar", "junk.fbx"), "junk.fbx: cannot be opened"),
        (("bake", "blank.avi", "--model", "junk.npz"), "junk.npz"),
    ],
)
def test_a_failure_is_one_line_and_leaves_the_old_output(run, tmp_path, wink, clean_scene, arguments, cause):
    blank_video(tmp_path / "blank.avi")
    add_mesh("Rock", [])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "rock.blend"))
    for name in ("junk.csv", "junk.blend", "junk.glb", "junk.fbx", "junk.npz"):
        (tmp_path / name).write_text("junk")
    shutil.copy(tmp_path / "rock.blend", tmp_path / "out.blend")
    (line,) = run(*arguments, "--out", "out.blend", status=1).stderr.splitlines()
    assert cause in line
    assert (tmp_path / "out.blend").read_bytes() == (tmp_path / "rock.blend").read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [("bake", "a.mp4", "--out", "a.mp4"), ("bake", "a.mp4", "--out", "a.blend", "--fps", "nan"), ("track", "a.mp4")],
)
def test_a_wrong_command_line_gets_one_line(run, arguments):
    assert len(run(*arguments, status=2).stderr.splitlines()) == 1


def test_a_missing_graphics_library_is_named(run, tmp_path):
    (tmp_path / "bpy.py").write_text("raise ImportError('libXi.so.6: cannot open shared object file')")
    (line,) = run("demo", status=1).stderr.splitlines()
    assert "libXi.so.6" in line
    assert "apt install" in line


def test_a_model_trained_on_an_untidy_folder_tracks_and_the_skipped_photos_are_listed(run, tmp_path, shared):
    printed = run("train", shared / "data/awkward/photos Öffentlich 顔", "--out", "mine.npz").stdout
    assert "trained on 8 photos; 3 skipped" in printed
    assert all(name in printed for name in ("no_face.png", "cut_short.jpg", "empty.jpg"))
    run("track", SAMPLE_CLIP, "--model", "mine.npz", "--out", ".")
    assert read_take(tmp_path / "sample_clip.csv").tracked.mean() > 0.95


def test_training_on_a_missing_folder_writes_no_model(run, tmp_path):
    (line,) = run("train", "nowhere", "--out", "model.npz", status=1).stderr.splitlines()
    assert "nowhere" in line
    assert not (tmp_path / "model.npz").exists()


@pytest.mark.parametrize("source", [SAMPLE_CLIP, SAMPLE_CLIP.with_suffix(".csv")])
def test_an_avatars_own_settings_give_the_keys_that_the_panel_gives(run, add_on, tmp_path, source):
    def keys():
        curves = (curve for action in bpy.data.actions for curve in action_curves(action))
        return {(c.data_path, c.array_index): np.array([key.co for key in c.keyframe_points]) for c in curves}

    settings = bpy.context.scene.face_puppet
    settings.target = add_armature()
    add_mesh("Face", ["jawOpen", "mouthPucker", "eyeBlinkLeft"], settings.target)
    settings.tuning.jaw_drop.gain, settings.tuning.smooth_head, settings.tuning.pucker.enabled = 0.5, 0.3, False
    settings.follow_position = settings.mirror_video = settings.reduce_keys = True
    settings.field_of_view, settings.latency = 40, 250
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    add_on.bake_video(filepath=str(source))
    panels = keys()
    run("bake", source, "--avatar", "hero.blend", "--out", "out.blend")
    settings = opened(tmp_path / "out.blend").face_puppet
    assert (settings.latency, settings.target.name, settings.tuning.jaw_drop.gain) == (250, "Figure", 0.5)
    assert ("delta_location", 0) in panels
    assert keys().keys() == panels.keys()
    for path, points in keys().items():
        assert points == pytest.approx(panels[path], abs=1e-5)


def test_options_win_over_an_avatars_settings_and_its_missing_model_is_only_told(run, add_on, tmp_path):
    settings = bpy.context.scene.face_puppet
    add_armature()
    settings.mirror_video, settings.model_path = True, "//elsewhere.npz"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"))
    told = run("bake", SAMPLE_CLIP, "--avatar", "hero.blend", "--no-mirror", "--out", "out.blend").stderr
    assert "elsewhere.npz: the character's model is not on this computer" in told
    opened(tmp_path / "out.blend")
    assert not load(bpy.data.texts["sample_clip"]).mirror


def test_the_command_exports_and_never_overwrites_its_input(tmp_path, capsys):
    write_take(make_take([0, 1], blink_left=1), source := tmp_path / "wink.csv")
    command = ["export", str(source), "--format", "livelink", "--mirror", "--out"]
    assert main([*command, str(source)]) == 1
    assert "is the take itself" in capsys.readouterr().err
    assert main([*command, str(tmp_path / "out.csv")]) == 0
    assert read_take(tmp_path / "out.csv")["blink_right"].tolist() == [1, 1]


def test_bake_keys_clips_end_to_end_past_a_bad_one(run, wink, tmp_path):
    for name in ("one.avi", "two.avi"):
        write_video(tmp_path / name, pictures_of(SAMPLE_CLIP)[:15])
    (tmp_path / "bad.mp4").write_text("not a video")
    result = run("bake", "one.avi", "bad.mp4", "two.avi", wink, "--out", "all.blend", "--fps", "30", status=1)
    assert [line.split(": ")[1] for line in result.stderr.splitlines()] == ["bad.mp4"]
    assert opened(tmp_path / "all.blend").frame_end == 90
    assert {each.name: load(each).start for each in bpy.data.texts} == {"one": 1, "two": 16, "wink": 31}


def test_bake_exports_a_file_for_each_take_into_a_folder(run, wink, tmp_path):
    write_take(make_take([0, 1], jaw_drop=1), tmp_path / "gape.csv")
    run("bake", wink, "gape.csv", "--out", "shots", "--format", "glb")
    for name, shape in (("wink", "eyeBlinkLeft"), ("gape", "jawOpen")):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=str(tmp_path / f"shots/{name}.glb"))
        bpy.context.scene.frame_set(10)
        shaped = [part for part in bpy.data.objects if part.type == "MESH" and part.data.shape_keys]
        assert key_values(next(part for part in shaped if part.name.startswith("Face"))) == {shape: 1}


def test_track_tells_of_two_people_and_follows_either(run, shared, tmp_path):
    clip = shared / "data/cases/video/two_people.mp4"
    assert "it shows 2 faces" in run("track", clip, "--out", "any").stderr
    assert not any(run("track", clip, "--out", face, "--face", face).stderr for face in "12")
    left, right = (read_take(tmp_path / face / "two_people.csv")["x"] for face in "12")
    assert left.max() < 0 < right.min()
