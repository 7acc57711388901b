"""Saving and choosing a performer's profile."""

import bpy
from bpy.props import BoolProperty, StringProperty

from ..rig.paths import file_stem
from ..rig.scene_settings import use_profile
from ..session import session
from ..session.profiles import present_profile
from ..support.errors import PuppetError
from ..support.user_folder import user_folder
from ..takes.profiles import SUFFIX, profile_path, read_profile, saved_profiles, write_profile
from .base import PuppetOperator


def _taken(name: str) -> str:
    """The saved profile that has this name, whatever its case, as Windows and macOS would see it."""
    return next((each for each in saved_profiles() if each.casefold() == file_stem(name).casefold()), "")


class FACE_PUPPET_OT_save_profile(PuppetOperator):
    """Keep your neutral face, straight ahead, range, tuning and model under a name, in your own folder"""

    bl_idname = "face_puppet.save_profile"
    bl_label = "Save Profile"
    bl_options = {"UNDO"}

    name: StringProperty(name="Name", options={"SKIP_SAVE", "TEXTEDIT_UPDATE"})
    replace: BoolProperty(name="Replace the One of This Name", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return (
            ""
            if session.live or context.scene.face_puppet.profile
            else "Press Start first, so that there is a face to save"
        )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.name = context.scene.face_puppet.profile
        return set(context.window_manager.invoke_props_dialog(self, confirm_text="Save"))

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "name")
        if _taken(self.name):
            self.layout.prop(self, "replace")

    def run(self, context: bpy.types.Context) -> None:
        if not (name := _taken(self.name) or file_stem(self.name)):
            raise PuppetError("Give the profile a name")
        if _taken(name) and not self.replace:
            raise PuppetError(f"There is a profile called {name} already. Choose another name, or tick Replace")
        profile = present_profile(session.live.connection if session.live else None, context.scene)
        write_profile(profile, user_folder("profiles") / f"{name}{SUFFIX}")
        context.scene.face_puppet.profile = name
        self.report({"INFO"}, f"The profile {name} was saved")


class FACE_PUPPET_OT_choose_profile(PuppetOperator):
    """Track with this performer's neutral face, and take their tuning and model"""

    bl_idname = "face_puppet.choose_profile"
    bl_label = "Choose Profile"
    bl_options = {"UNDO"}

    name: StringProperty(name="Name", description="Empty for none", options={"SKIP_SAVE"})

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return "" if properties.name else "Find the neutral face of whoever is in view. The tuning stays as it is"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "Stop tracking first" if session.live else ""

    def run(self, context: bpy.types.Context) -> None:
        if self.name:
            use_profile(context.scene, read_profile(profile_path(self.name)))
        context.scene.face_puppet.profile = self.name
