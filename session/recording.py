"""The outputs that collect live samples: for a take, or for a range calibration."""

import math
import time

import bpy
import numpy as np

from ..rig.animation.stored_takes import PlacedTake
from ..rig.scene_settings import scene_rate
from ..takes.take import GAP_STEP, MAX_SECONDS, NO_FACE, Sample, Take, TakeBuilder
from ..takes.tuning import Tuning
from ..takes.tuning.steadying import HOLD, RELAX
from .connection import Connection
from .destination import Destination, keep_as_file, next_take_name
from .feedback import Notice
from .journals import TakeJournal
from .playback import Playback, played_range

RANGE_SECONDS = 12.0


class RangeTrial:
    """The performer is making their biggest faces."""

    def __init__(self) -> None:
        self.samples = TakeBuilder()
        self.ends_at = time.perf_counter() + RANGE_SECONDS

    def receive(self, raw: Sample, _tuned: Sample, /) -> None:
        self.samples.add(raw)

    @property
    def seconds_left(self) -> int:
        return max(math.ceil(self.ends_at - time.perf_counter()), 0)


class Recording:
    """It counts down, and then rolls until it is stopped or full."""

    def __init__(
        self, connection: Connection, destination: Destination, scene: bpy.types.Scene, countdown: float
    ) -> None:
        settings, frames = scene.face_puppet, destination.scope.frames
        self._connection, self.destination = connection, destination
        self.samples, self.journal = TakeBuilder(), TakeJournal(destination)
        self.rolling = False
        self.playback: Playback | None = None
        self.rolls_at = time.perf_counter() + countdown
        self._plays = settings.play_timeline
        self._latency = settings.latency / 1000 if self._plays else 0.0
        self._longest = MAX_SECONDS - 60.0  # a minute's slack for a busy Blender
        if frames:
            self._longest = min(self._longest, (frames[1] - frames[0] + 1) / scene_rate(scene))
        self._origin: float | None = None
        self._tuning = Tuning()  # for its mirror and centre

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

    def receive(self, raw: Sample, _tuned: Sample, /) -> None:
        # By when it was performed, which keeps what came while Blender was too busy to roll.
        self.rolling |= not self._plays and raw.time + self._connection.clock_offset >= self.rolls_at
        if self.rolling and not self.full:
            origin = next(iter(self.samples.times), raw.time) if self._origin is None else self._origin
            sample = Sample(min(raw.time, origin + self._longest + 1), raw.values)  # a gap may reach far past the end
            self.samples.add(sample)
            self._tuning = self._connection.tuning
            self.journal.add(sample, origin, self._tuning)

    def mark_gap(self, lost: float, found: float) -> None:
        """As a lost face: densely while the character relaxes, and once more at the end, so that it stays relaxed."""
        relaxed = min(lost + HOLD + RELAX + 2 * GAP_STEP, found - 1.5 * GAP_STEP)
        stamps = np.arange(lost + GAP_STEP, relaxed, GAP_STEP).tolist()
        if stamps and (self.samples.times or self.playback):  # or else the take starts with the return
            for sample in (Sample(stamp, NO_FACE) for stamp in (*stamps, found - GAP_STEP)):
                self.receive(sample, sample)

    def advance(self, scene: bpy.types.Scene) -> None:
        if not self.rolling and time.perf_counter() >= self.rolls_at:
            self.rolling = True
            if self._plays:
                self.playback = Playback(scene, self.destination.start, played_range(scene)[-1])
        self.align()
        if self.playback and self.playback.over:  # the performance goes on, and is not cut short
            self.stop_playback()

    def align(self) -> None:
        if self.playback and math.isfinite(clock_offset := self._connection.clock_offset):
            self._origin = self.playback.began_at + self._latency - clock_offset

    def stop_playback(self) -> None:
        if playback := self.playback:
            self.playback = None
            playback.stop()

    def take(self) -> Take | None:
        return self.samples.take(self._origin)

    def write(self) -> Notice:
        """Key the take, or else leave it to be recovered."""
        if (take := self.take()) is None:
            self.journal.delete()
            return Notice("No face was seen, so nothing was keyed", failed=True)
        destination, tuning = self.destination, self._tuning
        try:
            placed = PlacedTake(take, destination.start, tuning.mirror, tuning.centre, destination.scope)
            notice = destination.write(placed, next_take_name())
        except Exception:
            self.journal.leave()
            raise
        if notice.failed:
            self.journal.leave()
            return self._recoverable(notice)
        self.journal.keyed()
        return notice

    def keep(self, reason: str) -> Notice:
        """As a CSV file too, which needs neither this add-on nor the open file."""
        take = self.take()
        return self._recoverable(keep_as_file(take, reason)) if take else Notice()

    def _recoverable(self, kept: Notice) -> Notice:
        """Unlike the CSV file, the journal knows the take's first frame, mirror and centre."""
        if self.journal.whole:
            return Notice(f"{kept.text}. Recover it under Unsaved Takes", failed=True)
        return kept
