"""A viewport that shows only the character on a key colour, for OBS to capture.

What it replaces is noted on the screen itself, so that a file that is saved meanwhile can be put back too.
"""

import json
from contextlib import suppress
from functools import reduce
from typing import Any

import bpy
import numpy as np

from ..rig.character import Character, find_root
from ..session.destination import scene_target
from .base import PuppetOperator
from .recording import NO_TARGET

KEY = "_face_puppet_clean_view_1"  # the underscore hides it, and the number is the format's version
COLOUR = "shading.background_color"
HIDDEN = (
    "overlay.show_overlays",
    "show_gizmo",
    "show_object_viewport_empty",
    "shading.show_xray",
    "shading.show_object_outline",
)
BARS = ("toolbar", "ui", "tool_header", "header")
CLEAN: dict[str, Any] = {
    "shading.type": "SOLID",  # first, since the other shading settings are those of the type
    **dict.fromkeys((*HIDDEN, *(f"show_region_{bar}" for bar in BARS)), False),
    "shading.background_type": "VIEWPORT",
    COLOUR: (0, 1, 0),
}


def _place(space: bpy.types.SpaceView3D, path: str) -> tuple[Any, str]:
    *steps, name = path.split(".")
    return reduce(getattr, steps, space), name


def _noted(screen: bpy.types.Screen) -> dict[str, Any]:
    """By the number of each area that is clean."""
    with suppress(TypeError, ValueError):
        return dict(json.loads(screen.get(KEY, "{}")))
    return {}


def is_clean(context: bpy.types.Context) -> bool:
    screen = context.screen
    return bool(
        screen and KEY in screen and context.area and str(list(screen.areas).index(context.area)) in _noted(screen)
    )


def _isolate(context: bpy.types.Context, root: bpy.types.Object) -> bool:
    """Enter Local View with the character alone. Returns whether it did."""
    if context.space_data.local_view or not bpy.ops.view3d.localview.poll():
        return False
    selected, meshes = list(context.selected_objects), [each for each in Character(root).meshes if each.visible_get()]
    for part in (*selected, *meshes):
        part.select_set(part in meshes)
    bpy.ops.view3d.localview(frame_selected=False)
    for part in (*meshes, *selected):
        part.select_set(part in selected)
    return context.space_data.local_view is not None


def put_views_back() -> None:
    for window in bpy.context.window_manager.windows:
        noted, areas = _noted(window.screen), window.screen.areas
        window.screen.pop(KEY, None)
        for number, before in noted.items():
            with suppress(AttributeError, LookupError, StopIteration, TypeError, ValueError):  # the layout has changed
                _put_back(window, areas[int(number)], before)


def _put_back(window: bpy.types.Window, area: bpy.types.Area, before: dict[str, Any]) -> None:
    space = area.spaces.active
    with bpy.context.temp_override(
        window=window, area=area, region=next(each for each in area.regions if each.type == "WINDOW")
    ):
        for path in reversed(CLEAN):
            setattr(*_place(space, path), before[path])
        if before["isolated"] and space.local_view:
            bpy.ops.view3d.localview(frame_selected=False)


class FACE_PUPPET_OT_clean_view(PuppetOperator):
    """Show only the character, on a key colour, for OBS to capture. Press Esc over it to get the viewport back"""

    bl_idname = "face_puppet.clean_view"
    bl_label = "Clean View"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if not (context.area and context.area.type == "VIEW_3D"):
            return "It needs a 3D viewport"
        return "The view is clean already" if is_clean(context) else "" if scene_target(context.scene) else NO_TARGET

    def run(self, context: bpy.types.Context) -> None:
        space, screen, before = context.space_data, context.screen, {}
        with context.temp_override(region=next(each for each in context.area.regions if each.type == "WINDOW")):
            before["isolated"] = _isolate(context, find_root(scene_target(context.scene)))
        for path, value in (CLEAN | {COLOUR: context.scene.face_puppet.key_colour}).items():
            before[path] = np.array(getattr(*_place(space, path))).tolist()
            setattr(*_place(space, path), value)
        screen[KEY] = json.dumps(_noted(screen) | {str(list(screen.areas).index(context.area)): before})


class FACE_PUPPET_OT_leave_clean_view(PuppetOperator):
    """Put the viewport back as it was"""

    bl_idname = "face_puppet.leave_clean_view"
    bl_label = "Leave Clean View"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if is_clean(context) else "This viewport is not in the clean view"

    def run(self, context: bpy.types.Context) -> None:
        put_views_back()
