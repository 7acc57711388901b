"""The journal of a take, and recovering from it."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import bpy
import numpy as np
import pytest

from face_puppet.rig.animation.stored_takes import load
from face_puppet.session import session, tick
from face_puppet.session.journals import KEEP_DAYS, journals
from face_puppet.support.user_folder import user_folder
from face_puppet.takes.columns import COLUMNS
from face_puppet.takes.journal import Journal
from face_puppet.takes.take import Sample
from helpers.props import CHECKOUT, disk_full_after, sample, wait_for
from helpers.rigs import key_values
from helpers.sessions import keyed_frames, live, record_for, recording, settings

__all__ = ["live", "recording", "settings"]  # fixtures

NOTES = {"blend": "shot", "start": 7, "regions": ["eyes", "mouth"], "frames": None, "mirror": True, "centre": None}
OTHER_BLENDER = """
import time, bpy, face_puppet
from helpers.rigs import add_armature
from helpers.sessions import SAMPLE_CLIP, record_for, session, start_tracking
face_puppet.register()
settings = bpy.context.scene.face_puppet
settings.target, settings.source, settings.video_path = add_armature(), "FILE", str(SAMPLE_CLIP)
bpy.context.scene.frame_current = 40
start_tracking()
record_for(0.5)
samples = session.recording.samples
print("recorded", [len(samples.times), session.recording.seconds, samples.rows[-1].tolist()], flush=True)
time.sleep(60)
"""


def left():
    journals.look_again()
    return journals.left()


def leave_journal(name="a", keyed=False, rows=30):
    journal = Journal.begin(user_folder("journal") / f"{name}.journal", NOTES)
    for number in range(rows):
        journal.add(Sample(100 + number / 30, sample(blink_left=1)), 100)
    if keyed:
        journal.mark_keyed()
    journal.close()
    return journal.path


@pytest.mark.slow
def test_a_take_is_recovered_after_blender_is_killed_but_not_while_it_runs(add_on, settings, tmp_path):
    command = [sys.executable, "-c", OTHER_BLENDER]
    with subprocess.Popen(command, cwd=CHECKOUT / "tests", stdout=subprocess.PIPE, text=True) as other:
        try:
            line = next(line for line in other.stdout if line.startswith("recorded"))
            assert list(user_folder("journal").iterdir())
            assert not left()
        finally:
            other.kill()
    count, seconds, last = json.loads(line.removeprefix("recorded"))
    (found,) = left()
    assert found.seconds == pytest.approx(seconds)
    add_on.recover_take()
    placed = load(settings.take)
    assert (len(placed.take.times), placed.start, placed.mirror) == (count, 40, True)
    assert placed.take.values[-1] == pytest.approx(last, abs=1e-4)
    assert keyed_frames() > 12
    assert not left()


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on a file's size")
@pytest.mark.parametrize("compress", [True, False])
def test_a_journal_outlasts_every_save_that_a_full_disk_cuts_short(add_on, settings, tmp_path, compress):
    def save():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), compress=compress)

    save()
    size, told = (tmp_path / "shot.blend").stat().st_size, set()
    path = leave_journal()
    add_on.recover_take()
    for room in np.linspace(0.1, 0.99, 12) * size:
        with suppress(RuntimeError), disk_full_after(int(room)):
            save()
        assert path.exists()
        told.add(journals.broken_save)
    assert ("shot.blend" in told) == compress  # of an uncompressed file Blender tells by itself
    save()
    assert not path.exists()
    assert not journals.broken_save


def test_saving_the_start_up_file_keeps_a_journal(add_on, settings, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    path = leave_journal()
    add_on.recover_take()
    for handler in bpy.app.handlers.save_post:  # as Blender calls them then; the real thing would replace the user's
        handler("", None)
    assert path.exists()


def test_a_journal_lasts_until_the_take_is_saved(add_on, recording, tmp_path):
    add_on.stop_recording()
    assert not left()
    with pytest.raises(RuntimeError):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "no folder" / "shot.blend"))
    assert len(list(user_folder("journal").iterdir())) == 1
    record_for(0.1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert len(list(user_folder("journal").iterdir())) == 1  # the second take's, which that file lacks
    add_on.stop()
    bpy.ops.wm.save_mainfile()
    assert not list(user_folder("journal").iterdir())


def test_a_take_whose_file_was_closed_unsaved_comes_back_as_it_was_keyed(add_on, live, settings):
    settings.play_timeline, settings.key_brows = True, False
    add_on.calibrate_neutral()
    record_for(0.5)
    add_on.stop()
    keyed = load(settings.take)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    add_on.recover_take()
    assert "Choose a character" in session.keys_notice.text
    recovered = load(bpy.context.scene.face_puppet.take)
    assert recovered.take.times == pytest.approx(keyed.take.times)
    assert recovered.take.values == pytest.approx(keyed.take.values)
    assert recovered.centre == pytest.approx(keyed.centre)
    assert recovered.scope == keyed.scope
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert len(left()) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_torn_or_blank_end_costs_only_the_rows_in_it(add_on, settings, seed):
    path, random = leave_journal(), np.random.default_rng(seed)
    size = 8 * (2 + len(COLUMNS))
    path.write_bytes(path.read_bytes()[: -random.integers(1, size)] if seed % 2 else path.read_bytes() + bytes(4096))
    add_on.recover_take(filepath=str(path))
    assert len(load(settings.take).take.times) == 30 - seed % 2
    bpy.context.scene.frame_set(10)
    assert key_values(bpy.data.objects["Face"]) == {"eyeBlinkRight": 1}


def test_a_journal_of_version_1_is_read_by_its_columns_names(add_on):
    header = {"format": "face_puppet_journal", "version": 1, "columns": ["new", "jaw_drop"], "notes": NOTES}
    rows = np.array([[5, 5, 9, 0.25], [5.5, 5, np.nan, np.nan], [6, 5, 9, 0.75]], "<f8")
    leave_journal().write_bytes(json.dumps(header).encode() + b"\n" + rows.tobytes())
    add_on.recover_take()
    take = load(bpy.context.scene.face_puppet.take).take
    assert take.times.tolist() == [0, 0.5, 1]
    assert take["jaw_drop"][take.tracked].tolist() == [0.25, 0.75]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"version": 1', b'"version": 2', "is a journal of format version 2"),
        (b'{"format"', b"\xff\x00", "is not a Face Puppet journal"),
        (b'"start": 7', b'"start": []', "is damaged"),
    ],
)
def test_a_journal_that_cannot_be_read_is_named_and_kept_until_discarded(add_on, old, new, cause):
    path = leave_journal()
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(RuntimeError, match=f"a.journal: {cause}"):
        add_on.recover_take()
    assert len(left()) == 1
    add_on.discard_take(filepath=str(path))
    assert not path.exists()


def test_discard_deletes_nothing_but_unsaved_takes(add_on, tmp_path):
    (tmp_path / "shot.blend").write_text("precious")
    with pytest.raises(RuntimeError, match="is not an unsaved take"):
        add_on.discard_take(filepath=str(tmp_path / "shot.blend"))
    for name in "ab":
        leave_journal(name)
    add_on.discard_take(every=True)
    assert [path.name for path in tmp_path.rglob("*.*")] == ["shot.blend"]


def test_only_old_takes_that_were_keyed_are_cleared(add_on):
    long_ago = time.time() - (KEEP_DAYS + 1) * 86400
    for path in (leave_journal("old keyed", keyed=True), leave_journal("old interrupted")):
        os.utime(path, (long_ago, long_ago))
    leave_journal("new keyed", keyed=True)
    assert [take.path.stem for take in left()] == ["new keyed", "old interrupted"]
    assert len(list(user_folder("journal").iterdir())) == 3
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert len(list(user_folder("journal").iterdir())) == 2


@pytest.mark.slow
def test_a_full_disk_is_reported_and_the_recording_goes_on(add_on, recording):
    resource = pytest.importorskip("resource")
    (path,) = user_folder("journal").iterdir()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (path.stat().st_size + 300, limits[1]))
    try:
        wait_for(lambda: session.recording.journal.fault, tick, seconds=10)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert f"a crash would lose it. {path}: cannot be written" in session.recording.journal.fault
    wait_for(lambda: session.recording.seconds > 1, tick)
    add_on.stop()
    assert keyed_frames() > 24
    journals.release()
    assert 0.5 < left()[0].seconds < 1
