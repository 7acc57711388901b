"""The Face Puppet tab of the 3D viewport's sidebar, and the pieces that its panels draw."""

import textwrap

import bpy

from ..session.feedback import TAB, Notice


class SidebarPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = TAB

    def fields(self, enabled: bool = True) -> bpy.types.UILayout:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate, column.enabled = True, False, enabled
        return column

    def main_button(self) -> bpy.types.UILayout:
        row = self.layout.row()
        row.scale_y = 1.4
        return row


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


CHARACTER_WIDTH = 6.2  # pixels, on average, at a scale of 1
NOTICE_MARGIN = 85  # pixels that the tabs, the box and its icon take


def draw_notice(layout: bpy.types.UILayout, context: bpy.types.Context, notice: Notice) -> None:
    """Blender's labels do not wrap, so this one is broken to the sidebar's width."""
    if not notice.text:
        return
    pixels = context.region.width / context.preferences.system.ui_scale - NOTICE_MARGIN
    row = layout.box().row()
    row.label(icon="ERROR" if notice.failed else "INFO")
    column = row.column(align=True)
    column.scale_y = 0.8
    for line in textwrap.wrap(notice.text, max(int(pixels / CHARACTER_WIDTH), 12)):
        column.label(text=line, translate=False)
