"""Telling the user: a line of news for a panel, and asking Blender to show what has changed."""

import time
from pathlib import Path
from typing import NamedTuple

import bpy

from .blender_busy import is_rendering


class Notice(NamedTuple):
    text: str = ""
    failed: bool = False
    kept_take: Path | None = None  # where a take went that could not be keyed


TAB = "Face Puppet"  # in the 3D viewport's sidebar
PANELS = {"UI", "TOOL_HEADER"}  # the regions that have our buttons
PANEL_SECONDS = 1 / 15  # laying out the sidebar costs far more than a tick
_drawn_at = {"panels": 0.0}


def redraw_viewports() -> None:
    _tag({"WINDOW"})


def redraw_panels(at_once: bool) -> None:
    """During a render they wait.

    Blender has one flag for all threads that forbids changes while a panel draws. An engine written in Python, as
    Cycles is, puts the flag back as it found it, so a frame that begins during a draw leaves all data read-only.
    """
    if is_rendering():
        if not bpy.app.timers.is_registered(redraw_after_render):
            bpy.app.timers.register(redraw_after_render)
    elif at_once or time.monotonic() - _drawn_at["panels"] > PANEL_SECONDS:
        _drawn_at["panels"] = time.monotonic()
        _tag(PANELS)


def redraw_after_render() -> float | None:
    if is_rendering():
        return PANEL_SECONDS
    _tag(PANELS)
    return None


def cancel_redraw() -> None:
    if bpy.app.timers.is_registered(redraw_after_render):
        bpy.app.timers.unregister(redraw_after_render)


def _tag(region_types: set[str]) -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                for region in area.regions:
                    if region.type in region_types:
                        region.tag_redraw()
