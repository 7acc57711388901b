"""Blender's end of the worker. Nothing here waits, starts a thread or loads OpenCV."""

import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from ..support.arrays import Image
from ..support.environment import DECODER_LIMITS, LIBRARY_ENVIRONMENT
from ..support.errors import PuppetError
from ..support.libraries import ROOT
from ..takes.channels import NAMES
from ..takes.take import Sample, Take
from .messages import Decoder, Message, encode

BUFFER_BYTES = 1 << 20  # room for a whole preview picture
START_SECONDS, EXIT_SECONDS = 20.0, 0.5
CRASHED = "The tracker stopped unexpectedly"


class Worker:
    """A process that does one job. Its last message is always `end`, even if it crashes."""

    def __init__(self, job: str, payload: bytes = b"", /, **fields: object) -> None:
        self._socket, self._far_end = _socket_pair()
        try:
            self.process = _spawn(self._far_end)
        except OSError as error:
            self._close_sockets()
            raise PuppetError(f"{sys.executable}: the tracker cannot be started: {error.strerror}") from error
        self._buffer = memoryview(bytearray(BUFFER_BYTES))
        self._decoder = Decoder()
        self._ended = False
        self._socket.settimeout(START_SECONDS)  # which only a payload that is larger than the buffer waits for
        self.send(job, payload, **fields)
        self._socket.setblocking(False)

    def send(self, kind: str, payload: bytes = b"", /, **fields: object) -> None:
        with suppress(OSError):  # `receive` reports a dead worker
            self._socket.sendall(encode(kind, payload, **fields))

    def receive(self) -> list[Message]:
        """The messages that have arrived since the last call."""
        if self._ended:
            return []
        messages = self._read()
        if not messages and self.process.poll() is not None:
            messages = [*self._read(), _crash_report()]  # it may have spoken just before it died
        for count, message in enumerate(messages, 1):
            if message.kind == "end":
                self._ended = True
                return messages[:count]
        return messages

    def close(self) -> None:
        self._ended = True
        self._close_sockets()
        self.process.kill()
        with suppress(subprocess.TimeoutExpired):  # a camera driver can hold on to a killed process
            self.process.wait(EXIT_SECONDS)

    def _read(self) -> list[Message]:
        messages: list[Message] = []
        with suppress(OSError):  # usually BlockingIOError: nothing more for now
            while size := self._socket.recv_into(self._buffer):
                messages += self._decoder.feed(self._buffer[:size])
        return messages

    def _close_sockets(self) -> None:
        self._socket.close()
        # Held until now, since Windows throws away unread samples when the last holder of an end dies.
        self._far_end.close()


def picture_in(message: Message) -> Image:
    """(height, width, 4) RGBA."""
    return np.frombuffer(message.payload, np.uint8).reshape(message.fields["height"], message.fields["width"], 4)


def take_as_payload(take: Take) -> bytes:
    return np.column_stack([take.times, take.values]).astype(np.float64).tobytes()


def take_in_payload(payload: bytes) -> Take:
    table = np.frombuffer(payload).reshape(-1, 1 + len(NAMES))
    return Take(table[:, 0], table[:, 1:])


def samples_in(message: Message) -> tuple[Sample, Sample]:
    """Raw, and tuned."""
    raw, tuned = np.frombuffer(message.payload).reshape(2, -1)
    return Sample(message.fields["time"], raw), Sample(message.fields["time"], tuned)


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    """Sockets, because Python 3.11 cannot read a pipe on Windows without blocking."""
    pair = socket.socketpair()
    for end in pair:
        end.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER_BYTES)
        if sys.platform == "win32":  # there the pair is TCP, which would hold small messages back
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return pair


def _crash_report() -> Message:
    text = CRASHED
    if sys.platform == "darwin":
        text += ". If it was opening a camera, macOS may have refused it: start a Blender before 5.1 from Terminal"
    return Message("end", {"message": text, "failed": True, "crashed": True}, b"")


def _spawn(far_end: socket.socket) -> subprocess.Popen[bytes]:
    # Blender ignores the user's PYTHON variables and finds the bundled wheels on its own path; so must the worker.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    environment |= LIBRARY_ENVIRONMENT | DECODER_LIMITS
    environment |= {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, "-P", "-s", str(ROOT / "worker" / "launch.py")]
    if sys.platform == "win32":
        if sys.prefix != sys.base_prefix:  # a virtual environment's launcher would get the socket instead
            command[0] = str(Path(sys.base_prefix, "python.exe"))
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, creationflags=subprocess.CREATE_NO_WINDOW
        )
        assert process.stdin
        with process.stdin:
            process.stdin.write(far_end.share(process.pid))
        return process
    return subprocess.Popen(command, env=environment, stdin=far_end.fileno(), start_new_session=True)
