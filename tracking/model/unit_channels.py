"""Which channels a wireframe's animation units move. A unit is named as a channel, or as one of the papers' units."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ...support.arrays import Bools, Floats
from ...takes.channels import CHANNELS, INDEX
from ...takes.columns import from_columns
from ...takes.lips import GAP
from ...takes.units import netted

# mouthClose only undoes jawOpen, so it is no unit of its own, and can never exceed it.
SEALED_JAW = "jaw_drop_sealed"
# The units that have neither kind of name. Smile and frown are not mirror images, so they are fitted apart.
MIXED_UNITS = {
    SEALED_JAW: {"jawOpen": 1.0, "mouthClose": -GAP[INDEX["jawOpen"]] / GAP[INDEX["mouthClose"]]},
    "chin_raiser": {"mouthShrugLower": 1.0, "mouthShrugUpper": 1.0},
    "smile_left": {"mouthSmileLeft": 1.0},
    "smile_right": {"mouthSmileRight": 1.0},
    "frown_left": {"mouthFrownLeft": 1.0},
    "frown_right": {"mouthFrownRight": 1.0},
    "mouth_shift_left": {"mouthLeft": 1.0},
    "mouth_shift_right": {"mouthRight": 1.0},
}
# The bundled wireframe's: one for each shape that moves the skin.
FACE_UNITS = tuple(
    SEALED_JAW if channel.name == "mouthClose" else channel.name
    for channel in CHANNELS
    if channel.region in ("brows", "mouth") and channel.tracked
)


def unit_shapes(names: Sequence[str]) -> Floats:
    """(units, channels) the sample for 1 of each. One that names no channel only spares the others blame."""
    return np.concatenate([_sample(name) for name in names])


@cache
def _sample(unit: str) -> Floats:
    return from_columns({name: np.full(1, part) for name, part in MIXED_UNITS.get(unit, {unit: 1.0}).items()}, 1)


def unit_changes(names: Sequence[str]) -> Floats:
    """(channels, units) the same, netted."""
    return netted(unit_shapes(names)).T


def moves_brows(names: Sequence[str]) -> Bools:
    """(units,) The others move the mouth."""
    return np.asarray(unit_changes(names)[[channel.region == "brows" for channel in CHANNELS]].any(axis=0))


def unit_gaps(names: Sequence[str]) -> Floats:
    """(units,) the millimetres that each adds to the gap between the reference head's lips."""
    return unit_shapes(names) @ GAP
