"""The Initialization panel: the source, the tracker, and Start."""

import bpy

from ..operators.session import session
from ..operators.session.live import Status
from .sidebar import SidebarPanel
from .widgets import draw_notice

STATUS_ICONS = {
    Status.WAITING: "TIME",
    Status.SEARCHING: "VIEWZOOM",
    Status.TRACKING: "CHECKMARK",
    Status.LOST: "ERROR",
}


class FACE_PUPPET_PT_initialization(SidebarPanel):
    bl_label = "Initialization"

    def draw(self, context: bpy.types.Context) -> None:
        settings, live = context.scene.face_puppet, session.live
        source = self.fields(enabled=not live)
        source.prop(settings, "source")
        if settings.source == "STREAM":
            source.prop(context.window_manager.face_puppet, "stream_url", placeholder="http://")
        else:
            source.prop(settings, "camera_index" if settings.source == "CAMERA" else "video_path")
        source.prop(settings, "field_of_view")

        if live:
            self.main_button().operator("face_puppet.stop", icon="SNAP_FACE", depress=True)
            rate = "" if live.status == Status.WAITING else f", {live.rate:.0f} fps"
            self.layout.label(text=live.status.value + rate, icon=STATUS_ICONS[live.status])
        else:
            self.main_button().operator("face_puppet.start", icon="PLAY")
            draw_notice(self.layout, context, session.live_notice)
        self.layout.operator("face_puppet.calibrate_neutral", icon="USER")
        switches = self.layout.row()
        mirror = switches.row()
        mirror.enabled = not session.recording
        mirror.prop(settings, "mirror_live")
        switches.prop(settings, "show_preview")


CLASSES = (FACE_PUPPET_PT_initialization,)
