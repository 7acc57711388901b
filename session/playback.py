"""Playing the timeline with its sound, for a recording or to watch a take."""

import statistics
import time
from collections import deque

import bpy

from ..rig.pose_backup import PLAYED, back_up, restore_backups
from ..rig.properties import Owner, Property
from ..rig.scene_settings import scene_rate

TIMED_FRAMES = 240


class Playback:
    """One pass from `first`, in real time. It ends at `last`, when it loops, or when the user pauses or leaves it."""

    def __init__(self, scene: bpy.types.Scene, first: int, last: int) -> None:
        _cancel()
        scene.frame_set(first)
        self._scene = Owner("scenes", scene.session_uid)
        self._first, self._last, self._latest = first, last, first
        self._started = time.perf_counter()
        self._beginnings: deque[float] = deque(maxlen=TIMED_FRAMES)
        self._over = False
        self._keep_in_sync(scene)
        if not bpy.app.background:
            with bpy.context.temp_override(window=bpy.context.window or bpy.context.window_manager.windows[0]):
                bpy.ops.screen.animation_play(sync=True)  # which drops frames if there is no sound device

    @property
    def began_at(self) -> float:
        """When the first frame played, by `perf_counter`. Later frames tell, since sound takes time to start."""
        return statistics.median(self._beginnings) if self._beginnings else self._started

    @property
    def over(self) -> bool:
        left = bpy.context.scene.session_uid != self._scene.uid
        return self._over or left or not (bpy.app.background or _playing_windows())

    def hear_frame(self, scene: bpy.types.Scene) -> None:
        frame = scene.frame_current
        self._over |= scene.session_uid != self._scene.uid or not self._latest <= frame < self._last
        if frame > self._latest and not self._over:
            self._latest = frame
            self._keep_in_sync(scene)  # again, since saving and undo restore it
            self._beginnings.append(time.perf_counter() - (frame - self._first) / scene_rate(scene))

    def stop(self) -> None:
        """Go back to the first frame, ready for another take."""
        self._over = True
        _cancel()
        restore_backups(PLAYED)
        if self._latest != self._first and (scene := self._scene.find()):
            scene.frame_set(self._first)

    def _keep_in_sync(self, scene: bpy.types.Scene) -> None:
        """Or a heavy scene would play slower than its sound."""
        if scene.sync_mode != "AUDIO_SYNC":
            back_up([Property(self._scene, "", "sync_mode")])
            scene.sync_mode = "AUDIO_SYNC"


def played_range(scene: bpy.types.Scene) -> range:
    if scene.use_preview_range:
        return range(scene.frame_preview_start, scene.frame_preview_end + 1)
    return range(scene.frame_start, scene.frame_end + 1)


def _playing_windows() -> list[bpy.types.Window]:
    return [window for window in bpy.context.window_manager.windows if window.screen.is_animation_playing]


def _cancel() -> None:
    for window in _playing_windows()[:1]:
        with bpy.context.temp_override(window=window):
            bpy.ops.screen.animation_cancel(restore_frame=False)
