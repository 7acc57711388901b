"""Choosing the character, and what was matched on it."""

import bpy

from ..operators.character import linked_part
from ..rig.binding.binding import BindingReport, report
from ..rig.character import find_root
from ..rig.mapping.stored import revision
from ..session import session
from ..session.destination import scene_target
from ..session.feedback import Notice
from ..support.errors import PuppetError
from .generation import draw_generation
from .widgets import SidebarPanel, draw_notice

_latest: dict[tuple[int, int], BindingReport] = {}


def target_report(context: bpy.types.Context) -> BindingReport:
    """Binding a large rig is too slow to repeat on each redraw while something plays."""
    if session.puppet and (binding := session.puppet.binding):
        return binding.report
    root = find_root(context.scene.face_puppet.target)
    key = (root.session_uid, revision(root))
    if key not in _latest or not (context.screen.is_animation_playing or context.screen.is_scrubbing):
        _latest.clear()
        _latest[key] = report(root)
    return _latest[key]


class FACE_PUPPET_PT_character(SidebarPanel):
    bl_label = "Character"

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.face_puppet
        buttons = self.layout.column(align=True)
        row = buttons.row(align=True)
        row.operator("face_puppet.bind", text="Bind Selected", icon="LINKED")
        row.operator("face_puppet.add_sample_head", text="Sample Head", icon="MONKEY")
        if not (session.puppet or context.screen.is_animation_playing) and linked_part(
            context
        ):  # slow in a large scene
            buttons.operator("face_puppet.make_overrides", icon="LIBRARY_DATA_OVERRIDE")
        draw_generation(self.layout, context)
        self.fields(enabled=not session.recording).prop(settings, "target")
        if scene_target(context.scene):
            try:
                self._draw_report(context, target_report(context))
            except PuppetError as error:
                draw_notice(self.layout, context, Notice(str(error), failed=True))
        elif settings.target:
            draw_notice(self.layout, context, Notice("The character is no longer in this scene", failed=True))
        if session.posing or scene_target(context.scene):
            self._draw_posing(context)

    def _draw_report(self, context: bpy.types.Context, found: BindingReport) -> None:
        column = self.layout.column(align=True)
        if not found.matched:
            draw_notice(
                column,
                context,
                Notice(
                    "Nothing matched. Generate a face rig, pose an expression, or add links under Mapping", failed=True
                ),
            )
        else:
            self._draw_test(column)
            origin = f" ({found.origin})" if found.origin else ""
            draw_notice(column, context, Notice(f"Shows {found.coverage}{origin}"))
            if len(found.matched) < len(found.unmatched):  # the shorter list says as much
                draw_notice(column, context, Notice(f"Only these are matched: {', '.join(found.matched)}"))
            elif found.unmatched:
                draw_notice(column, context, Notice(f"Not matched: {', '.join(found.unmatched)}"))
        for problem in found.problems:
            draw_notice(column, context, Notice(problem, failed=True))
        if found.clearable:
            column.operator("face_puppet.clear_obstacles")

    def _draw_test(self, layout: bpy.types.UILayout) -> None:
        if (preview := session.preview) and len(preview.steps) > 1:
            layout.operator("face_puppet.stop_test", icon="PAUSE")
            layout.progress(factor=(preview.number + 1) / len(preview.steps), text=preview.label, translate=False)
        else:
            layout.operator("face_puppet.test_character", icon="PLAY")

    def _draw_posing(self, context: bpy.types.Context) -> None:
        if not session.posing:
            self.layout.operator_menu_enum("face_puppet.pose_expression", "expression", icon="POSE_HLT")
            return
        expression, unsaved = session.posing.expression, context.window_manager.face_puppet
        advice = " One side is enough." if expression.sided and unsaved.mirror_expression else ""
        draw_notice(self.layout, context, Notice(f"Pose the character: {expression.label}, at its fullest.{advice}"))
        self.layout.prop(unsaved, "mirror_expression")
        row = self.layout.row(align=True)
        row.operator("face_puppet.store_expression", icon="CHECKMARK").mirror = unsaved.mirror_expression
        row.operator("face_puppet.cancel_expression")


CLASSES = (FACE_PUPPET_PT_character,)
