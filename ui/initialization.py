"""The Initialization panel: the source and the tracker."""

from pathlib import Path

import bpy

from ..operators.training import user_models
from ..session import session
from ..session.cameras import camera_list
from ..session.sources import TRACKER_FIELDS, settings_with, source_kind
from ..support.errors import printable
from ..takes.profiles import saved_profiles
from .drawing import shows_overlays
from .widgets import SidebarPanel

BUILT_IN = "Built-in"


class FACE_PUPPET_MT_models(bpy.types.Menu):
    """The built-in model, one that you have trained, or one from a file"""

    bl_label = "Model"

    def draw(self, context: bpy.types.Context) -> None:
        layout, models = self.layout, user_models()
        for label, path in ((BUILT_IN, ""), *((model.stem, str(model)) for model in models)):
            icon = "RADIOBUT_ON" if path == context.scene.face_puppet.model_path else "RADIOBUT_OFF"
            layout.operator("face_puppet.choose_model", text=label, icon=icon, translate=False).filepath = path
        layout.separator()
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("face_puppet.choose_model", text="From a File...", icon="FILE")
        if models:
            layout.operator("face_puppet.open_folder", icon="FILEBROWSER").part = "models"


class FACE_PUPPET_MT_profiles(bpy.types.Menu):
    """A performer's neutral face, straight ahead, range, tuning and model, kept for another day"""

    bl_label = "Profile"

    def draw(self, context: bpy.types.Context) -> None:
        layout, names = self.layout, list(saved_profiles())
        for name in ("", *names):
            icon = "RADIOBUT_ON" if name == context.scene.face_puppet.profile else "RADIOBUT_OFF"
            layout.operator(
                "face_puppet.choose_profile", text=printable(name) or "None", icon=icon, translate=False
            ).name = printable(name)
        layout.separator()
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("face_puppet.save_profile", text="Save...", icon="FILE_TICK")
        if names:
            layout.operator("face_puppet.open_folder", icon="FILEBROWSER").part = "profiles"


def _draw_camera(layout: bpy.types.UILayout, settings: bpy.types.PropertyGroup) -> None:
    row = layout.row(align=True)
    row.prop(settings, "camera" if camera_list.names else "camera_index")
    row.operator("face_puppet.find_cameras", text="", icon="FILE_REFRESH")


def _draw_model(layout: bpy.types.UILayout, settings: bpy.types.PropertyGroup) -> None:
    row = layout.split(factor=0.4)
    row.alignment = "RIGHT"
    row.label(text="Model")
    row.menu("FACE_PUPPET_MT_models", text=Path(settings.model_path).stem or BUILT_IN, translate=False)


def _draw_fields(layout: bpy.types.UILayout, context: bpy.types.Context, names: tuple[str, ...]) -> None:
    for name in names:
        if draw := SPECIAL_FIELDS.get(name):
            draw(layout, settings_with(context, name))
        else:
            layout.prop(settings_with(context, name), name, placeholder=PLACEHOLDERS.get(name, ""))


SPECIAL_FIELDS = {"camera": _draw_camera, "model_path": _draw_model}
PLACEHOLDERS = {"stream_url": "http://"}


class FACE_PUPPET_PT_initialization(SidebarPanel):
    bl_label = "Initialization"

    def draw(self, context: bpy.types.Context) -> None:
        settings = context.scene.face_puppet
        _draw_fields(self.fields(enabled=not session.live), context, ("source", *source_kind(context.scene).fields))
        profile = self.layout.split(factor=0.4)
        profile.alignment = "RIGHT"
        profile.label(text="Profile")
        profile.menu("FACE_PUPPET_MT_profiles", text=settings.profile or "None", translate=False)
        self.layout.operator("face_puppet.calibrate_neutral", icon="USER")
        if not source_kind(context.scene).has_pictures:
            return
        preview = self.layout.row(align=True)
        preview.prop(settings, "show_preview")
        style = preview.row(align=True)
        style.active = settings.show_preview and shows_overlays(context)
        style.prop(settings, "preview_style", expand=True, icon_only=True)


class FACE_PUPPET_PT_advanced(SidebarPanel):
    bl_label = "Advanced"
    bl_parent_id = "FACE_PUPPET_PT_initialization"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        names = (*source_kind(context.scene).advanced, *TRACKER_FIELDS)
        _draw_fields(self.fields(enabled=not session.live), context, names)


CLASSES = (FACE_PUPPET_MT_models, FACE_PUPPET_MT_profiles, FACE_PUPPET_PT_initialization, FACE_PUPPET_PT_advanced)
