"""Install each supported Blender's library in an environment of its own, for tests/test_versions.py.

Each gets the numpy of that release, and neither OpenCV nor scipy, so that the zip's wheels are the ones that run.
"""

import os
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / ".venv" / "blenders"
RELEASES = {"4.2": ("3.11", "1.24"), "4.5": ("3.11", "1.26"), "5.2": ("3.13", "2.3")}  # each one's Python and numpy
STAMP = "installed"


def python_of(release: str) -> Path:
    return FOLDER / release / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def is_installed(release: str) -> bool:
    return (FOLDER / release / STAMP).exists() and python_of(release).exists()


def install(release: str) -> str:
    """Returns why it failed, if it did."""
    python, numpy = RELEASES[release]
    launcher = ["py", f"-{python}"] if os.name == "nt" else [f"python{python}"]
    try:
        subprocess.run([*launcher, "-m", "venv", "--clear", FOLDER / release], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        return f"Blender {release} needs Python {python}, and `{' '.join(launcher)} -m venv` does not work here"
    options = ["--quiet", "--disable-pip-version-check", "--no-compile", f"bpy=={release}.*", f"numpy=={numpy}.*"]
    if subprocess.run([python_of(release), "-m", "pip", "install", *options], check=False).returncode:
        return f"pip could not install bpy {release}"
    (FOLDER / release / STAMP).touch()
    return ""


def main() -> None:
    failures = []
    for release in RELEASES:
        if not is_installed(release):
            print(f"Installing Blender {release} into {FOLDER}; this downloads about 400 MB", flush=True)
            failures.append(install(release))
    sys.exit("\n".join(filter(None, failures)) or None)


if __name__ == "__main__":
    main()
