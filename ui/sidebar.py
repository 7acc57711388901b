"""The Face Puppet tab of the 3D viewport's sidebar."""

import bpy


class SidebarPanel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Face Puppet"

    def fields(self, enabled: bool = True) -> bpy.types.UILayout:
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate, column.enabled = True, False, enabled
        return column

    def main_button(self) -> bpy.types.UILayout:
        row = self.layout.row()
        row.scale_y = 1.4
        return row
