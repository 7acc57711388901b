"""Exporting the animated character."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper

from ..rig.character import find_root
from ..rig.delivery import export_character
from ..rig.paths import RELATIVE_PATH, chosen_file, file_stem
from ..session import session
from ..session.destination import scene_target
from ..session.fix_watch import fix_watch
from ..support.errors import printable
from .base import PuppetOperator, posing_obstacle, recording_obstacle
from .recording import NO_TARGET

CHARACTER_FORMATS = (
    ("GLB", "glTF (.glb)", "For the web, Godot and most viewers", 0),
    ("FBX", "FBX (.fbx)", "For Unity, Unreal and Maya", 1),
)


class FACE_PUPPET_OT_export_character(PuppetOperator, ExportHelper):
    """Write the chosen character with one animation, face and body, as it plays over the scene's frames"""

    bl_idname = "face_puppet.export_character"
    bl_label = "Export Character"

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", *RELATIVE_PATH})
    filter_glob: StringProperty(default="*.glb;*.fbx", options={"HIDDEN"})
    format: EnumProperty(name="Format", items=CHARACTER_FORMATS)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if context.mode.startswith("EDIT"):
            return "Leave Edit Mode first"
        return recording_obstacle() or posing_obstacle() or ("" if scene_target(context.scene) else NO_TARGET)

    @property
    def filename_ext(self) -> str:
        return f".{self.format.lower()}"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        name = file_stem(find_root(scene_target(context.scene)).name) or "Character"
        self.filepath = str(Path(bpy.data.filepath).parent / (name + self.filename_ext))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context) -> None:
        root, path = find_root(scene_target(context.scene)), chosen_file(self.filepath, "a file to export to")
        fix_watch.key()
        with session.keys_alone():
            export_character(root, path, context.scene)
        self.report({"INFO"}, f"{root.name} was written to {printable(path)}")
