"""Baking videos and image sequences into takes."""

import math
import time
from pathlib import Path

import bpy

from ..rig.paths import RELATIVE_PATH, chosen_file
from ..session import TICK_SECONDS, session, tick
from ..session.destination import Destination
from ..session.video_bake import EndToEnd, VideoBake
from ..support.errors import PuppetError
from ..takes.cut import Cut
from ..tracking.sources.numbered_files import distinct_clips
from .base import PuppetOperator, posing_obstacle
from .recording import keying_obstacle

SECONDS = {"subtype": "TIME_ABSOLUTE", "unit": "TIME_ABSOLUTE", "precision": 2, "options": {"SKIP_SAVE"}}


def bake_obstacle() -> str:
    return "A video is being baked" if session.video_bake else ""


def run_bake(operator: bpy.types.Operator, video_bake: VideoBake) -> None:
    session.start_video_bake(video_bake)
    if bpy.app.background:  # no timer will fire, and a script expects its keys on return
        while session.video_bake:
            time.sleep(TICK_SECONDS)
            tick()
        level = "INFO" if not session.keys_notice.failed else "WARNING" if video_bake.keyed else "ERROR"
        operator.report({level}, session.keys_notice.text)


class FACE_PUPPET_OT_bake_video(PuppetOperator):
    """Track videos or image sequences, or read takes' CSVs, and key them end to end from the current frame"""

    bl_idname = "face_puppet.bake_video"
    bl_label = "Bake Video"

    filepath: bpy.props.StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", *RELATIVE_PATH})
    directory: bpy.props.StringProperty(subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE", *RELATIVE_PATH})
    files: bpy.props.CollectionProperty(type=bpy.types.OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    face: bpy.props.IntProperty(
        name="Face",
        description="Which to track, from 1 at the picture's left; 0 for the largest",
        min=0,
        options={"SKIP_SAVE"},
    )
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
    add_sound: bpy.props.BoolProperty(
        name="Add Sound", description="Put the clip's sound on the timeline, in sync", default=True
    )
    filter_movie: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_image: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_glob: bpy.props.StringProperty(default="*.csv", options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return bake_obstacle() or posing_obstacle() or keying_obstacle(context.scene)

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
        self.layout.prop(self, "face", text="Face" if self.face else "Face (Largest)")
        self.layout.prop(self, "add_sound")

    def run(self, context: bpy.types.Context) -> None:
        scene, paths = context.scene, self._paths()
        if 0 < self.out_point <= self.in_point:
            raise PuppetError(f"{paths[0]}: the out point must come after the in point")
        cut = Cut(self.in_point, self.out_point or math.inf, self.neutral_time if self.use_neutral else None)
        key = EndToEnd(Destination.in_scene(scene), scene.face_puppet.mirror_video, self.add_sound)
        run_bake(self, VideoBake(paths, scene, key, cut, self.face))

    def _paths(self) -> list[Path]:
        what, names = "a video or a take's file", [file.name for file in self.files if file.name]
        if not (names and self.directory):
            return [chosen_file(self.filepath, what)]
        return distinct_clips([chosen_file(str(Path(self.directory, name)), what) for name in names])


class FACE_PUPPET_OT_cancel_bake(PuppetOperator):
    """Stop baking the video. No keys are written"""

    bl_idname = "face_puppet.cancel_bake"
    bl_label = "Cancel"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if session.video_bake else "No video is being baked"

    def run(self, context: bpy.types.Context) -> None:
        session.cancel_video_bake()
