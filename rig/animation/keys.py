"""From a composed performance to the keys of each of a character's properties. Nothing in Blender is changed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...support.arrays import Bools, Floats, Ints
from ...support.errors import PuppetError
from ...takes.channels import BLINKS
from ...takes.composing import Composite, Span
from ...takes.lips import GAP
from ...takes.tuning.frames import blink_peaks, closures, reduced
from ..binding.binding import Binding
from ..binding.drives import Drive, ValueDrive
from ..binding.influence import Influence, influences
from ..properties import Owner, Property

MAX_KEYS = 12_000_000  # Blender holds each three times, at 72 bytes, which makes 2.6 GB


@dataclass(frozen=True, eq=False)
class Keys:
    """One property's."""

    components: tuple[Floats, ...]  # each is (keys, 2): a frame and a value
    influence: Influence


Curves = dict[str, Keys]  # by data path
Spans = tuple[Span, ...]  # in which curves replace the user's own; none if there are no others, and they always play
Plan = dict[Spans, dict[Owner, Curves]]


class KeyPlanner:
    def __init__(
        self, composite: Composite, binding: Binding, tolerance: float, animated: dict[Owner, set[str]]
    ) -> None:
        """`animated` has the paths that the user animates. Keys within `tolerance` of a full movement are left out."""
        self._composite, self._binding, self._tolerance, self._animated = composite, binding, tolerance, animated
        self._influences, self._covered = influences(binding), composite.cover.any(axis=0)
        self._views: dict[bool, tuple[Ints, Floats, Floats]] = {}
        self._count = 0
        # The face holds its first and last frames, unless a part of it goes back to the user's own animation there.
        goes_back = any(map(self._is_animated, self._influences))
        self.span = Span(*composite.frames[[0, -1]].tolist()) if goes_back else composite.span

    def plan(self) -> Plan:
        """Meshes that move alike get the very same Keys, which they can then share."""
        plan: defaultdict[Spans, defaultdict[Owner, Curves]] = defaultdict(lambda: defaultdict(dict))
        known: dict[object, list[tuple[Spans, str, Keys]]] = {}
        for drive in self._binding.drives:
            if isinstance(drive, ValueDrive) and (owner := drive.targets[0].owner).collection == "shape_keys":
                paths = tuple(target.data_path for target in drive.targets)
                likeness = (
                    paths,
                    drive.weights.tobytes(),
                    drive.limits.tobytes(),
                    tuple(map(self._is_animated, drive.targets)),
                )
                if likeness not in known:
                    known[likeness] = [(spans, target.data_path, keys) for spans, target, keys in self._keys(drive)]
                for spans, path, keys in known[likeness]:
                    plan[spans][owner][path] = keys
            else:
                for spans, target, keys in self._keys(drive):
                    plan[spans][target.owner][target.data_path] = keys
        return {spans: dict(owners) for spans, owners in plan.items()}

    def _is_animated(self, target: Property) -> bool:
        return target.data_path in self._animated.get(target.owner, ())

    def _view(self, over_others: bool) -> tuple[Ints, Floats, Floats]:
        """The frames to key, and their values and signals."""
        if over_others not in self._views:
            frames, (first, last, *_) = self._composite.frames, self.span
            rows = slice(None) if over_others else slice(*np.searchsorted(frames, (first, last + 1)))
            values = self._composite.unfaded() if over_others else self._composite.values[rows]
            self._views[over_others] = frames[rows], values, self._binding.signals(values)
        return self._views[over_others]

    def _keys(self, drive: Drive) -> Iterator[tuple[Spans, Property, Keys]]:
        """A property has none if all that moves it is switched off, out of scope, or not measured."""
        targets = [target for target, _ in drive.curves(self._view(False)[2][:1])]
        wanted = [target for target in targets if self._influences[target].is_driven_by(self._covered)]
        for over_others in dict.fromkeys(map(self._is_animated, wanted)):
            frames, values, signals = self._view(over_others)
            required = (blink_peaks(values), closures(values)) if self._tolerance else None
            for target, raw in drive.curves(signals):
                if target in wanted and self._is_animated(target) == over_others:
                    influence = self._influences[target]
                    channels = influence.channels if influence.channels.any() else self._covered
                    keys = self._reduced(frames, raw.reshape(len(frames), -1), influence, required)
                    yield self._composite.spans(channels) if over_others else (), target, keys

    def _reduced(self, frames: Ints, curve: Floats, influence: Influence, required: tuple[Ints, Ints] | None) -> Keys:
        if required:
            peaks = zip(required, (BLINKS, GAP != 0), strict=True)
            ends = np.flatnonzero(np.diff(frames) > 1)  # of the runs of frames
            kept = [ends, ends + 1, *(rows for rows, channels in peaks if influence.channels[channels].any())]
            rows = reduced(curve, self._tolerance * influence.reach, np.concatenate(kept))
            frames, curve = frames[rows], curve[rows]
        points = (np.column_stack([frames, component]).astype(np.float32) for component in curve.T)
        components = tuple(each[_telling(each[:, 1])] for each in points)
        self._count += sum(map(len, components))
        if self._count > MAX_KEYS:
            advice = "Turn on Reduce Keys, or use fewer or shorter takes"
            raise PuppetError(
                f"{self._binding.name} would need more than {MAX_KEYS:,} keys, which is the limit. {advice}"
            )
        return Keys(components, influence)


def _telling(values: Floats) -> Bools:
    """The keys that are not between two of the same value."""
    changes = values[1:] != values[:-1]
    kept: Bools = np.append(True, changes) | np.append(changes, True)
    return kept
