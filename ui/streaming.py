"""The Streaming panel: the outputs, and the clean view."""

import bpy

from ..operators.clean_view import is_clean
from ..session import session
from ..session.feedback import Notice
from .widgets import SidebarPanel, draw_notice


class FACE_PUPPET_PT_streaming(SidebarPanel):
    bl_label = "Streaming"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        for index, output in enumerate(outputs := context.window_manager.face_puppet.outputs):
            column = layout.column(align=True)
            column.enabled = not session.sending
            row = column.row(align=True)
            row.prop(output, "enabled", text="")
            row.prop(output, "protocol", text="")
            row.operator("face_puppet.remove_output", text="", icon="X").index = index
            row = column.split(factor=0.65, align=True)
            row.prop(output, "host", text="")
            row.prop(output, "port", text="")
        layout.operator("face_puppet.add_output", icon="ADD")
        row = layout.row(align=True)
        row.enabled = bool(outputs or session.sending)
        row.operator(
            f"face_puppet.{'stop' if session.sending else 'start'}_sending",
            icon="EXPORT",
            depress=bool(session.sending),
        )
        row.operator("face_puppet.send_take", icon="PLAY")
        if session.sending and not session.live:
            draw_notice(layout, context, Notice("Press Start, and your face is sent"))
        row = layout.split(factor=0.75, align=True)
        row.operator(f"face_puppet.{'leave_' * is_clean(context)}clean_view", icon="RESTRICT_VIEW_OFF")
        row.prop(context.scene.face_puppet, "key_colour", text="")


CLASSES = (FACE_PUPPET_PT_streaming,)
