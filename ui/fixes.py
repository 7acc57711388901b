"""The Fixes panel: the sliders that correct the chosen character's face."""

import bpy

from ..operators.fixes import chosen_composition
from ..rig.animation.fixes import CONTROLS, path_of
from ..session import session
from ..session.feedback import Notice
from ..takes.channels import REGIONS
from .widgets import SidebarPanel, draw_notice


class FACE_PUPPET_PT_fixes(SidebarPanel):
    bl_label = "Fixes"
    bl_parent_id = "FACE_PUPPET_PT_takes"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return chosen_composition(context.scene) is not None

    def draw(self, context: bpy.types.Context) -> None:
        composition, layout = chosen_composition(context.scene), self.layout
        if not (composition and (controls := composition.fixes)):
            layout.operator("face_puppet.add_fixes", icon="ADD")
            return
        if session.live:
            draw_notice(layout, context, Notice("The character is following you. Press Stop to see your fixes"))
        layout.operator("face_puppet.key_fix", icon="KEY_HLT")
        for region in reversed(REGIONS):
            header, body = layout.panel(f"face_puppet_fixes_{region}", default_closed=region != "mouth")
            header.label(text=region.title())
            column = body and body.column(align=True)
            for channel in (each for each in CONTROLS if column and each.region == region and each.name in controls):
                column.prop(controls, path_of(channel.name), text=channel.caption, slider=True)


CLASSES = (FACE_PUPPET_PT_fixes,)
