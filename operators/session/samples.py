"""Live samples, as they are collected."""

from dataclasses import dataclass, field

import numpy as np

from ...tracking.arrays import Floats
from ...tracking.take import Take


@dataclass
class Samples:
    times: list[float] = field(default_factory=list)  # the source's timestamps
    rows: list[Floats] = field(default_factory=list)

    def add(self, stamp: float, row: Floats) -> None:
        self.times.append(stamp)
        self.rows.append(row)

    def take(self, origin: float | None = None) -> Take | None:
        """From the timestamp `origin` on, which becomes 0; by default the first. None if no face was seen."""
        if not self.times:
            return None
        times, rows = np.array(self.times) - (self.times[0] if origin is None else origin), np.array(self.rows)
        nearest, later = abs(times).argmin(), times > 1e-4
        take = Take(np.append(0.0, times[later]), np.vstack([rows[nearest], rows[later]]))
        return take if take.tracked.any() else None
