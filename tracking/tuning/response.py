"""How far the character goes for a movement of the performer's."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..channels import CHANNELS, INDEX, NAMES
from ..take import joined
from .columns import FOLLOWERS, full_scale

WIDEST_DEAD_ZONE = 0.9  # of the full scale
WIDEST_LIMIT = 180.0  # degrees or centimetres


class Response(NamedTuple):
    """One channel's. The dead zone and the limits are in the channel's own unit."""

    enabled: bool = True
    gain: float = 1.0
    dead_zone: float = 0.0
    curve: float = 1.0  # an exponent: above 1 small movements shrink, below 1 they grow, and a full one is unchanged
    low: float = -math.inf
    high: float = math.inf

    def reach(self, values: Floats, scale: float) -> Floats:
        """How far beyond the dead zone, from 0 to 1 at the full scale."""
        dead = min(self.dead_zone, WIDEST_DEAD_ZONE * scale)
        beyond: Floats = np.maximum(abs(values) - dead, 0) / (scale - dead)
        return beyond

    def apply(self, values: Floats, scale: float) -> Floats:
        if not self.enabled:
            return np.zeros_like(values)
        size = (self.reach(values, scale) * abs(self.gain)) ** self.curve * scale
        limited: Floats = np.minimum(np.maximum(size * np.sign(values * self.gain), self.low), self.high)
        return limited


def respond(values: Floats, responses: Mapping[str, Response]) -> Floats:
    """(frames, columns) values, each channel through its response. A take's own shapes follow their channel's."""
    if not responses:
        return values
    shown = values.copy()
    for name, response in responses.items():
        scale = full_scale(name)
        shown[:, INDEX[name]] = response.apply(values[:, INDEX[name]], scale)
        if values.shape[1] > len(NAMES):
            for column, gain in FOLLOWERS[name]:
                shown[:, column] = (response.apply(values[:, column] / gain, scale) * gain).clip(0, 1)
    return joined(shown)


def untouched(name: str) -> Response:
    """What a channel's controls start at: an expression is limited to its full shape, and other channels hardly."""
    channel = CHANNELS[INDEX[name]]
    return Response(low=channel.low, high=1) if channel.high == 1 else Response(low=-WIDEST_LIMIT, high=WIDEST_LIMIT)
