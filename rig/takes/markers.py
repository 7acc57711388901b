"""Timeline markers where a take lost the face."""

import bpy

from .storage import KEY, Performance, Record, noted_frames

PREFIX = "Face lost"
BRIDGE = 1.0  # seconds; a face that flickers in and out gets one marker


def mark_gaps(record: Record, performance: Performance, scene: bpy.types.Scene, frames: range, rate: float) -> None:
    remove_markers(record, scene)
    take, marked = performance.take, []
    for gap in take.gaps(BRIDGE):
        lost, found = (performance.start + round((time - take.times[0]) * rate) for time in gap)
        if lost <= frames[-1] and found >= frames[0]:
            marked.append(max(lost, frames[0]))
            scene.timeline_markers.new(f"{PREFIX} {gap[1] - gap[0]:.2f} s", frame=marked[-1]).select = False
    record[KEY]["markers"] = marked


def remove_markers(record: Record, scene: bpy.types.Scene) -> None:
    """Those that the user has moved or renamed are theirs."""
    frames = set(noted_frames(record, "markers"))
    for marker in list(scene.timeline_markers):
        if marker.frame in frames and marker.name.startswith(PREFIX):
            frames.remove(marker.frame)
            scene.timeline_markers.remove(marker)
