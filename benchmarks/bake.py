"""Time baking ten minutes, filmed at 29.97 frames a second, onto the sample head at 24, and measure the drift.

python benchmarks/bake.py
"""

import sys
import time
from dataclasses import replace

import bpy
import numpy as np

from face_puppet.rig.animation.actions import action_curves
from face_puppet.rig.animation.baking import bake_new
from face_puppet.rig.animation.stored_takes import PlacedTake
from face_puppet.rig.character_files import open_sample_head
from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.takes.channels import INDEX, REGIONS
from face_puppet.takes.formats.take_csv import read_take
from face_puppet.takes.take import Take
from face_puppet.takes.tuning import Response, Tuning
from face_puppet.takes.tuning.tunables import TUNABLES

SAMPLES, FILMED_RATE, BAKED_RATE = 17_983, 30000 / 1001, 24
TARGET_SECONDS = 2.0
CLAP = SAMPLES - 10  # the one sample on which the left eye is shut


def long_take() -> Take:
    values = read_take(SAMPLE_CLIP.with_suffix(".csv")).values
    values = np.resize(values, (SAMPLES, values.shape[1]))
    values[:, INDEX["eyeBlinkLeft"]] = np.arange(SAMPLES) == CLAP
    return Take(np.arange(SAMPLES) / FILMED_RATE, values)


def measure(label: str, placed: PlacedTake, tuning: Tuning, tolerance: float = 0) -> bool:
    binding = open_sample_head()
    bpy.context.scene.render.fps = BAKED_RATE
    start, processor = time.perf_counter(), time.process_time()
    bake_new(placed, "Long", tuning, binding, bpy.context.scene, tolerance)
    seconds, processor = time.perf_counter() - start, time.process_time() - processor

    curves = [curve for action in bpy.data.actions for curve in action_curves(action)]
    lid = next(curve for curve in curves if "eyeBlinkLeft" in curve.data_path)
    drift = max(lid.keyframe_points, key=lambda point: point.co.y).co.x - CLAP / FILMED_RATE * BAKED_RATE
    keys = sum(len(curve.keyframe_points) for curve in curves)
    print(f"{label}: {seconds:.2f} s ({processor:.2f} s of processor time), {keys} keys, drift {drift:+.2f} frames")
    return bool(seconds < TARGET_SECONDS and abs(drift) < 1)


def main() -> int:
    plain = PlacedTake(long_take(), start=0)
    tuning = Tuning(responses=dict.fromkeys(TUNABLES, Response(gain=1.2)), smoothing=dict.fromkeys(REGIONS, 0.1))
    met = [
        measure("default tuning", plain, Tuning()),
        measure("centred, smoothed and every channel tuned", replace(plain, centre=plain.take.values[0]), tuning),
        measure("keys reduced by 1%", plain, Tuning(), 0.01),
    ]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
