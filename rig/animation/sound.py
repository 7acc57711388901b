"""A take's sound: a sequencer strip that refers to its clip. Takes of one clip at one time share it."""

from pathlib import Path
from typing import Any

import bpy

from ...support.errors import printable
from ..paths import found_again
from ..scene_settings import scene_rate
from .stored_takes import KEY, PlacedTake, Record, stored_takes

# A strip's properties: where its sound begins, how long that is, and the first and the one past the last frame to play.
BEGINNING, LENGTH, LEFT, RIGHT = (
    ("content_start", "content_duration", "left_handle", "right_handle")
    if bpy.app.version >= (5, 1)
    else ("frame_start", "frame_duration", "frame_final_start", "frame_final_end")
)


def place_sound(record: Record, placed: PlacedTake, scene: bpy.types.Scene, frames: range) -> str:
    """Returns why there is none, if there should be. It is left as the user has it unless the take has moved."""
    clip = placed.clip
    if not (clip and clip.sound_delay is not None and placed.has_sound and placed.in_use):
        remove_sound(record, scene)
        return ""
    origin = round(placed.start + (clip.sound_delay - placed.take.times[0]) * scene_rate(scene))
    if _noted(record).get("place") == (place := f"{origin} {frames[0]} {frames[-1]}"):
        return ""
    volume = old.volume if (old := _strip(record, scene)) else 1.0
    remove_sound(record, scene)
    path, strips = found_again(clip.path), _strips(scene.sequence_editor_create())
    if same := next((strip for strip in strips if _plays(strip, path, origin, frames)), None):
        is_shared = any(_strip(other, scene) == same for other in stored_takes())  # or else it is the user's
        record[KEY]["sound_strip"] = {"place": place, "name": same.name if is_shared else ""}
    elif strip := _new_strip(strips, path, origin, frames):
        strip.volume = volume
        record[KEY]["sound_strip"] = {"place": place, "name": strip.name}
    else:
        return f"{path.name} has no sound that Blender can play on these frames"
    return ""


def remove_sound(record: Record, scene: bpy.types.Scene) -> None:
    strip = _strip(record, scene)
    record[KEY].pop("sound_strip", None)
    if strip and not any(_strip(other, scene) == strip for other in stored_takes()):
        _strips(scene.sequence_editor).remove(strip)


def _noted(record: Record) -> Any:
    noted = record[KEY].get("sound_strip")
    return noted if hasattr(noted, "keys") else {}


def _strips(editor: bpy.types.SequenceEditor) -> Any:
    return editor.strips if hasattr(editor, "strips") else editor.sequences


def _strip(record: Record, scene: bpy.types.Scene) -> Any:
    name = _noted(record).get("name")
    strip = (
        _strips(scene.sequence_editor).get(name) if scene.sequence_editor and name and isinstance(name, str) else None
    )
    return strip if strip and strip.type == "SOUND" else None


def _new_strip(strips: Any, path: Path, origin: int, frames: range) -> Any:
    busy = {each.channel for each in strips if getattr(each, RIGHT) > origin}
    channel = next(channel for channel in range(1, len(busy) + 2) if channel not in busy)
    try:
        strip = strips.new_sound(printable(path.stem), str(path), channel, origin)
    except (RuntimeError, TypeError):  # the second, for a name that is not UTF-8
        return None
    if len(heard := _heard(strip, frames)) <= 1:  # some builds add a silent clip as one frame
        strips.remove(strip)
        return None
    setattr(strip, RIGHT, heard.stop)
    setattr(strip, LEFT, heard.start)
    return strip


def _heard(strip: bpy.types.bpy_struct, frames: range) -> range:
    """Those of the frames for which it has sound."""
    beginning = round(getattr(strip, BEGINNING))
    return range(max(frames.start, beginning), min(frames.stop, beginning + getattr(strip, LENGTH)))


def _plays(strip: bpy.types.bpy_struct, path: Path, origin: int, frames: range) -> bool:
    sound = getattr(strip, "sound", None)
    if not sound or Path(bpy.path.abspath(sound.filepath)) != path or getattr(strip, BEGINNING) != origin:
        return False
    heard = _heard(strip, frames)
    return bool(getattr(strip, LEFT) <= heard.start and getattr(strip, RIGHT) >= heard.stop)
