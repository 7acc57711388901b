"""When Blender's data must be left alone."""

import bpy

# An undo step or a change of frame in the middle of one of these tools would corrupt what it is holding.
STROKES = ("TRANSFORM_", "SCULPT_", "PAINT_", "MESH_", "GPENCIL_", "GREASE_PENCIL_", "POSE_")


def is_rendering() -> bool:
    """A render reads the scene from another thread."""
    return bool(bpy.app.is_job_running("RENDER"))


def is_engaged() -> bool:
    """Whether keys and undo steps that are due should wait."""
    running = (tool for window in bpy.context.window_manager.windows for tool in window.modal_operators)
    return is_rendering() or any(tool.bl_idname.startswith(STROKES) for tool in running)


def is_stepped_through() -> bool:
    """Whether the frame is changed by an exporter or a bake, and not by playing or scrubbing. Those want the keys."""
    screens = [window.screen for window in bpy.context.window_manager.windows]
    return not (bpy.app.background or any(each.is_animation_playing or each.is_scrubbing for each in screens))


def push_undo(name: str) -> None:
    """Keys are often written from the timer, where no operator makes the undo step."""
    if bpy.ops.ed.undo_push.poll():
        bpy.ops.ed.undo_push(message=name)
