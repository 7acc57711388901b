"""Importing and exporting takes, from the panel and the File menu, and showing the user's folder."""

from contextlib import suppress
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..rig.animation.stored_takes import PlacedTake, Record, load
from ..rig.paths import RELATIVE_PATH, chosen_file, file_stem
from ..rig.scene_settings import scene_scope, scene_tuning
from ..session import session
from ..session.destination import key_or_store, selected_take
from ..support.errors import PuppetError, printable
from ..support.user_folder import user_folder
from ..takes.formats.export import export
from ..takes.formats.take_csv import read_take
from ..takes.tuning import Tuning
from .base import PuppetOperator, recording_obstacle
from .takes import TakeOperator

FORMATS = (
    ("CSV", "Take (.csv)", "The raw take, which Face Puppet imports again", 0),
    ("FAP", "MPEG-4 FAP (.fap)", "Facial animation parameters at 25 frames a second, as Greta plays them", 1),
    ("LIVELINK", "Live Link Face (.csv)", "The 52 ARKit shapes, and the head's and eyes' angles in radians", 2),
)


def draw_formats(layout: bpy.types.UILayout, prefix: str = "") -> None:
    for identifier, label, *_ in FORMATS:
        layout.operator("face_puppet.export_take", text=prefix + label).format = identifier


def _draw_in_export_menu(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    draw_formats(menu.layout, "Face Puppet: ")


def _draw_in_import_menu(menu: bpy.types.Menu, _context: bpy.types.Context) -> None:
    menu.layout.operator("face_puppet.import_take", text="Face Puppet: Take or Live Link Face (.csv)")


class FACE_PUPPET_OT_import_take(PuppetOperator, ImportHelper):
    """Read a take's CSV or one from Live Link Face, and key it onto the chosen character from the current frame"""

    bl_idname = "face_puppet.import_take"
    bl_label = "Import Take"
    bl_options = {"UNDO"}

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", *RELATIVE_PATH})
    filter_glob: StringProperty(default="*.csv", options={"HIDDEN"})
    mirror: BoolProperty(name="Mirror", description="Swap left and right", options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def register(cls) -> None:
        bpy.types.TOPBAR_MT_file_import.append(_draw_in_import_menu)

    @classmethod
    def unregister(cls) -> None:
        bpy.types.TOPBAR_MT_file_import.remove(_draw_in_import_menu)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return recording_obstacle()

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.mirror = context.scene.face_puppet.mirror_video
        return set(ImportHelper.invoke(self, context, event))

    def run(self, context: bpy.types.Context) -> None:
        scene, path = context.scene, chosen_file(self.filepath, "a take's file")
        take = read_take(path, lambda warning: self.report({"WARNING"}, warning))
        if not take.tracked.any():
            raise PuppetError(f"{path}: holds no tracked frame")
        placed = PlacedTake(take, scene.frame_current, self.mirror, scope=scene_scope(scene))
        session.keys_notice = key_or_store(scene, placed, path.stem)
        self.report({"INFO"}, session.keys_notice.text)


class FACE_PUPPET_OT_export_take(TakeOperator, ExportHelper):
    """Write the take that is selected in Face Puppet's list to a file"""

    bl_idname = "face_puppet.export_take"
    bl_label = "Export Take"
    bl_options = set()

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", *RELATIVE_PATH})
    filter_glob: StringProperty(default="*.csv;*.fap", options={"HIDDEN"})
    format: EnumProperty(name="Format", items=FORMATS)
    use_tuning: BoolProperty(
        name="Apply Tuning",
        description="Write what the character is shown, with the scene's tuning and the take's mirror and centre",
        default=True,
    )

    @classmethod
    def register(cls) -> None:
        bpy.types.TOPBAR_MT_file_export.append(_draw_in_export_menu)

    @classmethod
    def unregister(cls) -> None:
        bpy.types.TOPBAR_MT_file_export.remove(_draw_in_export_menu)

    @property
    def filename_ext(self) -> str:
        return ".fap" if self.format == "FAP" else ".csv"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        record = selected_take(context.scene)
        assert record
        name = (file_stem(record.name) or "Take") + "_livelink" * (self.format == "LIVELINK")
        self.filepath = str(Path(bpy.data.filepath).parent / (name + self.filename_ext))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(self, "format")
        if self.format != "CSV":
            self.layout.prop(self, "use_tuning")

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        placed, path = load(record), chosen_file(self.filepath, f"a file to export {record.name} to")
        tuning = scene_tuning(scene, placed.mirror, placed.centre) if self.use_tuning else Tuning()
        export(placed.take, tuning, self.format.lower(), path)
        self.report({"INFO"}, f"{record.name} was written to {printable(path)}")


class FACE_PUPPET_OT_open_folder(PuppetOperator):
    """Show the folder of your models, captured photos and unsaved takes"""

    bl_idname = "face_puppet.open_folder"
    bl_label = "Open Folder"

    part: StringProperty(options={"HIDDEN", "SKIP_SAVE"})

    def run(self, context: bpy.types.Context) -> None:
        folder = user_folder(self.part)
        with suppress(OSError):  # Blender then says that it is not there
            folder.mkdir(parents=True, exist_ok=True)
        bpy.ops.wm.path_open(filepath=str(folder))
