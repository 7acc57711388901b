"""When the fixes are shown and keyed. Blender tells of every change, so this must cost little when there are none."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bpy

from ..support.errors import PuppetError
from .blender_busy import is_engaged, is_rendering
from .feedback import redraw_panels
from .fixing import SliderPose, fixed_compositions, key_fixes, moved_sliders, with_new_fixes
from .state import session

SETTLE_SECONDS = 0.3  # without a change, after which the keys are written


class FixWatch:
    def __init__(self) -> None:
        self._working = False  # our own changes come back as events

    def hear_change(self, scene: bpy.types.Scene) -> None:
        if self._working or not fixed_compositions() or is_rendering():
            return
        if bpy.app.background:  # where no timer fires
            self.key(at_leisure=False)
        elif with_new_fixes(at_leisure=True):
            cancel_settling()
            bpy.app.timers.register(settle, first_interval=SETTLE_SECONDS)
        self.show(scene)

    def key(self, at_leisure: bool = True) -> None:
        if self._working or is_rendering() or not (changed := with_new_fixes(at_leisure)):
            return
        with self._at_work():
            session.release_puppet()
            session.keys_notice = key_fixes(changed) or session.keys_notice
            redraw_panels(at_once=True)

    def show(self, scene: bpy.types.Scene) -> None:
        with self._at_work(), suppress(PuppetError):  # keying says why
            composition = None if session.busy or session.posing else moved_sliders(scene)
            root = composition and composition.character
            if session.slider_pose and not (root and session.slider_pose.character.uid == root.session_uid):
                session.drop_slider_pose()
            if composition:
                session.slider_pose = session.slider_pose or SliderPose(composition, scene.frame_current)
                session.slider_pose.pose(composition.fixes, scene)

    @contextmanager
    def _at_work(self) -> Iterator[None]:
        self._working = True
        try:
            yield
        finally:
            self._working = False


fix_watch = FixWatch()


def settle() -> float | None:
    if is_engaged():
        return SETTLE_SECONDS
    fix_watch.key()
    return None


def cancel_settling() -> None:
    if bpy.app.timers.is_registered(settle):
        bpy.app.timers.unregister(settle)
