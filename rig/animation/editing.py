"""Adding, changing and deleting takes, with all that is made from them. What is refused has changed nothing."""

from dataclasses import dataclass, replace

import bpy

from ...support.errors import PuppetError
from ...takes.composing import compose
from ..binding.binding import Binding, bind
from ..binding.influence import influences
from ..character import find_root
from ..scene_settings import key_tolerance, scene_rate
from . import layers
from .actions import layers_playing
from .baking import binding_for, blocks_of, keep_edits, keyed_frames, rekey, tuned_take
from .composition import Composition, character_of, composition_for, composition_with
from .curves import keyed_paths
from .keys import KeyPlanner
from .reference import place_reference, remove_reference
from .sound import place_sound, remove_sound
from .stored_takes import KEY, PlacedTake, Record, load, rewrite, store
from .timeline import mark_gaps, remove_markers


@dataclass(frozen=True)
class Baked:
    record: Record
    frames: range
    kept_edits: tuple[str, ...] = ()  # the actions that hold the user's changes to keys that were replaced
    dropped: int = 0  # properties that had keys, and that the mapping no longer drives
    silence: str = ""  # why its sound could not be added


def add_take(placed: PlacedTake, name: str, binding: Binding, scene: bpy.types.Scene) -> Baked:
    """Store a take, and key it on top of the character's others."""
    keyed_frames(placed, scene_rate(scene), name)
    record = store(placed, name)
    try:
        return give_take(record, placed, binding, scene)
    except PuppetError:
        bpy.data.texts.remove(record)
        raise


def give_take(record: Record, placed: PlacedTake, binding: Binding, scene: bpy.types.Scene) -> Baked:
    """To a character, if it has none."""
    former, composition = composition_with(record), composition_for(binding.root.find(), scene)
    others = composition.takes
    try:
        copies = keep_edits(composition)
        composition.takes = [*others, record]
        baked = _rekey_with(composition, record, placed, binding, on_top=True)
    except PuppetError:
        composition.takes = others
        composition.forget_if_empty()
        raise
    if former:
        _drop(former, record)
    return replace(baked, kept_edits=tuple(copies))


def change_take(record: Record, placed: PlacedTake, scene: bpy.types.Scene) -> Baked:
    """It stays on its own character, and in its place among that one's takes."""
    if (composition := composition_with(record)) and composition.character:
        copies, before = keep_edits(composition), _keyed(composition)
        baked = _rekey_with(composition, record, placed, None, on_top=False)
        dropped = before - _driven(binding_for(composition)) if before - _keyed(composition) else ()
        return replace(baked, kept_edits=tuple(copies), dropped=len(dropped))
    if part := character_of(record):
        return _bake_layers(record, placed, bind(part, placed.follows), scene)
    frames = keyed_frames(placed, scene_rate(scene), record.name)
    rewrite(record, placed)
    return Baked(record, frames)


def delete_take(record: Record, scene: bpy.types.Scene) -> None:
    while composition := composition_with(record):
        keep_edits(composition)
        _drop(composition, record)
    layers.remove_layers(record, keep_edits=False)
    remove_markers(record, scene)
    remove_sound(record, scene)
    remove_reference(record)
    bpy.data.texts.remove(record)
    scene.frame_set(scene.frame_current)


def compose_layers(root: bpy.types.Object, takes: dict[Record, PlacedTake], scene: bpy.types.Scene) -> list[str]:
    """Make takes of 0.2.0 part of the character's composition. Returns the actions that now hold the user's edits."""
    composition = composition_for(root, scene)
    copies, others, before = keep_edits(composition), composition.takes, {each: each[KEY].to_dict() for each in takes}
    try:
        for record, placed in takes.items():
            strip = next((layer.strip for layer in layers.layers_of(record) if layer.strip), None)
            slid = round(strip.frame_start - strip.action_frame_start) if strip else 0
            rewrite(record, replace(placed.moved_by(slid), in_use=layers.is_heard(record)))
        composition.takes = [*others, *takes]
        rekey(composition, on_top=True)  # first, since it may be refused
    except PuppetError:
        composition.takes = others
        for record, fields in before.items():
            record[KEY] = fields
        raise
    copies += [name for record in takes for name in layers.remove_layers(record, keep_edits=True)]
    rekey(composition)
    for record in takes:
        _show(record, load(record), scene)
    return copies


def _rekey_with(
    composition: Composition, record: Record, placed: PlacedTake, binding: Binding | None, on_top: bool
) -> Baked:
    before = record[KEY].to_dict()
    rewrite(record, placed)
    try:
        if binding is None or (not placed.follows and any(each[KEY].get("follows") for each in composition.takes)):
            binding = binding_for(composition)
        if on_top:
            _check_moves(placed, binding, record.name)
        rekey(composition, binding, on_top)
    except PuppetError:
        record[KEY] = before
        raise
    return _show(record, placed, composition.scene)


def _check_moves(placed: PlacedTake, binding: Binding, name: str) -> None:
    channels = placed.wanted_channels
    if not any(each.is_driven_by(channels) for each in influences(binding).values()):
        raise PuppetError(f"{name}: nothing on {binding.name} moves with the chosen regions and channels")


def _bake_layers(record: Record, placed: PlacedTake, binding: Binding, scene: bpy.types.Scene) -> Baked:
    rate = scene_rate(scene)
    tuned = replace(tuned_take(placed, rate, record.name), blends_inside=False)  # its strips do that
    plan = KeyPlanner(compose([tuned], rate), binding, key_tolerance(scene), {}).plan()
    blocks = blocks_of(find_root(binding.root.find()))
    before = {path for layer in layers.layers_of(record) if layer.block in blocks for path in keyed_paths(layer)}
    copies = layers.rewrite_layers(record, plan, tuned.frames, blocks)
    rewrite(record, placed)
    return replace(_show(record, placed, scene), kept_edits=tuple(copies), dropped=len(before - _driven(binding)))


def _show(record: Record, placed: PlacedTake, scene: bpy.types.Scene) -> Baked:
    """Put all that goes with its keys on the timeline, and widen the scene's range to them."""
    frames = keyed_frames(placed, scene_rate(scene), record.name)
    record[KEY]["keyed"] = [frames[0], frames[-1]]
    mark_gaps(record, placed, scene, frames)
    silence = place_sound(record, placed, scene, frames)
    place_reference(record, placed, scene)
    if placed.in_use:
        scene.frame_start, scene.frame_end = min(scene.frame_start, frames[0]), max(scene.frame_end, frames[-1])
    scene.frame_set(scene.frame_current)
    return Baked(record, frames, silence=silence)


def _drop(composition: Composition, record: Record) -> None:
    takes = composition.takes
    composition.takes = [each for each in takes if each != record]
    try:
        rekey(composition)
    except PuppetError:
        composition.takes = takes
        raise
    composition.forget_if_empty()


def _keyed(composition: Composition) -> set[str]:
    return {path for layer in layers_playing(composition.actions.values()) for path in keyed_paths(layer)}


def _driven(binding: Binding) -> set[str]:
    """With those that come and go with no change in the mapping."""
    return {"delta_scale", "delta_location", *(target.data_path for target in influences(binding))}
