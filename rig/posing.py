"""Posing a character live, and putting its pose back."""

from collections.abc import Iterable, Iterator
from typing import Any

import bpy
import numpy as np

from ..tracking.arrays import Floats
from ..tracking.channels import NAMES
from .binding import Binding
from .properties import Owner, Property


class Poser:
    def __init__(self, binding: Binding) -> None:
        self.binding = binding
        self._original = [
            (target, np.array(target.read(holder)))
            for holder, target, _ in _resolved(binding.curves(np.zeros((1, len(NAMES)))))
        ]

    def pose(self, values: Floats) -> None:
        """`values` is one tuned sample."""
        for holder, target, curve in _resolved(self.binding.curves(values[None])):
            target.write(holder, curve.tolist()[0])

    def restore(self) -> None:
        for holder, target, value in _resolved(self._original):
            target.write(holder, value.tolist())

    @property
    def is_animated(self) -> bool:
        """Whether the original pose may be out of date, because it came from keys."""
        blocks = (owner.find() for owner in {target.owner for target, _ in self._original})
        return any(block and block.animation_data for block in blocks)


def _resolved(pairs: Iterable[tuple[Property, Floats]]) -> Iterator[tuple[Any, Property, Floats]]:
    """Put the struct that holds each property before it, leaving out those that the user has since deleted."""
    blocks: dict[Owner, bpy.types.ID | None] = {}
    for target, value in pairs:
        if target.owner not in blocks:
            blocks[target.owner] = target.owner.find()
        if (block := blocks[target.owner]) is None:
            continue
        try:
            holder = block.path_resolve(target.holder) if target.holder else block
        except ValueError:
            continue
        yield holder, target, value
