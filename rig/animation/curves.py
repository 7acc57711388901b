"""A take's F-curves. They are in a group of their own, which tells them from those that the user adds beside them."""

import json
import re
import zlib
from typing import Any

import bpy
import numpy as np

from ...support.arrays import Floats, Ints
from .actions import action_curves, played_curves
from .layers import Layer
from .stored_takes import KEY

GROUP = "Face Puppet"
REST, CHECKSUM = "face_puppet_rest", "face_puppet_checksum"  # custom properties of the action
OWN_REST = "_face_puppet_rest"  # of an object
LINEAR = 1  # the value of Keyframe.interpolation's 'LINEAR', as foreach_set takes it
_LAST_STEP = re.compile(r'(.*?)(?:\.?(\w+)|\["((?:[^"\\]|\\.)*)"\])', re.DOTALL)


def write_curve(holder: Any, data_path: str, index: int, frames: Ints, values: Floats) -> None:
    if old := holder.fcurves.find(data_path, index=index):
        holder.fcurves.remove(old)
    curve = holder.fcurves.new(data_path, index=index)
    curve.group = holder.groups.get(GROUP) or holder.groups.new(GROUP)
    curve.keyframe_points.add(len(frames))
    curve.keyframe_points.foreach_set("co", np.column_stack([frames, values]).astype(np.float32).ravel())
    curve.keyframe_points.foreach_set("interpolation", np.full(len(frames), LINEAR, np.int32))
    curve.update()


def note_rest(layer: Layer, rest: dict[str, list[float]]) -> None:
    """Remember each data path's neutral value. An object keeps its own deltas, since objects share the action."""
    deltas = {path: value for path, value in rest.items() if path.startswith("delta_")}
    layer.action[REST] = json.dumps(json.loads(layer.action.get(REST, "{}")) | rest)
    if deltas:
        layer.block[OWN_REST] = json.dumps(json.loads(layer.block.get(OWN_REST, "{}")) | deltas)


def noted_rest(block: bpy.types.ID, data_path: str) -> list[float] | None:
    """The neutral value of one of an object's deltas, if a take has keyed it."""
    noted = [action for action in _keying(block, data_path) if REST in action]  # 0.2.0 noted it only there
    rest: dict[str, list[float]] = _rests(block, noted[0]) if noted else json.loads(block.get(OWN_REST, "{}"))
    return rest.get(data_path)


def _keying(block: bpy.types.ID, data_path: str) -> list[bpy.types.Action]:
    return [curve.id_data for curve in played_curves(block) if curve.data_path == data_path]


def _rests(block: bpy.types.ID, action: bpy.types.Action) -> Any:
    return json.loads(action.get(REST, "{}")) | json.loads(block.get(OWN_REST, "{}"))


def keyed_paths(layer: Layer) -> set[str]:
    return {curve.data_path for curve in _own_curves(layer)}


def clear_curves(layer: Layer) -> None:
    """Remove the take's curves, and put what they moved at rest: Blender would leave it in mid-expression."""
    rest, curves = _rests(layer.block, layer.action), layer.holder.fcurves
    for curve in _own_curves(layer):
        neutral = rest.get(curve.data_path, [0.0] if curve.data_path.endswith(".value") else None)  # a renamed key
        if neutral and curve.array_index == 0:
            _assign(layer.block, curve.data_path, neutral)
        curves.remove(curve)
    if not any(_keying(layer.block, path) for path in json.loads(layer.block.get(OWN_REST, "{}"))):
        layer.block.pop(OWN_REST, None)


def _own_curves(layer: Layer) -> list[bpy.types.FCurve]:
    return [curve for curve in layer.holder.fcurves if curve.group and curve.group.name == GROUP]


def seal(action: bpy.types.Action) -> None:
    action[CHECKSUM] = _checksum(action)


def copy_if_edited(action: bpy.types.Action) -> bpy.types.Action | None:
    """Keep the user's changes since `seal` in an action of their own."""
    if action.get(CHECKSUM) == _checksum(action):
        return None
    copy = action.copy()
    copy.name, copy.use_fake_user = f"Edited {action.name}", True
    del copy[KEY]
    return copy


def _checksum(action: bpy.types.Action) -> str:
    total = 0
    for curve in action_curves(action):
        points, kinds = np.empty(2 * len(curve.keyframe_points), "<f4"), np.empty(len(curve.keyframe_points), "<i4")
        curve.keyframe_points.foreach_get("co", points)
        curve.keyframe_points.foreach_get("interpolation", kinds)
        total += zlib.crc32(points.tobytes() + kinds.tobytes()) + len(curve.modifiers)
    return str(total)


def _assign(block: bpy.types.ID, data_path: str, components: list[float]) -> None:
    match = _LAST_STEP.fullmatch(data_path)
    assert match
    path, attribute, custom = match.groups()
    value = components if len(components) > 1 else components[0]
    try:
        holder = block.path_resolve(path) if path else block
    except ValueError:  # the user has deleted the key or bone
        return
    if attribute:
        setattr(holder, attribute, value)
    else:
        holder[bpy.utils.unescape_identifier(custom)] = value
        block.update_tag()  # or the drivers that read it would not run
