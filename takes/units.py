"""The papers' units, such as `jaw_drop`. A sample does not hold them: each is a view of its shapes.

Files, mappings and settings store these names, so they may not change.
"""

from dataclasses import dataclass

import numpy as np

from ..support.arrays import Bools, Floats
from .channels import FULL_GAZE, INDEX, NAMES, POSE, TRACKED


@dataclass(frozen=True)
class Unit:
    """The mean of its shapes, less that of their opposites."""

    name: str
    shapes: tuple[str, ...]
    opposites: tuple[str, ...] = ()  # one for each shape
    full: float = 1.0  # its value when the shapes are full
    sides: tuple[str, ...] = ()  # the left and right units that it is the mean of, if there are such
    followers: tuple[str, ...] = ()  # other shapes that must be tuned with it

    @property
    def both_ways(self) -> tuple[str, ...]:
        return self.shapes + self.opposites


def both_sides(stem: str) -> tuple[str, str]:
    return f"{stem}Left", f"{stem}Right"


def _mean(name: str, shape: str, opposite: str = "") -> Unit:
    return Unit(
        name, both_sides(shape), both_sides(opposite) if opposite else (), sides=(f"{name}_left", f"{name}_right")
    )


# In the order of their columns in a file. The gaze is a channel itself, and its entries tie the eyeLook shapes to it.
UNITS = {
    unit.name: unit
    for unit in (
        Unit("upper_lip_raiser", both_sides("mouthUpperUp")),
        Unit("jaw_drop", ("jawOpen",), followers=("mouthClose",)),  # or the lips would overlap
        Unit("mouth_stretch", both_sides("mouthStretch")),
        _mean("lip_corner_depressor", "mouthFrown", "mouthSmile"),
        _mean("brow_lowerer", "browDown"),
        _mean("outer_brow_raiser", "browOuterUp"),
        Unit("inner_brow_raiser", ("browInnerUp",)),
        Unit("blink_left", ("eyeBlinkLeft",)),
        Unit("blink_right", ("eyeBlinkRight",)),
        Unit("pucker", ("mouthPucker",)),
        Unit("gaze_yaw", ("eyeLookOutLeft", "eyeLookInRight"), ("eyeLookInLeft", "eyeLookOutRight"), FULL_GAZE),
        Unit("gaze_pitch", both_sides("eyeLookDown"), both_sides("eyeLookUp"), FULL_GAZE),
        Unit("lip_corner_depressor_left", ("mouthFrownLeft",), ("mouthSmileLeft",)),
        Unit("lip_corner_depressor_right", ("mouthFrownRight",), ("mouthSmileRight",)),
        Unit("brow_lowerer_left", ("browDownLeft",)),
        Unit("brow_lowerer_right", ("browDownRight",)),
        Unit("outer_brow_raiser_left", ("browOuterUpLeft",)),
        Unit("outer_brow_raiser_right", ("browOuterUpRight",)),
        Unit("lower_lip_depressor", both_sides("mouthLowerDown")),
        Unit("mouth_shift", ("mouthLeft",), ("mouthRight",)),
    )
}
LOOK_SHAPES = tuple(shape for name in UNITS if name in INDEX for shape in UNITS[name].both_ways)


def indices(names: tuple[str, ...]) -> list[int]:
    return [INDEX[name] for name in names]


_UNITS_SHAPES = [shape for unit in UNITS.values() for shape in unit.both_ways + unit.followers]
_IN_UNITS = np.isin(NAMES, [*NAMES[POSE], *UNITS, *_UNITS_SHAPES])


def measured(moving: Bools) -> Bools:
    """(channels,) those that a source measures, judged by those that it has moved.

    The classic engine and older takes have only the units' shapes, and must leave the rest to the user's animation.
    """
    return moving | (TRACKED if (moving & ~_IN_UNITS).any() else _IN_UNITS)


_OPPOSED = {one: other for unit in UNITS.values() for one, other in zip(unit.shapes, unit.opposites, strict=False)}
_ONE, _OTHER = np.array(indices(tuple(_OPPOSED))), np.array(indices(tuple(_OPPOSED.values())))


def view_weights(name: str) -> Floats:
    """(channels,) what a sample is multiplied by to read a channel or a unit."""
    weights = np.zeros(len(NAMES))
    if name in INDEX:
        weights[INDEX[name]] = 1
    else:
        unit = UNITS[name]
        share = unit.full / len(unit.shapes)
        weights[indices(unit.shapes)], weights[indices(unit.opposites)] = share, -share
    return weights


def view(values: Floats, name: str) -> Floats:
    """(...) a channel or a unit of (..., channels) values."""
    return values[..., INDEX[name]] if name in INDEX else values @ view_weights(name)


def netted(values: Floats) -> Floats:
    """With each shape that has an opposite holding their difference, and the opposite what the two have in common.

    Samples are blended in this form, so that a smile on its way to a frown passes through rest and not through both.
    """
    one, other, net = values[..., _ONE], values[..., _OTHER], values.astype(float)
    net[..., _ONE], net[..., _OTHER] = one - other, np.minimum(one, other)
    return net


def with_opposites(channels: Bools) -> Bools:
    """The columns that hold these channels when they are netted."""
    paired = channels.copy()
    paired[_ONE] = paired[_OTHER] = channels[_ONE] | channels[_OTHER]
    return paired


def unnetted(net: Floats) -> Floats:
    difference, common, values = net[..., _ONE], net[..., _OTHER], net.copy()
    values[..., _ONE], values[..., _OTHER] = common + np.maximum(difference, 0), common - np.minimum(difference, 0)
    return values
