"""The channels' meters."""

import bpy

from ..operators.session import session
from .sidebar import SidebarPanel
from .widgets import draw_meters


class FACE_PUPPET_PT_meters(SidebarPanel):
    bl_label = "Meters"
    bl_parent_id = "FACE_PUPPET_PT_avatar"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return session.live is not None

    def draw(self, context: bpy.types.Context) -> None:
        draw_meters(self.layout, session.live.values if session.live else None)


CLASSES = (FACE_PUPPET_PT_meters,)
