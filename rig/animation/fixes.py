"""The controls with which an animator corrects a face. They are custom properties of an empty, keyed as any others.

Each adds to one channel of the composed takes, by the character's own sides.
"""

import zlib
from collections.abc import Iterator
from dataclasses import replace

import bpy
import numpy as np

from ...support.arrays import Floats, Ints
from ...takes.channels import CHANNELS, GAZE, INDEX, NAMES
from ...takes.columns import from_columns
from ...takes.composing import Composite
from ...takes.units import LOOK_SHAPES, netted, unnetted
from .actions import layer_curves, stack_of
from .composition import Composition
from .curves import points_of

CONTROLS = tuple(each for each in CHANNELS if each.measure != "centimetres" and each.name not in LOOK_SHAPES)
EASE_SECONDS = 0.25  # from no fix to a new one

Offsets = dict[str, Floats]  # (frames,) for each control that is not at zero


def path_of(name: str) -> str:
    return f'["{name}"]'


def add_controls(composition: Composition) -> bpy.types.Object:
    """Or the ones that it has."""
    root = composition.character
    assert root
    if (controls := composition.fixes) is None:
        controls = composition.fields["fixes"] = bpy.data.objects.new(f"{root.name} Face Fixes", None)
        controls.empty_display_size, controls.hide_render = 0.01, True
        composition.scene.collection.objects.link(controls)
    for channel in (channel for channel in CONTROLS if channel.name not in controls):
        controls[channel.name] = 0.0
        controls.id_properties_ui(channel.name).update(
            min=-channel.high, max=channel.high, default=0.0, precision=2, description=f"Adds to {channel.caption}"
        )
    return controls


def control_curves(controls: bpy.types.Object) -> dict[str, bpy.types.FCurve]:
    active = (curve for layer in stack_of(controls) if layer.strip is None for curve in layer_curves(layer))
    found = {curve.data_path: curve for curve in active if curve.keyframe_points and not curve.mute}
    return {each.name: found[path_of(each.name)] for each in CONTROLS if path_of(each.name) in found}


def control_values(controls: bpy.types.Object) -> dict[str, float]:
    """As the sliders stand."""
    values = {each.name: controls.get(each.name) for each in CONTROLS}
    return {name: float(value) for name, value in values.items() if isinstance(value, float | int)}


def unkeyed_changes(controls: bpy.types.Object, frame: int) -> dict[str, float]:
    """How far each slider was moved from its curve, or from zero if it has none."""
    curves = control_curves(controls)
    changes = {
        name: value - (curves[name].evaluate(frame) if name in curves else 0)
        for name, value in control_values(controls).items()
    }
    return {name: change for name, change in changes.items() if abs(change) > 1e-4}


def fixed_frames(controls: bpy.types.Object | None) -> Iterator[range]:
    for curve in control_curves(controls).values() if controls else ():
        first, last = curve.range()
        yield range(int(np.floor(first)), int(np.ceil(last)) + 1)


def offsets_of(controls: bpy.types.Object | None, frames: Ints) -> Offsets:
    if controls is None:
        return {}
    offsets = {name: np.full(len(frames), value) for name, value in control_values(controls).items()}
    for name, curve in control_curves(controls).items():
        first, last = curve.range()
        is_held = curve.extrapolation == "CONSTANT" and not curve.modifiers
        distinct, places = np.unique(frames.clip(first, last) if is_held else frames, return_inverse=True)
        offsets[name] = np.array([curve.evaluate(frame) for frame in distinct.tolist()])[places]
    return {name: offset for name, offset in offsets.items() if offset.any()}


def fixes_checksum(controls: bpy.types.Object | None) -> str:
    """It changes whenever their result does. It is cheap, since it is asked for on each change of frame."""
    if controls is None:
        return ""
    curves, total = control_curves(controls), 0
    for name, curve in curves.items():
        frames = points_of(curve)[:, 0].tolist()
        between = [
            curve.evaluate(one + (other - one) * 0.3)
            for one, other in zip(frames, [*frames[1:], frames[-1] + 9], strict=True)
        ]
        total = zlib.crc32(repr((name, between)).encode() + points_of(curve).tobytes(), total)
    held = {name: value for name, value in control_values(controls).items() if value and name not in curves}
    return str(zlib.crc32(repr(held).encode(), total)) if curves or held else ""


def with_offsets(values: Floats, offsets: Offsets) -> Floats:
    """(frames, channels). A shape that is fixed stays from 0 to 1, and the look shapes go with the gaze."""
    gaze = {name: offset for name, offset in offsets.items() if name in NAMES[GAZE]}
    fixed = unnetted(netted(values) + netted(from_columns(gaze, len(values)))) if gaze else values.copy()
    for name in offsets.keys() - gaze.keys():
        column = fixed[:, INDEX[name]]
        limits = (0, 1) if CHANNELS[INDEX[name]].measure == "weight" else (-np.inf, np.inf)
        column[:] = np.where(offsets[name], (column.clip(*limits) + offsets[name]).clip(*limits), column)
    return fixed


def with_fixes(composite: Composite, controls: bpy.types.Object | None) -> Composite:
    if not (offsets := offsets_of(controls, composite.frames)):
        return composite
    fixed = with_offsets(composite.values, offsets)
    return replace(
        composite, values=fixed, cover=np.where((composite.cover == 0) & (fixed != 0), np.float32(1), composite.cover)
    )


def key_changes(controls: bpy.types.Object, frame: int, rate: float) -> list[str]:
    """Key the sliders that were moved, and hold what was there a moment before and after. Returns their names."""
    changes, values, reach = (
        unkeyed_changes(controls, frame),
        control_values(controls),
        max(round(EASE_SECONDS * rate), 1),
    )
    for name in changes:
        curve = control_curves(controls).get(name)
        keyed = points_of(curve)[:, 0] - frame if curve else np.zeros(0)
        sides = [side for side in (-reach, reach) if not ((keyed * side > 0) & (np.abs(keyed) <= 2 * reach)).any()]
        held = {frame + side: curve.evaluate(frame + side) if curve else 0.0 for side in sides}
        set_keys(controls, name, held | {frame: values[name]})
    return list(changes)


def set_keys(controls: bpy.types.Object, name: str, keys: dict[int, float]) -> None:
    """The slider is left at the last."""
    for frame, value in keys.items():
        controls[name] = value
        controls.keyframe_insert(path_of(name), frame=frame, group="Fixes")
