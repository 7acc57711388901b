"""The cameras that are present, numbered as OpenCV's backend for the system numbers them. None is switched on."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Literal, NamedTuple

SYSFS, DEV = Path("/sys/class/video4linux"), Path("/dev")
SCRIPTS = {"win32": "windows.py", "darwin": "macos.py"}
SCRIPT_SECONDS = 10

Access = Literal["allowed", "denied", "undecided"]


class Device(NamedTuple):
    name: str
    access: Access


def present_cameras() -> dict[int, Device]:
    """Empty also if the system will not say."""
    script = SCRIPTS.get(sys.platform)
    return _by_script(Path(__file__).with_name(script)) if script else _by_sysfs()


def _by_sysfs() -> dict[int, Device]:
    found = {}
    for node in SYSFS.glob("video[0-9]*"):
        try:
            name, place = (node / "name").read_text(errors="replace").strip(), int((node / "index").read_text())
        except OSError:  # it was unplugged just now
            continue
        # The USB driver follows each camera's node with one that has only metadata.
        if not (place % 2 and (node / "device/driver").resolve().name == "uvcvideo"):
            maker, _, product = name.partition(": ")  # often one name twice, the second cut short
            access: Access = "allowed" if os.access(DEV / node.name, os.R_OK | os.W_OK) else "denied"
            found[int(node.name.removeprefix("video"))] = Device(maker if maker.startswith(product) else name, access)
    return dict(sorted(found.items()))


def _by_script(script: Path) -> dict[int, Device]:
    """In a process of its own, so that a driver that crashes or hangs in the listing costs only the names."""
    try:
        printed = subprocess.check_output(
            [sys.executable, "-I", script],
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=SCRIPT_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        names, access = json.loads(printed.splitlines()[-1])  # virtual cameras print greetings
    except (OSError, subprocess.SubprocessError, LookupError, ValueError):
        return {}
    return {index: Device(name, access) for index, name in enumerate(names)}
