"""One performer's reference face, which improves as they go on."""

from dataclasses import dataclass, replace

import numpy as np

from ...support.arrays import Floats, Image
from ..eyes.movement import RestingEyes
from ..finding.search import Landmarks
from ..fitting.active_model import Match
from ..fitting.depth import FIRST_CERTAINTY, DepthEstimator
from ..fitting.least_squares import Fit
from ..fitting.reference import Appearance, FaceModel, ReferenceFace
from ..fitting.registration import Registration, register
from ..model.camera import Camera, lift
from ..model.unit_channels import moves_brows, unit_gaps
from .neutral import Look, NeutralFaces, NeutralFinder, look_key
from .profile import Profile

DEPTH_INTERVAL = 0.09  # seconds
# A resting face that matches this badly for this many seconds has new light on it, or glasses.
STALE_LIKENESS, STALE_AFTER = 0.85, 1.0


@dataclass(frozen=True)
class Priors:
    """What is known before anyone is seen."""

    face: FaceModel
    neutral_faces: NeutralFaces


@dataclass(frozen=True)
class Sighting:
    frame: Image
    landmarks: Landmarks
    camera: Camera


class Performer:
    def __init__(self, priors: Priors, profile: Profile) -> None:
        self.calibrated, self.settled = profile.calibrated, False
        self.eyes = RestingEyes(calibrated=profile.calibrated, samples=profile.resting_eyes)
        self._priors = priors
        self._finder = NeutralFinder(priors.neutral_faces, replace(profile.neutral))
        self._since_depth = self._stale_for = 0.0
        self._use(profile.appearance, profile.depth_certainty)

    @classmethod
    def first_seen(cls, priors: Priors, sighting: Sighting) -> "Performer":
        measured, view = priors.neutral_faces.measure(sighting.landmarks.points)
        appearance, neutral = _appearance_in(priors, sighting, measured), Look(look_key(measured, view))
        return cls(priors, Profile(appearance, FIRST_CERTAINTY, neutral, np.zeros((0, 2, 4)), calibrated=False))

    def profile(self) -> Profile:
        neutral, eyes = replace(self._finder.neutral), np.reshape(self.eyes.samples, (-1, 2, 4))
        names = self._priors.face.wireframe.unit_names
        return Profile(self.reference.appearance(), self._depth.certainty, neutral, eyes, self.calibrated, names)

    def settle(self) -> None:
        """Keep what has been learned as it is, for tracking the same clip again."""
        self.settled = self.eyes.settled = True

    def calibrate(self, sighting: Sighting, match: Match) -> None:
        """Make this their neutral face for good."""
        self.calibrated, self.eyes = True, RestingEyes(calibrated=True)
        seen = self._at_rest(sighting, match.fit)
        self._use(Appearance.seen_in(self._priors.face, seen, sighting.frame, sighting.camera))

    def seek_neutral(self, sighting: Sighting, match: Match, seconds: float) -> None:
        """From a clear frame with landmarks, `seconds` after the last. It may replace `reference`."""
        like_reference = self.reference.is_like(match.fit)
        if not self.calibrated:
            measured, view = self._priors.neutral_faces.measure(sighting.landmarks.points)
            strain = match.mouth.strain() if match.mouth else 0.0
            change = float(np.abs(match.fit.units - self.reference.fit.units).max())
            if self._finder.observe(measured, view, strain, change, seconds, like_reference):
                self._use(_appearance_in(self._priors, sighting, measured))
                return
        if like_reference:
            vertices = self.reference.vertices(match.fit)
            seen = lift(self._points(sighting)[:, :2], vertices, match.fit.pose, sighting.camera)
            self.reference.absorb_offsets(seen - vertices)

    def learn(self, match: Match, seconds: float) -> None:
        """Their texture and depth, from any clear frame."""
        if self.reference.is_like(match.fit):
            self._stale_for = self._stale_for + seconds if match.likeness < STALE_LIKENESS else 0.0
            if self._stale_for > STALE_AFTER:
                self._stale_for = 0.0
                self.reference.forget_texture()
            self.reference.absorb(match.texture, match.mouth, match.fit.units)
        self._since_depth += seconds
        if self._since_depth > DEPTH_INTERVAL:
            self._since_depth = 0.0
            self._depth.learn(match)

    def _points(self, sighting: Sighting) -> Floats:
        return self._priors.face.wireframe.place(sighting.landmarks.points)

    def _at_rest(self, sighting: Sighting, fit: Fit) -> Registration:
        """The face as a neutral one in the fit's pose, which keeps the head from jumping and the depth as learned."""
        shape = lift(self._points(sighting)[:, :2], self.reference.shape, fit.pose, sighting.camera)
        return Registration(Fit(fit.pose, np.zeros_like(fit.units)), shape)

    def _use(self, appearance: Appearance, depth_certainty: Floats = FIRST_CERTAINTY) -> None:
        face = self._priors.face
        self.reference = ReferenceFace(face, appearance)
        self._depth = DepthEstimator(face.wireframe, face.warp, self.reference, depth_certainty)


def _appearance_in(priors: Priors, sighting: Sighting, measured: Floats) -> Appearance:
    # A mouth that is plainly not at rest should show as an expression until a better face comes.
    face, frame, camera = priors.face, sighting.frame, sighting.camera
    wireframe, points = face.wireframe, face.wireframe.place(sighting.landmarks.points)
    active = priors.neutral_faces.plainly_active(measured, wireframe.unit_names)
    seen = register(wireframe, points, camera, active)
    if reading := face.read_mouth(frame, seen.shape, seen.fit, camera):
        # The landmarks judge a mouth better only if they know this one at rest, and never its gap.
        names = wireframe.unit_names
        judged = moves_brows(names) if face.expressions is None else np.abs(unit_gaps(names)) < 1
        seen = register(wireframe, points, camera, set(active) & set(np.compress(judged, names)), reading.plain_units())
    return Appearance.seen_in(face, seen, frame, camera)
