"""How far a long job has come, and how long is left."""

import time
from collections.abc import Callable
from typing import NamedTuple

FIRST_ESTIMATE = 2.0  # seconds before the time left is worth telling


class Progress(NamedTuple):
    stage: str
    fraction: float  # of the whole job
    seconds_left: float | None

    @property
    def time_left(self) -> str:
        if self.seconds_left is None:
            return ""
        minutes, seconds = divmod(round(self.seconds_left), 60)
        return f"{minutes}:{seconds:02} left"


class Stages:
    def __init__(self, costs: dict[str, float], tell: Callable[[Progress], None]) -> None:
        """`costs` are the stages in their order, each with the time that it should take on any one scale."""
        self._costs, self._tell, self._started = costs, tell, time.monotonic()

    def __call__(self, stage: str, done: float) -> None:
        """`done` is the share of this stage."""
        costs, index = list(self._costs.values()), list(self._costs).index(stage)
        fraction = (sum(costs[:index]) + done * costs[index]) / sum(costs)
        elapsed = time.monotonic() - self._started
        left = elapsed * (1 - fraction) / fraction if elapsed > FIRST_ESTIMATE and fraction else None
        self._tell(Progress(stage, fraction, left))
