"""Choosing the character, and what was matched on it."""

import bpy

from ...operators.session import session
from ...operators.session.destination import scene_target
from ...operators.session.notice import Notice
from ...rig.binding import Report, report
from ...tracking.errors import PuppetError
from ..sidebar import SidebarPanel
from ..widgets import draw_notice


def target_report(scene: bpy.types.Scene) -> Report:
    # Binding a large rig is too slow to repeat on each of the meters' redraws.
    live_binding = session.live.puppet.binding if session.live else None
    return live_binding.report if live_binding else report(scene.face_puppet.target)


class FACE_PUPPET_PT_avatar(SidebarPanel):
    bl_label = "Avatar"

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.face_puppet
        buttons = self.layout.column(align=True)
        buttons.operator("face_puppet.bind", text="Bind Selected Character", icon="LINKED")
        buttons.operator("face_puppet.add_sample_head", icon="MONKEY")
        fields = self.fields(enabled=not session.recording)
        fields.prop(settings, "target")
        fields.prop(settings, "follow_position")
        if scene_target(context.scene):
            try:
                self._draw_report(context, target_report(context.scene))
            except PuppetError as error:
                draw_notice(self.layout, context, Notice(str(error), failed=True))
        elif settings.target:
            draw_notice(self.layout, context, Notice("The target is no longer in this scene", failed=True))

    def _draw_report(self, context: bpy.types.Context, found: Report) -> None:
        column, origin = self.layout.column(align=True), f" ({found.origin})" if found.origin else ""
        if not found.matched:
            draw_notice(column, context, Notice("Nothing matched. Add links under Mapping", failed=True))
        elif found.unmatched:
            draw_notice(column, context, Notice(f"Matched{origin}: {', '.join(found.matched)}"))
            draw_notice(column, context, Notice(f"Not matched: {', '.join(found.unmatched)}"))
        else:
            column.label(text=f"All matched{origin}", icon="CHECKMARK", translate=False)
        for problem in found.problems:
            draw_notice(column, context, Notice(problem, failed=True))
        if found.clearable:
            column.operator("face_puppet.clear_obstacles")
