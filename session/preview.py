"""Showing movements on the character without a camera: one link's, or each in turn."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import bpy
import numpy as np

from ..rig.binding.binding import Binding
from ..rig.binding.drives import AT_REST, signals_of
from ..rig.mapping.sources import SOURCE_INDEX, caption_of, shapes_of
from ..support.arrays import Floats
from ..takes.channels import CHANNELS, INDEX, NAMES, SHAPES
from ..takes.columns import from_columns
from ..takes.units import LOOK_SHAPES, UNITS
from ..takes.visemes import VISEMES
from .puppet import Puppet

STEP_SECONDS, LINK_SECONDS, EASE_SECONDS = 1.0, 2.0, 0.25
SHOWN = {"weight": 1.0, "degrees": 25.0, "centimetres": 10.0}
SHUT_OVER_JAW = {"jawOpen": 0.5, "mouthClose": 0.42}  # alone, mouthClose would push the lips through each other
_TURNS = {
    "head": {"yaw": "Turn to Its Left", "pitch": "Nod", "roll": "Tilt to Its Right"},
    "gaze": {"gaze_yaw": "Look to Its Left", "gaze_pitch": "Look Down"},
}


class Step(NamedTuple):
    source: str
    label: str


def range_of_motion(binding: Binding) -> Iterator[Step]:
    """All that the character can show."""
    for part, turns in _TURNS.items():
        yield from (Step(*turn) for turn in turns.items() if part in binding.report.matched)
    shapes = {shape for source in binding.sources.difference(VISEMES) for shape in shapes_of(source)}
    shown = [shape for shape in SHAPES if shape in shapes and shape not in LOOK_SHAPES]
    yield from (
        Step(source, caption_of(source)) for source in (*shown, *(each for each in VISEMES if each in binding.sources))
    )


class Preview:
    def __init__(self, steps: list[Step], seconds_each: float) -> None:
        self.steps, self._seconds = steps, seconds_each
        self.puppet = Puppet(np.ones(len(NAMES), bool))
        self._began: float | None = None  # once the character is bound, which may take a while
        self._elapsed = 0.0

    @property
    def over(self) -> bool:
        return self._elapsed >= len(self.steps) * self._seconds

    @property
    def number(self) -> int:
        """Of the step that shows, from 0."""
        return min(int(self._elapsed / self._seconds), len(self.steps) - 1)

    @property
    def label(self) -> str:
        return self.steps[self.number].label

    def pose(self, scene: bpy.types.Scene) -> None:
        """Exactly as the links have it, with no sealing of the lips."""
        poser = self.puppet.poser(scene)
        self._began = self._began or time.perf_counter()
        self._elapsed = time.perf_counter() - self._began if poser else len(self.steps) * self._seconds
        if poser and not self.over:
            within = self._elapsed % self._seconds
            rise = min(within, self._seconds - within, EASE_SECONDS) / EASE_SECONDS
            full = _at_full(self.steps[self.number].source, poser.binding)
            poser.show(AT_REST + rise**2 * (3 - 2 * rise) * (full - AT_REST))


def _at_full(source: str, binding: Binding) -> Floats:
    """(1, signals)."""
    amounts = SHUT_OVER_JAW if source == "mouthClose" else {}
    if source in INDEX or source in UNITS:
        amounts = amounts or {source: SHOWN[CHANNELS[INDEX[source]].measure if source in INDEX else "weight"]}
    values = from_columns({name: np.array([amount]) for name, amount in amounts.items()}, 1)
    signals = signals_of(values, binding.mirrored, binding.stretch, with_visemes=False)
    if source in VISEMES:
        signals[0, SOURCE_INDEX[source]] = 1
    return signals
