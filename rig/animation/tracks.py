"""Putting a character's face animation in Blender, over the user's own and apart from it.

An object's part plays in the NLA, so that the keys which the user sets next go into an action of their own. Shape keys
get theirs as the active action where that is free, since only such keys show in the timeline.
"""

from collections.abc import Iterator
from typing import Any

import bpy

from ...takes.composing import Span
from ..properties import Owner
from . import curves
from .actions import (
    HAS_SLOTS,
    Layer,
    action_curves,
    add_strip,
    curve_holder,
    detach,
    layer_curves,
    layers_playing,
    playing_tracks,
    push_down,
    stack_of,
    stash,
)
from .composition import Composition
from .keys import Curves, Plan, Spans

TRACK = "Face Puppet"


def users_paths(block: bpy.types.ID, composition: Composition) -> set[str]:
    """All that is animated on it by anything but the composition."""
    ours = composition.actions.values()
    found = ((layer.action in ours, curve) for layer in stack_of(block) for curve in layer_curves(layer))
    return {curve.data_path for in_ours, curve in found if not (in_ours and curves.is_ours(curve))}


def write_plan(composition: Composition, plan: Plan, span: Span, name: str, on_top: bool) -> None:
    """In place of what was written before. With `on_top`, it also goes over what the user has keyed since."""
    played = {layer.block for layer in layers_playing(composition.actions.values())}
    spare, tracks = _clear(composition)
    blocks: dict[Owner, Any] = {owner: owner.find() for owners in plan.values() for owner in owners}
    for owner, block in blocks.items():
        if on_top or block not in played:
            _make_way(composition, block, {path for owners in plan.values() for path in owners.get(owner, ())})
    actions: dict[str, bpy.types.Action] = {}
    for number, (spans, owners) in enumerate(sorted(plan.items())):
        written: dict[bpy.types.Action, list[Any]] = {}
        for place, (sharers, paths_keys) in enumerate(_sharing(owners)):
            # With slots they are one action, which the glTF exporter keeps together as one animation.
            role = str(number) if HAS_SLOTS else f"{number} {sharers[0].collection} {place}"
            if role not in actions:
                actions[role] = spare.pop(role, None) or bpy.data.actions.new(f"{name} Face")
                actions[role].use_fake_user = True  # or choosing another action would drop the keys on saving
            action, first = actions[role], blocks[sharers[0]]
            slot = action.slots.new(first.id_type, first.name) if HAS_SLOTS else None
            for path, keys in paths_keys.items():
                for index, points in enumerate(keys.components):
                    curves.write_curve(curve_holder(action, slot), path, index, points)
                    written.setdefault(action, []).append(points)
            for owner in sharers:
                layer = Layer(blocks[owner], action, slot)
                curves.note_rest(layer, {path: keys.influence.rest.tolist() for path, keys in paths_keys.items()})
                is_alone = not any(owner in others for each, others in plan.items() if each != spans)
                _play(layer, spans, span, None if on_top else tracks, is_alone and not composition.fields.get("in_nla"))
        for action, all_points in written.items():
            curves.note_written(action, all_points)
    composition.fields["actions"] = actions
    _tidy(composition, spare, tracks)


def _sharing(owners: dict[Owner, Curves]) -> Iterator[tuple[list[Owner], Curves]]:
    """The objects first, since the FBX exporter judges an action by its first slot."""
    groups: dict[object, list[Owner]] = {}
    for owner in sorted(owners, key=lambda owner: owner.collection != "objects"):
        groups.setdefault(tuple(owners[owner].items()), []).append(owner)
    return ((sharers, owners[sharers[0]]) for sharers in groups.values())


EmptyTracks = dict[tuple[bpy.types.ID, Any], bpy.types.NlaTrack]


def _clear(composition: Composition) -> tuple[dict[str, bpy.types.Action], EmptyTracks]:
    """Returns the actions and tracks that are now empty. An action in which the user has keyed more becomes theirs."""
    actions = composition.actions
    for block in {layer.block for layer in layers_playing(actions.values())}:
        block.animation_data.use_tweak_mode = False
    curves.clear_curves(layers := layers_playing(actions.values()))
    tracks = {(layer.block, layer.track.name): layer.track for layer in layers if layer.track}
    for layer in layers:
        if not layer.holder.fcurves:
            detach(layer, keep_track=True)
    spare = {}
    for role, action in actions.items():
        if not all(map(curves.is_ours, action_curves(action))):
            action.name = action.name.replace(" Face", " Keys")
            continue
        spare[role] = action
        for each in list(action.slots if HAS_SLOTS else action.fcurves):
            (action.slots if HAS_SLOTS else action.fcurves).remove(each)
    composition.fields["actions"] = {}
    return spare, {place: track for place, track in tracks.items() if not track.strips}


def _make_way(composition: Composition, block: bpy.types.ID, paths: set[str]) -> None:
    """The active action lies over the whole NLA. It is moved down only if it would hide the takes."""
    animation = block.animation_data_create()
    animation.use_tweak_mode = False
    active = next((layer for layer in stack_of(block) if layer.strip is None), None)
    playing = playing_tracks(animation)
    solo = any(track.is_solo for track in playing)
    # Blender heeds an action's blending only once there is a strip.
    blends = (animation.action_blend_type, animation.action_extrapolation, animation.action_influence) != (
        "REPLACE",
        "HOLD",
        1,
    )
    if active and (solo or (blends and not playing) or any(each.data_path in paths for each in layer_curves(active))):
        pushed = push_down(animation, active.action.name)
        playing += [] if solo else [pushed]
        lowered = composition.blocks("lowered", bpy.types.Action)
        composition.fields["lowered"] = lowered | {str(len(lowered)): active.action}
    # Solo would silence the takes, and so would a disabled NLA. Muting leaves the same tracks playing.
    animation.use_nla = True
    for track in animation.nla_tracks:
        track.mute = track not in playing
        if track.is_solo:
            track.is_solo = False


def _play(layer: Layer, spans: Spans, whole: Span, tracks: EmptyTracks | None, may_be_active: bool) -> None:
    """A track that it had is used again, so that it keeps its place among the user's."""
    animation = layer.block.animation_data
    if may_be_active and not spans and isinstance(layer.block, bpy.types.Key) and animation.action is None:
        animation.action = layer.action
        animation.action_blend_type, animation.action_extrapolation, animation.action_influence = "REPLACE", "HOLD", 1.0
        if HAS_SLOTS:
            animation.action_slot = layer.slot
        else:
            stash(animation, TRACK)
        return
    own = (track for (block, _), track in (tracks or {}).items() if block == layer.block and not track.strips)
    if (track := next(own, None)) is None:
        track = (
            animation.nla_tracks.new(prev=animation.nla_tracks[-1])
            if animation.nla_tracks
            else animation.nla_tracks.new()
        )
    for span in spans or (whole,):
        strip = add_strip(track, layer.action, layer.slot, span.first, span.last)
        strip.extrapolation, strip.blend_in, strip.blend_out = (
            "NOTHING" if spans else "HOLD",
            span.blend_in,
            span.blend_out,
        )


def _tidy(composition: Composition, spare: dict[str, bpy.types.Action], tracks: EmptyTracks) -> None:
    for action in spare.values():
        bpy.data.actions.remove(action)
    for (block, _), track in tracks.items():
        if not track.strips:
            block.animation_data.nla_tracks.remove(track)
    for layer in layers_playing(composition.actions.values()):
        if layer.track and not layer.track.name.startswith(TRACK):
            layer.track.name = TRACK
    if not composition.actions:
        _raise_lowered(composition)


def _raise_lowered(composition: Composition) -> None:
    """With no take left, an action that was moved down is the active one again, if it would play the same there."""
    for layer in layers_playing(composition.blocks("lowered", bpy.types.Action).values()):
        animation, strip = layer.block.animation_data, layer.strip
        if not (strip and layer.track) or stack_of(layer.block) != [layer] or layer.track.mute or strip.mute:
            continue
        placing = strip.frame_start - strip.action_frame_start, strip.scale, strip.repeat, strip.blend_type
        if placing == (0, 1, 1, "REPLACE"):
            detach(layer)
            animation.action = layer.action
            if HAS_SLOTS:
                animation.action_slot = layer.slot
    composition.fields["lowered"] = {}
