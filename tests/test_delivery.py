import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest
from props import CHECKOUT

from face_puppet.tracking.assets import SAMPLE_CLIP

WHEEL_TAGS = {"windows-x64": "win_amd64", "macos-arm64": "arm64", "linux-x64": "x86_64"}
ASSETS = {"assets/model.npz", "assets/sample_clip.mp4", "assets/third_party/face_landmark.tflite"}
FOR_DEVELOPERS = ("tests/", "tools/", "benchmarks/", "setup.py", "assets/third_party/iris")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.mark.parametrize("name", WHEEL_TAGS)
def test_each_platforms_zip_is_valid_and_holds_all_that_it_needs(zips, name):
    validator = Path(bpy.utils.system_resource("SCRIPTS"), "addons_core/bl_pkg/cli/blender_ext.py")
    run(sys.executable, validator, "validate", zips[name])
    with zipfile.ZipFile(zips[name]) as archive:
        files, manifest = set(archive.namelist()), tomllib.loads(archive.read("blender_manifest.toml").decode())
    wheels = {wheel.removeprefix("./") for wheel in manifest["wheels"]}
    assert manifest["platforms"] == [name]
    assert sorted(Path(wheel).name.split("-")[0] for wheel in wheels) == ["opencv_python_headless", "scipy", "scipy"]
    assert all(WHEEL_TAGS[name] in wheel for wheel in wheels)
    assert files >= wheels | ASSETS | {"LICENSE", "assets/third_party/LICENSE-mediapipe.txt"}
    assert not [file for file in files if file.startswith(FOR_DEVELOPERS) or file.endswith(".pyc")]


def test_a_pip_install_of_a_fresh_clone_works_outside_the_checkout(tmp_path):
    leave_out = shutil.ignore_patterns(".*", "*.egg-info", "build", "demo", "dist", "third_party", "wheels")
    clone = shutil.copytree(CHECKOUT, tmp_path / "clone", ignore=leave_out)
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", tmp_path / "site", clone)
    shutil.rmtree(clone)
    package = tmp_path / "site/face_puppet"
    files = {path.relative_to(package).as_posix() for path in package.rglob("*")}
    assert files >= ASSETS
    assert not [file for file in files if file.startswith(FOR_DEVELOPERS)]
    run(sys.executable, "-m", "face_puppet.cli", "bake", SAMPLE_CLIP, "--out", "out.blend", cwd=package.parent)
    assert (package.parent / "out.blend").exists()
