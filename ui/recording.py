"""The Recording panel."""

import bpy

from ..rig.animation.stored_takes import Scope
from ..rig.scene_settings import scene_scope
from ..session import session
from .widgets import SidebarPanel


class FACE_PUPPET_PT_recording(SidebarPanel):
    bl_label = "Recording"

    def draw(self, context: bpy.types.Context) -> None:
        row = self.layout.row(align=True)
        row.operator("face_puppet.bake_video", text="Bake Video...", icon="FILE_MOVIE")
        row.operator("face_puppet.import_take", text="Import...", icon="IMPORT")


class FACE_PUPPET_PT_recording_options(SidebarPanel):
    bl_label = "Options"
    bl_parent_id = "FACE_PUPPET_PT_recording"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        settings, fields = context.scene.face_puppet, self.fields(enabled=not session.recording)
        fields.prop(settings, "countdown")
        for switch, amount in (("play_timeline", "latency"), ("reduce_keys", "key_tolerance")):
            fields.prop(settings, switch)
            row = fields.row()
            row.active = getattr(settings, switch)
            row.prop(settings, amount)


class FACE_PUPPET_PT_redo(SidebarPanel):
    bl_label = "Redo a Part"
    bl_parent_id = "FACE_PUPPET_PT_recording"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        if scene_scope(context.scene) != Scope():  # so that it is not forgotten while the panel is closed
            self.layout.label(text="In use", icon="FILTER")

    def draw(self, context: bpy.types.Context) -> None:
        settings, column = context.scene.face_puppet, self.layout.column()
        column.enabled = not session.recording
        regions = column.row(align=True)
        for name in ("key_head", "key_eyes", "key_brows", "key_mouth"):
            regions.prop(settings, name, toggle=True)
        column.prop(settings, "use_range")
        frames = column.row(align=True)
        frames.active = settings.use_range
        frames.prop(settings, "range_start")
        frames.prop(settings, "range_end")


CLASSES = (
    FACE_PUPPET_PT_recording,
    FACE_PUPPET_PT_recording_options,
    FACE_PUPPET_PT_redo,
)
