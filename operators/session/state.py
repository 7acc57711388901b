"""The session's state, and the timer that advances it on Blender's main thread."""

from pathlib import Path

import bpy

from ...tracking.tuning import Tuning
from .choice import TrackerChoice
from .destination import Destination, keep_as_file, next_take_name
from .live import Live, Recording
from .notice import Notice
from .redraw import redraw_panels, redraw_viewports
from .video_bake import VideoBake

TICK_SECONDS = 0.008


class Session:
    def __init__(self) -> None:
        self.live: Live | None = None
        self.video_bake: VideoBake | None = None
        self.live_notice = Notice()  # why tracking stopped
        self.keys_notice = Notice()  # how the last recording or bake went

    @property
    def recording(self) -> Recording | None:
        return self.live.recording if self.live else None

    def start_live(self, source: str, address: str, choice: TrackerChoice) -> None:
        self.live, self.live_notice = Live(source, address, choice), Notice()
        _start_timer()

    def stop_live(self, undoable: bool = True) -> None:
        if (live := self.live) is None:
            return
        live.drain()
        live.worker.close()
        self.live, self.live_notice = None, live.ending or Notice()
        if live.puppet.release():
            bpy.context.scene.frame_set(bpy.context.scene.frame_current)
        self._write_recording(live, undoable)
        redraw_viewports()

    def start_recording(self, destination: Destination) -> None:
        assert self.live
        self.live.drain()
        self.live.recording, self.keys_notice = Recording(destination), Notice()

    def stop_recording(self) -> None:
        assert self.live
        self.live.drain()
        self._write_recording(self.live, undoable=True)

    def start_video_bake(self, path: Path, choice: TrackerChoice, tuning: Tuning, destination: Destination) -> None:
        self.video_bake, self.keys_notice = VideoBake(path, choice, tuning, destination), Notice()
        _start_timer()

    def cancel_video_bake(self) -> None:
        if self.video_bake:
            self.video_bake.worker.close()
            self.video_bake, self.keys_notice = None, Notice("Baking was cancelled")

    def shut_down(self, reason: str) -> None:
        """Stop everything when the open file may never be saved, so that a recording's keys are not enough."""
        if self.live:
            self.live.drain()
        take = self.recording.take() if self.recording else None
        kept = keep_as_file(take, reason) if take else Notice()
        self.cancel_video_bake()
        self.stop_live(undoable=False)
        self.live_notice, self.keys_notice = Notice(), kept
        if bpy.app.timers.is_registered(tick):
            bpy.app.timers.unregister(tick)

    def advance(self) -> None:
        if bpy.app.is_job_running("RENDER"):
            return  # it reads the scene from another thread; meanwhile the workers keep their results
        if self.live:
            self._advance_live(self.live, bpy.context.scene)
        if self.video_bake:
            self._advance_video_bake(self.video_bake)
        redraw_panels(at_once=not (self.live or self.video_bake))

    def _advance_live(self, live: Live, scene: bpy.types.Scene) -> None:
        heard = live.drain()
        live.configure(scene.face_puppet.mirror_live, scene.face_puppet.show_preview)
        if live.ending:
            self.stop_live()
        elif heard:
            live.pose(scene)
            redraw_viewports()

    def _advance_video_bake(self, video_bake: VideoBake) -> None:
        video_bake.drain()
        if video_bake.ending:
            video_bake.worker.close()
            self.video_bake = None
            self.keys_notice = video_bake.write()
            if video_bake.take:
                _push_undo("Bake Video")

    def _write_recording(self, live: Live, undoable: bool) -> None:
        recording, live.recording = live.recording, None
        if recording is None:
            return
        if (take := recording.take()) is None:
            self.keys_notice = Notice("No face was seen, so nothing was keyed", failed=True)
            return
        self.keys_notice = recording.destination.write(take, live.tuner.tuning, next_take_name())
        if undoable:
            _push_undo("Record Take")


session = Session()


def tick() -> float | None:
    """Take in the workers' results and pose the rig. Returns the time to the next tick, as a timer must."""
    try:
        session.advance()
    except Exception:
        # Blender drops a timer that raises, which would leave the camera on and a recording unwritten.
        session.shut_down("An error stopped the recording")
        raise
    return TICK_SECONDS if session.live or session.video_bake else None


def _start_timer() -> None:
    if not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick)


def _push_undo(name: str) -> None:
    """Keys are often written from the timer, where no operator makes the undo step."""
    if bpy.ops.ed.undo_push.poll():
        bpy.ops.ed.undo_push(message=name)
