"""Collects what each shape key and custom property is given, working through the drivers that only copy a value."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ...support.arrays import Floats
from ..drivers import Value, driver_on, inputs_of
from ..mapping.model import Link
from ..mapping.sources import SOURCE_INDEX
from .drives import WIDTH, ValueDrive

MAX_COPIES = 8  # in a chain of drivers, which may be a circle


def _original(value: Value) -> Value:
    """What must be set for this to take the value."""
    for _ in range(MAX_COPIES):
        if (curve := driver_on(value)) is None or len(curve.driver.variables) != 1:
            break
        plain = curve.driver.type != "SCRIPTED" or curve.driver.expression.strip() == curve.driver.variables[0].name
        if not (plain and all(abs(curve.evaluate(x) - x) < 1e-3 for x in (0, 1)) and (inputs := inputs_of(curve))):
            break
        value = inputs[0]
    return value


class ValueDrives:
    def __init__(self) -> None:
        self._asked: defaultdict[Value, Floats] = defaultdict(lambda: np.zeros(WIDTH))

    def add_link(self, value: Value, link: Link) -> None:
        self._asked[value][SOURCE_INDEX[link.source]] += link.gain

    def given_to(self, value: Value) -> Floats | None:
        """The weights of its own links, if it has any."""
        return self._asked.get(value)

    def properties_moved_by(self, signals: Floats) -> list[Value]:
        """The custom ones."""
        return [value for value, weights in self._asked.items() if value.custom and (signals @ weights).any()]

    def weights(self) -> dict[Value, Floats]:
        """Keys that copy one property share it: it gets their mean, unless it has links of its own."""
        askers = defaultdict(list)
        for value, weights in self._asked.items():
            askers[_original(value)].append(weights)
        return {value: self._asked.get(value, np.mean(rows, axis=0)) for value, rows in askers.items()}


def value_drives(weights: dict[Value, Floats]) -> Iterator[ValueDrive]:
    by_block = defaultdict(list)
    for value in weights:
        by_block[value.holder.id_data].append(value)
    for values in by_block.values():
        rows, limits = np.array([weights[value] for value in values]), np.array([value.limits for value in values])
        yield ValueDrive(tuple(value.address for value in values), rows, limits)
