"""The session's state, and the timer that advances it on Blender's main thread."""

import bpy

from ...tracking.tuning.ranges import calibrated_gains
from .capture import Recording
from .choice import TrackerChoice
from .destination import Destination, keep_as_file, next_take_name
from .live import Live
from .notice import Notice
from .playback import Playback
from .redraw import redraw_panels, redraw_viewports
from .tuning import scene_tuning, set_gains
from .video_bake import VideoBake

TICK_SECONDS = 0.008


class Session:
    def __init__(self) -> None:
        self.live: Live | None = None
        self.video_bake: VideoBake | None = None
        self.review: Playback | None = None  # a take is playing, and the target does not follow the camera
        self.tuning_notice = Notice()  # how the last range calibration went
        self.live_notice = Notice()  # why tracking stopped
        self.keys_notice = Notice()  # how the last recording or bake went

    @property
    def recording(self) -> Recording | None:
        return self.live.recording if self.live else None

    @property
    def busy(self) -> bool:
        return bool(self.live or self.video_bake or self.review)

    def start_live(self, source: str, address: str, choice: TrackerChoice) -> None:
        self.live, self.live_notice = Live(source, address, choice), Notice()
        self.live.configure(bpy.context.scene)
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

    def start_recording(self, destination: Destination, countdown: float = 0) -> None:
        assert self.live
        self.stop_review()
        self.live.drain()
        self.live.configure(scene := bpy.context.scene)
        self.live.recording, self.keys_notice = Recording(destination, scene, countdown), Notice()
        self.live.recording.advance(scene, self.live.clock_offset)

    def stop_recording(self) -> None:
        assert self.live
        self.live.drain()
        self._write_recording(self.live, undoable=True)

    def finish_range_trial(self, scene: bpy.types.Scene) -> None:
        assert self.live
        assert self.live.range_trial
        take, self.live.range_trial = self.live.range_trial.samples.take(), None
        if gains := calibrated_gains(take, scene_tuning(scene).responses) if take else {}:
            set_gains(scene, gains)
            _push_undo("Calibrate Range")
            self.tuning_notice = Notice(f"Set the gains of the {len(gains)} channels that moved")
        else:
            self.tuning_notice = Notice("No big expression was seen, so the gains are as they were", failed=True)

    def start_review(self, scene: bpy.types.Scene, first: int, last: int) -> None:
        self.stop_review()
        self.release_puppet()
        self.review = Playback(scene, first, last)
        _start_timer()

    def stop_review(self) -> None:
        if review := self.review:
            review.stop()
            self.review = None

    def release_puppet(self) -> None:
        """Put the target's own pose back, until the next sample."""
        if self.live:
            self.live.puppet.release()

    def hear_frame(self, scene: bpy.types.Scene) -> None:
        """Keys have just overwritten the live pose. Posing again wins without muting any of the user's curves."""
        if playback := self.review or (self.recording and self.recording.playback):
            playback.hear_frame(scene)
        if self.live and not self.review:
            self.live.pose(scene)

    def start_video_bake(self, video_bake: VideoBake) -> None:
        self.video_bake, self.keys_notice = video_bake, Notice()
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
        self.stop_review()
        self.stop_live(undoable=False)
        self.live_notice, self.tuning_notice, self.keys_notice = Notice(), Notice(), kept
        if bpy.app.timers.is_registered(tick):
            bpy.app.timers.unregister(tick)

    def advance(self) -> None:
        if bpy.app.is_job_running("RENDER"):
            return  # it reads the scene from another thread; meanwhile the workers keep their results
        if self.review and self.review.over:
            self.stop_review()
        if self.live:
            self._advance_live(self.live, bpy.context.scene)
        if self.video_bake:
            self._advance_video_bake(self.video_bake)
        redraw_panels(at_once=not self.busy)

    def _advance_live(self, live: Live, scene: bpy.types.Scene) -> None:
        heard = live.drain()
        if live.ending:
            self.stop_live()
            return
        if recording := live.recording:
            countdown = recording.countdown
            recording.advance(scene, live.clock_offset)
            if recording.full:
                self._write_recording(live, undoable=True)
            elif countdown:
                redraw_viewports()
        if live.range_trial and not live.range_trial.seconds_left:
            self.finish_range_trial(scene)
        if heard:
            live.configure(scene)
            if not self.review:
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
        recording.stop_playback(live.clock_offset)
        if not recording.rolling:
            return
        if (take := recording.take()) is None:
            self.keys_notice = Notice("No face was seen, so nothing was keyed", failed=True)
            return
        tuning = live.tuner.tuning
        self.keys_notice = recording.destination.write(take, tuning.mirror, tuning.centre, next_take_name())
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
    return TICK_SECONDS if session.busy else None


def _start_timer() -> None:
    if not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick)


def _push_undo(name: str) -> None:
    """Keys are often written from the timer, where no operator makes the undo step."""
    if bpy.ops.ed.undo_push.poll():
        bpy.ops.ed.undo_push(message=name)
