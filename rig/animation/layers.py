"""Takes that release 0.2.0 keyed. Each has actions of its own, which stay as the user has layered them."""

import re
import zlib

import bpy
import numpy as np

from . import curves
from .actions import Layer, action_curves, detach, layers_playing, push_down
from .keys import Plan
from .stored_takes import KEY, Record, noted_frames

CHECKSUM = "face_puppet_checksum"  # a custom property of the action
LONGEST_NAME = 59  # bytes, beyond which Blender may have cut one short


def actions_of(record: Record) -> list[bpy.types.Action]:
    """A copy points to the take as well. One that the user has renamed is theirs."""
    prefix = f"{record.name} - "

    def is_named(name: str) -> bool:
        return name.startswith(prefix) or (len(name.encode()) >= LONGEST_NAME and prefix.startswith(_unnumbered(name)))

    return [action for action in bpy.data.actions if action.get(KEY) == record and is_named(action.name)]


def _unnumbered(name: str) -> str:
    return re.sub(r"\.\d{3}$", "", name)


def layers_of(record: Record) -> list[Layer]:
    return layers_playing(actions_of(record))


def is_heard(record: Record) -> bool:
    return any(
        not (layer.strip and layer.track and (layer.strip.mute or layer.track.mute)) for layer in layers_of(record)
    )


def push_to_nla(record: Record) -> None:
    """Their tracks share the take's name, by which the glTF exporter can join them."""
    for layer in layers_of(record):
        if layer.strip is None:
            push_down(layer.block.animation_data, record.name)


def mute_layers(record: Record, mute: bool) -> None:
    push_to_nla(record)
    for layer in layers_of(record):
        layer.strip.mute, layer.track.mute = mute, False  # type: ignore[union-attr]


def rename_layers(record: Record, name: str) -> None:
    old, actions, layers = record.name, actions_of(record), layers_of(record)
    record.name = name
    for action in actions:
        action.name = f"{record.name} - {action.name.removeprefix(old).removeprefix(' - ')}"
    for track in (track for layer in layers for track in layer.block.animation_data.nla_tracks if track.name == old):
        track.name = record.name


def rewrite_layers(record: Record, plan: Plan, frames: range, blocks: set[bpy.types.ID]) -> list[str]:
    """Those on these blocks, with the plan's keys in place of their own. Returns the names of the copies with edits."""
    layers = [layer for layer in layers_of(record) if layer.block in blocks]
    copies = _copies_if_edited(layers)
    curves.clear_curves(layers)
    planned = {owner.find(): paths for owner, paths in plan.get((), {}).items()}
    for layer in {(layer.action, layer.block): layer for layer in layers}.values():
        for path, keys in planned.get(layer.block, {}).items():
            for index, points in enumerate(keys.components):
                if not layer.holder.fcurves.find(path, index=index):  # which would be the user's
                    curves.write_curve(layer.holder, path, index, points)
            curves.note_rest(layer, {path: keys.influence.rest.tolist()})
        # The scene's rate may have changed. A strip that the user has trimmed keeps its end.
        if layer.strip and [layer.strip.action_frame_end] == noted_frames(record, "keyed")[1:]:
            layer.strip.action_frame_end = frames[-1]
    for action in {layer.action for layer in layers}:
        action[CHECKSUM] = _checksum(action)
    return copies


def remove_layers(record: Record, keep_edits: bool) -> list[str]:
    """An action in which the user has keyed other things stays, with those alone. So does a copy that is not in use."""
    actions, layers = actions_of(record), layers_of(record)
    copies = _copies_if_edited(layers) if keep_edits else []
    playing = {layer.action for layer in layers}
    curves.clear_curves(layers)
    for layer in layers:
        if not layer.holder.fcurves:
            detach(layer)
    for action in actions:
        is_ours = all(map(curves.is_ours, action_curves(action)))
        if is_ours and (action in playing or (action.name == _unnumbered(action.name) and not _is_edited(action))):
            bpy.data.actions.remove(action)
    for action in (action for action in bpy.data.actions if action.get(KEY) == record):
        del action[KEY]
    return copies


def _copies_if_edited(layers: list[Layer]) -> list[str]:
    names = []
    for action in filter(_is_edited, dict.fromkeys(layer.action for layer in layers)):
        copy = action.copy()
        copy.name, copy.use_fake_user = f"Edited {action.name}", True
        del copy[KEY]
        names.append(copy.name)
    return names


def _is_edited(action: bpy.types.Action) -> bool:
    return bool(action.get(CHECKSUM) != _checksum(action))


def _checksum(action: bpy.types.Action) -> str:
    total = 0
    for curve in filter(curves.is_ours, action_curves(action)):
        kinds = np.empty(len(curve.keyframe_points), "<i4")
        curve.keyframe_points.foreach_get("interpolation", kinds)
        total += zlib.crc32(curves.points_of(curve).tobytes() + kinds.tobytes()) + len(curve.modifiers)
    return str(total)
