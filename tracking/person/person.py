"""One person's reference face, which improves as they go on."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Image
from ..eyes.resting import RestingEyes
from ..face.camera import Camera, lift
from ..finding.landmarks import Landmarks
from ..fitting.active_model import Match
from ..fitting.fit import Fit
from ..fitting.performer import MAX_SAMPLES, FaceModel, Performer
from ..fitting.registration import Registration, register
from ..fitting.relief import Relief
from .neutral import NeutralFaces, NeutralFinder

RELIEF_INTERVAL = 0.09  # seconds
# A resting face that matches this badly for this many seconds has new light on it, or glasses.
STALE_LIKENESS, STALE_AFTER = 0.85, 1.0


@dataclass(frozen=True)
class Knowledge:
    """What is known before anyone is seen."""

    face: FaceModel
    neutral_faces: NeutralFaces


@dataclass(frozen=True)
class Sighting:
    frame: Image
    landmarks: Landmarks
    camera: Camera


class Person:
    def __init__(self, knowledge: Knowledge, sighting: Sighting) -> None:
        self.eyes = RestingEyes(calibrated=False)
        self.settled = self._calibrated = False
        self._known = knowledge
        self._since_relief = self._stale_for = 0.0
        measured, view = knowledge.neutral_faces.measure(sighting.landmarks.points)
        self._take_reference(sighting, self._register(sighting, measured))
        self._finder = NeutralFinder(knowledge.neutral_faces, measured, view)

    def settle(self) -> None:
        """Keep what has been learned as it is, for tracking the same clip again."""
        self.settled = self.eyes.settled = True

    def calibrate(self, sighting: Sighting, match: Match) -> None:
        """Make this their neutral face for good."""
        self._calibrated, self.eyes = True, RestingEyes(calibrated=True)
        self._take_reference(sighting, self._at_rest(sighting, match.fit))

    def learn(self, sighting: Sighting, match: Match, seconds: float) -> None:
        """From a clear frame, `seconds` after the last. It may replace `performer`."""
        like_reference = self.performer.is_like(match.fit)
        if not self._calibrated:
            measured, view = self._known.neutral_faces.measure(sighting.landmarks.points)
            if self._finder.observe(measured, view, seconds, like_reference):
                self._take_reference(sighting, self._register(sighting, measured))
                return
        if like_reference:
            self._improve_texture(sighting, match, seconds)
        self._since_relief += seconds
        if self._since_relief > RELIEF_INTERVAL:
            self._since_relief = 0.0
            self._relief.learn(match)

    def _improve_texture(self, sighting: Sighting, match: Match, seconds: float) -> None:
        self._stale_for = self._stale_for + seconds if match.likeness < STALE_LIKENESS else 0.0
        if self._stale_for > STALE_AFTER:
            self._stale_for = 0.0
            self.performer.forget_texture()
        if self.performer.samples < MAX_SAMPLES:
            vertices = self.performer.vertices(match.fit)
            seen = lift(self._points(sighting)[:, :2], vertices, match.fit.pose, sighting.camera)
            self.performer.absorb(match.texture, seen - vertices)

    def _points(self, sighting: Sighting) -> Floats:
        return self._known.face.wireframe.place(sighting.landmarks.points)

    def _register(self, sighting: Sighting, measured: Floats) -> Registration:
        # A mouth that is plainly not at rest should show as an expression until a better face comes.
        active = self._known.neutral_faces.plainly_active(measured)
        return register(self._known.face.wireframe, self._points(sighting), sighting.camera, active)

    def _at_rest(self, sighting: Sighting, fit: Fit) -> Registration:
        """The face as a neutral one in the fit's pose, which keeps the head from jumping and the depth as learned."""
        shape = lift(self._points(sighting)[:, :2], self.performer.shape, fit.pose, sighting.camera)
        return Registration(Fit(fit.pose, np.zeros_like(fit.units)), shape)

    def _take_reference(self, sighting: Sighting, seen: Registration) -> None:
        face = self._known.face
        self.performer = Performer(face, seen, sighting.frame, sighting.camera)
        self._relief = Relief(face.wireframe, face.warp, self.performer)
