"""The tracker: pictures in, samples out."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..support.arrays import Floats, Image
from ..support.assets import DEFAULT_MODEL
from ..takes.channels import BLINKS
from .engines import EngineName, make_engine
from .finding.crops import Square
from .finding.search import FaceSearch
from .fitting.active_model import ActiveModel, Match
from .fitting.follower import Followed, Follower
from .fitting.reference import GradientKind
from .model import anatomy
from .model.camera import Camera, project
from .model.trained import Model, load_model
from .performer.identity import Identity
from .performer.neutral import NeutralFaces
from .performer.performer import Performer, Priors, Sighting
from .performer.profile import Profile
from .performer.saved import saved_face
from .readout import Readout
from .smoothing import Smoother

CLEAR_PRESENCE = 5.0  # the landmarker's certainty in a frame that is fit to learn from
LONGEST_FRAME = 0.35  # seconds that one frame can count for
BLINK_WAIT = 2.0  # seconds for which learning waits for the eyes to open


@dataclass(frozen=True)
class TrackerSettings:
    gradient: GradientKind = "predicted"
    field_of_view: float = 60.0  # horizontal degrees
    engine: EngineName = "hybrid"
    profile: str = ""  # the file of the performer, who is then never taken for someone else


def chosen_tracker(model: str | Path = DEFAULT_MODEL, **settings: Any) -> tuple[Model, TrackerSettings]:
    return load_model(Path(model)), TrackerSettings(**settings)


@dataclass(frozen=True)
class Observation:
    values: Floats  # (channels,)
    points: Floats  # (vertices, 2) the fitted wireframe, in the frame's pixels
    noise: float  # how much the face's texture flickers from frame to frame


FaceChoice = Callable[[Square, float], bool]  # whether a face, seen at a time, may be tracked


def _any_face(_face: Square, _time: float) -> bool:
    return True


class Tracker:
    def __init__(
        self, model: Model, settings: TrackerSettings = TrackerSettings(), choice: FaceChoice = _any_face
    ) -> None:
        self._choice = choice
        self.first_seen: tuple[Square, float] | None = None  # where and when
        self._engine = make_engine(model, settings.engine, settings.gradient)
        face = self._engine.face
        wireframe, warp = face.wireframe, face.warp
        self.edges = wireframe.edges()
        self.performer: Performer | None = None
        self.performer_since = 0.0  # the time at which they came into view
        self._field_of_view = settings.field_of_view
        neutral_faces = NeutralFaces(wireframe.landmarks, model.personal.neutral if model.personal else None)
        self._priors = Priors(face, neutral_faces)
        self._model = ActiveModel(wireframe, warp)
        self._search = FaceSearch(self._engine.detector, self._engine.landmarker)
        self._readout = Readout(wireframe.unit_names)
        self._corners = wireframe.vertices_at(anatomy.EYE_CORNERS)
        # A personal model's mean face is the performer's, and nothing would set them apart from it.
        self._identity = Identity(warp, model.gradients.mean_slope * (not model.personal))
        self._follower: Follower | None = None
        self._smoother: Smoother | None = None
        self._last_place: Square | None = None
        self._last_seen: tuple[Image, float, Square] | None = None
        self._time = self._learned_at = self._eyes_open_at = -math.inf
        self._calibration_due = self._clear = False
        saved = saved_face(Path(settings.profile), face) if settings.profile else None
        self._is_told_who = saved is not None
        if saved:
            self.restore(saved)

    @property
    def saw_others(self) -> bool:
        return self._search.saw_others

    def calibrate_neutral(self) -> None:
        """Take the next clear frame as the neutral face, and stop looking for a better one."""
        self._calibration_due = True

    def expect(self, performer: Performer) -> None:
        """Track this performer, who is known already, from the next frame on."""
        self.performer, self._follower = performer, None

    def restore(self, profile: Profile) -> None:
        """Go on from what another tracker had learned."""
        self.expect(Performer(self._priors, profile))

    def look_around(self) -> None:
        """Work that the last frame's values did not need. A live caller has it done once those are on their way."""
        if seen := self._last_seen:
            self._last_seen = None
            self._search.glance_around(*seen)

    def track(self, frame: Image, time: float) -> Observation | None:
        """Smoothed values for live use, or None if there is no face. `time` is in seconds, and rises."""
        seen = self.measure(frame, time)
        if seen is None:
            self._smoother = None
            return None
        self._smoother = self._smoother or Smoother(seen.values, time)
        return replace(seen, values=self._smoother.smooth(seen.values, time, seen.noise))

    def measure(self, frame: Image, time: float) -> Observation | None:
        """As `track`, but unsmoothed."""
        self.look_around()
        camera = Camera.for_image(frame.shape, self._field_of_view)
        followed = self._follow(frame, time, camera) or self._find(frame, time, camera)
        performer, follower = self.performer, self._follower
        if followed is None or performer is None or follower is None:
            return None
        fit, reference = followed.match.fit, performer.reference
        eyes = self._engine.eyes.read(frame, reference.shape[self._corners], fit.pose, camera)
        reading = followed.match.mouth
        shown = reading.with_its_gap(fit, reference.mouth) if reading else fit
        values = self._readout.values(shown, eyes, performer.eyes, time)
        points = project(reference.vertices(fit), fit.pose, camera)
        if values[BLINKS].max() < 0.5:
            self._eyes_open_at = time
        if followed.abrupt and not self._is_told_who:
            self._identity.question(time)
        self.first_seen = self.first_seen or (follower.place, time)
        self._last_seen = frame, time, follower.place
        blinking = 0 < time - self._eyes_open_at < BLINK_WAIT
        seconds, self._time = min(time - self._time, LONGEST_FRAME), time
        if followed.landmarks is not None:
            self._clear = followed.landmarks.presence > CLEAR_PRESENCE
        if not blinking and not performer.settled:
            if followed.landmarks is not None:
                self._learn(performer, Sighting(frame, followed.landmarks, camera), followed.match, time)
            if self._clear and self._follower is follower and not self._identity.in_doubt:
                performer.learn(followed.match, seconds)
        return Observation(values, points, followed.noise)

    def _follow(self, frame: Image, time: float, camera: Camera) -> Followed | None:
        follower = self._follower
        if follower is None:
            return None
        if self._calibration_due:
            follower.wake()
        followed = follower.follow(frame, time) if follower.camera == camera else None
        if followed is None:
            self._follower, self._last_place = None, follower.place
        return followed

    def _begin(self, performer: Performer, sighting: Sighting) -> tuple[Follower, Followed]:
        follower = self._engine.follower(self._model, self._engine.landmarker, performer.reference, sighting.camera)
        return follower, follower.begin(sighting.frame, sighting.landmarks)

    def _find(self, frame: Image, time: float, camera: Camera) -> Followed | None:
        """Start following the performer if they are in view; failing that, anyone who is not a bystander."""
        found = None
        for landmarks in self._search.faces(frame, self._last_place, lambda face: self._choice(face, time)):
            sighting = Sighting(frame, landmarks, camera)
            if self.performer is None:
                self.performer, self.performer_since = Performer.first_seen(self._priors, sighting), time
            candidate = self._begin(self.performer, sighting)
            if self._identity.recognises(self.performer, candidate[1].match):
                found = candidate
                break
            if found is None and not self._search.is_bystander(landmarks.square(), time):
                found = candidate
        self._follower, followed = found or (None, None)
        return followed

    def _learn(self, performer: Performer, sighting: Sighting, match: Match, time: float) -> None:
        """Know the performer better, or find that they are someone else."""
        reference = performer.reference
        if self._calibration_due:
            self._calibration_due = False
            performer.calibrate(sighting, match)
        elif self._clear:
            seconds, self._learned_at = min(time - self._learned_at, LONGEST_FRAME), time
            since = self._identity.replaced_since(performer, match, seconds)
            if since is not None:
                known = self._identity.recall(performer, lambda former: self._begin(former, sighting)[1].match)
                self.performer = performer = known or Performer.first_seen(self._priors, sighting)
                self.performer_since = since
            elif not self._identity.in_doubt:
                performer.seek_neutral(sighting, match, seconds)
        if performer.reference is not reference:
            self._follower = self._begin(performer, sighting)[0]
