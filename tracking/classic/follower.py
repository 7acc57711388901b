"""The classic engine's way from frame to frame: the dynamical Active Model alone, coarse to fine."""

from ...support.arrays import Image
from ..fitting.active_model import Match
from ..fitting.follower import Followed, Follower
from ..fitting.least_squares import MAX_UNIT, Fit
from ..model.unit_channels import unit_gaps

GLANCE_INTERVAL = 0.15  # seconds between alignments, which serve to learn the performer and do not steer the fit
SURE_LIKENESS = 0.6  # below it the face is aligned afresh, in case the search has slipped
HOLD_LIKENESS = 0.45  # below it the search alone is not believed
BETTER = 0.03  # likeness by which a fresh start must win
MOUTH_ADRIFT, JAW_LEAP = 0.5, 0.3  # at this misfit the search is tried again, with the jaw so much further open


class ClassicFollower(Follower):
    def follow(self, frame: Image, time: float) -> Followed | None:
        match = self._search(frame)
        if match.likeness > SURE_LIKENESS and time - self._checked_at < GLANCE_INTERVAL:
            return self._advance(match, None)
        self._checked_at = time
        held = match.likeness > HOLD_LIKENESS
        landmarks = self._landmarker.locate(frame, self._square(self._points(match.fit if held else self._expected)))
        if landmarks.presence < 0:
            return self._advance(match, None) if held else None
        if match.likeness < SURE_LIKENESS:
            fresh = self._first_match(frame, landmarks)
            if not held or fresh.likeness > match.likeness + BETTER:
                return self._restart(fresh, landmarks)
        return self._advance(match, landmarks)

    def _search(self, frame: Image) -> Match:
        """A jaw can drop further in a frame than the coarsest level reaches."""
        match = self._model.search_alone(self._reference, self._expected, frame, self.camera)
        if match.mouth_misfit < MOUTH_ADRIFT:
            return match
        units, jaw = self._expected.units.copy(), unit_gaps(self._model.wireframe.unit_names).argmax()
        units[jaw] = min(units[jaw] + JAW_LEAP, MAX_UNIT)
        wider = self._model.search_alone(self._reference, Fit(self._expected.pose, units), frame, self.camera)
        return wider if wider.likeness > match.likeness else match
