"""The other end of a connection. It is always on this computer."""

import socket
import struct
from contextlib import closing, contextmanager, suppress
from itertools import cycle, takewhile
from threading import Event, Thread

import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg
from pythonosc.osc_packet import OscPacket

HERE = "127.0.0.1"
JAW_SLOT = 17


@contextmanager
def loopback(port=0):
    with closing(socket.socket(socket.AF_INET, socket.SOCK_DGRAM)) as end:
        end.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
        end.bind((HERE, port))
        end.setblocking(False)
        yield end


def port_of(end):
    return end.getsockname()[1]


def free_port():
    with loopback() as end:
        return port_of(end)


def arrived(end):
    packets = []
    with suppress(BlockingIOError):
        while True:
            packets.append(end.recv(1 << 16))
    return packets


def real_packets(shared):
    return list(map(bytes.fromhex, (shared / "data/formats/livelink_packets.hex").read_text().split()))


@contextmanager
def replaying(packets):
    """Sixty a second, again and again, to the port that it yields."""
    port, done = free_port(), Event()

    def send():
        with loopback() as phone:
            for packet in takewhile(lambda _: not done.wait(1 / 60), cycle(packets)):
                phone.sendto(packet, (HERE, port))

    (thread := Thread(target=send)).start()
    try:
        yield port
    finally:
        done.set()
        thread.join()


def slots_of(packet):
    return np.frombuffer(packet[-61 * 4 :], ">f4")


def phone_packet(frame, jaw=0.0, rate=(60, 1), has_face=True):
    slots = [jaw * (slot == JAW_SLOT) for slot in range(61)]
    head = b"\6" + struct.pack(">i2si4sifii", 2, b"id", 4, b"Anna", frame, 0, *rate)
    return head + struct.pack(">B61f", 61, *slots) * has_face


def bundle(*messages):
    builder = OscBundleBuilder(IMMEDIATELY)
    for address, *arguments in messages:
        builder.add_content(build_msg(f"/VMC/Ext/{address}", arguments))
    return builder.build().dgram


def vmc_in(packet):
    """Its weights, and its bones' quaternions, as python-osc reads them."""
    messages = [each.message for each in OscPacket(packet).messages]
    assert messages[-1].address == "/VMC/Ext/Blend/Apply"
    weights = dict(each.params for each in messages if each.address == "/VMC/Ext/Blend/Val")
    return weights, {each.params[0]: each.params[4:] for each in messages if each.address == "/VMC/Ext/Bone/Pos"}
