"""Putting a take on the frames of a scene or a file."""

import numpy as np

from ..arrays import Floats, Ints
from ..take import Take
from .columns import lid_pairs
from .settings import Tuning
from .tuner import tune_samples


def tune(take: Take, tuning: Tuning, rate: float) -> Floats:
    """(frames, columns): the tuned take at `rate` frames a second, from its first timestamp to its last."""
    return resample(take.times, tune_samples(take, tuning), rate)


def resample(times: Floats, values: Floats, rate: float) -> Floats:
    positions = (times - times[0]) * rate
    frames = np.arange(round(float(positions[-1])) + 1)
    resampled = np.stack([np.interp(frames, positions, column) for column in values.T], axis=1)
    for pair in lid_pairs(values.shape[1]):
        for lid in pair:
            # An eye may be shut for one sample only, which interpolation would leave half open.
            shut = peaks(values[:, lid])
            np.maximum.at(resampled[:, lid], positions[shut].round().astype(int), values[shut, lid])
    return resampled


def peaks(curve: Floats) -> Ints:
    """Where it is no lower than either neighbour."""
    return 1 + np.flatnonzero((curve[1:-1] >= curve[:-2]) & (curve[1:-1] >= curve[2:]))
