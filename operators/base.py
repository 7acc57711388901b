"""What all the operators share."""

import bpy

from ..session import session
from ..session.destination import scene_target
from ..support.errors import PuppetError


def recording_obstacle() -> str:
    return "Stop recording first" if session.recording else ""


def posing_obstacle() -> str:
    return "Store or cancel the expression first" if session.posing else ""


def chosen_objects(context: bpy.types.Context) -> list[bpy.types.Object]:
    """The selection, with the active object first; or else the target, or an active object that is hidden."""
    objects = context.view_layer.objects
    selected = sorted(objects.selected, key=lambda part: part != objects.active)
    return selected or [part for part in (scene_target(context.scene), objects.active) if part]


class PuppetOperator(bpy.types.Operator):
    """A subclass says why it cannot run in `obstacle`, and does its work in `run`, which may raise PuppetError."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return ""

    def run(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if reason := cls.obstacle(context):
            cls.poll_message_set(reason)
        return not reason

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            self.run(context)
        except PuppetError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}
