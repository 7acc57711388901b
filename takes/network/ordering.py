"""Putting received frames in order and on an even clock, however the network has delivered them."""

import bisect
import math
import statistics
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ...support.arrays import Floats
from ..take import GAP_SECONDS, GAP_STEP, NO_FACE, Sample
from .packets import Received

HOLD = 0.1  # seconds for which a frame waits for one before it that is missing; others do not wait
LEAP = 1.0  # seconds by which a true clock may run ahead of the arrivals in one step
STUCK = 0.3  # seconds in which only stale frames come, after which their clock is taken up
RESET = 2.0  # seconds; a clock that goes back further has started again
WILD, MOST_DOUBTS = 0.25, 4  # seconds by which a step differs from that of the arrivals, and how many such in a row
ON_TRIAL, REMEMBERED = 12, 256  # stamps; among the first, no doubt is forgiven
LEAST_STEP = 1e-3


class _Waiting(NamedTuple):
    stamp: float
    arrival: float
    values: Floats


class _ClockCheck:
    """Some programs fill the clock with anything. One that stands still or jumps about is never believed again."""

    def __init__(self) -> None:
        self._seen: dict[float, bytes] = {}
        self._lead: float | None = None  # of the last new stamp over its arrival
        self._doubts = 0

    @property
    def is_suspect(self) -> bool:
        return bool(self._doubts) and len(self._seen) < ON_TRIAL

    def disbelieve(self) -> None:
        self._doubts = MOST_DOUBTS

    def is_believed_after(self, stamp: float, arrival: float, values: Floats) -> bool:
        if self._doubts < MOST_DOUBTS and self._seen.get(stamp) != (content := values.tobytes()):
            is_wild = stamp in self._seen or (self._lead is not None and abs(stamp - arrival - self._lead) > WILD)
            self._doubts = self._doubts + is_wild if is_wild or len(self._seen) < ON_TRIAL else 0
            self._lead, self._seen[stamp] = stamp - arrival, content
            if len(self._seen) > REMEMBERED:
                del self._seen[next(iter(self._seen))]
        return self._doubts < MOST_DOUBTS


class Ordering:
    """Its samples' times always rise, and begin on the clock of the arrivals."""

    def __init__(self) -> None:
        self.stale = 0  # frames that came twice, or too late
        self._waiting: list[_Waiting] = []
        self._last: _Waiting | None = None  # that was passed on
        self._steps: deque[float] = deque(maxlen=15)
        self._clock, self._shift = _ClockCheck(), 0.0  # the second is from a stamp to a time
        self._time = -math.inf  # of the last sample
        self._heard_at, self._heard_time, self._stuck_since = math.inf, 0.0, math.inf

    def add(self, frame: Received, now: float) -> Iterator[Sample]:
        if frame.stamp is None or not self._clock.is_believed_after(frame.stamp, now, frame.values):
            waiting, self._waiting = sorted(self._waiting, key=lambda each: each.arrival), []
            for _, arrival, values in (*waiting, _Waiting(0, now, frame.values)):
                yield self._sample(arrival, values, arrival)  # which undoes any lead that a false clock has won
            return
        last, new = self._last, _Waiting(frame.stamp, now, frame.values)
        is_stale = last and (new.stamp <= last.stamp or new.stamp + self._shift <= self._time)
        if last and new.stamp < last.stamp - RESET:
            yield from self._release(math.inf)
            yield self._pass_on(new, leaps=True)
        elif is_stale or any(each.stamp == new.stamp for each in self._waiting):
            self._stuck_since = min(self._stuck_since, now)
            if now - self._stuck_since > STUCK and not self._waiting:
                yield self._pass_on(new, leaps=True)
            else:
                self.stale += 1
        else:
            bisect.insort(self._waiting, new, key=lambda each: each.stamp)
            yield from self._release(now)

    def advance(self, now: float) -> Iterator[Sample]:
        """Call it often. A silence becomes a lost face."""
        yield from self._release(now)
        if (silence := now - self._heard_at) > GAP_SECONDS and not self._waiting:
            self._time = max(self._time, self._heard_time + silence - 2 * GAP_SECONDS)  # the computer may have slept
            while self._time + GAP_STEP < self._heard_time + silence:
                self._time += GAP_STEP
                yield Sample(self._time, NO_FACE)

    def _release(self, now: float) -> Iterator[Sample]:
        while self._waiting:
            first, last = self._waiting[0], self._last
            step = first.stamp - last.stamp if last else math.inf
            is_next = bool(self._steps) and step < 1.5 * statistics.median(self._steps)
            if not is_next and now - min(each.arrival for each in self._waiting) < HOLD:
                return
            del self._waiting[0]
            leaps = last is None or self._clock.is_suspect or step > LEAP + max(first.arrival - last.arrival, 0)
            self._steps.extend(() if leaps else (step,))
            yield self._pass_on(first, leaps)

    def _pass_on(self, frame: _Waiting, leaps: bool) -> Sample:
        """After a leap, time goes on as the arrivals say. A clock that gains time by its leaps is false."""
        if leaps:
            if self._time > frame.arrival + WILD:
                self._clock.disbelieve()
            self._shift = max(self._by_arrival(frame.arrival), self._time + LEAST_STEP) - frame.stamp
        self._last, self._stuck_since = frame, math.inf
        return self._sample(frame.stamp + self._shift, frame.values, frame.arrival)

    def _by_arrival(self, arrival: float) -> float:
        return arrival if self._heard_at == math.inf else self._heard_time + arrival - self._heard_at

    def _sample(self, time: float, values: Floats, arrival: float) -> Sample:
        self._time = self._heard_time = max(time, self._time + LEAST_STEP)
        self._heard_at = arrival
        return Sample(self._time, values)
