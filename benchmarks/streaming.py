"""Time each frame from its arrival to its packets, and look for gaps while Blender's main thread is blocked.

python benchmarks/streaming.py [CLIP...]

A clip is played in real time, as a camera. A frame has arrived when it is decoded and due. Packets go over loopback.
"""

import socket
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from pythonosc.osc_packet import OscPacket

from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.takes.network.endpoints import THIS_COMPUTER, Endpoint
from face_puppet.takes.network.vmc_writer import CLOCK
from face_puppet.takes.tuning import Tuning
from face_puppet.worker.client import Worker

BLOCKED_SECONDS, SETTLING_SECONDS, LONGEST_SECONDS = 5.0, 1.0, 30.0
TARGET_MS, LONGEST_GAP = 10.0, 0.1


def packets_of(clip: Path) -> tuple[list[tuple[float, bytes]], float]:
    """Each VMC packet with when it came, and the clock's offset. Nothing reads the worker meanwhile, as if blocked."""
    with closing(socket.socket(type=socket.SOCK_DGRAM)) as vmc, closing(socket.socket(type=socket.SOCK_DGRAM)) as phone:
        for end in (vmc, phone):
            end.bind((THIS_COMPUTER, 0))
        vmc.settimeout(3)
        outputs = {"endpoints": [Endpoint("livelink", *phone.getsockname()), Endpoint("vmc", *vmc.getsockname())]}
        source, heard = {"kind": "clip", "path": str(clip), "tracker": {}}, list[tuple[float, bytes]]()
        with closing(Worker("live", source=source, tuning=Tuning().as_json(), origin=0, outputs=outputs)) as worker:
            with suppress(TimeoutError):
                while not heard or heard[-1][0] - heard[0][0] < LONGEST_SECONDS:
                    packet = vmc.recv(1 << 16)
                    heard.append((time.perf_counter(), packet))
            return heard, min(each.fields["offset"] for each in worker.receive() if each.kind == "clock")


def measure(clip: Path) -> bool:
    heard, offset = packets_of(clip)
    clocks = (
        (each.message for each in OscPacket(packet).messages if each.message.address == CLOCK) for _, packet in heard
    )
    stamps, arrivals = np.array([next(each).params[0] for each in clocks]), np.array([when for when, _ in heard])
    settled = stamps > stamps[0] + SETTLING_SECONDS  # the face has been found
    usual, slow = np.percentile(1000 * (arrivals - offset - stamps)[settled], (50, 99))
    gap, seconds = np.diff(arrivals[settled]).max(), arrivals[-1] - arrivals[0]
    print(f"{clip.name}: median {usual:.1f} ms, 99th percentile {slow:.1f} ms")
    print(f"  longest gap {1000 * gap:.0f} ms in {seconds:.0f} s")
    return bool(slow < TARGET_MS and gap < LONGEST_GAP and seconds > BLOCKED_SECONDS)


if __name__ == "__main__":
    met = [measure(Path(clip)) for clip in sys.argv[1:] or [str(SAMPLE_CLIP)]]
    sys.exit(not all(met))
