"""Making keyframes, from the live performance or from a file."""

import time
from pathlib import Path

import bpy

from ..tracking.tuning import Tuning
from .base import RELATIVE_PATH, PuppetOperator
from .session import TICK_SECONDS, session, tick
from .session.choice import tracker_choice
from .session.destination import Destination, scene_target

NO_TARGET = "Choose a target in the Avatar panel, or add the sample head"


class FACE_PUPPET_OT_record(PuppetOperator):
    """Record the performance to new actions, starting at the current frame. Existing animation is kept"""

    bl_idname = "face_puppet.record"
    bl_label = "Record"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if not session.live:
            return "Start tracking first"
        if session.recording:
            return "Already recording"
        return "" if scene_target(context.scene) else NO_TARGET

    def run(self, context: bpy.types.Context) -> None:
        session.start_recording(Destination.in_scene(context.scene))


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
    """Track a video, or read a take's CSV, and key it to new actions from the current frame"""

    bl_idname = "face_puppet.bake_video"
    bl_label = "Bake Video"

    filepath: bpy.props.StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", *RELATIVE_PATH})
    filter_movie: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: bpy.props.StringProperty(default="*.csv", options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if session.video_bake:
            return "A video is being baked"
        return "" if scene_target(context.scene) else NO_TARGET

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.filepath:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(context.scene.face_puppet, "mirror_video")
        self.layout.prop(context.scene.face_puppet, "field_of_view")

    def run(self, context: bpy.types.Context) -> None:
        settings = context.scene.face_puppet
        path = Path(bpy.path.abspath(self.filepath))
        destination = Destination.in_scene(context.scene)
        session.start_video_bake(path, tracker_choice(context.scene), Tuning(settings.mirror_video), destination)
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
