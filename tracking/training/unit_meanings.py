"""What an animation unit means, told by the channels that it moves, since each wireframe names its own."""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from ...support.arrays import Bools
from ...takes.channels import CHANNELS, INDEX, NAMES
from ..model.unit_channels import unit_shapes


@cache
def channels_of(unit: str) -> frozenset[str]:
    return frozenset(NAMES[index] for index in np.flatnonzero(unit_shapes([unit])[0]))


def units_within(units: Sequence[str], channels: Collection[str]) -> Bools:
    """(units,) those that move some of these channels, and no other."""
    return np.array([bool(moved) and moved.issubset(channels) for moved in map(channels_of, units)], bool)


def unit_label(unit: str) -> str:
    return CHANNELS[INDEX[unit]].caption if unit in INDEX else unit.replace("_", " ").title()


def unit_rank(unit: str) -> int:
    """Its place in the order of the panels' channels, which keeps each part of the face together."""
    return min((INDEX[channel] for channel in channels_of(unit)), default=len(CHANNELS))
