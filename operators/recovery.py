"""Recovering a take that no saved file holds, from its journal."""

import time
from pathlib import Path

import bpy

from ..session import session
from ..session.blender_busy import is_rendering
from ..session.destination import key_or_store
from ..session.journals import journals, take_in
from ..support.errors import PuppetError
from ..takes.journal import Journal
from .base import PuppetOperator, recording_obstacle


class JournalOperator(PuppetOperator):
    filepath: bpy.props.StringProperty(
        description="The journal; by default the newest", options={"HIDDEN", "SKIP_SAVE"}
    )

    def chosen(self) -> list[Path]:
        """The newest first."""
        journals.look_again()
        left = [take.path for take in journals.left() if not self.filepath or take.path == Path(self.filepath)]
        journals.look_again()  # since the caller is about to change the list
        if not left:
            raise PuppetError(f"{self.filepath}: is not an unsaved take" if self.filepath else "No take is unsaved")
        return left


class FACE_PUPPET_OT_recover_take(JournalOperator):
    """Key this take onto the chosen character, on the frames where it was recorded. Its file was never saved"""

    bl_idname = "face_puppet.recover_take"
    bl_label = "Recover Take"
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return recording_obstacle() or ("Wait for the render to end" if is_rendering() else "")

    def run(self, context: bpy.types.Context) -> None:
        scene, journal = context.scene, Journal.claim(self.chosen()[0])
        try:
            placed = take_in(journal)
            name = time.strftime("Recovered %H.%M", time.localtime(journal.path.stat().st_mtime))
            session.keys_notice = key_or_store(scene, placed, name)
        except BaseException:
            journal.close()
            raise
        journals.hold(journal)
        self.report({"INFO"}, session.keys_notice.text)


class FACE_PUPPET_OT_discard_take(JournalOperator):
    """Delete this unsaved take for good"""

    bl_idname = "face_puppet.discard_take"
    bl_label = "Discard Take"

    every: bpy.props.BoolProperty(description="Discard all the unsaved takes", options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return "Delete all these unsaved takes for good" if properties.every else ""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        title = f"Discard {len(journals.left())} takes?" if self.every else "Discard this take?"
        texts = {"title": title, "message": "This cannot be undone.", "confirm_text": "Discard"}
        return set(context.window_manager.invoke_confirm(self, event, **texts))

    def run(self, context: bpy.types.Context) -> None:
        for path in self.chosen()[: None if self.every else 1]:
            Journal.claim(path).delete()
