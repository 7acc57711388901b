"""Blender's events that a running session must hear of."""

import bpy
from bpy.app.handlers import persistent

from .state import session
from .training import studio


@persistent
def _before_loading(*_: object) -> None:
    session.shut_down("Another file was opened while recording")
    studio.before_loading()


@persistent
def _before_saving(*_: object) -> None:
    """The file gets the user's pose, not the performer's."""
    session.release_puppet()


@persistent
def _after_frame_change(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if session.busy and depsgraph.mode == "VIEWPORT" and scene == bpy.context.scene:
        session.hear_frame(scene)


_HANDLERS = (
    (bpy.app.handlers.load_pre, _before_loading),
    (bpy.app.handlers.save_pre, _before_saving),
    (bpy.app.handlers.frame_change_post, _after_frame_change),
)


def register() -> None:
    for handlers, handler in _HANDLERS:
        handlers.append(handler)


def unregister() -> None:
    session.shut_down("The add-on was closed while recording")
    studio.shut_down()
    for handlers, handler in reversed(_HANDLERS):
        handlers.remove(handler)
