"""One run of live tracking, from Start to Stop."""

import math
import time
from collections import deque
from dataclasses import replace
from enum import Enum

import bpy

from ..rig.scene_settings import scene_tuning
from ..support.arrays import Image
from ..takes.channels import ANGLES, POSE
from ..takes.take import GAP_SECONDS, Output, Sample
from ..worker.client import CRASHED, Worker, picture_in, samples_in
from .connection import PATIENCE, Connection
from .feedback import Notice
from .puppet import Puppet
from .recording import RangeTrial, Recording

RATE_SAMPLES = 30
SILENCE_SECONDS = 1.5
TUNING_SECONDS = 0.1  # between readings of the scene's tuning, which cost as much as posing


class Status(Enum):
    WAITING = "Waiting for pictures"
    LISTENING = "Waiting for packets"
    RECONNECTING = "Reconnecting"
    SEARCHING = "Searching"
    TRACKING = "Tracking"
    LOST = "Lost"


class Live:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.puppet = Puppet()
        self.recording: Recording | None = None
        self.range_trial: RangeTrial | None = None
        self.picture: Image | None = None  # RGBA
        self.picture_style = ""  # PICTURE or WIREFRAME
        self.news = ""  # of the last interruption
        self._status = Status.SEARCHING
        self._times: deque[float] = deque(maxlen=RATE_SAMPLES)
        self._heard_at = self._tuned_at = -math.inf
        self._picture_asked = self._is_placed = self._centring = self._calibrated = self._restarted = False

    @property
    def worker(self) -> Worker:
        return self.connection.worker

    @property
    def outputs(self) -> list[Output]:
        return [output for output in (self.puppet, self.recording, self.range_trial) if output]

    @property
    def status(self) -> Status:
        if time.monotonic() - self._heard_at < SILENCE_SECONDS:
            return self._status
        if self.connection.listening:
            return Status.LISTENING
        return Status.RECONNECTING if self._times and self.connection.reconnects else Status.WAITING

    @property
    def notice(self) -> Notice:
        trouble = self.connection.trouble
        return Notice(trouble or self.news, failed=bool(trouble))

    @property
    def rate(self) -> float:
        """Frames tracked in a second."""
        span = self._times[-1] - self._times[0] if self._times else 0.0
        return (len(self._times) - 1) / span if span else 0.0

    def rewind(self) -> None:
        if self._times or self.connection.ending:
            self.connection.rewind()
            self._times.clear()
            self._picture_asked = False

    def calibrate(self) -> None:
        self.worker.send("calibrate")
        self._calibrated, self.news = True, ""
        self.recentre()

    def recentre(self) -> None:
        """Take the head's pose in the next sample for straight ahead."""
        self._centring = True

    def retune(self, scene: bpy.types.Scene) -> None:
        old, self._tuned_at = self.connection.tuning, time.monotonic()
        mirror = old.mirror if self.recording else scene.face_puppet.mirror_live
        self.connection.retune(scene_tuning(scene, mirror, old.centre))

    def configure(self, scene: bpy.types.Scene) -> None:
        if time.monotonic() - self._tuned_at > TUNING_SECONDS:
            self.retune(scene)
        if not scene.face_puppet.show_preview:
            self.picture = None
        elif not self._picture_asked:  # one at a time, so that pictures never queue
            self._picture_asked = True
            self.worker.send(scene.face_puppet.preview_style.lower())

    def drain(self) -> bool:
        """Take in all that the worker has sent, and return whether there was anything. No Blender data is touched."""
        message = None
        for message in self.connection.receive():
            if message.kind == "sample":
                self._hear_sample(*samples_in(message))
            elif message.kind in {"picture", "wireframe"}:
                self.picture, self.picture_style, self._picture_asked = picture_in(message), message.kind.upper(), False
            else:
                self._hear_restart()
        return message is not None

    def _hear_restart(self) -> None:
        self._heard_at, self._picture_asked, self._restarted = -math.inf, False, True
        self.news = f"{CRASHED}, and was started again"
        if self._calibrated and not self.connection.keeps_calibration:  # it died before it had a clear frame
            self.news += ". Calibrate Neutral again"

    def _hear_sample(self, raw: Sample, tuned: Sample) -> None:
        gap = raw.time - self._times[-1] if self._times and self.connection.reconnects else 0.0
        if gap > PATIENCE:  # the computer slept
            self.connection.give_up()
            return
        if gap > GAP_SECONDS or self._restarted:
            self._hear_gap(raw.time - gap, raw.time)
        if raw.tracked:
            self._status = Status.TRACKING
            self._centre_on(raw)
        elif self._status == Status.TRACKING:
            self._status = Status.LOST
        self._heard_at = time.monotonic()
        self._times.append(raw.time)
        for output in self.outputs:
            output.receive(raw, tuned)

    def _centre_on(self, sample: Sample) -> None:
        """Until the user chooses a centre, it is the place where the face was first seen, which a take must share."""
        if self._centring or not self._is_placed:
            centre, given, self._is_placed = sample.values[POSE].copy(), self.connection.tuning.centre, True
            if not self._centring:
                centre[ANGLES] = 0 if given is None else given[ANGLES]  # a profile's
            self.connection.retune(replace(self.connection.tuning, centre=centre))
            self._centring = False

    def _hear_gap(self, lost: float, found: float) -> None:
        if not self._restarted:
            self.news = f"No picture came for {found - lost:.1f} s, and then tracking went on"
        self._restarted = False
        self._times.clear()
        if self.recording:
            self.recording.mark_gap(lost, found)
