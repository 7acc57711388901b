"""`face-puppet stream`, over loopback."""

import subprocess
import sys
import time

import numpy as np
import pytest
from pylivelinkface import FaceBlendShape, PyLiveLinkFace

from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.takes.formats.take_csv import read_take, write_take
from helpers.network import HERE, arrived, free_port, loopback, port_of, vmc_in
from helpers.props import make_take

pytestmark = pytest.mark.slow


def stream(*arguments):
    command = [sys.executable, "-m", "face_puppet.cli", "stream", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def test_a_take_goes_to_both_protocols_at_once(tmp_path):
    write_take(make_take(np.arange(10) / 30, blink_left=1), tmp_path / "wink.csv")
    with loopback() as vmc, loopback() as unreal:
        outputs = ["--to", f"vmc://{HERE}:{port_of(vmc)}", "--to", f"livelink://localhost:{port_of(unreal)}"]
        with stream(tmp_path / "wink.csv", *outputs, "--mirror") as process:
            assert process.wait(60) == 0
        assert [vmc_in(packet)[0]["EyeBlinkRight"] for packet in arrived(vmc)] == [1] * 10
        assert PyLiveLinkFace.decode(arrived(unreal)[-1])[1].get_blendshape(FaceBlendShape.EyeBlinkRight) == 1


def test_a_clip_is_recorded_for_so_many_seconds(tmp_path):
    with stream(SAMPLE_CLIP, "--record", tmp_path / "take.csv", "--seconds", 1) as process:
        assert process.wait(60) == 0
    assert read_take(tmp_path / "take.csv").seconds == pytest.approx(0.9, abs=0.15)


def test_what_another_program_sends_is_recorded_even_if_the_command_is_ended(tmp_path):
    port, face = free_port(), PyLiveLinkFace()
    face.set_blendshape(FaceBlendShape.JawOpen, 0.5, no_filter=True)
    with stream(f"livelink://{HERE}:{port}", "--record", tmp_path / "take.csv") as process, loopback() as phone:
        try:
            assert process.stdout.readline() == f"Listening at {HERE}, port {port}\n"
            began = time.monotonic()
            while (seconds := time.monotonic() - began) < 1.5:
                phone.sendto(face.encode(), (HERE, port))
                time.sleep(1 / 60)
        finally:
            process.terminate()
        assert f"Receiving from {face.name} at {HERE}" in process.stdout.read()
    take = read_take(tmp_path / "take.csv")
    assert set(take["jaw_drop"][take.tracked]) == {0.5}
    assert take.seconds == pytest.approx(seconds, abs=0.4)
