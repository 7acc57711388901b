"""The Unsaved Takes panel. It is there only when a take can be recovered or a save failed, and then at the top."""

import time

import bpy

from ..session.feedback import Notice
from ..session.journals import journals
from .widgets import SidebarPanel, clock, draw_notice

LISTED = 4


class FACE_PUPPET_PT_unsaved_takes(SidebarPanel):
    bl_label = "Unsaved Takes"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(journals.left() or journals.broken_save)

    def draw(self, context: bpy.types.Context) -> None:
        if journals.broken_save:
            draw_notice(self.layout, context, Notice(journals.broken_save_warning, failed=True))
        left = journals.left()
        for take in left[:LISTED]:
            column = self.layout.column(align=True)
            written = time.strftime("%d %b %H:%M", time.localtime(take.written))
            column.label(text=f"{written}, {take.blend or 'untitled'}", translate=False)
            row = column.row(align=True)
            recover = row.operator("face_puppet.recover_take", text=f"Recover  {clock(take.seconds)}", icon="LOOP_BACK")
            recover.filepath = row.operator("face_puppet.discard_take", text="", icon="TRASH").filepath = str(take.path)
        if len(left) > LISTED:
            self.layout.label(text=f"and {len(left) - LISTED} older")
        if len(left) > 1:
            self.layout.operator("face_puppet.discard_take", text="Discard All").every = True


CLASSES = (FACE_PUPPET_PT_unsaved_takes,)
