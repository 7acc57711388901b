"""The user's own values of properties that are changed only while something runs, such as a live pose.

Undo steps, auto-saves and duplicates copy the changed values, and no handler hears of it. So the backup is kept in each
data-block itself, and whichever copy turns up later can be put right.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import bpy
import numpy as np

from .properties import Owner, Property

KEY = "_face_puppet_borrowed_1"  # the underscore hides it, and the number is the format's version
POSED = ("objects", "shape_keys", "armatures", "meshes")
PLAYED = ("scenes",)
# A backup can arrive in a stranger's file, which must not be able to set just anything.
RESTORABLE = frozenset(
    ("value", "location", "scale", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "sync_mode")
) | {"delta_location", "delta_rotation_quaternion", "delta_rotation_euler"}


def back_up(properties: Iterable[Property]) -> None:
    """Call it before changing them."""
    by_owner: dict[Owner, list[Property]] = {}
    for target in properties:
        by_owner.setdefault(target.owner, []).append(target)
    for owner, targets in by_owner.items():
        if (block := owner.find()) and not block.library:
            _restore_block(block, owner)  # one that was appended from an auto-save still has the performer's pose
            block[KEY] = json.dumps([_entry(block, target) for target in targets])


def restore_backups(collections: Iterable[str]) -> bool:
    """All that there are in these lists of `bpy.data`. Returns whether keys should now be evaluated again."""
    animated = False
    for name in collections:
        for block in [block for block in getattr(bpy.data, name) if KEY in block and not block.library]:
            _restore_block(block, Owner(name, block.session_uid))
            animated |= block.animation_data is not None
    return animated


def backed_up(block: bpy.types.ID, name: str) -> Any:
    """The user's value of one of the block's own properties, or None if it has not been changed."""
    with suppress(TypeError, ValueError):
        entries = json.loads(block.get(KEY, "[]"))
        return next(
            (value for path, _, saved, custom, value in entries if (path, saved, custom) == ("", name, False)), None
        )
    return None


def _entry(block: bpy.types.ID, target: Property) -> list[Any]:
    value = np.array(target.read(target.find_holder(block))).tolist()
    return [target.holder, target.place, target.name, target.custom, value]


def _restore_block(block: bpy.types.ID, owner: Owner) -> None:
    with suppress(TypeError, ValueError):  # the backup came from a file, and is not ours
        for path, place, name, custom, value in json.loads(block.pop(KEY, "[]")):
            target = Property(owner, path, name, custom, tuple(place or ()))
            with suppress(AttributeError, LookupError, ValueError):
                if (custom or name in RESTORABLE) and (holder := target.find_holder(block)) is not None:
                    target.write(holder, value)
