"""Making keyframes, from the live performance or from a file."""

import math
import time

import bpy

from ..rig.paths import RELATIVE_PATH, chosen_file
from ..rig.scene_settings import scene_scope
from ..session import TICK_SECONDS, session, tick
from ..session.blender_busy import is_rendering
from ..session.destination import Destination, scene_target
from ..session.playback import played_range
from ..session.sources import tracker_settings
from ..session.video_bake import VideoBake
from ..support.errors import PuppetError
from ..takes.cut import Cut
from .base import PuppetOperator, posing_obstacle

SECONDS = {"subtype": "TIME_ABSOLUTE", "unit": "TIME_ABSOLUTE", "precision": 2, "options": {"SKIP_SAVE"}}
NO_TARGET = "Choose a target in the Character panel, or add the sample head"


def keying_obstacle(scene: bpy.types.Scene) -> str:
    if not scene_target(scene):
        return NO_TARGET
    return "" if scene_scope(scene).regions else "Choose at least one region to key"


class FACE_PUPPET_OT_record(PuppetOperator):
    """Record a new take from the current frame, after the countdown. Existing animation is kept"""

    bl_idname = "face_puppet.record"
    bl_label = "Record"

    countdown: bpy.props.FloatProperty(description="Seconds to wait first", min=0, options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if not session.live:
            return "Start tracking first"
        if session.recording:
            return "Already recording"
        if reason := posing_obstacle():
            return reason
        if is_rendering():
            return "Wait for the render to end"
        if session.live.range_trial:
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
        session.start_recording(Destination.in_scene(scene, start), self.countdown)


class FACE_PUPPET_OT_stop_recording(PuppetOperator):
    """Stop recording and write the keyframes. Tracking goes on"""

    bl_idname = "face_puppet.stop_recording"
    bl_label = "Stop Recording"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if session.recording else "Nothing is being recorded"

    def run(self, context: bpy.types.Context) -> None:
        session.stop_recording()


class FACE_PUPPET_OT_bake_video(PuppetOperator):
    """Track a video or an image sequence, or read a take's CSV, and key it as a new take from the current frame"""

    bl_idname = "face_puppet.bake_video"
    bl_label = "Bake Video"

    filepath: bpy.props.StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", *RELATIVE_PATH})
    in_point: bpy.props.FloatProperty(
        name="In", description="Where to begin, in seconds from the clip's start", min=0, **SECONDS
    )
    out_point: bpy.props.FloatProperty(
        name="Out", description="Where to end, in seconds from the clip's start; 0 for its end", min=0, **SECONDS
    )
    use_neutral: bpy.props.BoolProperty(
        name="Choose Neutral Frame",
        description="Say when the face is at rest and straight ahead, instead of having that found",
        options={"SKIP_SAVE"},
    )
    neutral_time: bpy.props.FloatProperty(
        name="Neutral At", description="The neutral frame, in seconds from the clip's start", min=0, **SECONDS
    )
    add_sound: bpy.props.BoolProperty(name="Add Sound", description="Put the clip's sound on the timeline, in sync")
    filter_movie: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_image: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: bpy.props.StringProperty(default="*.csv", options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if session.video_bake:
            return "A video is being baked"
        return posing_obstacle() or keying_obstacle(context.scene)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.filepath:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        points = self.layout.column(align=True)
        points.prop(self, "in_point")
        points.prop(self, "out_point", text="Out" if self.out_point else "Out (the End)")
        neutral = self.layout.row(heading="Neutral At")
        neutral.prop(self, "use_neutral", text="")
        moment = neutral.row()
        moment.active = self.use_neutral
        moment.prop(self, "neutral_time", text="")
        self.layout.prop(self, "add_sound")
        self.layout.prop(context.scene.face_puppet, "mirror_video")
        self.layout.prop(context.scene.face_puppet, "field_of_view")

    def run(self, context: bpy.types.Context) -> None:
        scene, path = context.scene, chosen_file(self.filepath, "a video or a take's file")
        if 0 < self.out_point <= self.in_point:
            raise PuppetError(f"{path}: the out point must come after the in point")
        cut = Cut(self.in_point, self.out_point or math.inf, self.neutral_time if self.use_neutral else None)
        destination, mirror = Destination.in_scene(scene), scene.face_puppet.mirror_video
        session.start_video_bake(VideoBake(path, tracker_settings(scene), destination, cut, mirror, self.add_sound))
        if bpy.app.background:  # no timer will fire, and a script expects its keys on return
            while session.video_bake:
                time.sleep(TICK_SECONDS)
                tick()
            self.report({"ERROR" if session.keys_notice.failed else "INFO"}, session.keys_notice.text)


class FACE_PUPPET_OT_cancel_bake(PuppetOperator):
    """Stop baking the video. No keys are written"""

    bl_idname = "face_puppet.cancel_bake"
    bl_label = "Cancel"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if session.video_bake else "No video is being baked"

    def run(self, context: bpy.types.Context) -> None:
        session.cancel_video_bake()
