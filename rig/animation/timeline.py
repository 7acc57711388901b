"""What the timeline shows of a take: its keys, and markers where it lost the face."""

import bpy

from ..scene_settings import scene_rate
from .stored_takes import KEY, PlacedTake, Record, noted_frames

PREFIX = "Face lost"
BRIDGE = 1.0  # seconds; a face that flickers in and out gets one marker


def show_all_keys(scene: bpy.types.Scene) -> None:
    """By default a timeline has only the selected objects' keys, and the character is seldom selected."""
    scene.show_keys_from_selected_only = False
    for area in (area for window in bpy.context.window_manager.windows for area in window.screen.areas):
        if area.ui_type == "TIMELINE":
            area.spaces.active.dopesheet.show_only_selected = False  # since Blender 5
            area.tag_redraw()


def mark_gaps(record: Record, placed: PlacedTake, scene: bpy.types.Scene, frames: range) -> None:
    remove_markers(record, scene)
    take, rate, marked = placed.take, scene_rate(scene), []
    for gap in take.gaps(BRIDGE) if placed.in_use else ():
        lost, found = (placed.start + round((time - take.times[0]) * rate) for time in gap)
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
