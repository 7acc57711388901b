"""Adding and binding a character, and editing, saving and loading its mapping."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..rig.anatomy.survey import forget_measurements
from ..rig.binding.binding import clear_obstacles, mapping_of, report
from ..rig.character import Character, find_root
from ..rig.mapping.matching import match
from ..rig.mapping.model import Link
from ..rig.mapping.presets import read_preset, write_preset
from ..rig.mapping.sources import FACE_SHAPES
from ..rig.mapping.stored import is_editable, load_mapping, remove_link, store_mapping, stored_for
from ..rig.overrides import make_overrides, needs_overrides
from ..rig.paths import RELATIVE_PATH, chosen_file, file_stem
from ..rig.sample_head import add_sample_head
from ..session import session
from ..session.destination import scene_target
from ..support.errors import PuppetError, printable
from .base import PuppetOperator, chosen_objects, recording_obstacle
from .framing import frame_face

OFFER = "Generate Face Rig can give it a face that moves"


class FACE_PUPPET_OT_add_sample_head(PuppetOperator):
    """Add a rigged bust with the ARKit shape keys, and choose it"""

    bl_idname = "face_puppet.add_sample_head"
    bl_label = "Add Sample Head"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return recording_obstacle()

    def run(self, context: bpy.types.Context) -> None:
        armature = add_sample_head(context)
        character = Character(armature)
        store_mapping(character, match(character), edited=False)
        context.scene.face_puppet.target = armature
        if cube := _start_up_cube(context):
            cube.hide_set(True)
            cube.hide_render = True
            self.report({"INFO"}, "The start-up cube was hidden, because the head is inside it")
        frame_face(context, armature)


def _start_up_cube(context: bpy.types.Context) -> bpy.types.Object | None:
    cube = context.view_layer.objects.get("Cube")
    untouched = cube and cube.type == "MESH" and len(cube.data.vertices) == 8 and cube.matrix_world.is_identity
    return cube if untouched and not bpy.data.filepath else None


def target_character(context: bpy.types.Context) -> Character:
    return Character(find_root(context.scene.face_puppet.target))


def stored_mapping(context: bpy.types.Context) -> Any:
    return stored_for(target_character(context).root)


class MappingOperator(PuppetOperator):
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if scene_target(context.scene) else "Select a character and press Bind first"

    def bind(self, character: Character, scene: bpy.types.Scene) -> None:
        root = character.root
        session.release_puppet()
        forget_measurements()
        if not root.library:
            kept = load_mapping(character)
            edited = bool(kept and stored_for(root).edited)
            store_mapping(character, kept if kept and edited else match(character), edited)
        scene.face_puppet.target = root
        self.tell_result(root)

    def tell_result(self, root: bpy.types.Object) -> None:
        found = report(root)
        if not found.matched:
            self.report({"WARNING"}, f"Nothing matched on {root.name}; add links under Mapping. {OFFER}")
        elif found.shapes.isdisjoint(FACE_SHAPES):
            self.report({"INFO"}, f"Bound {root.name}, which shows {found.coverage}. {OFFER}")
        elif found.unmatched or found.problems:
            self.report(
                {"INFO"}, f"Bound {root.name}, which shows {found.coverage}; the Character panel says what is left"
            )
        else:
            self.report({"INFO"}, f"Bound {root.name}")


class FACE_PUPPET_OT_bind(MappingOperator):
    """Choose the selected character, match it, and look at its face. A mapping that you edited is kept"""

    bl_idname = "face_puppet.bind"
    bl_label = "Bind"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return recording_obstacle() or ("" if chosen_objects(context) else "Select any part of a character")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        parts, generate = chosen_objects(context), bpy.ops.face_puppet.generate_face_rig
        if _drivable(parts) or not (Character(find_root(parts[0])).meshes and generate.poll()):
            return self.execute(context)
        generate("INVOKE_DEFAULT", reason=f"{parts[0].name} has no shape keys or bones. Generate them?")
        return {"CANCELLED"}

    def run(self, context: bpy.types.Context) -> None:
        character = _drivable(parts := chosen_objects(context))
        if character is None and parts[0].instance_collection:
            raise PuppetError(
                f"{parts[0].name} is an instance of a collection; if that is linked, press Make Overrides"
            )
        if character is None:
            raise PuppetError(f"{parts[0].name} has no armature, shape keys or custom properties to drive. {OFFER}")
        self.bind(character, context.scene)
        frame_face(context, character.root)


class FACE_PUPPET_OT_make_overrides(MappingOperator):
    """Make the library overrides that let this linked character be keyed, its shape keys too, and bind it"""

    bl_idname = "face_puppet.make_overrides"
    bl_label = "Make Overrides"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return recording_obstacle() or (
            "" if linked_part(context) else "Select a character that is linked from another file"
        )

    def run(self, context: bpy.types.Context) -> None:
        part = linked_part(context)
        assert part
        name = part.name
        session.release_puppet()
        roots = dict.fromkeys(map(find_root, make_overrides(part, context)))
        characters = [character for character in map(Character, roots) if _has_controls(character)]
        if characters:
            self.bind(max(characters, key=lambda each: (len(each.key_names), len(each.bones))), context.scene)
        else:
            self.report({"WARNING"}, f"{name} has no armature, shape keys or custom properties to drive")


def linked_part(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active object or else the target, if it needs overrides."""
    parts = dict.fromkeys(filter(None, (*chosen_objects(context)[:1], scene_target(context.scene))))
    return next(filter(needs_overrides, parts), None)


def _drivable(parts: list[bpy.types.Object]) -> Character | None:
    return next(filter(_has_controls, (Character(find_root(part)) for part in parts)), None)


def _has_controls(character: Character) -> bool:
    return bool(character.bones or character.key_names or any(character.properties()) or _has_loose_parts(character))


def _has_loose_parts(character: Character) -> bool:
    mapping = match(character)
    return bool(mapping.head_object or mapping.left_eye_object)


class FACE_PUPPET_OT_edit_mapping(MappingOperator):
    """Keep the character's mapping in this file, where it can be edited"""

    bl_idname = "face_puppet.edit_mapping"
    bl_label = "Edit Mapping"

    def run(self, context: bpy.types.Context) -> None:
        self.bind(target_character(context), context.scene)


class FACE_PUPPET_OT_match_again(MappingOperator):
    """Replace the character's mapping with a new match of its shape keys, bones and poses"""

    bl_idname = "face_puppet.match_again"
    bl_label = "Match Again"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if not stored_mapping(context).edited:
            return self.execute(context)
        return set(context.window_manager.invoke_confirm(self, event, message="Your edits to the mapping will be lost"))

    def run(self, context: bpy.types.Context) -> None:
        character = target_character(context)
        forget_measurements()
        store_mapping(character, match(character), edited=False)
        self.tell_result(character.root)


class FACE_PUPPET_OT_add_link(MappingOperator):
    """Add a link to the mapping, from the same channel as the chosen one"""

    bl_idname = "face_puppet.add_link"
    bl_label = "Add Link"

    def run(self, context: bpy.types.Context) -> None:
        character, stored = target_character(context), stored_mapping(context)
        mapping = mapping_of(character)
        source = mapping.links[stored.active].source if stored.active < len(mapping.links) else "jawOpen"
        store_mapping(character, replace(mapping, links=(*mapping.links, Link(source, "shape_key"))), edited=True)
        stored_mapping(context).active = len(mapping.links)


class FACE_PUPPET_OT_remove_link(MappingOperator):
    """Remove the chosen link from the mapping"""

    bl_idname = "face_puppet.remove_link"
    bl_label = "Remove Link"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if reason := super().obstacle(context):
            return reason
        stored = stored_mapping(context)
        return "" if is_editable(stored) and stored.active < len(stored.links) else "Choose a link"

    def run(self, context: bpy.types.Context) -> None:
        stored = stored_mapping(context)
        remove_link(stored, stored.active)
        stored.active = min(stored.active, len(stored.links) - 1)


class FACE_PUPPET_OT_clear_obstacles(MappingOperator):
    """Mute the drivers and constraints named above, and switch back on the shape keys and the pose that are off"""

    bl_idname = "face_puppet.clear_obstacles"
    bl_label = "Clear the Way"

    def run(self, context: bpy.types.Context) -> None:
        clear_obstacles(context.scene.face_puppet.target)
        stored_mapping(context).revision += 1


class FACE_PUPPET_OT_save_preset(MappingOperator, ExportHelper):
    """Save the character's mapping as a file, to use on other characters"""

    bl_idname = "face_puppet.save_preset"
    bl_label = "Save Preset"
    bl_options = set()
    filename_ext = ".json"

    filepath: StringProperty(subtype="FILE_PATH", options=RELATIVE_PATH)
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = (file_stem(target_character(context).root.name) or "Preset") + self.filename_ext
        return set(ExportHelper.invoke(self, context, event))

    def run(self, context: bpy.types.Context) -> None:
        path = chosen_file(self.filepath, "a file to save the preset in")
        write_preset(mapping_of(target_character(context)), path)
        self.report({"INFO"}, f"Saved {printable(path)}")


class FACE_PUPPET_OT_load_preset(MappingOperator, ImportHelper):
    """Replace the character's mapping with a saved one"""

    bl_idname = "face_puppet.load_preset"
    bl_label = "Load Preset"

    filepath: StringProperty(subtype="FILE_PATH", options=RELATIVE_PATH)
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        character = target_character(context)
        store_mapping(character, read_preset(chosen_file(self.filepath, "a preset")), edited=True)
        self.tell_result(character.root)
