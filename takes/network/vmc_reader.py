"""Faces from the Virtual Motion Capture protocol. Its weights and bones are held until they are sent again."""

import struct
from collections.abc import Iterator
from typing import Any

import numpy as np
from pythonosc.osc_bundle import OscBundle
from pythonosc.osc_message import OscMessage, ParseError

from ...support.arrays import Floats
from ..angles import angles_of, rotation_of_quaternion
from ..channels import ANGLES, NAMES
from ..columns import ARKIT_SHAPES, from_columns
from ..take import NO_FACE
from ..units import LOOK_SHAPES
from .packets import LARGEST_VALUE, BadPacketError, Received
from .vmc_writer import APPLY, BONE, CLOCK, STATUS, WEIGHT

LARGEST, DEEPEST = 32768, 8  # bytes in a datagram, and bundles within each other
BONES = ("Neck", "Head", "LeftEye", "RightEye")
_BUNDLE_HEADER, _SIZE = 16, struct.Struct(">i")
_SHAPES = {shape.lower(): shape for shape in ARKIT_SHAPES}


def _both(**weights: float) -> dict[str, float]:
    return {stem + side: weight for stem, weight in weights.items() for side in ("Left", "Right")}


# VRM 0's and VRM 1's names in small letters, and the shapes that look like each.
_LIKENESSES: dict[str, dict[str, float]] = {
    "a aa": {"jawOpen": 0.6},
    "i ih": {"jawOpen": 0.1} | _both(mouthStretch=0.4, mouthLowerDown=0.3),
    "u ou": {"jawOpen": 0.1, "mouthPucker": 0.8},
    "e ee": {"jawOpen": 0.3} | _both(mouthStretch=0.4, mouthLowerDown=0.2),
    "o oh": {"jawOpen": 0.35, "mouthFunnel": 0.6, "mouthPucker": 0.3},
    "blink": _both(eyeBlink=1),
    "blink_l blinkleft": {"eyeBlinkLeft": 1},
    "blink_r blinkright": {"eyeBlinkRight": 1},
    "joy happy": _both(mouthSmile=0.8, cheekSquint=0.5),
    "fun relaxed": _both(mouthSmile=0.4),
    "angry": _both(browDown=0.8),
    "sorrow sad": {"browInnerUp": 0.7} | _both(mouthFrown=0.6),
    "lookup": _both(eyeLookUp=1),
    "lookdown": _both(eyeLookDown=1),
    "lookleft": {"eyeLookOutLeft": 1, "eyeLookInRight": 1},
    "lookright": {"eyeLookInLeft": 1, "eyeLookOutRight": 1},
}
_PRESETS = {name: shapes for names, shapes in _LIKENESSES.items() for name in names.split()}


class VmcReader:
    name = ""  # the protocol gives a sender none

    def __init__(self) -> None:
        self._shapes: dict[str, float] = {}
        self._presets: dict[str, float] = {}
        self._bones = dict.fromkeys(BONES, np.eye(3))
        self._stamp: float | None = None
        self._applies = self._has_shapes = self._lost = False

    def read(self, packet: bytes) -> list[Received]:
        """A bad packet changes nothing. Of a sender that has bones alone, each turn of the head is a frame."""
        if len(packet) > LARGEST:
            raise BadPacketError
        messages = list(_messages(packet))
        if not any(address.startswith("/VMC/") for address, _ in messages) or not all(
            _is_possible(*each) for each in messages
        ):
            raise BadPacketError
        frames, due = [], False
        last_apply = max((place for place, (address, _) in enumerate(messages) if address == APPLY), default=-1)
        for place, (address, arguments) in enumerate(messages):
            self._applies |= address == APPLY
            due |= place == last_apply or (not self._applies and address == BONE and arguments[:1] == ["Head"])
            self._hear(address, arguments)
            if address == APPLY and place < last_apply:
                frames.append(self._frame())
        return [*frames, self._frame()] if due else frames  # the clock or a bone may follow Apply in its bundle

    def _hear(self, address: str, arguments: list[Any]) -> None:
        kinds = "".join(
            "s" if isinstance(each, str) else "n" if type(each) in {int, float} else "?" for each in arguments
        )
        if address == WEIGHT and kinds.startswith("sn"):
            name, weight = arguments[0].lower(), min(max(arguments[1], 0), 1)
            if name in _SHAPES:
                self._shapes[_SHAPES[name]] = weight
                self._has_shapes |= weight > 0
            elif name in _PRESETS:
                self._presets[name] = weight
        elif address == BONE and kinds.startswith("snnnnnnn") and arguments[0] in BONES:
            x, y, z, w = arguments[4:8]
            if x * x + y * y + z * z + w * w > 1e-6:
                self._bones[arguments[0]] = rotation_of_quaternion(x, -y, -z, w)
        elif address == CLOCK and kinds.startswith("n"):
            self._stamp = float(arguments[0])
        elif address == STATUS:
            self._lost = kinds == "nnnn" and not arguments[3]

    def _frame(self) -> Received:
        stamp, self._stamp = self._stamp, None
        return Received(stamp, NO_FACE if self._lost else self._values())

    def _values(self) -> Floats:
        """A sender of the 52 shapes may send presets too, which would move the face twice."""
        given, bones = dict(self._shapes) if self._has_shapes else {}, self._bones
        for name, weight in () if self._has_shapes else self._presets.items():
            given |= {shape: min(given.get(shape, 0) + weight * share, 1) for shape, share in _PRESETS[name].items()}
        given |= dict(zip(NAMES[ANGLES], angles_of(bones["Neck"] @ bones["Head"]), strict=True))
        if not any(given.get(shape) for shape in LOOK_SHAPES):
            given = {name: value for name, value in given.items() if name not in LOOK_SHAPES}
            given["gaze_pitch"], given["gaze_yaw"], _ = np.mean([angles_of(bones[eye]) for eye in BONES[2:]], axis=0)
        values: Floats = from_columns({name: np.array([value]) for name, value in given.items()}, 1)[0]
        return values


def _is_possible(address: str, arguments: list[Any]) -> bool:
    numbers = (abs(each) for each in arguments if type(each) in {int, float})
    return all(number <= (1e12 if address == CLOCK else LARGEST_VALUE) for number in numbers) or not (
        address in {WEIGHT, CLOCK} or (address == BONE and arguments[0] in BONES)
    )


def _messages(packet: bytes, depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    """Bundles are walked here, since the library's own reader never ends on an element of negative size."""
    if not OscBundle.dgram_is_bundle(packet):
        try:
            message = OscMessage(packet)
        except (ParseError, ArithmeticError, LookupError, ValueError) as error:
            raise BadPacketError from error
        yield message.address, message.params
        return
    start = _BUNDLE_HEADER
    while start < len(packet):
        size = _SIZE.unpack_from(packet, start)[0] if start + _SIZE.size <= len(packet) else 0
        start += _SIZE.size
        if not 0 < size <= len(packet) - start or depth == DEEPEST:
            raise BadPacketError
        yield from _messages(packet[start : start + size], depth + 1)
        start += size
