"""Live Link Face's datagrams, in the app's ARKit mode. They are big-endian, and each is one frame."""

import struct
import time
import uuid

import numpy as np

from ...support.arrays import Floats
from ..columns import from_columns
from ..formats.live_link import ANGLE_COLUMNS, SLOT_SHAPES, channels_from_angles, to_slots
from ..take import NO_FACE, Sample
from .packets import LARGEST_VALUE, BadPacketError, Received

VERSION, SLOTS, RATE, LARGEST = 6, 61, 60, 1024
SUBJECT = b"FacePuppet"
DEVICE = str(uuid.uuid5(uuid.NAMESPACE_OID, SUBJECT.decode())).upper().encode()  # some receivers need 36 characters
# Programs that are built on PyLiveLinkFace always send this fraction, with a frame that is right only to the second.
(FALSE_FRACTION,) = struct.unpack(">f", struct.pack(">i", 1056060032))
_LENGTH, _CLOCK = struct.Struct(">i"), struct.Struct(">ifii")


class LiveLinkWriter:
    def __init__(self) -> None:
        self._shift: float | None = None  # to the time of day, which is the app's timecode

    def packet(self, sample: Sample) -> bytes:
        if self._shift is None:
            self._shift = (time.time() + time.localtime().tm_gmtoff) % 86400 - sample.time
        frame, fraction = divmod((sample.time + self._shift) * RATE, 1)
        names = b"".join(_LENGTH.pack(len(text)) + text for text in (DEVICE, SUBJECT))
        slots = to_slots(sample.values[None]).astype(">f4").tobytes()
        return bytes([VERSION]) + names + _CLOCK.pack(int(frame), fraction, RATE, 1) + bytes([SLOTS]) + slots


class LiveLinkReader:
    def __init__(self) -> None:
        self.name = ""  # the subject of the last good packet

    def read(self, packet: bytes) -> list[Received]:
        if not 0 < len(packet) <= LARGEST or packet[0] != VERSION:
            raise BadPacketError
        try:
            subject, rest = _text(_text(packet[1:])[1])
            frame, fraction, numerator, denominator = _CLOCK.unpack_from(rest)
        except (struct.error, UnicodeDecodeError) as error:
            raise BadPacketError from error
        body = rest[_CLOCK.size :]  # which is empty while the phone sees no face
        if not abs(fraction) <= LARGEST_VALUE or (body and (body[0], len(body)) != (SLOTS, 1 + 4 * SLOTS)):
            raise BadPacketError
        values, self.name = _values(body[1:]) if body else NO_FACE, subject
        has_clock = min(numerator, denominator) > 0 and fraction != FALSE_FRACTION
        return [Received((frame + fraction) * denominator / numerator if has_clock else None, values)]


def _text(data: bytes) -> tuple[str, bytes]:
    """The text at the start, and all after it."""
    end = _LENGTH.size + _LENGTH.unpack_from(data)[0]
    if not _LENGTH.size <= end <= len(data):
        raise BadPacketError
    return data[_LENGTH.size : end].decode(), data[end:]


def _values(data: bytes) -> Floats:
    slots = np.array(struct.unpack(f">{SLOTS}f", data))[:, None]
    if not (abs(slots) <= LARGEST_VALUE).all():
        raise BadPacketError
    shapes = dict(zip(SLOT_SHAPES, slots.clip(0, 1), strict=False))
    angles = channels_from_angles(dict(zip(ANGLE_COLUMNS, slots[len(SLOT_SHAPES) :], strict=True)))
    values: Floats = from_columns(shapes | angles, 1)[0]
    return values
