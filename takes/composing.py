"""Laying tuned takes over each other, so that they make one performance with no jump in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..support.arrays import Bools, Floats, Ints
from .channels import NAMES
from .units import netted, unnetted, with_opposites

BLEND_SECONDS = 0.2


@dataclass(frozen=True)
class TunedTake:
    frames: range
    values: Floats  # (frames, channels)
    channels: Bools  # those that it replaces
    blends_inside: bool = False  # it may change no frame but its own; any other is whole on all of those

    def weights(self, blend: int) -> tuple[Ints, Floats]:
        """The frames that it has a share in, with the first on each side that it has none in, and its shares."""
        reach = 0 if self.blends_inside else blend
        frames = np.arange(self.frames.start - reach, self.frames.stop + reach)
        steps = min(blend, len(frames) // 4) if self.blends_inside else blend
        rise = (
            (np.minimum(frames - frames[0], frames[-1] - frames) / steps).clip(max=1) if steps else np.ones(len(frames))
        )
        shares: Any = rise * rise * (3 - 2 * rise)
        return frames, shares


class Span(NamedTuple):
    """Frames over which the takes fade in, play, and fade out."""

    first: int
    last: int
    blend_in: int = 0
    blend_out: int = 0


@dataclass(frozen=True)
class Composite:
    frames: Ints  # rising; those far from any take are left out
    values: Floats  # (frames, channels), at rest where no take plays
    cover: Floats  # (frames, channels) the takes' share in each, from 0 to 1
    span: Span  # of the takes' own frames

    def unfaded(self) -> Floats:
        """The values for a player that does the fading itself."""
        values: Floats = self.values / np.maximum(self.cover, 1e-6)
        for shift in (1, -1):  # the frame on which a take has faded out is still the take's
            edges = (self.cover == 0) & (np.roll(self.cover, shift, axis=0) > 0)
            values[edges] = np.roll(values, shift, axis=0)[edges]
        return values

    def spans(self, channels: Bools) -> tuple[Span, ...]:
        """In which any of these channels plays."""
        cover = self.cover[:, channels].max(axis=1, initial=0)
        found: list[Span] = []
        for start, stop in np.flatnonzero(np.diff(cover > 0, prepend=False, append=False)).reshape(-1, 2):
            full = start + np.flatnonzero(cover[start:stop] >= cover[start:stop].max() - 1e-6)
            first, last = int(self.frames[start]) - 1, int(self.frames[stop - 1]) + 1
            first = max(first, found[-1].last) if found else first
            found.append(Span(first, last, int(self.frames[full[0]]) - first, last - int(self.frames[full[-1]])))
        return tuple(found)

    def at(self, frame: int) -> Floats:
        """(channels,) as it is keyed, which holds its first and its last frame."""
        held = min(max(frame, self.span.first), self.span.last)
        values: Floats = self.values[np.searchsorted(self.frames, held)]
        return values


def compose(takes: Sequence[TunedTake], rate: float, more_frames: Iterable[range] = ()) -> Composite:
    """Each take lies on those before it. There must be one, or else `more_frames`, which are made room for."""
    blend, ranges = max(round(BLEND_SECONDS * rate), 1), [*(take.frames for take in takes), *more_frames]
    frames = np.unique(np.concatenate([np.arange(each.start - blend, each.stop + blend) for each in ranges]))
    net, cover = np.zeros((len(frames), len(NAMES))), np.zeros((len(frames), len(NAMES)), np.float32)
    for take in takes:
        own, weights = take.weights(blend)
        rows = slice(start := int(np.searchsorted(frames, own[0])), start + len(own))
        shares = weights[:, None] * with_opposites(take.channels)
        net[rows] += shares * (netted(take.values)[(own - take.frames.start).clip(0, len(take.frames) - 1)] - net[rows])
        cover[rows] += shares * take.channels * (1 - cover[rows])
    return Composite(
        frames, unnetted(net), cover, Span(min(each[0] for each in ranges), max(each[-1] for each in ranges))
    )
