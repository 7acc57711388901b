"""Time keying the sample head at 24 frames a second from takes filmed at 29.97, and measure drift and memory.

python benchmarks/bake.py
"""

import resource
import sys
import time
from collections.abc import Callable
from dataclasses import replace

import bpy
import numpy as np

from face_puppet.rig.anatomy.survey import forget_measurements
from face_puppet.rig.animation.actions import action_curves
from face_puppet.rig.animation.editing import add_take, change_take
from face_puppet.rig.animation.stored_takes import PlacedTake, load
from face_puppet.rig.binding.binding import bind
from face_puppet.rig.blend_files import stored_properties
from face_puppet.rig.character import Character
from face_puppet.rig.character_files import open_sample_head
from face_puppet.rig.mapping.matching import match
from face_puppet.rig.mapping.stored import store_mapping
from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.takes.channels import INDEX, REGIONS, SHAPES
from face_puppet.takes.columns import from_columns
from face_puppet.takes.formats.take_csv import read_take
from face_puppet.takes.take import Take
from face_puppet.takes.tuning import Response, Tuning
from face_puppet.takes.tuning.tunables import TUNABLES

SAMPLES, FILMED_RATE, BAKED_RATE = 17_983, 30000 / 1001, 24
TARGET_SECONDS, MEMORY_CAP = 0.5, 6.0  # the second in GB
CLAP = SAMPLES - 10  # the one sample on which the left eye is shut


def long_take(samples: int = SAMPLES) -> Take:
    values = read_take(SAMPLE_CLIP.with_suffix(".csv")).values
    values = np.resize(values, (samples, values.shape[1]))
    values[:, INDEX["eyeBlinkLeft"]] = np.arange(samples) == CLAP
    return Take(np.arange(samples) / FILMED_RATE, values)


def timed(label: str, work: Callable[[], object], target: float = TARGET_SECONDS) -> bool:
    start = time.perf_counter()
    work()
    bpy.context.view_layer.update()
    seconds = time.perf_counter() - start
    keys = sum(len(curve.keyframe_points) for action in bpy.data.actions for curve in action_curves(action))
    print(f"{label}: {seconds:.2f} s, {keys:,} keys")
    return seconds < target


def ten_minutes(label: str, placed: PlacedTake, reduce_keys: bool = False) -> bool:
    binding, scene = open_sample_head(), bpy.context.scene
    scene.render.fps, scene.face_puppet.reduce_keys = BAKED_RATE, reduce_keys
    in_time = timed(f"ten minutes, {label}", lambda: add_take(placed, "Long", binding, scene))
    curves = (curve for action in bpy.data.actions for curve in action_curves(action))
    lid = next(curve for curve in curves if "eyeBlinkLeft" in curve.data_path)
    drift = max(lid.keyframe_points, key=lambda point: point.co.y).co.x - CLAP / FILMED_RATE * BAKED_RATE
    print(f"  drift {drift:+.2f} frames")
    return in_time and bool(abs(drift) < 1)


def one_among_fifty() -> bool:
    """Of twelve seconds each, end to end."""
    binding, scene, take = open_sample_head(), bpy.context.scene, long_take(SAMPLES // 50)
    starts = range(0, 50 * 12 * BAKED_RATE, 12 * BAKED_RATE)
    record = [add_take(PlacedTake(take, start), "Line", binding, scene).record for start in starts][25]
    store_mapping(character := Character(binding.root.find()), match(character), edited=False)  # as Bind does
    changed = timed(
        "changing one take among 50", lambda: change_take(record, replace(load(record), mirror=True), scene)
    )
    forget_measurements()
    return (
        timed("baking it again, which measures the character too", lambda: change_take(record, load(record), scene))
        and changed
    )


def an_hour_on_thirty_meshes() -> bool:
    """Every shape moves on every frame."""
    root, scene = open_sample_head().root.find(), bpy.context.scene
    head = next(mesh for mesh in Character(root).meshes if len(mesh.data.shape_keys.key_blocks) > 50)
    for _ in range(30 - len(Character(root).meshes)):
        scene.collection.objects.link(copy := head.copy())
        copy.data = head.data.copy()
    times = np.arange(3600 * BAKED_RATE) / BAKED_RATE
    waves = {name: 0.3 + 0.2 * np.sin(times * (1 + number / 9)) for number, name in enumerate(SHAPES)}
    placed, binding = PlacedTake(Take(times, from_columns(waves, len(times))), 0), bind(root)
    timed("an hour on 30 meshes", lambda: add_take(placed, "Hour", binding, scene))
    print(f"  {(peak := resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6):.1f} GB at the most")
    return peak < MEMORY_CAP


def main() -> int:
    plain = PlacedTake(long_take(), start=0)
    tuning = Tuning(responses=dict.fromkeys(TUNABLES, Response(gain=1.2)), smoothing=dict.fromkeys(REGIONS, 0.1))
    with stored_properties():
        met = [
            ten_minutes("default tuning", plain),
            ten_minutes("every channel tuned", replace(plain, centre=plain.take.values[0], tuning=tuning)),
            ten_minutes("keys reduced by 1%", plain, reduce_keys=True),
            one_among_fifty(),
            an_hour_on_thirty_meshes(),
        ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
