"""Posing a character live, and putting its pose back."""

import bpy
import numpy as np
from mathutils import Quaternion

from ...support.arrays import Bools, Floats
from ...takes.channels import TRACKED
from ..pose_backup import POSED, back_up, restore_backups
from ..properties import Owner, Property
from .binding import Binding
from .drives import WIDTH, TurnDrive, ValueDrive
from .influence import influences


class Poser:
    def __init__(self, binding: Binding, channels: Bools = TRACKED) -> None:
        """What none of the `channels` moves is left to the user's own animation."""
        self.binding = binding
        posed = [target for target, influence in influences(binding).items() if influence.is_driven_by(channels)]
        self._posed, self._owners = set(posed), {target.owner for target in posed}
        # Through their `curves`, shape keys and plain turns would take most of a tick.
        self._key_sets, self._others, turns = list[_KeySet](), [], []
        for drive in binding.drives:
            if isinstance(drive, ValueDrive) and all(_is_key(target) for target in drive.targets):
                self._key_sets += [_KeySet(drive, self._posed)] if self._posed.intersection(drive.targets) else []
            elif isinstance(drive, TurnDrive) and drive.mode == "QUATERNION" and drive.base is None:
                turns += [drive] if drive.target in self._posed else []
            else:
                self._others.append(drive)
        self._turned = [turn.target for turn in turns]
        self._turn_weights = np.reshape([turn.weights for turn in turns], (-1, 3, WIDTH))
        back_up(posed)

    def pose(self, values: Floats) -> None:
        """`values` are one tuned sample's."""
        self.show(self.binding.signals(values[None]))

    def show(self, signals: Floats) -> None:
        """`signals` are (1, signals)."""
        blocks = {owner: owner.find() for owner in self._owners}
        for key_set in self._key_sets:
            if block := blocks[key_set.owner]:
                key_set.write(block, signals)
        changes = list(zip(self._turned, map(Quaternion, (self._turn_weights @ signals[0]).tolist()), strict=True))
        for drive in self._others:
            changes += [(target, curve.tolist()[0]) for target, curve in drive.curves(signals) if target in self._posed]
        for target, value in changes:
            if (block := blocks[target.owner]) and (holder := target.find_holder(block)) is not None:
                target.write(holder, value)

    def restore(self) -> bool:
        """Also in copies that were made meanwhile. Returns whether keys should now be evaluated again."""
        return restore_backups(POSED)


def _is_key(target: Property) -> bool:
    return target.owner.collection == "shape_keys" and not target.custom


class _KeySet:
    """Sets one mesh's shape keys together. For each that is set alone, Blender visits every object in the file."""

    def __init__(self, drive: ValueDrive, posed: set[Property]) -> None:
        self.owner: Owner = drive.targets[0].owner
        self._drive, self._posed = drive, posed
        self._names: list[str] = []  # of all its keys, when the places were found
        self._rows = self._places = np.zeros(0, int)  # in the drive, and among the keys

    def write(self, block: bpy.types.Key, signals: Floats) -> None:
        keys = block.key_blocks
        if (names := keys.keys()) != self._names:
            self._find(block, names)
        if len(self._places):
            values = np.empty(len(names), np.float32)
            keys.foreach_get("value", values)
            values[self._places] = self._drive.values(signals)[self._rows, 0]
            keys.foreach_set("value", values)
            first = keys[int(self._places[0])]
            first.value = first.value  # which tells Blender of the change

    def _find(self, block: bpy.types.Key, names: list[str]) -> None:
        """The user may rename, move or delete keys meanwhile."""
        holders = (target.find_holder(block) if target in self._posed else None for target in self._drive.targets)
        found = [(row, names.index(key.name)) for row, key in enumerate(holders) if key is not None]
        self._names, (self._rows, self._places) = names, np.array(found, int).reshape(-1, 2).T
