"""The arithmetic from a take's values to a character's properties, for all frames at once.

All of it starts from the signals: a link's sources, then the head's and the gaze's rotation vectors in the take's axes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...support.arrays import Floats
from ...takes.channels import ANGLES, mirrored
from ...takes.columns import COLUMNS, to_columns
from ...takes.visemes import visemes_of
from ..mapping.sources import ALWAYS, SOURCE_INDEX, SOURCES
from ..properties import Property
from . import rotations

Curves = Iterator[tuple[Property, Floats]]  # each is (frames,), or (frames, components) for a vector
WIDTH = len(SOURCES) + 6
VISEME_SIGNALS = slice(len(COLUMNS), SOURCE_INDEX[ALWAYS])
AT_REST = np.eye(WIDTH)[[SOURCE_INDEX[ALWAYS]]]  # (1, signals)
HEAD_TURN, GAZE_TURN = np.eye(WIDTH)[-6:-3], np.eye(WIDTH)[-3:]  # (3, signals) weights that pick each rotation vector
_GAZE_ANGLES = [SOURCE_INDEX["gaze_pitch"], SOURCE_INDEX["gaze_yaw"]]


def signals_of(values: Floats, reflected: bool, stretch: Floats | None, with_visemes: bool = True) -> Floats:
    """(frames, signals). A mirrored or stretched object is given what will look right in the world."""
    signals = AT_REST.repeat(len(values), axis=0)
    signals[:, : len(COLUMNS)] = to_columns(mirrored(values) if reflected else values)
    if with_visemes:
        signals[:, VISEME_SIGNALS] = visemes_of(values)
    if len(values) == 1 and stretch is None:  # a live pose: on one row, numpy's calls cost five times Blender's
        row = signals[0].tolist()
        head, gaze = row[ANGLES], [*(row[index] for index in _GAZE_ANGLES), 0]
        signals[0, -6:] = *rotations.vector_of(head), *rotations.vector_of(gaze)
        return signals
    angles = np.zeros((len(values), 2, 3))
    angles[:, 0], angles[:, 1, :2] = signals[:, ANGLES], signals[:, _GAZE_ANGLES]
    turns = rotations.from_angles(angles.reshape(-1, 3))
    if stretch is not None:
        turns = rotations.seen_through(turns, stretch)
    signals[:, -6:] = rotations.to_vectors(turns).reshape(-1, 6)
    return signals


class Drive(Protocol):
    def curves(self, signals: Floats) -> Curves: ...


@dataclass(frozen=True)
class ValueDrive:
    """One data-block's shape keys or custom properties."""

    targets: tuple[Property, ...]
    weights: Floats  # (targets, signals)
    limits: Floats  # (targets, 2)

    def values(self, signals: Floats) -> Floats:
        """(targets, frames)."""
        return np.minimum(np.maximum(self.weights @ signals.T, self.limits[:, :1]), self.limits[:, 1:])

    def curves(self, signals: Floats) -> Curves:
        return zip(self.targets, self.values(signals), strict=True)


@dataclass(frozen=True)
class TurnDrive:
    target: Property
    mode: str  # the bone's rotation mode
    weights: Floats  # (3, signals), giving a rotation vector in the bone's axes at rest
    base: Floats | None = None  # the quaternion that it starts from

    def curves(self, signals: Floats) -> Curves:
        turns = rotations.from_vectors(signals @ self.weights.T)
        turns = turns if self.base is None else rotations.multiply(turns, self.base)
        yield self.target, rotations.in_mode(turns, self.mode)


@dataclass(frozen=True)
class Swing:
    """A movement around a pivot."""

    weights: Floats  # (3, signals), giving a rotation vector
    arm: Floats  # from the pivot


@dataclass(frozen=True)
class ObjectDrive:
    """Turns an object about pivots, one after the other, and slides it. All is in the space of its location."""

    rotation: Property | None  # its deltas, of which one may never change
    location: Property | None
    mode: str
    turns: tuple[
        tuple[Floats, Floats], ...
    ]  # (3, signals) weights for a rotation vector, and the pivot from its origin
    slide: Floats  # (3, signals)
    own_rotation: Floats  # the user's own deltas
    own_location: Floats

    def curves(self, signals: Floats) -> Curves:
        rotation, shift = np.tile(self.own_rotation, (len(signals), 1)), np.zeros((len(signals), 3))
        for weights, pivot in self.turns:
            turn = rotations.from_vectors(signals @ weights.T)
            rotation, shift = rotations.multiply(turn, rotation), pivot + rotations.rotate(turn, shift - pivot)
        if self.rotation:
            yield self.rotation, rotations.in_mode(rotation, self.mode)
        if self.location:
            yield self.location, self.own_location + shift + signals @ self.slide.T


@dataclass(frozen=True)
class MoveDrive:
    target: Property
    weights: Floats  # (3, signals), in the axes of the location
    swings: tuple[Swing, ...] = ()
    base: Floats | float = 0.0

    def curves(self, signals: Floats) -> Curves:
        locations = self.base + signals @ self.weights.T
        for swing in self.swings:
            locations += rotations.rotate(rotations.from_vectors(signals @ swing.weights.T), swing.arm) - swing.arm
        yield self.target, locations
