"""Recording the live performance."""

import bpy

from ..rig.scene_settings import scene_scope
from ..session import session
from ..session.blender_busy import is_rendering
from ..session.destination import Destination, scene_target
from ..session.playback import played_range
from ..session.sources import source_description
from ..support.errors import PuppetError
from .base import PuppetOperator, posing_obstacle
from .live import start_obstacle

NO_TARGET = "Bind a character first, or add the sample head"


def keying_obstacle(scene: bpy.types.Scene) -> str:
    return scope_obstacle(scene) if scene_target(scene) else NO_TARGET


def scope_obstacle(scene: bpy.types.Scene) -> str:
    return "" if scene_scope(scene).regions else "Choose at least one region to key"


def _clip_obstacle(context: bpy.types.Context) -> str:
    """Record starts a video file by itself, and never a camera."""
    return start_obstacle(context) if context.scene.face_puppet.source == "FILE" else "Start tracking first"


class FACE_PUPPET_OT_record(PuppetOperator):
    """Record a new take from the current frame, after the countdown. A video file is recorded whole"""

    bl_idname = "face_puppet.record"
    bl_label = "Record"

    countdown: bpy.props.FloatProperty(description="Seconds to wait first", min=0, options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if not session.live and (reason := _clip_obstacle(context)):
            return reason
        if session.recording:
            return "Already recording"
        if is_rendering():
            return "Wait for the render to end"
        if session.live and session.live.range_trial:
            return "The range is being calibrated"
        return posing_obstacle() or keying_obstacle(context.scene)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if not self.properties.is_property_set("countdown"):
            self.countdown = context.scene.face_puppet.countdown
        return self.execute(context)

    def run(self, context: bpy.types.Context) -> None:
        scene = context.scene
        start = frames[0] if (frames := scene_scope(scene).frames) else scene.frame_current
        if scene.face_puppet.play_timeline and start not in played_range(scene):
            raise PuppetError(f"The timeline cannot play from frame {start}, which is outside its range")
        destination = Destination.in_scene(scene, start)
        if not session.live:
            session.start_live(source_description(context), scene)
        session.start_recording(destination, self.countdown)


class FACE_PUPPET_OT_stop_recording(PuppetOperator):
    """Stop recording and write the keyframes. Tracking goes on"""

    bl_idname = "face_puppet.stop_recording"
    bl_label = "Stop Recording"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if session.recording else "Nothing is being recorded"

    def run(self, context: bpy.types.Context) -> None:
        session.stop_recording()
