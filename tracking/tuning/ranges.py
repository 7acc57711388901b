"""Range calibration: the gains at which a performer's biggest faces are the character's."""

from collections.abc import Mapping

import numpy as np

from ..channels import INDEX
from ..take import Take
from .columns import TUNABLE, full_scale
from .response import Response

HELD_SECONDS = 0.1  # for which a value must be reached, in all, so that a glitch sets no gain
LEAST_REACH = 0.2  # a channel that went no further was not tried, and only followed another
GREATEST_GAIN = 3.0


def calibrated_gains(take: Take, responses: Mapping[str, Response]) -> dict[str, float]:
    """For each expression that the performer tried. Angles are left true to life."""
    values = take.values[take.tracked]
    held = max(round(HELD_SECONDS * len(take.times) / max(take.seconds, HELD_SECONDS)), 2)
    if len(values) < held:
        return {}
    reaches = {
        name: float(np.sort(responses.get(name, Response()).reach(values[:, INDEX[name]], 1))[-held])
        for name in TUNABLE
        if full_scale(name) == 1
    }
    return {name: min(1 / reach, GREATEST_GAIN) for name, reach in reaches.items() if reach >= LEAST_REACH}
