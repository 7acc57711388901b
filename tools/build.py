"""Build the extension: a zip in dist/ for each system and each of Blender's Pythons, with its wheels and networks."""

import argparse
import json
import re
import runpy
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = "blender_manifest.toml"
LAYERS = (
    "ui",
    "operators",
    "session",
    "rig",
    "worker",
    "autorig",
    "tracking",
    "takes",
    "support",
)  # all but the command line
CONTENTS = ("__init__.py", "LICENSE", "docs/credits.md", "assets", *LAYERS)
FOR_TOOLS_ONLY = {"assets/third_party/iris_landmark.tflite", "assets/third_party/contents.txt"}
WHEEL_CACHE = ROOT / "wheels"
IN_BLENDER = ("bpy", "numpy")  # the dependencies that are never bundled
PYTHONS = {"3.11": "blender4.2-5.0", "3.13": "blender5.1-up"}  # each one's Blenders, as the zip's name gives them
MAX_BYTES = 150_000_000


class Platform(NamedTuple):
    system: str  # sys.platform
    tags: tuple[str, ...]  # of the wheels that run there


PLATFORMS = {
    "windows-x64": Platform("win32", ("win_amd64",)),
    "macos-arm64": Platform("darwin", ("macosx_13_0_arm64",)),
    "linux-x64": Platform("linux", ("manylinux2014_x86_64", "manylinux_2_28_x86_64")),  # Blender needs glibc 2.28
}


def pins_for(system: str) -> list[str]:
    """The project's dependencies, whose only conditions are on the system."""
    pins = []
    for dependency in tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]:
        pin, _, condition = dependency.partition("; ")
        if not pin.startswith(IN_BLENDER) and (not condition or (f"'{system}'" in condition) == ("==" in condition)):
            pins.append(pin)
    return pins


def fetch_wheels(platform: str, python: str) -> list[Path]:
    pins = pins_for(PLATFORMS[platform].system)
    folder = WHEEL_CACHE / f"{platform}-{python}-{sha256(repr(pins).encode()).hexdigest()[:8]}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        # The folder appears whole or not at all, even if a build is interrupted or two run at once.
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            download(pins, platform, python, unfinished := Path(scratch, "wheels"))
            with suppress(OSError):  # the other build was first
                unfinished.rename(folder)
    return sorted(folder.glob("*.whl"))


def download(pins: list[str], platform: str, python: str, folder: Path) -> None:
    target = ("--only-binary=:all:", "--python-version", python, *(f"--platform={t}" for t in PLATFORMS[platform].tags))
    pip = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet")
    if subprocess.run([*pip, "download", "--no-deps", *target, "--dest", folder, *pins], check=False).returncode:
        sys.exit(f"pip could not download {', '.join(pins)} for {platform}")


def check_backends(wheel: Path, system: str) -> None:
    """By the text of cv2.getBuildInformation(), which can be read from the library of any system."""
    backends = runpy.run_path(str(ROOT / "tracking/sources/backends.py"))
    with zipfile.ZipFile(wheel) as archive:
        (library,) = (name for name in archive.namelist() if re.fullmatch(r"cv2/cv2\..*(so|pyd)", name))
        section = re.search(rb"\n  Video I/O:\r?\n((?:    .*\n)+)", archive.read(library))
    built = re.findall(r"^ +(.+?): +YES", section[1].decode(), re.MULTILINE) if section else []
    wanted = (*backends["CAMERA_BACKENDS"][system].values(), backends["STREAM_BACKEND"])
    if missing := [name for name in wanted if name not in built]:
        sys.exit(f"{wheel.name} was built without {' and '.join(missing)}, which Face Puppet reads pictures with")


def name_in_zip(wheel: Path, python: str) -> str:
    """With narrower tags that are as true: Blender 4.3.0 skips an older Python's abi3, and 4.2.0 universal2."""
    name = re.sub(r"-cp3\d+-abi3-", f"-cp{python.replace('.', '')}-abi3-", wheel.name)
    return "wheels/" + re.sub(r"macosx_\w+_universal2", "macosx_11_0_arm64", name)


def platform_manifest(platform: str, wheels: list[str]) -> str:
    values = {"platforms": [platform], "wheels": [f"./{wheel}" for wheel in wheels]}
    lines = (ROOT / MANIFEST).read_text(encoding="utf-8").splitlines()
    keys = (line.partition(" = ")[0] for line in lines)
    return "".join(
        f"{key} = {json.dumps(values[key])}\n" if key in values else f"{line}\n"
        for key, line in zip(keys, lines, strict=True)
    )


def source_files() -> Iterator[Path]:
    for name in CONTENTS:
        for path in sorted((ROOT / name).rglob("*")) if (ROOT / name).is_dir() else [ROOT / name]:
            hidden = any(part.startswith((".", "__pycache__")) for part in path.relative_to(ROOT).parts)
            if not (hidden or path.is_dir() or path.relative_to(ROOT).as_posix() in FOR_TOOLS_ONLY):
                yield path


def build(platform: str, python: str, folder: Path) -> Path:
    wheels = {name_in_zip(wheel, python): wheel for wheel in fetch_wheels(platform, python)}
    check_backends(next(path for path in wheels.values() if path.name.startswith("opencv")), PLATFORMS[platform].system)
    manifest = platform_manifest(platform, list(wheels))
    path = folder / "{id}-{version}-{}-{}-py{}.zip".format(platform, PYTHONS[python], python, **tomllib.loads(manifest))
    folder.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, manifest)
        for source in source_files():
            archive.write(source, source.relative_to(ROOT))
        for name, wheel in wheels.items():
            archive.write(wheel, name, zipfile.ZIP_STORED)
    if (size := unfinished.stat().st_size) > MAX_BYTES:
        unfinished.unlink()
        sys.exit(f"{path.name} would be {size / 1e6:.0f} MB, and the limit is {MAX_BYTES / 1e6:.0f}")
    return unfinished.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, action="append", help="default: all")
    parser.add_argument("--python", choices=PYTHONS, action="append", help="default: both")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="FOLDER")
    arguments = parser.parse_args()
    runpy.run_path(str(ROOT / "tools" / "fetch_assets.py"), run_name="__main__")
    for platform in arguments.platform or PLATFORMS:
        for python in arguments.python or PYTHONS:
            print(build(platform, python, arguments.out))


if __name__ == "__main__":
    main()
