"""Our F-curves. They are in a group of their own, which tells them from those that the user adds beside them."""

import json
import re
import zlib
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ...support.arrays import Floats
from .actions import Layer, action_curves, played_curves

GROUP = "Face Puppet"
REST, CHECKSUMS = "face_puppet_rest", "face_puppet_checksums"  # custom properties of the action
OWN_REST = "_face_puppet_rest"  # of an object
LINEAR = 1  # the value of Keyframe.interpolation's 'LINEAR', as foreach_set takes it
_LAST_STEP = re.compile(r'(.*?)(?:\.?(\w+)|\["((?:[^"\\]|\\.)*)"\])', re.DOTALL)


def write_curve(holder: Any, data_path: str, index: int, points: Floats) -> None:
    """`points` are (keys, 2) frames and values."""
    curve = holder.fcurves.new(data_path, index=index)
    curve.group = holder.groups.get(GROUP) or holder.groups.new(GROUP)
    curve.keyframe_points.add(len(points))
    curve.keyframe_points.foreach_set("co", points.ravel())
    curve.keyframe_points.foreach_set("interpolation", np.full(len(points), LINEAR, np.int32))
    curve.update()


def points_of(curve: bpy.types.FCurve) -> Floats:
    points = np.empty((len(curve.keyframe_points), 2), "<f4")
    curve.keyframe_points.foreach_get("co", points.ravel())
    return points


def checksum(points: Floats) -> int:
    return zlib.crc32(points.tobytes())


def is_ours(curve: bpy.types.FCurve) -> bool:
    return bool(curve.group and curve.group.name == GROUP)


def note_written(action: bpy.types.Action, written: Iterable[Floats]) -> None:
    action[CHECKSUMS] = json.dumps(sorted(set(map(checksum, written))))


def written_checksums(action: bpy.types.Action) -> set[int]:
    return set(json.loads(action.get(CHECKSUMS, "[]")))


def edited_curves(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    """Those of ours that the user has changed since `note_written`."""
    written, curves = written_checksums(action), filter(is_ours, action_curves(action))
    return [curve for curve in curves if curve.modifiers or checksum(points_of(curve)) not in written]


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
    return {curve.data_path for curve in layer.holder.fcurves if is_ours(curve)}


def clear_curves(layers: list[Layer]) -> None:
    """Remove ours, and put what they moved at rest: Blender would leave it in mid-expression."""
    for layer in layers:
        rest = _rests(layer.block, layer.action)
        for path in keyed_paths(layer):
            if neutral := rest.get(path, [0.0] if path.endswith(".value") else None):  # the key may have been renamed
                _assign(layer.block, path, neutral)
    for layer in layers:  # only now, since several may share their curves
        curves = layer.holder.fcurves
        for curve in list(filter(is_ours, curves)):
            curves.remove(curve)
        if not any(_keying(layer.block, path) for path in json.loads(layer.block.get(OWN_REST, "{}"))):
            layer.block.pop(OWN_REST, None)


def _assign(block: bpy.types.ID, data_path: str, components: list[float]) -> None:
    match = _LAST_STEP.fullmatch(data_path)
    assert match
    path, attribute, custom = match.groups()
    value = components if len(components) > 1 else components[0]
    try:
        holder = block.path_resolve(path) if path else block
    except ValueError:  # the user has deleted the key or bone
        return
    if not attribute:
        holder[bpy.utils.unescape_identifier(custom)] = value
        block.update_tag()  # or the drivers that read it would not run
    elif getattr(holder, attribute) != value:  # for each that is set, Blender visits every object in the file
        setattr(holder, attribute, value)
