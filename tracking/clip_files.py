"""Tracking a clip on disk: a part of it, one of its faces, and within the limits of a take."""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ..support.errors import PuppetError
from ..takes.clip import Clip, TrackedClip
from ..takes.cut import NEUTRAL_REACH, SLACK, Cut
from ..takes.formats.take_csv import read_take
from ..takes.profiles import read_profile
from ..takes.take import MAX_SAMPLES, MAX_SECONDS, TOO_LONG
from .clips import track_causally, track_with_hindsight
from .engines import make_engine
from .finding.cast import Cast, find_cast
from .finding.crops import Square
from .model.trained import Model
from .sources import Frames
from .sources.footage import Footage, open_footage
from .sources.image_sequence import ImageSequence
from .tracker import Tracker, TrackerSettings, chosen_tracker

HINDSIGHT_PASSES = 2
WHOLE = Cut()

FractionDone = Callable[[float], None]  # hears the fraction done after each frame


def track_file(
    path: str,
    sequence_rate: float,
    progress: FractionDone,
    cut: dict[str, Any] | None = None,
    face: int = 0,
    **tracker: Any,
) -> TrackedClip:
    """A clip for baking, or a take's own file. `cut` holds the fields of a Cut."""
    source, wanted = Path(path), Cut(**cut or {})
    if source.suffix.lower() != ".csv":
        return ClipTracking(
            open_footage(source, sequence_rate), *chosen_tracker(**tracker), progress, face, wanted
        ).for_baking()
    warnings: list[str] = []
    whole = read_take(source, warnings.append)
    if not whole.tracked.any():
        raise PuppetError(f"{source}: holds no tracked frame")
    return TrackedClip(*wanted.apply(whole, whole.times[0], source), warning=". ".join(warnings))


class ClipTracking:
    def __init__(
        self,
        footage: Footage,
        model: Model,
        settings: TrackerSettings,
        progress: FractionDone,
        face: int = 0,
        cut: Cut = WHOLE,
    ) -> None:
        """`face` counts from 1 at the picture's left; with 0 the largest is taken."""
        self._footage, self._model, self._settings, self._progress = footage, model, settings, progress
        self._face, self._cut = face, cut
        self._trackers: list[Tracker] = []
        self._check_length(min(footage.seconds, cut.end) - cut.start, 0)  # a header's rate may be far from the true one
        self._cast = self._find_cast() if face else None
        if self._cast is not None and face > len(self._cast):
            shown = {0: "no face", 1: "only one face"}.get(len(self._cast), f"only {len(self._cast)} faces")
            raise PuppetError(f"{footage.path}: has no face number {face}; it shows {shown}")

    def as_live(self) -> TrackedClip:
        frames = self._reader([self._cut], 1)
        return self._described(TrackedClip(track_causally(frames(), self._model, self._settings, self._tracker)))

    def for_baking(self) -> TrackedClip:
        """The neutral frame may lie outside the in and out points."""
        cut, footage = self._cut, self._footage
        wanted = [cut] if cut.neutral is None else [cut, Cut(cut.neutral - NEUTRAL_REACH, cut.neutral + NEUTRAL_REACH)]
        neutral = None if cut.neutral is None else cut.neutral - 0.5 / footage.rate  # so that the nearest is taken
        take = track_with_hindsight(
            self._reader(wanted, HINDSIGHT_PASSES), self._model, self._settings, neutral, self._tracker
        )
        part, centre = cut.apply(take, 0.0, footage.path)
        if centre is None and self._settings.profile:
            centre = read_profile(Path(self._settings.profile)).tuning.centre
        return self._described(TrackedClip(part, centre))

    def _tracker(self, model: Model, settings: TrackerSettings) -> Tracker:
        self._trackers.append(Tracker(model, settings, self._is_chosen))
        return self._trackers[-1]

    def _is_chosen(self, face: Square, time: float) -> bool:
        return self._cast is None or len(self._cast) < 2 or self._cast.number_of(face, time) == self._face

    def _find_cast(self) -> Cast:
        engine, cut = make_engine(self._model, self._settings.engine, self._settings.gradient), self._cut
        seconds = min(self._footage.seconds, cut.end) - cut.start
        return find_cast(self._reader([cut], 0)(), seconds, engine.detector, engine.landmarker)

    def _described(self, tracked: TrackedClip) -> TrackedClip:
        """The clip is looked through for its faces only if the tracker has glimpsed another."""
        footage, cast, face, tracker = self._footage, self._cast, self._face, self._trackers[-1]
        if cast is None and tracker.saw_others and tracker.first_seen:
            cast = self._find_cast()
            face = cast.number_of(*tracker.first_seen) if cast else 0
        faces, display = max(len(cast or ()), 1), footage.display
        number, first = footage.files[0] if isinstance(footage, ImageSequence) else (0, footage.path)
        rate, turn = footage.rate * isinstance(footage, ImageSequence), np.sign(display.turn or np.eye(2)).astype(int)
        clip = Clip(
            str(first.absolute()),
            rate,
            number,
            footage.sound_delay,
            display.aspect,
            tuple(turn.ravel().tolist()),
            face or 1,
            faces,
        )
        return tracked._replace(
            clip=clip, warning=footage.warning, portraits=cast.portraits if cast and faces > 1 else None
        )

    def _check_length(self, seconds: float, samples: int) -> None:
        if seconds > MAX_SECONDS:
            raise PuppetError(f"{self._footage.path}: {TOO_LONG}")
        if samples > MAX_SAMPLES:
            raise PuppetError(f"{self._footage.path}: has more than {MAX_SAMPLES:,} frames, the limit for a take")

    def _reader(self, wanted: list[Cut], passes: int) -> Callable[[], Frames]:
        """What gives the frames of the wanted parts, for each of the passes that show as progress."""
        footage, cut = self._footage, self._cut
        done, end = count(1), max(part.end for part in wanted)
        seconds = sum(max(min(footage.seconds, part.end) - max(part.start, 0), 0) for part in wanted)
        total = passes * footage.rate * seconds

        def frames() -> Frames:
            kept = count(1)
            for time, picture in footage.frames():
                if time > end + SLACK:
                    return
                if cut.holds(time):  # the header may give no length, or a false one
                    self._check_length(time - cut.start, next(kept))
                if any(part.holds(time) for part in wanted):
                    yield time, picture
                    if passes:
                        self._progress(min(next(done) / total, 1.0) if total else 0.0)

        return frames
