"""Collecting live samples: for a take, or for a range calibration."""

import math
import time
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...rig.baking import MAX_FRAMES, scene_rate
from ...tracking.arrays import Floats
from ...tracking.take import MAX_SECONDS, Take
from .destination import Destination
from .playback import Playback, played_range

RANGE_SECONDS = 12.0


@dataclass
class Samples:
    times: list[float] = field(default_factory=list)  # the source's timestamps
    rows: list[Floats] = field(default_factory=list)

    def add(self, stamp: float, row: Floats) -> None:
        self.times.append(stamp)
        self.rows.append(row)

    def take(self, origin: float | None = None) -> Take | None:
        """From the timestamp `origin` on, which becomes 0; by default the first. None if no face was seen."""
        if not self.times:
            return None
        times, rows = np.array(self.times) - (self.times[0] if origin is None else origin), np.array(self.rows)
        nearest, later = abs(times).argmin(), times > 1e-4
        take = Take(np.append(0.0, times[later]), np.vstack([rows[nearest], rows[later]]))
        return take if take.tracked.any() else None


class RangeTrial:
    """The performer is making their biggest faces."""

    def __init__(self) -> None:
        self.samples = Samples()
        self.ends_at = time.perf_counter() + RANGE_SECONDS

    @property
    def seconds_left(self) -> int:
        return max(math.ceil(self.ends_at - time.perf_counter()), 0)


class Recording:
    """It counts down, and then rolls until it is stopped or full."""

    def __init__(self, destination: Destination, scene: bpy.types.Scene, countdown: float) -> None:
        settings, frames = scene.face_puppet, destination.scope.frames
        self.destination = destination
        self.samples = Samples()
        self.rolling = False
        self.playback: Playback | None = None
        self.rolls_at = time.perf_counter() + countdown
        self._plays = settings.play_timeline
        self._latency = settings.latency / 1000 if self._plays else 0.0
        self._longest = min(MAX_SECONDS, MAX_FRAMES / scene_rate(scene)) - 60  # a minute's slack for a busy Blender
        if frames:
            self._longest = min(self._longest, (frames[1] - frames[0] + 1) / scene_rate(scene))
        self._origin: float | None = None

    @property
    def countdown(self) -> int:
        """Whole seconds to go; 0 once it rolls."""
        return 0 if self.rolling else max(math.ceil(self.rolls_at - time.perf_counter()), 1)

    @property
    def seconds(self) -> float:
        times = self.samples.times
        return max(times[-1] - (times[0] if self._origin is None else self._origin), 0.0) if times else 0.0

    @property
    def full(self) -> bool:
        return self.seconds >= self._longest

    def add(self, stamp: float, row: Floats) -> None:
        if self.rolling:
            self.samples.add(stamp, row)

    def advance(self, scene: bpy.types.Scene, clock_offset: float) -> None:
        """`clock_offset` is `perf_counter` less the source's timestamp, at any one moment."""
        if not self.rolling and time.perf_counter() >= self.rolls_at:
            self.rolling = True
            if self._plays:
                self.playback = Playback(scene, self.destination.start, played_range(scene)[-1])
        if self.playback and self.playback.over:  # the performance goes on, and is not cut short
            self.stop_playback(clock_offset)
        self._align(clock_offset)

    def stop_playback(self, clock_offset: float) -> None:
        self._align(clock_offset)
        if playback := self.playback:
            self.playback = None
            playback.stop()

    def take(self) -> Take | None:
        return self.samples.take(self._origin)

    def _align(self, clock_offset: float) -> None:
        if self.playback and math.isfinite(clock_offset):
            self._origin = self.playback.began_at + self._latency - clock_offset
