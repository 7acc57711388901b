"""A sample as one bundle of the Virtual Motion Capture protocol."""

from typing import Any

import numpy as np
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg

from ...support.arrays import Floats
from ..angles import quaternion_of
from ..channels import ANGLES, INDEX
from ..columns import ARKIT_SHAPES
from ..take import Sample
from ..visemes import visemes_of

BONE, WEIGHT, APPLY, CLOCK, STATUS = (
    f"/VMC/Ext/{name}" for name in ("Bone/Pos", "Blend/Val", "Blend/Apply", "T", "OK")
)
# Metres from each bone's parent on an average adult, since zeros would collapse the head of a receiver that uses them.
OFFSETS = {"Head": (0.0, 0.08, 0.01), "LeftEye": (-0.03, 0.06, 0.07), "RightEye": (0.03, 0.06, 0.07)}
_BLANK = -1.0  # whose bytes no text or size in the bundle has
_SHAPES = {shape[0].upper() + shape[1:]: INDEX[shape] for shape in ARKIT_SHAPES}


class VmcWriter:
    """The library lays the bundle out once, which takes it a millisecond. Each packet then only has its numbers set."""

    def __init__(self, vowels: bool) -> None:
        self._weights = _vrm_weights if vowels else _arkit_weights
        messages: list[tuple[str, list[Any]]] = [(STATUS, [1]), (CLOCK, [_BLANK])]
        messages += [(BONE, [bone, *offset, *[_BLANK] * 4]) for bone, offset in OFFSETS.items()]
        messages += [(WEIGHT, [name, _BLANK]) for name in self._weights(np.zeros(len(INDEX)))]
        bundle = OscBundleBuilder(IMMEDIATELY)
        for address, arguments in (*messages, (APPLY, [])):
            bundle.add_content(build_msg(address, arguments))
        self._words = np.frombuffer(bundle.build().dgram, ">f4").copy()
        self._blanks = np.flatnonzero(self._words == _BLANK)

    def packet(self, sample: Sample) -> bytes:
        gaze = np.array([sample["gaze_pitch"], sample["gaze_yaw"], 0])
        turns = map(quaternion_of, (sample.values[ANGLES], gaze, gaze))
        bones = (part for x, y, z, w in turns for part in (x, -y, -z, w))  # Unity's X is to the character's right
        self._words[self._blanks] = [sample.time, *bones, *self._weights(sample.values.clip(0, 1)).values()]
        return self._words.tobytes()


def _arkit_weights(values: Floats) -> dict[str, float]:
    return {name: values.item(place) for name, place in _SHAPES.items()}


def _vrm_weights(values: Floats) -> dict[str, float]:
    """By VRM 0's names. Its three blinks add up, so each eye has only what it does alone."""
    left, right = values.item(INDEX["eyeBlinkLeft"]), values.item(INDEX["eyeBlinkRight"])
    blinks = {"Blink": (both := min(left, right)), "Blink_L": left - both, "Blink_R": right - both}
    return dict(zip("AIUEO", visemes_of(values[None])[0].tolist(), strict=False)) | blinks
