"""What the two protocols' readers have in common."""

from typing import NamedTuple

from ...support.arrays import Floats

LARGEST_VALUE = 100.0  # far beyond any weight, any angle in radians, and any bone's place in metres


class BadPacketError(Exception):
    """It is malformed, too large, or holds an impossible number."""


class Received(NamedTuple):
    """One moment of a face."""

    stamp: float | None  # seconds by the sender's clock, if it has one
    values: Floats  # (channels,) NaN if the sender has lost the face
