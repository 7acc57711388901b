"""Sending the face to other programs."""

from pathlib import Path

import bpy

from ..rig.animation.stored_takes import Record, load
from ..session import session
from ..session.outputs import chosen_endpoints
from ..session.remembered import remembered
from ..support.errors import PuppetError
from ..takes.cut import Cut
from .base import PuppetOperator
from .takes import TakeOperator


def _editing_obstacle() -> str:
    return "Stop sending first" if session.sending else ""


def _start_sending(context: bpy.types.Context) -> None:
    if not (endpoints := chosen_endpoints(context)):
        raise PuppetError("Add an output, and tick it")
    session.send_to(endpoints)


class FACE_PUPPET_OT_add_output(PuppetOperator):
    """Add a program to send the face to. It begins at this computer, and nothing is sent until you press Send"""

    bl_idname = "face_puppet.add_output"
    bl_label = "Add Output"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return _editing_obstacle()

    def run(self, context: bpy.types.Context) -> None:
        (unsaved := context.window_manager.face_puppet).outputs.add()
        remembered.note_outputs(unsaved)


class FACE_PUPPET_OT_remove_output(PuppetOperator):
    """Remove this output"""

    bl_idname = "face_puppet.remove_output"
    bl_label = "Remove Output"

    index: bpy.props.IntProperty(options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return _editing_obstacle()

    def run(self, context: bpy.types.Context) -> None:
        if self.index not in range(len((unsaved := context.window_manager.face_puppet).outputs)):
            raise PuppetError(f"There is no output number {self.index}")
        unsaved.outputs.remove(self.index)
        remembered.note_outputs(unsaved)


class FACE_PUPPET_OT_start_sending(PuppetOperator):
    """Send the tuned face to the ticked outputs, whenever tracking runs"""

    bl_idname = "face_puppet.start_sending"
    bl_label = "Send"

    def run(self, context: bpy.types.Context) -> None:
        _start_sending(context)


class FACE_PUPPET_OT_stop_sending(PuppetOperator):
    """Send nothing more. Tracking goes on"""

    bl_idname = "face_puppet.stop_sending"
    bl_label = "Stop Sending"

    def run(self, context: bpy.types.Context) -> None:
        session.send_to([])


class FACE_PUPPET_OT_send_take(TakeOperator):
    """Play the selected take once to the ticked outputs, with its own tuning"""

    bl_idname = "face_puppet.send_take"
    bl_label = "Send Take"
    bl_options = set()

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return super().obstacle(context) or ("Stop tracking first" if session.live else "")

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        placed, before = load(record), session.sending
        take = Cut(*placed.trim or ()).apply(placed.take, placed.take.times[0], Path(record.name))[0]
        _start_sending(bpy.context)
        try:
            session.play_out(take, placed.whole_tuning, scene)
        finally:
            session.sending = before  # or the next Start would send too, unasked
