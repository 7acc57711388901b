"""A sample as one bundle of the Virtual Motion Capture protocol."""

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
_SHAPES = {shape[0].upper() + shape[1:]: INDEX[shape] for shape in ARKIT_SHAPES}


class VmcWriter:
    def __init__(self, vowels: bool) -> None:
        self._weights = _vrm_weights if vowels else _arkit_weights

    def packet(self, sample: Sample) -> bytes:
        gaze = np.array([sample["gaze_pitch"], sample["gaze_yaw"], 0])
        bundle = OscBundleBuilder(IMMEDIATELY)
        messages: list[tuple[str, list[str | float]]] = [(STATUS, [1]), (CLOCK, [float(sample.time)])]
        for bone, offset in OFFSETS.items():
            x, y, z, w = quaternion_of(sample.values[ANGLES] if bone == "Head" else gaze)
            messages.append((BONE, [bone, *offset, x, -y, -z, w]))  # Unity's X is to the character's right
        messages += [(WEIGHT, [name, weight]) for name, weight in self._weights(sample.values.clip(0, 1)).items()]
        for address, arguments in (*messages, (APPLY, [])):
            bundle.add_content(build_msg(address, arguments))
        return bundle.build().dgram


def _arkit_weights(values: Floats) -> dict[str, float]:
    return {name: values.item(place) for name, place in _SHAPES.items()}


def _vrm_weights(values: Floats) -> dict[str, float]:
    """By VRM 0's names. Its three blinks add up, so each eye has only what it does alone."""
    left, right = values.item(INDEX["eyeBlinkLeft"]), values.item(INDEX["eyeBlinkRight"])
    blinks = {"Blink": (both := min(left, right)), "Blink_L": left - both, "Blink_R": right - both}
    return dict(zip("AIUEO", visemes_of(values[None])[0].tolist(), strict=False)) | blinks
