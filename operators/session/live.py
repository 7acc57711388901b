"""One run of live tracking, from Start to Stop."""

import math
import time
from collections import deque
from dataclasses import replace
from enum import Enum

import bpy
import numpy as np

from ...tracking.arrays import Floats, Image
from ...tracking.tuning import Tuner, Tuning
from ...tracking.worker.client import Worker
from .capture import RangeTrial, Recording
from .choice import TrackerChoice
from .notice import Notice
from .puppet import Puppet
from .tuning import scene_tuning

RATE_SAMPLES = 30
SILENCE_SECONDS = 1.5


class Status(Enum):
    WAITING = "Waiting for pictures"
    SEARCHING = "Searching"
    TRACKING = "Tracking"
    LOST = "Lost"


class Live:
    def __init__(self, source: str, address: str, choice: TrackerChoice) -> None:
        self.worker = Worker("live", source=source, address=address, **choice)
        self.puppet = Puppet()
        self.tuner = Tuner(Tuning())
        self.recording: Recording | None = None
        self.range_trial: RangeTrial | None = None
        self.clock_offset = math.inf  # `perf_counter` less the source's timestamp, at any one moment
        self.values: Floats | None = None  # the newest sample, tuned
        self.picture: Image | None = None  # RGBA
        self.ending: Notice | None = None  # set when the worker has finished
        self._status = Status.SEARCHING
        self._times: deque[float] = deque(maxlen=RATE_SAMPLES)
        self._heard_at = -math.inf
        self._picture_asked = False
        self._centring = False

    @property
    def status(self) -> Status:
        return self._status if time.monotonic() - self._heard_at < SILENCE_SECONDS else Status.WAITING

    @property
    def rate(self) -> float:
        """Frames tracked in a second."""
        span = self._times[-1] - self._times[0] if self._times else 0.0
        return (len(self._times) - 1) / span if span else 0.0

    def calibrate(self) -> None:
        self.worker.send("calibrate")
        self.recentre()

    def recentre(self) -> None:
        """Take the head's pose in the next sample for straight ahead."""
        self._centring = True

    def configure(self, scene: bpy.types.Scene) -> None:
        settings, old = scene.face_puppet, self.tuner.tuning
        self.tuner.tuning = scene_tuning(scene, old.mirror if self.recording else settings.mirror_live, old.centre)
        if not settings.show_preview:
            self.picture = None
        elif not self._picture_asked:  # one at a time, so that pictures never queue
            self._picture_asked = True
            self.worker.send("picture")

    def pose(self, scene: bpy.types.Scene) -> None:
        if self.values is not None:
            self.puppet.pose(scene, self.values)

    def drain(self) -> bool:
        """Take in all that the worker has sent, and return whether there was anything."""
        messages = self.worker.receive()
        for message in messages:
            if message.kind == "sample":
                # The least, since a frame may have waited for the tracker.
                self.clock_offset = min(self.clock_offset, message.fields["clock"] - message.fields["time"])
                self._add_sample(message.fields["time"], np.frombuffer(message.payload))
            elif message.kind == "picture":
                shape = (message.fields["height"], message.fields["width"], 4)
                self.picture, self._picture_asked = np.frombuffer(message.payload, np.uint8).reshape(shape), False
            else:
                self.ending = Notice(message.fields["message"], message.fields["failed"])
        return bool(messages)

    def _add_sample(self, stamp: float, row: Floats) -> None:
        if not math.isnan(row[0]):
            self._status = Status.TRACKING
            if self._centring:
                self.tuner.tuning, self._centring = replace(self.tuner.tuning, centre=row), False
        elif self._status == Status.TRACKING:
            self._status = Status.LOST
        self._heard_at = time.monotonic()
        self._times.append(stamp)
        self.values = self.tuner.step(stamp, row)
        if self.recording:
            self.recording.add(stamp, row)
        if self.range_trial:
            self.range_trial.samples.add(stamp, row)
