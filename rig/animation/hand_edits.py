"""Keeping what the user has done to our own curves, which are about to be written again."""

from collections.abc import Callable

import bpy
import numpy as np

from ...takes.channels import NAMES
from . import curves
from .actions import curve_holders
from .composition import Composition
from .fixes import CONTROLS, add_controls, offsets_of, set_keys
from .keys import Keys, Plan

UNCHANGED = 1e-3
MOST_FRAMES = 2000  # an edit of more is no fix of a moment


def keep_hand_edits(composition: Composition, written: Callable[[], Plan]) -> list[str]:
    """A change to the curve of one shape becomes a fix. Any other is kept in a copy, whose name is returned.

    `written` must work out again the keys that are there now.
    """
    edits = {action: edited for action in composition.actions.values() if (edited := curves.edited_curves(action))}
    plan, copies = written() if edits else {}, []
    for action, edited in edits.items():
        originals = {
            path: keys
            for owners in plan.values()
            for paths in owners.values()
            for path, keys in paths.items()
            if curves.checksum(keys.components[0]) in curves.written_checksums(action)
        }
        fixed = {
            path
            for path, curve in {each.data_path: each for each in edited}.items()
            if _as_fix(composition, curve, originals.get(path))
        }
        if others := {curve.data_path for curve in edited} - fixed:
            copies.append(_copy_of(action, others))
        curves.note_written(
            action, map(curves.points_of, (curve for holder in curve_holders(action) for curve in holder.fcurves))
        )
    return copies


def _as_fix(composition: Composition, curve: bpy.types.FCurve, original: Keys | None) -> bool:
    if original is None or len(original.components) > 1 or curve.modifiers:
        return False
    names = [NAMES[index] for index in np.flatnonzero(original.influence.channels)]
    if len(names) != 1 or not any(each.name == names[0] and each.measure == "weight" for each in CONTROLS):
        return False
    (points,), (first, last) = original.components, curve.range()
    frames = np.arange(int(min(first, points[0, 0])) - 1, int(max(last, points[-1, 0])) + 2)
    changes = np.array([curve.evaluate(frame) for frame in frames.tolist()]) - np.interp(frames, *points.T)
    keyed = np.convolve(abs(changes) > UNCHANGED, np.ones(3), "same") > 0  # with a frame on each side
    if keyed.sum() > MOST_FRAMES:
        return False
    controls = add_controls(composition)
    offsets = offsets_of(controls, frames[keyed]).get(names[0], 0) + changes[keyed] / original.influence.reach
    set_keys(controls, names[0], dict(zip(frames[keyed].tolist(), offsets.tolist(), strict=True)))
    return True


def _copy_of(action: bpy.types.Action, paths: set[str]) -> str:
    copy = action.copy()
    copy.name, copy.use_fake_user = f"Edited {action.name}", True
    for holder in curve_holders(copy):
        for curve in [curve for curve in holder.fcurves if curve.data_path not in paths]:
            holder.fcurves.remove(curve)
    return str(copy.name)
