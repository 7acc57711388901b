"""Build the extension: dist/face_puppet-<version>-<platform>.zip, with its wheels and networks inside."""

import argparse
import json
import runpy
import subprocess
import sys
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MANIFEST = "blender_manifest.toml"
CONTENTS = ("__init__.py", "LICENSE", "docs/credits.md", "assets", "operators", "rig", "tracking", "ui")
FOR_TOOLS_ONLY = {"assets/third_party/iris_landmark.tflite", "assets/third_party/contents.txt"}
WHEEL_CACHE = ROOT / "wheels"
BUNDLED = ("opencv-python-headless", "scipy")  # never numpy: Blender has its own
PYTHON_VERSIONS = ("3.11", "3.13")  # of Blender 4.2 to 5.0, and of 5.1 on
WHEEL_PLATFORMS = {
    "windows-x64": "win_amd64",
    "macos-arm64": "macosx_13_0_arm64",
    "linux-x64": "manylinux2014_x86_64",
}


def fetch_wheels(platform: str) -> list[Path]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pins = [pin for pin in project["dependencies"] if pin.startswith(BUNDLED)]
    folder = WHEEL_CACHE / platform / "_".join([*pins, *PYTHON_VERSIONS])
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        # The folder appears whole or not at all, even if a build is interrupted or two run at once.
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            download(pins, platform, unfinished := Path(scratch, "wheels"))
            with suppress(OSError):  # the other build was first
                unfinished.rename(folder)
    return sorted(path for path in folder.iterdir() if path.suffix == ".whl")


def download(pins: list[str], platform: str, folder: Path) -> None:
    for version in PYTHON_VERSIONS:
        target = ("--only-binary=:all:", "--platform", WHEEL_PLATFORMS[platform], "--python-version", version)
        pip = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet")
        if subprocess.run([*pip, "download", "--no-deps", *target, "--dest", folder, *pins], check=False).returncode:
            sys.exit(f"pip could not download {' and '.join(pins)} for {platform}")


def platform_manifest(platform: str, wheels: list[Path]) -> str:
    values = {"platforms": [platform], "wheels": [f"./wheels/{wheel.name}" for wheel in wheels]}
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


def build(platform: str, folder: Path) -> Path:
    wheels = fetch_wheels(platform)
    manifest = platform_manifest(platform, wheels)
    path = folder / "{id}-{version}-{platform}.zip".format(**tomllib.loads(manifest), platform=platform)
    folder.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, manifest)
        for source in source_files():
            archive.write(source, source.relative_to(ROOT))
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}", zipfile.ZIP_STORED)
    return unfinished.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=WHEEL_PLATFORMS, action="append", help="default: all")
    parser.add_argument("--out", type=Path, default=ROOT / "dist", metavar="FOLDER")
    arguments = parser.parse_args()
    runpy.run_path(str(ROOT / "tools" / "fetch_assets.py"), run_name="__main__")
    for platform in arguments.platform or WHEEL_PLATFORMS:
        print(build(platform, arguments.out))


if __name__ == "__main__":
    main()
