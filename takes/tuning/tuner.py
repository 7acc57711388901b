"""Tuning a live performance and a whole take, by the same steps."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...support.arrays import Bools, Floats
from ..channels import ANGLES, BLINKS, NAMES, POSE, mirrored
from ..take import Sample, Take
from ..units import netted, unnetted
from .response import Response, respond_with_lips_shut
from .steadying import Easer, kept_shares, smoothed_both_ways, with_blinks
from .tunables import TUNABLES


@dataclass(frozen=True)
class Tuning:
    """The user's choices. The defaults change nothing."""

    mirror: bool = False
    centre: Floats | None = None  # the head's pose, or a whole sample, that counts as straight ahead
    responses: Mapping[str, Response] = field(default_factory=dict)  # by the performer's sides, before mirroring
    smoothing: Mapping[str, float] = field(default_factory=dict)  # seconds, by region
    link_blinks: bool = False

    def channels_on(self) -> Bools:
        """(channels,) those that are not switched off, before mirroring."""
        on = np.ones(len(NAMES), bool)
        for name, response in self.responses.items():
            on[TUNABLES[name].places] &= response.enabled
        return on

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"centre": None if self.centre is None else self.centre[POSE].tolist()}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Tuning":
        centre = None if fields["centre"] is None else np.array(fields["centre"])
        responses = {name: Response(*response) for name, response in fields["responses"].items()}
        return replace(cls(**fields), centre=centre, responses=responses)

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> "Tuning":
        """As `from_json`, from a file that may be damaged. Raises ValueError for what no user could have chosen."""
        tuning = cls.from_json(fields)
        centre = np.zeros(POSE.stop) if tuning.centre is None else tuning.centre.reshape(POSE.stop)
        numbers = [
            *centre,
            *tuning.smoothing.values(),
            *(number for each in tuning.responses.values() for number in each[:4]),
        ]
        limits = [
            limit for each in tuning.responses.values() for limit in (each.low, each.high)
        ]  # which may be infinite
        if np.isnan(limits).any() or not (np.isfinite(numbers).all() and tuning.responses.keys() <= TUNABLES.keys()):
            raise ValueError("impossible tuning")
        return tuning


class Tuner:
    """Tunes one sample after another. `tuning` may change between them."""

    def __init__(self, tuning: Tuning) -> None:
        self.tuning = tuning
        self._easer = Easer()
        self._passes: tuple[float, Floats, Floats] | None = None  # the time and output of each smoothing pass

    def step(self, sample: Sample) -> Sample:
        eased = self._easer.step(sample.time, netted(sample.values), self.tuning.centre)[None]
        return Sample(sample.time, _shaped(self._smoothed(sample.time, eased), self.tuning)[0])

    def _smoothed(self, time: float, net: Floats) -> Floats:
        if self._passes is None or not any(self.tuning.smoothing.values()):
            self._passes = time, net, net
            return net
        then, once, twice = self._passes
        kept = kept_shares(self.tuning.smoothing, np.array([time - then]))
        once = net + (once - net) * kept
        twice = once + (twice - once) * kept
        self._passes = time, once, twice
        return with_blinks(twice, net)


def tune_samples(take: Take, tuning: Tuning) -> Floats:
    """(frames, channels): a tuned row for each of the take's."""
    easer, net = Easer(), netted(take.values)
    for time, row in zip(take.times.tolist(), net, strict=True):
        row[:] = easer.step(time, row, tuning.centre)
    net[:, ANGLES] = np.unwrap(net[:, ANGLES], period=360, axis=0)  # or 179 to -179 would swing through 0
    if any(tuning.smoothing.values()):
        net = smoothed_both_ways(take.times, net, tuning.smoothing)
    return _shaped(net, tuning)


def _shaped(net: Floats, tuning: Tuning) -> Floats:
    values = unnetted(net)
    if tuning.link_blinks:
        values[:, BLINKS] = values[:, BLINKS].max(axis=1, keepdims=True)
    values = respond_with_lips_shut(values, tuning.responses)
    return mirrored(values) if tuning.mirror else values
