"""The session's state, and the timer that advances it on Blender's main thread."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from ..rig.character import Character
from ..rig.scene_settings import chosen_profile, scene_tuning, set_gains
from ..support.arrays import Image
from ..takes.network.endpoints import Endpoint
from ..takes.profiles import read_profile
from ..takes.take import Take
from ..takes.tuning.response import calibrated_gains
from ..takes.tuning.tuner import Tuning
from ..worker.client import take_as_payload
from .audition import Audition
from .blender_busy import is_engaged, is_rendering, is_stepped_through, push_undo
from .cameras import camera_list
from .connection import Connection
from .destination import Destination, selected_take
from .expression_posing import ExpressionPosing
from .feedback import Notice, redraw_panels, redraw_viewports
from .fixing import SliderPose
from .live import Live
from .playback import Playback
from .preview import Preview
from .puppet import Puppet
from .recording import Recording
from .remembered import remembered
from .sources import Description
from .video_bake import VideoBake

TICK_SECONDS = 0.008


class Session:
    def __init__(self) -> None:
        self.live: Live | None = None
        self.video_bake: VideoBake | None = None
        self.playback: Playback | None = None  # a take is playing
        self.audition: Audition | None = None  # what shows that take, if the keys do not
        self.slider_pose: SliderPose | None = None  # what shows a fix that is not keyed yet
        self.portraits: tuple[str, Image] | None = None  # a take's name, and the faces in its clip
        self.preview: Preview | None = None  # the character shows a link, or is tested
        self.posing: ExpressionPosing | None = None  # the user is posing it
        self.sending: list[Endpoint] = []  # to these, whenever a source is live
        self.tuning_notice = Notice()  # how the last range calibration went
        self.live_notice = Notice()  # why tracking stopped
        self.keys_notice = Notice()  # how the last recording or bake went
        self._ended: list[Recording] = []  # to be keyed as soon as Blender is free
        self._exporting = False
        self._heard = False  # from the worker, in the last tick

    @property
    def recording(self) -> Recording | None:
        return self.live.recording if self.live else None

    @property
    def busy(self) -> bool:
        return bool(self.live or self.video_bake or self.playback or self.preview or self._ended)

    @property
    def puppet(self) -> Puppet | None:
        """The one that may have posed the target."""
        output = self.preview or self.audition or self.live or self.slider_pose
        return output.puppet if output else None

    @property
    def _follows_camera(self) -> bool:
        return not (self.playback or self.preview or self.posing or self._exporting)

    def start_live(self, source: Description, scene: bpy.types.Scene) -> None:
        self.drop_slider_pose()
        centre = read_profile(path).tuning.centre if (path := chosen_profile(scene)) else None
        self._go_live(
            Connection(source, scene_tuning(scene, scene.face_puppet.mirror_live, centre), self.sending), scene
        )
        remembered.note_source(source)

    def play_out(self, take: Take, tuning: Tuning, scene: bpy.types.Scene) -> None:
        """As a live source, so that it goes to the outputs."""
        self.show_keys()
        self._go_live(Connection({"kind": "take"}, tuning, self.sending, take_as_payload(take)), scene)

    def _go_live(self, connection: Connection, scene: bpy.types.Scene) -> None:
        self.live, self.live_notice = Live(connection), Notice()
        self.live.configure(scene)
        _start_timer()

    def send_to(self, endpoints: list[Endpoint]) -> None:
        if self.live:
            self.live.connection.send_to(endpoints)
        self.sending = endpoints

    def stop_live(self) -> None:
        self._end_live()
        self._key_ended()

    def start_recording(self, destination: Destination, countdown: float = 0) -> None:
        assert self.live
        self.stop_playback()
        self.stop_preview()
        self.live.drain()
        if self.live.connection.plays_clip:  # the whole of it is wanted, and nobody has to get ready
            countdown = 0
            self.live.rewind()
        self.live.retune(scene := bpy.context.scene)
        self.live.recording = Recording(self.live.connection, destination, scene, countdown)
        self.live.news, self.keys_notice, self.portraits = "", Notice(), None
        self.live.recording.advance(scene)

    def stop_recording(self) -> None:
        assert self.live
        self.live.drain()
        self._end_recording(self.live)
        self._key_ended()

    def finish_range_trial(self, scene: bpy.types.Scene) -> None:
        assert self.live
        assert self.live.range_trial
        take, self.live.range_trial = self.live.range_trial.samples.take(), None
        if gains := calibrated_gains(take, scene_tuning(scene).responses) if take else {}:
            set_gains(scene, gains)
            push_undo("Calibrate Range")
            self.tuning_notice = Notice(f"Set the gains of the {len(gains)} channels that moved")
        else:
            self.tuning_notice = Notice("No big expression was seen, so the gains are as they were", failed=True)

    def start_playback(self, scene: bpy.types.Scene, frames: range, audition: Audition | None) -> None:
        self.show_keys()
        self.playback, self.audition = Playback(scene, frames[0], frames[-1]), audition
        if audition:
            audition.pose(scene)
        _start_timer()

    def stop_playback(self) -> None:
        if playback := self.playback:
            audition, self.audition = self.audition, None
            if audition:
                audition.puppet.release()
            playback.stop()
            self.playback = None
            if audition and not is_rendering():
                bpy.context.scene.frame_set(bpy.context.scene.frame_current)

    def start_preview(self, preview: Preview) -> None:
        self.stop_playback()
        self.release_puppet()
        self.preview = preview
        _start_timer()

    def stop_preview(self) -> None:
        if preview := self.preview:
            self.preview = None
            _hand_back(preview.puppet)

    def start_posing(self, character: Character, expression: str, scene: bpy.types.Scene) -> None:
        self.stop_playback()
        self.stop_preview()
        self.drop_slider_pose()
        if self.live:
            _hand_back(self.live.puppet)
        self.posing = ExpressionPosing(character, expression, scene)
        redraw_viewports()

    def stop_posing(self) -> None:
        if posing := self.posing:
            self.posing = None
            posing.put_back()
            redraw_viewports()

    def release_puppet(self) -> None:
        """Put the character's own pose back, until the next sample."""
        self.drop_slider_pose()
        if self.puppet:
            self.puppet.release()

    def drop_slider_pose(self) -> None:
        if pose := self.slider_pose:
            self.slider_pose = None
            pose.puppet.release()

    def show_keys(self) -> None:
        """Before they are changed, played or exported."""
        self.stop_playback()
        self.stop_preview()
        self.release_puppet()

    @contextmanager
    def keys_alone(self) -> Iterator[None]:
        self.show_keys()
        self._exporting = True
        try:
            yield
        finally:
            self._exporting = False

    def hear_frame(self, scene: bpy.types.Scene) -> None:
        """Keys have just overwritten the live pose. Posing again wins without muting any of the user's curves."""
        if playback := self.playback or (self.recording and self.recording.playback):
            playback.hear_frame(scene)
        if self.preview:
            self.preview.pose(scene)
        elif self.audition:
            self.audition.pose(scene)
        elif self.live and self._follows_camera and not is_stepped_through():
            self.live.puppet.pose(scene)

    def start_video_bake(self, video_bake: VideoBake) -> None:
        self.video_bake, self.keys_notice, self.portraits = video_bake, Notice(), None
        _start_timer()

    def cancel_video_bake(self) -> None:
        if self.video_bake:
            self.video_bake.pool.close()
            self.video_bake, self.keys_notice = None, Notice("Baking was cancelled")

    def shut_down(self, reason: str) -> None:
        """Stop everything when the open file may never be saved, so that a recording's keys are not enough."""
        self.cancel_video_bake()
        self.stop_preview()
        self.stop_posing()
        self.drop_slider_pose()
        self.portraits, self.sending = None, []
        self._end_live()
        ended, self._ended = self._ended, []
        kept = [recording.keep(reason) for recording in ended]
        self.stop_playback()
        for recording in ended:
            recording.stop_playback()
            if recording.destination.exists and not is_rendering():
                recording.write()
            else:
                recording.journal.leave()
        self.live_notice, self.tuning_notice, self.keys_notice = Notice(), Notice(), kept[-1] if kept else Notice()
        if bpy.app.timers.is_registered(tick):
            bpy.app.timers.unregister(tick)

    def advance(self) -> None:
        rendering = is_rendering()
        if self.playback and self.playback.over and not rendering:
            self.stop_playback()
        if self.audition and rendering:
            self.audition.puppet.release()
        if self.preview:
            self._advance_preview(self.preview, rendering)
        if self.live:
            self._advance_live(self.live, rendering)
        if self.video_bake:
            self._advance_video_bake(self.video_bake)
        if self._ended and not is_engaged():
            self._key_ended()
        redraw_panels(at_once=not self.busy)

    def _advance_preview(self, preview: Preview, rendering: bool) -> None:
        if rendering or preview.over:
            self.stop_preview()
        else:
            preview.pose(bpy.context.scene)
            redraw_viewports()

    def _advance_live(self, live: Live, rendering: bool) -> None:
        heard, scene = live.drain(), bpy.context.scene
        if rendering:
            live.puppet.release()  # which the render waits for; from then on its thread has the scene
        if live.connection.ending:
            self._end_live()
            return
        if not rendering:
            self._advance_outputs(live, scene)
        if not heard or self._heard:  # a tick that must pose leaves this to an idle one, if there are such
            live.configure(scene)
        self._heard = heard
        if heard:
            if self._follows_camera and not rendering:
                live.puppet.pose(scene)
            redraw_viewports()

    def _advance_outputs(self, live: Live, scene: bpy.types.Scene) -> None:
        if recording := live.recording:
            countdown = recording.countdown
            recording.advance(scene)
            if recording.full:
                self._end_recording(live)
            elif countdown:
                redraw_viewports()
        if live.range_trial and not live.range_trial.seconds_left and not is_engaged():
            self.finish_range_trial(scene)

    def _advance_video_bake(self, video_bake: VideoBake) -> None:
        video_bake.pool.drain()
        if video_bake.pool.done and not (is_engaged() or self.posing):
            self.video_bake = None
            self.drop_slider_pose()
            self.keys_notice = video_bake.write()
            if video_bake.portraits is not None and (record := selected_take(bpy.context.scene)):
                self.portraits = record.name, video_bake.portraits
            if video_bake.keyed:
                push_undo("Bake Video")
                redraw_viewports()

    def _end_live(self) -> None:
        if (live := self.live) is None:
            return
        self.live = None
        try:
            live.drain()
        finally:
            live.worker.close()
        trouble = live.connection.trouble
        self.live_notice = live.connection.ending or Notice(trouble, failed=bool(trouble))
        if self.live_notice.failed:
            camera_list.fresh = False
        self._end_recording(live)
        _hand_back(live.puppet)

    def _end_recording(self, live: Live) -> None:
        recording, live.recording = live.recording, None
        if recording and recording.rolling:
            recording.align()
            self._ended.append(recording)

    def _key_ended(self) -> None:
        if self._ended and is_rendering():
            self.keys_notice = Notice("The take will be keyed when the render ends")
            return
        while self._ended:
            recording = self._ended.pop(0)
            recording.stop_playback()
            self.keys_notice = recording.write()
            if not self.keys_notice.failed:
                push_undo("Record Take")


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


def _hand_back(puppet: Puppet) -> None:
    """Put the character's own pose back for good."""
    if puppet.release() and not is_rendering():
        bpy.context.scene.frame_set(bpy.context.scene.frame_current)
    redraw_viewports()


def _start_timer() -> None:
    if not bpy.app.timers.is_registered(tick):
        bpy.app.timers.register(tick)
