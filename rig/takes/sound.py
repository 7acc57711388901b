"""A clip's sound on the timeline."""

from pathlib import Path

import bpy

from ...tracking.errors import PuppetError, printable


def add_sound(scene: bpy.types.Scene, clip: Path, origin: float, frames: range) -> None:
    """Play it during `frames`. `origin` is the frame, perhaps between two, on which the clip would begin."""
    editor = scene.sequence_editor_create()
    strips = editor.strips if hasattr(editor, "strips") else editor.sequences
    if any(_same_sound(strip, clip, origin, frames) for strip in strips):
        return  # a second bake of one clip would double the volume
    channel = max((strip.channel for strip in strips), default=0) + 1
    silent = PuppetError(f"{clip.name} has no sound that Blender can play on these frames")
    try:
        strip = strips.new_sound(printable(clip.stem), str(clip), channel, round(origin))
    except (RuntimeError, TypeError) as error:  # the second, for a name that is not UTF-8
        raise silent from error
    if strip.frame_duration <= 1 or strip.frame_final_end <= frames.start:  # some builds add a silent clip as one frame
        strips.remove(strip)
        raise silent
    strip.frame_final_end = min(frames.stop, strip.frame_final_end)
    strip.frame_final_start = frames.start


def _same_sound(strip: bpy.types.bpy_struct, clip: Path, origin: float, frames: range) -> bool:
    sound = getattr(strip, "sound", None)
    if not sound or Path(bpy.path.abspath(sound.filepath)) != clip or strip.frame_start != round(origin):
        return False
    whole = strip.frame_start + strip.frame_duration
    return bool(strip.frame_final_start <= frames.start and strip.frame_final_end >= min(frames.stop, whole))
