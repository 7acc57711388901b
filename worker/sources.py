"""Where live samples come from. A feed of pictures with the tracker is one kind of source."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import starmap
from time import perf_counter
from typing import Any, Protocol

from ..takes.take import NO_FACE, Sample
from ..tracking.fitting.reference import ReferenceFace
from ..tracking.performer.profile import Profile
from ..tracking.sources import Frames
from ..tracking.sources.live import in_real_time
from ..tracking.tracker import Tracker, chosen_tracker
from .client import take_in_payload
from .feed import FEEDS, Feed, Handover
from .host import Host
from .listening import Listener
from .pictures import PREVIEWS, send_preview

PROFILE_SECONDS = 2.0  # between two copies of what has been learned, for a worker that may have to take over


class Source(Protocol):
    may_drop: bool  # whether a silence between two samples means that they were lost

    def run(self, consume: Callable[[Iterator[Sample]], None]) -> str:
        """Have its samples consumed, on a thread of its choice, until they end. Returns a line for the user."""


class TrackedSource:
    def __init__(
        self, open_feed: Callable[..., Feed], host: Host, handover: Handover, tracker: dict[str, Any], **feed: Any
    ) -> None:
        self._host, self._feed = host, open_feed(host, handover, **feed)
        self.may_drop = self._feed.may_drop
        model, settings = chosen_tracker(**tracker)
        self._tracker = Tracker(
            model, replace(settings, field_of_view=self._feed.field_of_view(settings.field_of_view))
        )
        if handover.profile:
            self._tracker.restore(Profile.from_bytes(handover.profile))
        self._shared: ReferenceFace | None = None
        self._shared_at, self._clock_offset = -math.inf, math.inf

    def run(self, consume: Callable[[Iterator[Sample]], None]) -> str:
        self._feed.run(lambda frames: consume(self._samples(frames)))
        return self._feed.farewell

    def _samples(self, frames: Frames) -> Iterator[Sample]:
        host, tracker = self._host, self._tracker
        for time, frame in frames:
            self._tell_clock(time)
            if host.requested("calibrate"):
                tracker.calibrate_neutral()
            face = tracker.track(frame, time)
            yield Sample(time, face.values if face else NO_FACE)
            tracker.look_around()
            self._share_profile(time)
            for kind in PREVIEWS:
                if host.requested(kind):
                    send_preview(host, frame, face.points if face else None, tracker.edges, kind)

    def _tell_clock(self, time: float) -> None:
        """Before the frame is tracked. The least offset is the truest, since a frame may have waited."""
        if (offset := perf_counter() - time) < self._clock_offset:
            self._clock_offset = offset
            self._host.send("clock", offset=offset)

    def _share_profile(self, time: float) -> None:
        """A new neutral face is shared at once."""
        performer = self._tracker.performer
        if performer and (performer.reference is not self._shared or time - self._shared_at > PROFILE_SECONDS):
            self._shared, self._shared_at = performer.reference, time
            self._host.send("profile", performer.profile().to_bytes(), calibrated=performer.calibrated)


class PlayedTake:
    """The take that is the job's payload."""

    may_drop = False

    def __init__(self, host: Host, _handover: Handover) -> None:
        self._host, self._take = host, take_in_payload(host.job.payload)

    def run(self, consume: Callable[[Iterator[Sample]], None]) -> str:
        times = self._take.times - self._take.times[0]
        self._host.send("clock", offset=perf_counter())
        consume(starmap(Sample, in_real_time(zip(times.tolist(), self._take.values, strict=True))))
        return "The take has ended"


# Each is called with the host, a handover, and the rest of the description that session/sources.py makes.
SOURCES: dict[str, Callable[..., Source]] = {kind: partial(TrackedSource, feed) for kind, feed in FEEDS.items()}
SOURCES |= {"listener": Listener, "take": PlayedTake}
