"""What the mouth network saw in one frame, and what that says of a wireframe's units.

`rest` is always the performer's reading at rest. Lengths are centimetres.
"""

from dataclasses import dataclass

import numpy as np

from ...support.arrays import Bools, Floats
from ..fitting.least_squares import Fit, NormalEquations
from ..model.camera import POSE_PARAMETERS
from ..model.unit_channels import unit_gaps
from .patch import AMOUNTS, GAP, OUTPUTS, UNITS

WIDTH = GAP + 1  # in a reading, the mouth's width takes the place of the expected error

# The deviations of its errors.
GAP_ERRORS, PARTED = (0.2, 0.04), 0.2  # for shut lips, and for those so far apart
AMOUNT_ERRORS, MISFITS = (0.5, 0.12), (0.2, 0.45)  # at each misfit of the texture

# The dark line between shut lips reads as a gap: this much on anyone, and up to this much if it did at rest.
SHUT, WIDEST_LINE, LINE_NOISE = 0.08, 0.2, 0.04
LEAP = 0.1  # of the gap or the width
PLAIN = (0.25, 0.45)  # a unit that reads less may be how the face is made, and one that reads more is an expression
RESTING_GAP, RESTING_SPREAD = 0.25, 0.12  # the gap, and the units, that resting faces seem to show


def _among(*stems: str) -> Bools:
    return np.array([unit.startswith(stems) for unit in UNITS])


# Photos hardly show these, so the network reads 0 for them on a real face, and that says nothing.
_UNTAUGHT = _among("mouthDimple", "jawLeft", "jawRight", "cheekPuff", "noseSneer")
# Thin lips, an old chin or a low camera look like these, so only a change in them is believed.
_LOOKALIKE = _among("mouthRoll", "mouthPress", "mouthShrug", "mouthFrown")
_AMOUNT_GAPS = unit_gaps(UNITS) / 10


@dataclass(frozen=True)
class MouthReading:
    values: Floats  # (measures,) the points as from the front, the network's units, the gap and the width
    jacobian: Floats  # (units, measures) what each of the wireframe's units adds to those, in this view
    precision: Floats  # (measures, measures) of the points and the width
    trust: float  # from 0 to 1

    def at_rest(self, units: Floats) -> Floats:
        """What it would be if the face let go of these units."""
        return self.values - units @ self.jacobian

    def averaged_into(self, rest: Floats, units: Floats, samples: int) -> Floats:
        """The mean reading at rest, with this one as the last sample. Shut is shut, so the gap keeps its zero."""
        mean: Floats = rest + (self.at_rest(units) - rest) * (np.arange(OUTPUTS) != GAP) / samples
        return mean

    def gap(self, rest: Floats) -> float:
        """It is 0 at the performer's shut lips, and soon catches up with what was read."""
        return float(min(max(2 * (self.values[GAP] - max(rest[GAP] + LINE_NOISE, SHUT)), 0), self.values[GAP]))

    def seen_units(self, rest: Floats) -> Floats:
        """(units,) the network's own guess."""
        return np.asarray(self.jacobian[:, AMOUNTS] @ np.maximum(self.values[AMOUNTS] - rest[AMOUNTS], 0))

    def leaps_from(self, fit: Fit, rest: Floats) -> bool:
        """Whether the lips are far from where the fit has them."""
        return bool(np.abs((self.at_rest(fit.units) - rest)[GAP:]).max() > LEAP)

    def evidence(self, fit: Fit, rest: Floats, misfit: float) -> NormalEquations:
        """`misfit` is how badly the texture has been fitting the mouth."""
        change, precisions = self.values - rest, np.zeros(OUTPUTS)
        change[AMOUNTS], change[GAP] = np.maximum(change[AMOUNTS], 0), self.gap(rest)
        # Where skin only slides, the texture tells shapes apart better than the network. Folds and teeth defeat it.
        precisions[AMOUNTS] = ~_UNTAUGHT * np.interp(misfit, MISFITS, AMOUNT_ERRORS) ** -2
        precisions[GAP] = np.interp(change[GAP], (0, PARTED), GAP_ERRORS) ** -2
        if change[GAP] <= 0:  # lips that are pressed, rolled or pushed up are more than shut on the reference head
            change[GAP] = min(change[AMOUNTS] @ _AMOUNT_GAPS, 0)
        weighted = self.trust * (self.jacobian @ self.precision + self.jacobian * precisions)
        hessian, gradient = np.zeros((POSE_PARAMETERS + len(weighted),) * 2), np.zeros(POSE_PARAMETERS + len(weighted))
        hessian[POSE_PARAMETERS:, POSE_PARAMETERS:] = weighted @ self.jacobian.T
        gradient[POSE_PARAMETERS:] = weighted @ (fit.units @ self.jacobian - change)
        return NormalEquations(hessian, gradient)

    def with_its_gap(self, fit: Fit, rest: Floats) -> Fit:
        """The fit with the lips just as far apart as they were read, since no error shows more than one in that."""
        wanted, gaps, units = self.gap(rest), self.jacobian[:, GAP], fit.units.copy()
        if (excess := self.trust * (units @ gaps - wanted)) > 0:
            units[gaps > 0] *= 1 - excess / (units @ np.maximum(gaps, 0))
        else:  # the jaw makes up the rest
            units[gaps.argmax()] -= min(wanted / PARTED, 1) * excess / gaps.max()
        return Fit(fit.pose, units)

    def plain_units(self) -> Floats:
        """The expression of someone whose resting face is unknown: what would be one on anybody, and the lips' gap."""
        amounts, gap = self.values[AMOUNTS] * ~_LOOKALIKE, self.values[GAP]
        wanted = np.r_[amounts * np.interp(amounts, PLAIN, (0, 1)), gap * (gap > WIDEST_LINE)]
        jacobian, count = self.jacobian[:, AMOUNTS.start : WIDTH], len(self.jacobian)
        # The gap is made by the units that the network sees, however faintly, and never by those that it cannot.
        errors = np.r_[0.01 + 0.3 * amounts, GAP_ERRORS[1] / 4]
        unread = np.diag(np.where(jacobian[:, :-1].max(axis=1) > 0.1, 1.0, 1e6))
        cost = NormalEquations.of(jacobian, errors**-2, -wanted) + NormalEquations(unread, np.zeros(count))
        return cost.solve(np.zeros(count), np.ones(count))

    def strain(self) -> float:
        """How unlike anyone's resting mouth it is, as a squared distance."""
        shown = np.maximum(self.values[AMOUNTS] - RESTING_SPREAD / 3, 0) / (1 + 2 * _LOOKALIKE)
        return float(shown @ shown) / RESTING_SPREAD**2 + float(self.values[GAP] / RESTING_GAP) ** 2
