"""The add-on's preferences, which show the user's folder, and the move into it of what version 0.2.0 stored."""

from pathlib import Path

import bpy

from ..session.feedback import Notice
from ..support.errors import PuppetError, printable
from ..support.user_folder import move_in, user_folder
from .widgets import draw_notice

ADD_ON = __name__.removesuffix(".ui.preferences")


class Preferences(bpy.types.AddonPreferences):
    bl_idname = ADD_ON
    unmoved = ""  # why something is still in a folder that Blender deletes

    @classmethod
    def register(cls) -> None:
        cls.unmoved = ""
        for folder in _old_folders():
            try:
                move_in(folder)
            except PuppetError as error:
                cls.unmoved = f"{error}. Removing the add-on would delete it, so move it by hand"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.label(
            text="Your profiles, models, captured photos and unsaved takes stay here, even if you remove the add-on:"
        )
        row = self.layout.split(factor=0.75)
        row.label(text=printable(user_folder()), icon="FILE_FOLDER", translate=False)
        row.operator("face_puppet.open_folder")
        draw_notice(self.layout, context, Notice(self.unmoved, failed=True))


def _old_folders() -> list[Path]:
    """This Blender's first, so that its files keep their names, and then those of the other versions."""
    if not ADD_ON.startswith("bl_ext."):
        return [Path(bpy.utils.user_resource("DATAFILES", path=ADD_ON))]
    versions = Path(bpy.utils.resource_path("USER")).parent
    others = versions.glob(f"[0-9]*.[0-9]*/extensions/.user/*/{ADD_ON.rpartition('.')[2]}")
    return [Path(bpy.utils.extension_path_user(ADD_ON)), *sorted(others, reverse=True)]


CLASSES = (Preferences,)
