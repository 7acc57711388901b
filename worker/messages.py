"""What Blender and the worker say to each other: two lengths, then JSON, then raw bytes.

To the worker:
    a job and its arguments, always first: see jobs.py, generation_job.py and training_jobs.py
    tuning (the fields of a Tuning): use it from the next sample on
    outputs (endpoints, online): send the tuned samples to these from now on, and to no others
    clip (the arguments of `track_file`): track it next
    calibrate: the face is neutral now
    picture, wireframe: send the next frame's preview, with or without the camera's picture
From the worker:
    sample (time; payload: its channels raw, and then tuned)
    clock (offset): `perf_counter`, which all processes share, less the source's timestamp
    profile (calibrated; payload: a Profile): it becomes the job's payload for a worker that takes over
    picture, wireframe (width, height; payload: RGBA rows, top first)
    progress (fraction)
    take (centre, clip, warning; payload: rows of a time and the channels): a picture of its faces may follow
    done (message): a clip is finished with; the message is empty unless it was refused
    opened (name, width, height): a camera or a stream has given its first picture, or its first since it dropped
    trouble (message): what is wrong with it now; empty when all is well again
    listening (host, port): what a phone or another program is to send to
    traffic (sender, rate, dropped: counts by their reason): twice a second, while it listens
    sending (to, trouble): what is wrong with an output; empty when all is well again
    cameras (names: pairs of a number and a name; backends: the names of those that were asked)
    end (message, failed; and crashed, if the process died): always last
Numbers in a payload are float64.
"""

import json
import struct
from dataclasses import dataclass
from typing import Any

_LENGTHS = struct.Struct("<II")


@dataclass(frozen=True)
class Message:
    kind: str
    fields: dict[str, Any]
    payload: bytes


def encode(kind: str, payload: bytes = b"", **fields: object) -> bytes:
    text = json.dumps([kind, fields]).encode()
    return _LENGTHS.pack(len(text), len(payload)) + text + payload


class Decoder:
    """Rebuilds messages from bytes, however they were split on the way."""

    def __init__(self) -> None:
        self._pending = bytearray()

    def feed(self, data: bytes | memoryview) -> list[Message]:
        if self._pending:
            self._pending += data
            messages, used = _whole_messages(self._pending)
            del self._pending[:used]
        else:  # the usual case, which spares a picture one copy
            messages, used = _whole_messages(data)
            self._pending += data[used:]
        return messages


def _whole_messages(data: bytes | bytearray | memoryview) -> tuple[list[Message], int]:
    """The messages at the start of `data`, and how many bytes they take."""
    messages, used = [], 0
    with memoryview(data) as view:
        while (start := used + _LENGTHS.size) <= len(view):
            text_length, payload_length = _LENGTHS.unpack_from(view, used)
            middle = start + text_length
            if middle + payload_length > len(view):
                break
            used = middle + payload_length
            kind, fields = json.loads(str(view[start:middle], "ascii"))
            messages.append(Message(kind, fields, bytes(view[middle:used])))
    return messages, used
