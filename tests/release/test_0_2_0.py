"""What release 0.2.0 stored opens whole, and the scripts in its manual run. fixtures/0.2.0/make.py made the files."""

import json
import shutil
from dataclasses import replace
from functools import partial

import bpy
import cv2
import numpy as np
import pytest

from face_puppet.cli import main
from face_puppet.rig.animation.actions import action_curves
from face_puppet.rig.animation.layers import actions_of
from face_puppet.rig.animation.stored_takes import load, noted_frames, stored_takes
from face_puppet.rig.character import Character
from face_puppet.rig.mapping.presets import read_preset
from face_puppet.rig.mapping.stored import load_mapping
from face_puppet.session import session, tick
from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.support.user_folder import user_folder
from face_puppet.takes.formats.take_csv import read_take
from face_puppet.tracking.model import trained
from face_puppet.tracking.model.trained import load_model, load_wireframe
from face_puppet.tracking.training.corrections import FILE_NAME as CORRECTIONS
from face_puppet.tracking.training.registering import Registrar
from face_puppet.tracking.training.review import Review
from helpers.footage import pictures_of, track
from helpers.props import CHECKOUT, wait_for
from helpers.sessions import start_tracking
from helpers.takes import jaws

STORED = CHECKOUT / "tests/fixtures/0.2.0"
PLAYED = np.load(STORED / "played.npz")["rows"]


@pytest.fixture(params=["as bundled", "with more units"])
def wireframe(request, tmp_path, monkeypatch):
    """The bundled one, as it is or as a later release may have it: with new units before and among the old."""
    bundled = load_wireframe()
    if request.param == "with more units":
        names, units = list(bundled.unit_names), bundled.animation_units
        names[:1] = "tongueOut", names[0], "ear_wiggler"
        more = {"unit_names": tuple(names), "animation_units": np.insert(units, [0, 1], units[[3, 2]] / 2, axis=0)}
        bundled = replace(bundled, shape_units=np.insert(bundled.shape_units, 30, 0.01, axis=0), **more)
        trained.save_wireframe(bundled, tmp_path / "wireframe.npz")
        monkeypatch.setattr(load_wireframe, "__defaults__", (tmp_path / "wireframe.npz",))
    return bundled


@pytest.fixture
def shot(add_on, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copy(STORED / "shot.blend", tmp_path)))
    return bpy.context.scene.face_puppet


def played():
    rows = []
    for frame in range(1, len(PLAYED) + 1):
        bpy.context.scene.frame_set(frame)
        keys = [key.value for key in bpy.data.objects["Face"].data.shape_keys.key_blocks[1:]]
        rows.append(np.concatenate([keys, *(np.ravel(bone.matrix) for bone in bpy.data.objects["Figure"].pose.bones)]))
    return np.array(rows)


def away_from_blends(rows):
    ends = np.concatenate([noted_frames(record, "keyed") for record in stored_takes()])
    return rows[abs(np.arange(1, len(rows) + 1)[:, None] - ends).min(axis=1) > 5]


def test_layered_takes_play_as_they_did_and_bake_again_to_the_same_keys(add_on, shot):
    np.testing.assert_allclose(played(), PLAYED, atol=1e-5)
    assert [record.name for record in stored_takes()] == ["sample_clip", "phone", "Take 1"]
    for shot.take in stored_takes():
        for action in actions_of(shot.take):
            for curve in action_curves(action):
                curve.keyframe_points.clear()
        add_on.bake_take()
        assert "no longer drives" not in session.keys_notice.text
    np.testing.assert_allclose(played(), PLAYED, atol=1e-4)


def test_its_preset_is_the_mapping_that_its_file_holds(shot):
    mapping = load_mapping(Character(shot.target))
    assert [link.source for link in mapping.links[-3:]] == ["jaw_drop", "lip_corner_depressor", "mouth_stretch"]
    assert replace(read_preset(STORED / "preset.json"), origin=mapping.origin) == mapping


def test_its_journal_is_recovered_as_the_take_was_keyed(add_on, shot):
    keyed = load(shot.take)
    add_on.delete_take()
    assert abs(played() - PLAYED).max() > 0.3
    user_folder("journal").mkdir()
    shutil.copy(STORED / "mouth.journal", user_folder("journal"))
    add_on.recover_take()
    assert (load(shot.take).start, load(shot.take).scope) == (keyed.start, keyed.scope)
    np.testing.assert_allclose(away_from_blends(played()), away_from_blends(PLAYED), atol=1e-4)


def test_its_takes_are_converted_and_play_the_same_but_for_their_blends(add_on, shot):
    add_on.convert_takes()
    assert not any(map(actions_of, stored_takes()))
    np.testing.assert_allclose(away_from_blends(played()), away_from_blends(PLAYED), atol=1e-4)


def test_playing_one_of_its_takes_mutes_none(add_on, shot):
    shot.take = stored_takes()[0]
    add_on.play_take()
    assert abs(played() - PLAYED).max() > 0.3
    add_on.stop_take()
    np.testing.assert_allclose(played(), PLAYED, atol=1e-5)


@pytest.mark.parametrize("name", ["phone.csv", "sample_clip.csv"])
def test_every_column_of_its_csv_is_kept(tmp_path, capsys, name):
    assert main(["export", str(STORED / name), "--format", "csv", "--out", str(tmp_path / name)]) == 0
    assert not capsys.readouterr().err
    old, new = (np.genfromtxt(folder / name, delimiter=",", names=True) for folder in (STORED, tmp_path))
    assert new.dtype.names[: len(old.dtype.names)] == old.dtype.names
    for column in old.dtype.names:
        np.testing.assert_allclose(new[column], old[column], atol=2e-5)


@pytest.mark.slow
def test_its_personal_model_follows_the_face_as_it_did_and_gains_the_new_shapes(wireframe):
    model, before = load_model(STORED / "personal.npz"), read_take(STORED / "sample_clip.csv")
    assert model.personal
    now = track(pictures_of(SAMPLE_CLIP), model)
    for name, most in {"yaw": 0.3, "jaw_drop": 0.03, "lip_corner_depressor": 0.03, "inner_brow_raiser": 0.03}.items():
        assert np.abs(now[name] - before[name]).mean() < most
    assert max(now[name].max() for name in ("mouthClose", "mouthFunnel", "cheekSquintLeft")) > 0


def test_its_corrections_put_the_wireframe_where_the_user_did_and_are_kept_through_another(wireframe, tmp_path):
    pictures = pictures_of(SAMPLE_CLIP)
    for frame in (5, 96):
        cv2.imwrite(str(tmp_path / f"{frame}.png"), pictures[frame])
    shutil.copy(STORED / CORRECTIONS, tmp_path)
    places = json.loads((STORED / "corrected-landmarks.json").read_text())
    review = Review([tmp_path], wireframe, lambda _: None)
    review.show(review.paths.index(tmp_path / "5.png"))
    assert review.correction.excluded
    review.exclude(False)  # which writes the file again, in today's format
    photo = Registrar(wireframe).usable(tmp_path / "96.png")
    shown = photo.points[wireframe.vertices_at(list(map(int, places))), :2]
    np.testing.assert_allclose(shown, list(places.values()), atol=0.01)
    review.show(review.paths.index(tmp_path / "96.png"))
    assert review.corrected
    review.correct(None)
    assert Registrar(wireframe).usable(tmp_path / "96.png").landmarks is not None


def test_the_scripts_of_its_manual_run(shot, tmp_path):
    shutil.copy(STORED / "preset.json", tmp_path / "anna.json")
    shutil.copy(STORED / "sample_clip.csv", tmp_path / "line.csv")
    bpy.context.scene.frame_current = 201
    # Binding
    bpy.ops.face_puppet.bind()
    bpy.ops.face_puppet.load_preset(filepath="//anna.json")
    # Import and export
    bpy.ops.face_puppet.import_take(filepath="//line.csv", mirror=False)
    bpy.ops.face_puppet.export_take(filepath="//line.fap", format="FAP", use_tuning=True)
    # Tuning
    tuning = bpy.context.scene.face_puppet.tuning
    tuning.jaw_drop.gain = 1.5
    tuning.smooth_head = 0.2
    bpy.ops.face_puppet.bake_take()

    assert shot.target.face_puppet_mapping.origin == "anna"
    assert (tmp_path / "line.fap").read_text().startswith("2.1 line 25 ")
    assert jaws([201 + 80 * 24 // 30])[0] == pytest.approx(
        1.5 * read_take(tmp_path / "line.csv")["jaw_drop"][80], abs=0.08
    )


@pytest.mark.slow
def test_all_else_that_its_manual_offers_a_script_works(add_on, shot, tmp_path):
    shot.camera_index, shot.resolution, shot.rotation = 1, "1280x720", "180"
    shot.countdown, shot.play_timeline, shot.latency, shot.reduce_keys, shot.key_tolerance = 1, False, 50, True, 2
    shot.key_head, shot.key_eyes, shot.key_brows, shot.key_mouth = True, True, False, True
    shot.use_range, shot.range_start, shot.range_end = False, 1, 9
    shot.tuning.smooth_eyes, shot.tuning.smooth_mouth, shot.tuning.link_blinks = 0, 0, False
    for name in (STORED / "sample_clip.csv").read_text().partition("\n")[0].split(",")[3:]:
        if name not in {"lip_corner_depressor", "brow_lowerer", "outer_brow_raiser"}:  # which were tuned by their sides
            response = getattr(shot.tuning, name)
            response.enabled, response.gain, response.dead_zone, response.curve = True, 1, 0, 1
            response.low, response.high = response.low, response.high

    options = {"in_point": 3, "out_point": 3.5, "use_neutral": True, "neutral_time": 0.1, "add_sound": False}
    add_on.bake_video(filepath=str(SAMPLE_CLIP), **options)
    shot.take.face_puppet_name, shot.take.face_puppet_mirror = "Line", True
    assert "jaw_drop" in shot.take["face_puppet_take"]["columns"].split()
    for kind in ("CSV", "LIVELINK"):
        add_on.export_take(filepath=f"//{kind}.csv", format=kind)
        assert read_take(tmp_path / f"{kind}.csv")["jaw_drop"].max() > 0.5
    for verb in (partial(add_on.bake_take, recentre=False), add_on.play_take, add_on.stop_take, add_on.push_take):
        assert verb() == {"FINISHED"}
    add_on.delete_take()
    assert "Line" not in bpy.data.texts

    shot.video_path = str(SAMPLE_CLIP)
    start_tracking()
    add_on.record(countdown=0)
    wait_for(lambda: session.recording.seconds > 0.2, tick)
    add_on.stop_recording()
    add_on.stop()
    bpy.ops.wm.revert_mainfile()
    add_on.recover_take()
    assert bpy.context.scene.face_puppet.take.name.startswith("Recovered")
    bpy.ops.wm.revert_mainfile()
    add_on.discard_take()
    assert not list(user_folder("journal").iterdir())
