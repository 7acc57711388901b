"""The built zip on each supported Blender. `python3.11 tools/run.py blenders` installs them."""

import json
import os
import re
import runpy
import subprocess
import zipfile
from functools import cache

import numpy as np
import pytest
from footage import correlation
from props import CHECKOUT

from face_puppet.tracking.assets import SAMPLE_CLIP
from face_puppet.tracking.channels import INDEX
from face_puppet.tracking.take_csv import read_take

BLENDERS = runpy.run_path(str(CHECKOUT / "tools/blenders.py"))
FIXTURES = CHECKOUT / "tests/fixtures"
MANIFEST, NEWER = "blender_manifest.toml", 'version = "99.0.0"'
each_release = pytest.mark.parametrize("release", BLENDERS["RELEASES"])


@pytest.fixture(scope="module")
def life(native_zip, unavailable, tmp_path_factory):
    """Call with a release, for what tests/scripts/bake_with_zip.py saw on it. Later ones open the file of 4.2."""
    root = tmp_path_factory.mktemp("Öffentlich 顔")
    with zipfile.ZipFile(native_zip) as old, zipfile.ZipFile(root / "newer.zip", "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, re.sub(b"(?m)^version = .*", NEWER.encode(), content) if name == MANIFEST else content)

    @cache
    def run(release):
        if not BLENDERS["is_installed"](release):
            python = BLENDERS["RELEASES"][release][0]
            unavailable(f"needs Blender {release}: with Python {python} installed, run `tools/run.py blenders`")
        blends = [FIXTURES / "scene-1.blend"]
        if release != "4.2":
            report("4.2")
            blends.append(root / "4.2/saved.blend")
        (user := root / release / "user").mkdir(parents=True)
        arguments = [native_zip, root / "newer.zip", FIXTURES / "model-2.npz", user.parent, *blends]
        command = [BLENDERS["python_of"](release), "-I", CHECKOUT / "tests/scripts/bake_with_zip.py", *arguments]
        environment = os.environ | {"BLENDER_USER_RESOURCES": str(user)}
        return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, check=False)

    def report(release):
        printed = run(release).stdout + run(release).stderr
        assert run(release).returncode == 0, printed
        assert not re.search("Traceback|Error|Exception", printed), printed
        return json.loads((root / release / "report.json").read_text())

    return report


def follows_the_clip(motion):
    truth = read_take(SAMPLE_CLIP.with_suffix(".csv"))
    jaw = np.interp(np.arange(len(motion)) * 3 / 24, truth.times, truth.values[:, INDEX["jaw_drop"]])
    return correlation(np.array(motion)[:, 0], jaw) > 0.9


def assert_baked_again_at_half_the_gain(opened):
    before, after = np.array(opened["motion"]), np.array(opened["motion at half the gain"])
    assert np.ptp(before, axis=0)[0] > 0.3
    assert after == pytest.approx(before * [0.5, 1, 1, 1], abs=1e-4)


@each_release
def test_the_zip_installs_and_bakes_a_clip(life, release):
    assert life(release)["blender"].startswith(release)
    assert follows_the_clip(life(release)["saved"]["motion"])


@each_release
def test_blender_keeps_its_own_numpy_and_loads_neither_opencv_nor_scipy(life, release):
    report = life(release)
    assert report["numpy before"][0].startswith(BLENDERS["RELEASES"][release][1])
    assert report["numpy after"] == report["numpy before"]
    assert {"cv2", "scipy", "numpy"} & set(report["installed"]["libraries"]) == {"cv2", "scipy"}
    assert not report["loaded"]


@each_release
def test_an_update_keeps_the_users_model_and_tracks_with_it(life, release):
    updated = life(release)["updated"]
    assert NEWER in updated["manifest"]
    assert updated["same model"]
    assert follows_the_clip(updated["motion"])


@each_release
def test_uninstalling_leaves_nothing_behind(life, release):
    assert all(life(release)["installed"].values())
    assert not {kind: left for kind, left in life(release)["uninstalled"].items() if left}


@each_release
def test_a_file_of_format_1_opens_and_bakes_again(life, release):
    assert_baked_again_at_half_the_gain(life(release)["opened"]["scene-1.blend"])


@pytest.mark.parametrize("release", ["4.5", "5.2"])
def test_a_file_saved_on_4_2_opens_with_its_take_mapping_and_tuning_and_bakes_again(life, release):
    saved, opened = life("4.2")["saved"], life(release)["opened"]["saved.blend"]
    assert opened["contents"] == saved["contents"]
    assert list(opened["contents"]["takes"]) == ["sample_clip"]
    assert "neck_share=0.125" in opened["contents"]["mapping"]
    assert np.array(opened["motion"]) == pytest.approx(np.array(saved["motion"]), abs=1e-4)
    assert_baked_again_at_half_the_gain(opened)
