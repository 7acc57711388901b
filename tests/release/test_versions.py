"""The built zip on each Blender that `python3.11 tools/run.py blenders` has installed, the Windows one among them."""

import json
import os
import re
import runpy
import shutil
import subprocess
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.takes.formats.take_csv import read_take
from helpers.footage import clip_with_a_beep, correlation
from helpers.mock_sources import MockStream
from helpers.props import CHECKOUT

pytestmark = pytest.mark.slow

BLENDERS = runpy.run_path(str(CHECKOUT / "tools/blenders.py"))
RELEASES = [name for name in BLENDERS["RELEASES"] if name in BLENDERS["USUAL"] or BLENDERS["is_installed"](name)]
OLDEST, WINE = RELEASES[0], BLENDERS["WINE"]
FIXTURES = CHECKOUT / "tests/fixtures"
MANIFEST, NEWER = "blender_manifest.toml", 'version = "99.0.0"'
RIVAL_WHEEL = "wheels/opencv_contrib_python-9.0.0-py3-none-any.whl"
UNEXPECTED = (
    "Traceback|Exception|Error(?!: The tracker cannot load|: Not freed memory)"  # by the rival, and by os._exit
)
each_release = pytest.mark.parametrize("release", RELEASES)


def newer_zip(archive, path):
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, re.sub(b"(?m)^version = .*", NEWER.encode(), content) if name == MANIFEST else content)
    return path


def rival_zip(path):
    """An extension whose OpenCV cannot be loaded."""
    manifest = (CHECKOUT / MANIFEST).read_text().replace("face_puppet", "rival").replace("Face Puppet", "Rival")
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(MANIFEST, manifest.replace("wheels = []", f'wheels = ["./{RIVAL_WHEEL}"]'))
        archive.writestr("__init__.py", "def register(): pass\ndef unregister(): pass\n")
        with archive.open(RIVAL_WHEEL, "w") as file, zipfile.ZipFile(file, "w") as wheel:
            wheel.writestr("cv2/__init__.py", "raise ImportError('it needs another numpy')")
            wheel.writestr("cv2/version.py", "opencv_version = '9.0.0'")
            wheel.writestr("opencv_contrib_python-9.0.0.dist-info/RECORD", "cv2/__init__.py,,\ncv2/version.py,,\n")
    return path


@pytest.fixture(scope="module")
def life(zips, native_zips, unavailable, tmp_path_factory):
    """Call with a release, for what tests/scripts/bake_with_zip.py saw on it. Later ones open the oldest's file."""
    root = tmp_path_factory.mktemp("Öffentlich 顔")

    @cache
    def run(release):
        python, wine = BLENDERS["RELEASES"][release][0], release == WINE
        if not (BLENDERS["is_installed"](release) and shutil.which("ffmpeg")):
            needs = "Wine and micromamba" if wine else f"Python {python}"
            unavailable(f"needs ffmpeg and Blender {release}: with {needs} installed, run `tools/run.py blenders`")
        if release != OLDEST:
            report(OLDEST)
        (folder := root / release).mkdir()
        (folder / "user").mkdir()
        choice = {version: zips["windows-x64", version] for version in native_zips} if wine else dict(native_zips)
        right, (wrong,) = choice.pop(python), choice.values()

        def seen(path):
            return f"Z:{path}" if wine else str(path)

        files = {"zip": right, "wrong": wrong, "newer": newer_zip(right, folder / "newer.zip")}
        files |= {"rival": rival_zip(folder / "rival.zip"), "model": FIXTURES / "model-2.npz"}
        files |= {"generated": FIXTURES / "generated-1.blend"}
        files |= {"beep": clip_with_a_beep(folder / "beep.mkv", sound_delay=0.51)}
        blends = [FIXTURES / "scene-1.blend", *([root / OLDEST / "saved.blend"] if release != OLDEST else [])]
        environment = os.environ | {"BLENDER_USER_RESOURCES": seen(folder / "user"), "LC_ALL": "C.UTF-8"}
        environment |= {"WINEPREFIX": str(folder / "wine"), "WINEDEBUG": "-all", "XDG_DATA_HOME": str(folder / "data")}
        environment["FACE_PUPPET_FOLDER"] = "" if wine else str(folder / "kept")
        script = [seen(CHECKOUT / "tests/scripts/bake_with_zip.py"), seen(folder / "given.json")]
        command = [*["wine"] * wine, BLENDERS["python_of"](release), "-I", "-X", "utf8", *script]
        with MockStream() as stream:
            given = {name: seen(path) for name, path in files.items()}
            given |= {"blends": list(map(seen, blends)), "stream": stream.address, "wine": wine}
            (folder / "given.json").write_text(json.dumps(given))
            result = subprocess.run(
                command,
                env=environment,
                input=b"",
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                timeout=600,
                check=False,
            )
        files["newer"].unlink()
        return result.returncode, result.stdout.decode(errors="replace")

    def report(release):
        status, printed = run(release)
        assert status == 0, printed
        assert not re.search(UNEXPECTED, printed.split("The right zip")[1]), printed
        return json.loads((root / release / "report.json").read_text())

    return report


def follows_the_clip(motion):
    truth = read_take(SAMPLE_CLIP.with_suffix(".csv"))
    jaw = np.interp(np.arange(len(motion)) * 3 / 24, truth.times, truth["jaw_drop"])
    return correlation(np.array(motion)[:, 0], jaw) > 0.9


def assert_baked_again_at_half_the_gain(opened):
    before, after = np.array(opened["motion"]), np.array(opened["motion at half the gain"])
    assert np.ptp(before, axis=0)[0] > 0.3
    wide = before[:, 0] > 0.3  # near shut lips, Seal Lips has a say in the jaw
    assert after[wide, 0] == pytest.approx(before[wide, 0] / 2, abs=1e-4)
    assert after[:, 1:] == pytest.approx(before[:, 1:], abs=1e-4)


@each_release
def test_the_zip_installs_bakes_a_clip_and_records_a_stream(life, release):
    report = life(release)
    assert report["blender"].split()[0] == release.removesuffix("-wine")
    assert follows_the_clip(report["saved"]["motion"])
    assert report["recorded"]["seconds"] > 1
    assert report["recorded"]["tracked"] == 1
    assert "Take 1: keyed frames" in report["recorded"]["told"]


@each_release
def test_the_zip_for_another_python_is_refused_by_naming_this_one(life, release):
    refused, python = life(release)["wrong zip"], BLENDERS["RELEASES"][release][0]
    assert re.search(rf"ends in py{python}\.zip|Python version \({python}\) isn't compatible", refused["told"])
    assert not refused["classes"]


@each_release
def test_blender_keeps_its_own_numpy_and_loads_none_of_the_workers_libraries(life, release):
    report = life(release)
    assert report["numpy before"][0].startswith(BLENDERS["RELEASES"][release][1])
    assert report["numpy after"] == report["numpy before"]
    assert {"av", "cv2", "scipy", "numpy"} & set(report["installed"]["libraries"]) == {"av", "cv2", "scipy"}
    assert not report["loaded"]


@each_release
def test_the_worker_has_a_camera_backend(life, release):
    assert life(release)["cameras"].get("backends")


def test_on_windows_the_worker_has_both_backends_and_finds_a_directshow_camera(life):
    assert life(WINE)["cameras"]["backends"] == ["MSMF", "DSHOW"]
    camera = life(WINE)["virtual camera"]
    assert camera["listed"] == [[0, "Virtuelle Kamera 顔"]]
    assert camera["allowed"].startswith("Virtuelle Kamera 顔 cannot be opened: it is busy")  # it has no driver
    assert "let desktop apps access the camera" in camera["denied"]


@each_release
def test_a_model_of_0_2_0_is_moved_to_safety_and_outlives_an_update_and_remove(life, release):
    report = life(release)
    assert NEWER in report["updated"]["manifest"]
    assert follows_the_clip(report["updated"]["motion"])
    assert report["model kept"] == [True]
    place = Path(report["updated"]["models"][0].replace("\\", "/")).parts
    assert place[-4:] == ("Local", "Face Puppet", "models", "Mine.npz") if release == WINE else "kept" in place


@each_release
def test_uninstalling_leaves_nothing_of_the_add_on_behind(life, release):
    assert all(life(release)["installed"].values())
    left = {kind for kind, found in life(release)["uninstalled"].items() if found}
    assert left <= ({"libraries"} if release == "4.2.0" else set())  # which clears wheels only at the next install


@each_release
def test_another_extensions_opencv_is_named_and_the_advice_helps(life, release):
    rival = life(release)["rival"]
    assert "Rival has replaced Face Puppet's OpenCV. Press Repair Libraries" in rival["replaced"]
    assert (
        "Another extension or an older install has removed Face Puppet's OpenCV. Press Repair Libraries"
        in rival["removed"]
    )
    assert rival["before"] == rival["repaired"] == rival["after"] == ""


@pytest.mark.parametrize("release", [name for name in RELEASES if not name.startswith("4.2")])  # whose bpy is mute
def test_sound_is_in_sync(life, release):
    assert life(release)["beep"] == pytest.approx(1, abs=0.5 / 24)


@each_release
def test_a_linked_character_keeps_its_mapping_and_bakes_again(life, release):
    linked = life(release)["linked"]
    assert linked["saved whole"]
    assert linked["contents"]["mapping"] == linked["mapping before"]
    assert_baked_again_at_half_the_gain(linked)


@each_release
def test_a_file_of_format_1_opens_and_bakes_again(life, release):
    assert_baked_again_at_half_the_gain(life(release)["opened"]["scene-1.blend"])


@pytest.mark.parametrize("release", RELEASES[1:])
def test_a_file_saved_on_4_2_opens_with_its_take_mapping_and_tuning_and_bakes_again(life, release):
    saved, opened = life(OLDEST)["saved"], life(release)["opened"]["saved.blend"]
    assert opened["contents"] == saved["contents"]
    assert list(opened["contents"]["takes"]) == ["sample_clip"]
    assert "neck_share=0.125" in opened["contents"]["mapping"]
    assert np.array(opened["motion"]) == pytest.approx(np.array(saved["motion"]), abs=1e-4)
    assert_baked_again_at_half_the_gain(opened)


def test_the_command_line_reads_a_files_settings_without_crashing_4_2_on_exit(life, tmp_path):
    life(OLDEST)  # which is then known to be installed
    (tmp_path / "face_puppet").symlink_to(CHECKOUT)
    code = "from face_puppet.rig.blend_files import stored_properties\nwith stored_properties(): pass"
    subprocess.run([BLENDERS["python_of"](OLDEST), "-B", "-c", code], cwd=tmp_path, check=True, timeout=120)


@each_release
def test_a_face_rig_is_generated_and_a_stored_one_keeps_its_markers_and_its_sculpted_key(life, release):
    stored, *found = life(release)["generated"]
    assert stored.startswith("Gave Suzanne Rig 50 shape keys, and kept the sculpted mouthPucker.")
    assert found == ["Gave Sample Head 52 shape keys"] * (BLENDERS["RELEASES"][release][0] == "3.13")
