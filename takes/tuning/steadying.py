"""The steps of tuning that remember earlier samples. They blend samples, and so take them netted."""

import math
from collections.abc import Mapping

import numpy as np

from ...support.arrays import Floats
from ..angles import angles_of, rotation_of
from ..channels import ANGLES, BLINKS, CHANNELS, NAMES, POSITION

HOLD = 0.25  # seconds for which a lost face keeps its pose, so that a short dropout goes unseen
RELAX = 0.6  # seconds it then takes to reach neutral
RECOVER = 0.2  # seconds to catch up with a face that is found again
HALF_SHUT = (0.3, 0.7)  # between these closures a lid escapes smoothing, or no blink would shut it


class Easer:
    """Centres the head, and bridges the times without a face.

    In its output the position is measured from the centre, or else from where the face was first seen.
    """

    def __init__(self) -> None:
        self._origin: Floats | None = None  # the position at which the face was first seen
        self._seen: Floats = np.zeros(len(NAMES))  # the output when the face was last tracked
        self._seen_at = -math.inf
        self._lost = False
        self._gap: Floats = np.zeros(len(NAMES))  # output less performer, when the face was found again
        self._found_at = -math.inf

    def step(self, time: float, values: Floats, centre: Floats | None) -> Floats:
        if math.isnan(values[0]):
            self._lost = True
            return self._relaxed(time)
        shown = self._centred(values, centre)
        if self._lost:
            self._lost, self._gap, self._found_at = False, self._relaxed(time) - shown, time
        if time - self._found_at < RECOVER:
            shown += self._gap * _fade((time - self._found_at) / RECOVER)
        self._seen, self._seen_at = shown, time
        return shown

    def _relaxed(self, time: float) -> Floats:
        return self._seen * _fade((time - self._seen_at - HOLD) / RELAX)

    def _centred(self, values: Floats, centre: Floats | None) -> Floats:
        if self._origin is None:
            self._origin = values[POSITION].copy()
        centred = values.astype(float)
        # A profile's centre has no position, since its performer will sit elsewhere.
        origin = centre[POSITION] if centre is not None and centre[POSITION].any() else self._origin
        if centre is None or not centre[ANGLES].any():
            centred[POSITION] -= origin
        else:
            back = rotation_of(centre[ANGLES]).T
            centred[ANGLES] = angles_of(back @ rotation_of(values[ANGLES]))
            centred[POSITION] = back @ (values[POSITION] - origin)
        return centred


def kept_shares(smoothing: Mapping[str, float], seconds: Floats) -> Floats:
    """(steps, channels): how much of its last output a smoothing pass keeps over each step. Two passes are made."""
    lags = np.array([smoothing.get(channel.region, 0.0) / 2 for channel in CHANNELS])
    kept: Floats = np.exp(-seconds[:, None] / np.maximum(lags, 1e-12))
    return kept


def smoothed_both_ways(times: Floats, values: Floats, smoothing: Mapping[str, float]) -> Floats:
    """As smooth as it is live, but the second pass runs backwards, which cancels the delay."""
    kept, smooth = kept_shares(smoothing, np.diff(times)), values.copy()
    for rows, shares in ((smooth, kept), (smooth[::-1], kept[::-1])):
        for last, row, share in zip(rows, rows[1:], shares, strict=False):
            row[:] += (last - row) * share
    return with_blinks(smooth, values)


def with_blinks(smooth: Floats, values: Floats) -> Floats:
    """Both are (frames, channels)."""
    smooth, lids = smooth.copy(), values[:, BLINKS]
    smooth[:, BLINKS] += (lids - smooth[:, BLINKS]).clip(0) * np.interp(lids, HALF_SHUT, (0, 1))
    return smooth


def _fade(progress: float) -> float:
    """1 up to 0, then smoothly down to 0 at 1."""
    left = 1 - min(max(progress, 0.0), 1.0)
    return left * left * (3 - 2 * left)
