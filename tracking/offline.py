"""Tracking a whole clip."""

from collections.abc import Callable, Iterable

import numpy as np

from .arrays import Floats, Image
from .channels import CHANNELS
from .model import Model
from .person.person import Person
from .smoothing import smooth_both_ways
from .take import NO_FACE, Take
from .tracker import Observation, Tracker, TrackerSettings

Clip = Iterable[tuple[float, Image]]
HINDSIGHT_PASSES = 2


def _record(frames: Clip, observe: Callable[[Image, float], Observation | None]) -> tuple[Take, Floats]:
    """The take, and each frame's noise. The fitted points, ten times their size, are let go."""
    times, rows, noises = [], [], []
    for time, frame in frames:
        seen = observe(frame, time)
        times.append(time)
        rows.append(seen.values if seen else NO_FACE)
        noises.append(seen.noise if seen else 0.0)
    return Take(np.array(times), np.reshape(rows, (len(rows), len(CHANNELS)))), np.array(noises)


def track_causally(frames: Clip, model: Model, settings: TrackerSettings) -> Take:
    """What a live performer would see."""
    return _record(frames, Tracker(model, settings).track)[0]


def _learn_cast(frames: Clip, tracker: Tracker, neutral: float | None) -> list[tuple[float, Person]]:
    """Who performs, from what time on."""
    cast: list[tuple[float, Person]] = []
    for time, frame in frames:
        if neutral is not None and time >= neutral:
            tracker.calibrate_neutral()
            neutral = None
        tracker.measure(frame, time)
        if tracker.person is not None and (not cast or tracker.person is not cast[-1][1]):
            cast.append((tracker.person_since, tracker.person))
    for _, person in cast:
        person.settle()
    return cast


def track_with_hindsight(
    frames: Callable[[], Clip], model: Model, settings: TrackerSettings, neutral: float | None = None
) -> Take:
    """Read the clip once to learn each person's face, and again to track it with that from the first frame on.

    `neutral` is the time of a face that is known to be at rest.
    """
    cast = _learn_cast(frames(), Tracker(model, settings), neutral)
    tracker = Tracker(model, settings)

    def measure(frame: Image, time: float) -> Observation | None:
        while cast and time >= cast[0][0]:
            tracker.expect(cast.pop(0)[1])
        return tracker.measure(frame, time)

    return smooth_both_ways(*_record(frames(), measure))
