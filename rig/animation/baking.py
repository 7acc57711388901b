"""Writing a take to keyframes."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import bpy
import numpy as np

from ...support.arrays import Floats, Ints
from ...support.errors import PuppetError
from ...takes.channels import BLINKS, CHANNELS, TWINS
from ...takes.lips import GAP
from ...takes.take import Take
from ...takes.tuning import Tuning, tune
from ...takes.tuning.frames import blink_peaks, closures, reduced
from ..binding.binding import Binding
from ..binding.influence import influences
from ..character import Character
from ..properties import Owner, Property
from . import curves
from .actions import HAS_SLOTS, LAST_FRAME, layer_action, stash
from .layers import Layer, has_own_animation, layers_of, push_to_nla
from .stored_takes import KEY, PlacedTake, Record, load, noted_frames, store
from .timeline import mark_gaps

MAX_FRAMES = 432_000  # four hours at 30 frames a second; Blender needs gigabytes for so many keys
CROSS_FADE = 0.15  # seconds over which a redone frame range joins the animation around it


@dataclass(frozen=True)
class Baked:
    record: Record
    frames: range
    kept_edits: tuple[str, ...] = ()  # the actions that hold the user's changes to keys that were replaced
    dropped: int = 0  # properties that had keys, and that the mapping no longer drives


@dataclass(frozen=True)
class _Keys:
    """One property's."""

    frames: Ints
    values: Floats  # (frames, components)
    rest: Floats


def scene_rate(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def set_scene_rate(scene: bpy.types.Scene, rate: float) -> None:
    scene.render.fps = max(round(rate), 1)
    scene.render.fps_base = scene.render.fps / rate


def bake(
    take: Take, tuning: Tuning, binding: Binding, scene: bpy.types.Scene, start: int, name: str, tolerance: float = 0
) -> range:
    """Store the take, key it from `start`, and return the frames."""
    return bake_new(
        PlacedTake(take, start, tuning.mirror, tuning.centre), name, tuning, binding, scene, tolerance
    ).frames


def bake_new(
    placed: PlacedTake, name: str, tuning: Tuning, binding: Binding, scene: bpy.types.Scene, tolerance: float = 0
) -> Baked:
    """Store a take and key it. If it is refused, nothing has changed."""
    keyed_frames(placed, scene, name)
    record = store(placed, name)
    try:
        return bake_stored(record, tuning, binding, scene, tolerance)
    except PuppetError:
        bpy.data.texts.remove(record)
        raise


def bake_stored(
    record: Record, tuning: Tuning, binding: Binding, scene: bpy.types.Scene, tolerance: float = 0
) -> Baked:
    """Key it on top of the character's animation, or in place of its own earlier keys, and widen the scene's range.

    The mirror and the centre are the take's own. Keys within `tolerance` of a full movement are left out.
    """
    placed, rate = load(record), scene_rate(scene)
    frames = keyed_frames(placed, scene, record.name)
    tuning = replace(tuning, mirror=placed.mirror, centre=placed.centre)
    by_owner: defaultdict[Owner, dict[str, _Keys]] = defaultdict(dict)
    driven = {"delta_scale", "delta_location"}  # which come and go with no change in the mapping
    for target, keys in _keys(placed, tuning, binding, frames, rate, tolerance):
        driven.add(target.data_path)
        by_owner[target.owner].update({target.data_path: keys} if keys else {})
    if not any(by_owner.values()):
        raise PuppetError(f"{record.name}: nothing on {binding.name} moves with the chosen regions and channels")

    blocks = {owner.find(): keys for owner, keys in by_owner.items()}
    blocks |= _stand_in_for_fbx(blocks.keys(), scene, frames)
    parts = blocks.keys() | _blocks_of(binding)  # the mapping may no longer drive all that it did
    old = [layer for layer in layers_of(record) if layer.block in parts]
    copies = [curves.copy_if_edited(action) for action in dict.fromkeys(layer.action for layer in old)]
    dropped = {path for layer in old for path in curves.keyed_paths(layer)} - driven
    for layer in old:
        curves.clear_curves(layer)
        _fit_strip(layer, record, frames)
    bare = [block for block, keys in blocks.items() if keys and all(layer.block != block for layer in old)]
    layers = old + _new_layers(record, bare, binding.name)
    for layer in layers:
        _write(layer, blocks.get(layer.block, {}), record.name)
    for action in {layer.action for layer in layers}:
        curves.seal(action)
    if placed.scope.frames:
        for strip in push_to_nla(record):
            strip.extrapolation = "NOTHING"
            strip.blend_in = strip.blend_out = min(round(CROSS_FADE * rate), len(frames) // 4)

    record[KEY]["keyed"] = [frames[0], frames[-1]]
    mark_gaps(record, placed, scene, frames, rate)
    scene.frame_start, scene.frame_end = min(scene.frame_start, frames[0]), max(scene.frame_end, frames[-1])
    scene.frame_set(scene.frame_current)
    return Baked(record, frames, tuple(copy.name for copy in copies if copy), len(dropped))


def keyed_frames(placed: PlacedTake, scene: bpy.types.Scene, name: str) -> range:
    seconds, start = placed.take.seconds, placed.start
    end = start + round(seconds * scene_rate(scene))
    if end - start > MAX_FRAMES or end > LAST_FRAME:
        room = min(MAX_FRAMES, LAST_FRAME - start)
        raise PuppetError(f"{name}: lasts {seconds:.0f} seconds, more than the {room} frames that can be baked")
    first, last = placed.scope.frames or (start, end)
    if not (frames := range(max(first, start), min(last, end) + 1)):
        raise PuppetError(f"{name}: covers frames {start} to {end}, and none from {first} to {last}")
    return frames


def _keys(
    placed: PlacedTake, tuning: Tuning, binding: Binding, frames: range, rate: float, tolerance: float
) -> Iterator[tuple[Property, _Keys | None]]:
    """A property has none if all that moves it is switched off, out of scope, or not measured by the take's source."""
    values = tune(placed.take, tuning, rate)[frames.start - placed.start : frames.stop - placed.start]
    on = tuning.channels_on() & [channel.region in placed.scope.regions for channel in CHANNELS]
    wanted = (on[TWINS] if tuning.mirror else on) & (placed.take.measured | values.any(axis=0))
    moved, blinks, shut = influences(binding), blink_peaks(values), closures(values)
    for target, raw in binding.curves(values):
        influence = moved[target]
        if not influence.is_driven_by(wanted):
            yield target, None
            continue
        curve = raw.reshape(len(values), -1)
        rows: Ints = np.arange(len(values))
        if tolerance:
            required = blinks if influence.channels[BLINKS].any() else blinks[:0]
            required = np.append(required, shut) if influence.channels[GAP != 0].any() else required
            rows = reduced(curve, tolerance * influence.reach, required)
        yield target, _Keys(rows + frames.start, curve[rows], influence.rest)


def _blocks_of(binding: Binding) -> set[bpy.types.ID]:
    character = Character(binding.root.find())
    parts = (character.root, *character.meshes)
    return {block for part in parts for block in (part, part.data, getattr(part.data, "shape_keys", None))}


def _stand_in_for_fbx(
    blocks: Collection[bpy.types.ID], scene: bpy.types.Scene, frames: range
) -> dict[bpy.types.ID, dict[str, _Keys]]:
    """The FBX exporter writes shape keys only along with an object's action, so a bare mesh gets two idle keys."""
    if any(isinstance(block, bpy.types.Object) for block in blocks):
        return {}
    mesh = next((part for part in scene.objects if part.type == "MESH" and part.data.shape_keys in blocks), None)
    if mesh is None or mesh.library or has_own_animation(mesh):
        return {}
    ends, scale = np.unique([frames[0], frames[-1]]), np.array(mesh.delta_scale)
    return {mesh: {"delta_scale": _Keys(ends, np.tile(scale, (len(ends), 1)), scale)}}


def _new_layers(record: Record, blocks: list[bpy.types.ID], character: str) -> list[Layer]:
    """With slots, the blocks share one action, which the glTF exporter keeps together as one animation."""
    # The FBX exporter judges an action by its first slot.
    blocks = sorted(blocks, key=lambda block: not isinstance(block, bpy.types.Object))
    layers: list[Layer] = []
    for block in blocks:
        if HAS_SLOTS and layers:
            action = layers[0].action
        else:
            part = block.user if isinstance(block, bpy.types.Key) else block
            action = bpy.data.actions.new(f"{record.name} - {character if HAS_SLOTS else part.name}")
            action.use_fake_user = True  # or choosing another action would drop the keys on saving
            action[KEY] = record
        layers.append(Layer(block, action, layer_action(block, action)))
    return layers


def _fit_strip(layer: Layer, record: Record, frames: range) -> None:
    """The scene's rate may have changed. A strip that the user has trimmed keeps its end."""
    if layer.strip:
        layer.strip.mute = False
        if [layer.strip.action_frame_end] == noted_frames(record, "keyed")[1:]:
            layer.strip.action_frame_end = frames[-1]


def _write(layer: Layer, paths: dict[str, _Keys], name: str) -> None:
    holder = layer.holder
    for data_path, keys in paths.items():
        for index, component in enumerate(keys.values.T):
            curves.write_curve(holder, data_path, index, keys.frames, component)
    curves.note_rest(layer, {data_path: keys.rest.tolist() for data_path, keys in paths.items()})
    if not HAS_SLOTS and layer.strip is None:
        stash(layer.block.animation_data, name)
