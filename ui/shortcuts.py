"""The keys. An operator that cannot run lets its key pass on, to the next or to Blender."""

import bpy

SHORTCUTS = (("record", "F8"), ("stop_recording", "F8"), ("leave_clean_view", "ESC"))


def register() -> None:
    if keys := bpy.context.window_manager.keyconfigs.addon:
        for operator, key in SHORTCUTS:
            keys.keymaps.new("Window").keymap_items.new(f"face_puppet.{operator}", key, "PRESS")


def unregister() -> None:
    if keys := bpy.context.window_manager.keyconfigs.addon:
        items = keys.keymaps.new("Window").keymap_items
        for item in [item for item in items if item.idname.lower().startswith("face_puppet")]:
            items.remove(item)
