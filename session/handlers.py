"""Blender's events that a running session must hear of."""

import threading
from pathlib import Path

import bpy
from bpy.app.handlers import persistent

from ..rig.pose_backup import PLAYED, POSED, restore_backups
from .blender_busy import is_rendering
from .cameras import camera_list
from .feedback import cancel_redraw
from .fix_watch import cancel_settling, fix_watch
from .generation import generation
from .journals import journals
from .remembered import remembered
from .state import session
from .training import training_session

RENDER_WAIT = 3.0  # seconds


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@persistent
def _before_loading(*_: object) -> None:
    session.shut_down("Another file was opened while recording")
    training_session.before_loading()
    generation.shut_down()


@persistent
def _after_loading(*_: object) -> None:
    journals.release()
    journals.clear_expired()
    remembered.recall(bpy.context.window_manager.face_puppet)
    _after_undo()  # an auto-save holds whatever was posed at the time


@persistent
def _restore_all(*_: object) -> None:
    """A saved file gets the user's pose, not the performer's; and undo may change which pose that is."""
    session.release_puppet()
    restore_backups(PLAYED)


@persistent
def _before_saving(*_: object) -> None:
    fix_watch.key()
    _restore_all()


@persistent
def _after_saving(path: str, *_: object) -> None:
    if not path:  # it was the start-up file
        return
    journals.after_saving(Path(path))
    if journals.broken_save:
        print(f"Face Puppet: {journals.broken_save_warning}")
        if bpy.context.window and not bpy.app.background:  # the status bar is saying that all went well
            bpy.context.window_manager.popup_menu(_draw_broken_save, title="The file was not saved", icon="ERROR")


def _draw_broken_save(menu: bpy.types.UIPopupMenu, _context: bpy.types.Context) -> None:
    for sentence in journals.broken_save_warning.split(". "):
        menu.layout.label(text=sentence, translate=False)


@persistent
def _after_undo(*_: object) -> None:
    restore_backups(PLAYED)
    if restore_backups(POSED):
        bpy.context.scene.frame_set(bpy.context.scene.frame_current)


@persistent
def _before_rendering(*_: object) -> None:
    """A render gets the user's pose too. Its own thread may change nothing, so it waits for the timer to do that."""
    if _on_main_thread():
        fix_watch.key()
        session.release_puppet()
    elif session.busy and (puppet := session.puppet):
        puppet.released.wait(RENDER_WAIT)


@persistent
def _after_change(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if _on_main_thread() and depsgraph.mode == "VIEWPORT":
        fix_watch.hear_change(scene)


@persistent
def _before_frame_change(*_: object) -> None:
    if _on_main_thread() and not is_rendering():
        session.drop_slider_pose()
        fix_watch.key(at_leisure=False)


@persistent
def _after_frame_change(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    shown = session.busy and _on_main_thread() and depsgraph.mode == "VIEWPORT" and scene == bpy.context.scene
    if shown and not is_rendering():
        session.hear_frame(scene)


_HANDLERS = (
    (bpy.app.handlers.load_pre, _before_loading),
    (bpy.app.handlers.load_post, _after_loading),
    (bpy.app.handlers.save_pre, _before_saving),
    (bpy.app.handlers.save_post, _after_saving),
    (bpy.app.handlers.undo_pre, _restore_all),
    (bpy.app.handlers.undo_post, _after_undo),
    (bpy.app.handlers.redo_pre, _restore_all),
    (bpy.app.handlers.redo_post, _after_undo),
    (bpy.app.handlers.render_init, _before_rendering),
    (bpy.app.handlers.depsgraph_update_post, _after_change),
    (bpy.app.handlers.frame_change_pre, _before_frame_change),
    (bpy.app.handlers.frame_change_post, _after_frame_change),
)


def register() -> None:
    for handlers, handler in _HANDLERS:
        handlers.append(handler)
    journals.clear_expired()
    camera_list.watch()
    remembered.recall(bpy.context.window_manager.face_puppet)


def unregister() -> None:
    camera_list.shut_down()
    training_session.shut_down()
    generation.shut_down()
    session.shut_down("The add-on was closed while recording")
    cancel_redraw()
    cancel_settling()
    journals.release()
    for handlers, handler in reversed(_HANDLERS):
        handlers.remove(handler)
