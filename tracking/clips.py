"""Tracking a whole clip into a take: from past frames only, or with hindsight."""

import math
from collections.abc import Callable, Iterable

import numpy as np

from ..support.arrays import Floats, Image
from ..takes.channels import CHANNELS
from ..takes.take import NO_FACE, Take
from .model.trained import Model
from .performer.performer import Performer
from .smoothing import smooth_both_ways
from .tracker import Observation, Tracker, TrackerSettings

Timed = Iterable[tuple[float, Image]]
NewTracker = Callable[[Model, TrackerSettings], Tracker]
LEARNING_INTERVAL = 0.075  # seconds; the frames between teach nothing more about a face


def _record(frames: Timed, observe: Callable[[Image, float], Observation | None]) -> tuple[Take, Floats]:
    """The take, and each frame's noise. The fitted points, ten times their size, are let go."""
    times, rows, noises = [], [], []
    for time, frame in frames:
        seen = observe(frame, time)
        times.append(time)
        rows.append(seen.values if seen else NO_FACE)
        noises.append(seen.noise if seen else 0.0)
    return Take(np.array(times), np.reshape(rows, (len(rows), len(CHANNELS)))), np.array(noises)


def track_causally(frames: Timed, model: Model, settings: TrackerSettings, new_tracker: NewTracker = Tracker) -> Take:
    """What a live performer would see."""
    return _record(frames, new_tracker(model, settings).track)[0]


def _learn_performers(frames: Timed, tracker: Tracker, neutral: float | None) -> list[tuple[float, Performer]]:
    """Who performs, from what time on."""
    cast: list[tuple[float, Performer]] = []
    due = -math.inf
    for time, frame in frames:
        if neutral is not None and time >= neutral:
            tracker.calibrate_neutral()
            neutral = None
        elif time < due:
            continue
        due = time + LEARNING_INTERVAL
        tracker.measure(frame, time)
        if tracker.performer is not None and (not cast or tracker.performer is not cast[-1][1]):
            cast.append((tracker.performer_since, tracker.performer))
    for _, performer in cast:
        performer.settle()
    return cast


def track_with_hindsight(
    frames: Callable[[], Timed],
    model: Model,
    settings: TrackerSettings,
    neutral: float | None = None,
    new_tracker: NewTracker = Tracker,
) -> Take:
    """Read the clip once to learn each performer's face, and again to track it with that from the first frame on.

    `neutral` is the time of a face that is known to be at rest.
    """
    cast = _learn_performers(frames(), new_tracker(model, settings), neutral)
    tracker = new_tracker(model, settings)

    def measure(frame: Image, time: float) -> Observation | None:
        while cast and time >= cast[0][0]:
            tracker.expect(cast.pop(0)[1])
        return tracker.measure(frame, time)

    return smooth_both_ways(*_record(frames(), measure))
