"""Running a script in a real Blender window, under Xvfb."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress

from helpers.props import CHECKOUT

WIDTH, HEIGHT = 1280, 960
STALL_SECONDS = 60  # without a step of the script; starting Blender and installing the zip are the longest steps


@contextmanager
def virtual_display(size=(WIDTH, HEIGHT)):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{max(size[0], WIDTH)}x{HEIGHT}x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def take_wanted_screenshots(display, folder):
    for request in folder.glob("*.wanted"):
        grab = ["-f", "x11grab", "-draw_mouse", "0", "-i", display, "-frames:v", "1"]
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", *grab, request.with_suffix(".png")], check=True)
        request.unlink()


def describe_hang(process, folder):
    process.send_signal(signal.SIGUSR1)  # at which `stepping` prints Python's stacks
    time.sleep(1)
    parts = {
        "The last steps": "\n".join((folder / "steps.txt").read_text().splitlines()[-5:]),
        "Blender's log, and Python's stacks": (folder / "log.txt").read_text(),
    }
    return "Blender hung" + "".join(f"\n\n{title}:\n{text}" for title, text in parts.items())


def attend(process, display, folder, stall_seconds):
    """Until Blender exits, or its script stops taking steps."""
    steps = folder / "steps.txt"
    while process.poll() is None:
        assert time.time() - steps.stat().st_mtime < stall_seconds, describe_hang(process, folder)
        take_wanted_screenshots(display, folder)
        time.sleep(0.05)


def run_in_window(blender, script, arguments, folder, size=(WIDTH, HEIGHT), stall_seconds=STALL_SECONDS):
    """Returns what the script in Blender found, and all that Blender printed."""
    options = ["--factory-startup", "--enable-event-simulate", "--window-geometry", "0", "0", *map(str, size)]
    with virtual_display(size) as display, (folder / "log.txt").open("w") as log:
        script = ["--python", CHECKOUT / "tests/scripts" / script, "--", *arguments, folder]
        environment = os.environ | {"DISPLAY": display, "BLENDER_USER_RESOURCES": str(folder / "user")}
        environment["FACE_PUPPET_FOLDER"] = str(folder / "user" / "Face Puppet")
        (folder / "user").mkdir()
        (folder / "steps.txt").write_text("starting Blender\n")
        process = subprocess.Popen(
            [blender, *options, *script], cwd=CHECKOUT, env=environment, stdout=log, stderr=log, start_new_session=True
        )
        try:
            attend(process, display, folder, stall_seconds)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    printed = (folder / "log.txt").read_text()
    assert process.returncode == 0, printed
    return json.loads((folder / "report.json").read_text()), printed
