"""Which channels move which of a character's properties, found by trying each in turn."""

from dataclasses import dataclass

import numpy as np

from ...support.arrays import Bools, Floats
from ...takes.channels import CHANNELS
from ...takes.columns import from_columns
from ...takes.lips import GAP
from ...takes.units import UNITS
from ..properties import Property
from .binding import Binding
from .drives import AT_REST, VISEME_SIGNALS, WIDTH, signals_of

LARGE_TURN = 30.0  # degrees or centimetres
NEGLIGIBLE = 1e-4  # of a property's reach

_EACH_CHANNEL = np.diag([1 if channel.measure == "weight" else LARGE_TURN for channel in CHANNELS])
_EACH_UNIT = [from_columns({name: np.array([unit.full, -unit.full])}, 2) for name, unit in UNITS.items()]
_TRIALS = np.vstack([np.zeros(len(CHANNELS)), _EACH_CHANNEL, -_EACH_CHANNEL, *_EACH_UNIT])


@dataclass(frozen=True)
class Influence:
    rest: Floats  # (components,) the property for a neutral face
    channels: Bools  # those that move it
    reach: float  # the furthest that one of them does, or one unit

    def is_driven_by(self, channels: Bools) -> bool:
        """If only other channels move it, it is left to the user's own animation."""
        return bool((self.channels & channels).any() or not self.channels.any())


def influences(binding: Binding) -> dict[Property, Influence]:
    """By its links alone: sealing the lips must not take over what the user has switched off."""
    found = {}
    signals = signals_of(_TRIALS, binding.mirrored, binding.stretch, with_visemes=False)
    signals = np.vstack([signals, AT_REST + np.eye(WIDTH)[VISEME_SIGNALS]])  # most of which no one channel makes
    for target, curve in binding.driven_by(signals):
        rows = curve.reshape(len(signals), -1)
        moves = abs(rows[1:] - rows[0]).max(axis=1)
        by_channel = moves[: 2 * len(CHANNELS)].reshape(2, -1).max(axis=0)
        by_channel = np.maximum(by_channel, (GAP != 0) * moves[len(_TRIALS) - 1 :].max())
        found[target] = Influence(rows[0], by_channel > NEGLIGIBLE * moves.max(), float(moves.max()))
    return found
