"""Storing a pose as an expression, and trying the character's movements without a camera."""

import bpy
from bpy.props import BoolProperty, EnumProperty

from ..rig.binding.binding import bind
from ..rig.mapping.expressions import EXPRESSIONS
from ..session import session
from ..session.preview import STEP_SECONDS, Preview, range_of_motion
from ..support.errors import PuppetError
from .base import PuppetOperator, posing_obstacle, recording_obstacle
from .character import MappingOperator, target_character


class FACE_PUPPET_OT_test_character(MappingOperator):
    """Play each movement that the character can make, in turn, and name it"""

    bl_idname = "face_puppet.test_character"
    bl_label = "Test"
    bl_options = set()

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return super().obstacle(context) or recording_obstacle() or posing_obstacle()

    def run(self, context: bpy.types.Context) -> None:
        binding = bind(context.scene.face_puppet.target)
        if not (steps := list(range_of_motion(binding))):
            raise PuppetError(f"Nothing that is linked moves {binding.name}")
        session.start_preview(Preview(steps, STEP_SECONDS))


class FACE_PUPPET_OT_stop_test(PuppetOperator):
    """Stop the test, and put the character's pose back"""

    bl_idname = "face_puppet.stop_test"
    bl_label = "Stop Test"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if session.preview else "No test is playing"

    def run(self, context: bpy.types.Context) -> None:
        session.stop_preview()


class FACE_PUPPET_OT_pose_expression(MappingOperator):
    """Choose an expression, pose the character that way with any bones, shape keys and properties, and store it"""

    bl_idname = "face_puppet.pose_expression"
    bl_label = "Pose an Expression"

    expression: EnumProperty(name="Expression", items=[(name, each.label, "") for name, each in EXPRESSIONS.items()])

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return super().obstacle(context) or recording_obstacle() or posing_obstacle()

    def run(self, context: bpy.types.Context) -> None:
        character = target_character(context)
        if character.root.library:
            raise PuppetError(f"{character.root.name} is linked from another file; press Make Overrides first")
        session.start_posing(character, self.expression, context.scene)


class PosingOperator(PuppetOperator):
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if session.posing else "Press Pose an Expression first"


class FACE_PUPPET_OT_store_expression(PosingOperator):
    """Make this pose the expression, in place of its links, and put the character back as it was"""

    bl_idname = "face_puppet.store_expression"
    bl_label = "Store"

    mirror: BoolProperty(name="Mirror", default=True, options={"SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        assert session.posing
        label, unpaired = session.posing.expression.label, session.posing.store(context.scene, self.mirror)
        session.stop_posing()
        if unpaired:
            self.report({"WARNING"}, f"Stored {label}, but found nothing on the other side for {', '.join(unpaired)}")
        else:
            self.report({"INFO"}, f"Stored {label}")


class FACE_PUPPET_OT_cancel_expression(PosingOperator):
    """Put the character back as it was, and store nothing"""

    bl_idname = "face_puppet.cancel_expression"
    bl_label = "Cancel"

    def run(self, context: bpy.types.Context) -> None:
        session.stop_posing()
