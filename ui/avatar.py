"""The Avatar panel: the character to drive."""

import bpy

from ..operators.session import session
from ..operators.session.destination import scene_target
from ..operators.session.notice import Notice
from ..rig.binding import bind
from ..tracking.errors import PuppetError
from .sidebar import SidebarPanel
from .widgets import draw_notice


class FACE_PUPPET_PT_avatar(SidebarPanel):
    bl_label = "Avatar"

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.face_puppet
        self.layout.operator("face_puppet.add_sample_head", icon="MONKEY")
        fields = self.fields(enabled=not session.recording)
        fields.prop(settings, "target")
        fields.prop(settings, "follow_position")
        draw_notice(self.layout, context, _binding_notice(context.scene))


def _binding_notice(scene: bpy.types.Scene) -> Notice:
    """What the target lacks, if anything."""
    if (target := scene_target(scene)) is None:
        return Notice("The target is no longer in this scene", failed=True) if scene.face_puppet.target else Notice()
    try:
        # Binding a large rig is too slow to repeat on each of the meters' redraws.
        live_binding = session.live and session.live.puppet.binding
        return Notice((live_binding or bind(target)).shortfall)
    except PuppetError as error:
        return Notice(str(error), failed=True)


CLASSES = (FACE_PUPPET_PT_avatar,)
