"""Actions and where they play, with the interfaces of Blender 4.2 to 5."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import bpy

HAS_SLOTS = bpy.app.version >= (4, 4)
LAST_FRAME = 1_048_574  # Blender's
_ANIMATED = ("objects", "shape_keys", "armatures", "meshes")


@dataclass(frozen=True)
class Layer:
    """An action that plays on a data-block."""

    block: bpy.types.ID
    action: bpy.types.Action
    slot: Any  # None before Blender 4.4
    track: bpy.types.NlaTrack | None = None  # None for the active action
    strip: bpy.types.NlaStrip | None = None

    @property
    def holder(self) -> Any:
        return curve_holder(self.action, self.slot)

    @property
    def span(self) -> tuple[float, float]:
        return (self.strip.frame_start, self.strip.frame_end) if self.strip else self.action.frame_range[:]


def stack_of(block: bpy.types.ID) -> list[Layer]:
    """From the bottom up. While a strip is tweaked, the active action is that strip's."""
    if (animation := block.animation_data) is None:
        return []
    tracks = [track for track in animation.nla_tracks if not is_stash(track, animation)]
    places = [(strip, track, strip) for track in tracks for strip in track.strips]
    return [
        Layer(block, user.action, user.action_slot if HAS_SLOTS else None, track, strip)
        for user, track, strip in (*places, *([] if animation.use_tweak_mode else [(animation, None, None)]))
        if user.action and (not HAS_SLOTS or user.action_slot)
    ]


def layers_playing(actions: Collection[bpy.types.Action]) -> list[Layer]:
    blocks = (block for name in _ANIMATED if actions for block in getattr(bpy.data, name) if block.animation_data)
    return [layer for block in blocks if not block.library for layer in stack_of(block) if layer.action in actions]


def curve_holders(action: bpy.types.Action) -> list[Any]:
    """What has the `fcurves` and `groups`, for each data-block."""
    if not HAS_SLOTS:
        return [action]
    return [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]


def curve_holder(action: bpy.types.Action, slot: Any) -> Any:
    if not HAS_SLOTS:
        return action
    layer = action.layers[0] if action.layers else action.layers.new("Layer")
    strip = layer.strips[0] if layer.strips else layer.strips.new(type="KEYFRAME")
    return strip.channelbag(slot, ensure=True)


def action_curves(action: bpy.types.Action) -> list[bpy.types.FCurve]:
    return [curve for holder in curve_holders(action) for curve in holder.fcurves]


def layer_curves(layer: Layer) -> list[bpy.types.FCurve]:
    """Unlike `holder`, it changes nothing."""
    holders = (each for each in curve_holders(layer.action) if not HAS_SLOTS or each.slot_handle == layer.slot.handle)
    return [curve for holder in holders for curve in holder.fcurves]


def played_curves(block: bpy.types.ID) -> list[bpy.types.FCurve]:
    """Those of its action and its NLA strips."""
    distinct = {(each.action, each.slot and each.slot.handle): each for each in stack_of(block)}
    return [curve for layer in distinct.values() for curve in layer_curves(layer)]


def detach(layer: Layer, keep_track: bool = False) -> None:
    animation = layer.block.animation_data
    if layer.track is None:
        unstash(animation)
        animation.action = None
    elif keep_track or len(layer.track.strips) > 1:
        layer.track.strips.remove(layer.strip)
    else:
        animation.nla_tracks.remove(layer.track)


def stash(animation: bpy.types.AnimData, track_name: str) -> None:
    """Also list the active action in a silent track. Before slots, the glTF exporter joins actions by such names."""
    unstash(animation)
    track = animation.nla_tracks.new()
    track.name, track.mute = track_name, True
    track.strips.new(track_name, int(animation.action.frame_range[0]), animation.action)


def is_stash(track: bpy.types.NlaTrack, animation: bpy.types.AnimData) -> bool:
    return bool(track.mute and [strip.action for strip in track.strips] == [animation.action])


def unstash(animation: bpy.types.AnimData) -> None:
    for track in [track for track in animation.nla_tracks if is_stash(track, animation)]:
        animation.nla_tracks.remove(track)


def playing_tracks(animation: bpy.types.AnimData) -> list[bpy.types.NlaTrack]:
    tracks = animation.nla_tracks if animation.use_nla else ()
    return [track for track in tracks if track.is_solo] or [track for track in tracks if not track.mute]


def push_down(animation: bpy.types.AnimData, track_name: str) -> bpy.types.NlaTrack:
    """Move the active action to a new track, where it plays as it did."""
    unstash(animation)
    action = animation.action
    start, end = action.curve_frame_range
    if any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in action_curves(action)):
        start, end = min(start, 0), LAST_FRAME  # a strip would stop a cycle at its last key
    blending = (animation.action_blend_type, animation.action_extrapolation, animation.action_influence)
    if not any(track.strips for track in playing_tracks(animation)):
        blending = ("REPLACE", "HOLD", 1.0)  # how an action plays on its own, whatever its settings say

    track = animation.nla_tracks.new()
    track.name = track_name
    strip = add_strip(track, action, animation.action_slot if HAS_SLOTS else None, start, end)
    strip.blend_type, strip.extrapolation, influence = blending
    if influence < 1:
        strip.influence = influence
        strip.use_animated_influence = True
    animation.action = None
    animation.action_blend_type, animation.action_extrapolation, animation.action_influence = "REPLACE", "HOLD", 1.0
    return track


def add_strip(
    track: bpy.types.NlaTrack, action: bpy.types.Action, slot: Any, start: float, end: float
) -> bpy.types.NlaStrip:
    """It plays those frames of the action, on the same frames. It must lie after the track's others."""
    strip = track.strips.new(
        action.name, max(int(start), *(int(each.frame_end) + 1 for each in track.strips), -LAST_FRAME), action
    )
    if HAS_SLOTS:
        strip.action_slot = slot
    strip.use_sync_length = False
    strip.action_frame_start, strip.action_frame_end = start, max(end, start + 1)
    strip.frame_start_ui = start
    return strip
