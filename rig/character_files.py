"""Opening a character's file and binding the character in it, for the command line."""

import re
from pathlib import Path

import bpy

from ..support.errors import PuppetError
from .binding.binding import Binding, bind, report
from .blend_files import importers_cause, stored_properties
from .character import Character, find_root, has_keys
from .gltf_files import import_gltf
from .mapping.bone_names import has_role, is_eyeball
from .mapping.stored import stored_for
from .sample_head import add_portrait_stage, add_sample_head

CHARACTER_SUFFIXES = (".blend", ".glb", ".gltf", ".vrm", ".fbx")
UNPACK = "npx @gltf-transform/cli copy IN.glb OUT.glb"
_COMPRESSED = re.compile("meshopt|draco", re.IGNORECASE)


def open_sample_head() -> Binding:
    _open_empty()
    add_portrait_stage(bpy.context.scene)
    return bind(add_sample_head(bpy.context))


def open_character(path: Path) -> Binding:
    """Make the file the current one, and bind the character in it that has the most to drive."""
    open_file(path, CHARACTER_SUFFIXES)
    with stored_properties():
        return _best_character(path)


def open_file(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise PuppetError(f"{path}: a character's file must be one of {', '.join(suffixes)}")
    if not path.is_file():
        raise PuppetError(f"{path}: no such file")
    try:
        _open(path.absolute())
    except OSError as error:
        raise PuppetError(f"{path}: cannot be opened: {error.strerror}") from error
    except RuntimeError as error:
        raise PuppetError(f"{path}: cannot be opened: {_advised(importers_cause(str(error)))}") from error


def _open(path: Path) -> None:
    if (suffix := path.suffix.lower()) == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path), use_scripts=False)
        if bpy.context.mode.startswith("EDIT"):  # in which no animation would show
            bpy.ops.object.mode_set(mode="OBJECT")
        return
    _open_empty()
    if suffix == ".obj":
        bpy.ops.wm.obj_import(filepath=str(path))
    elif suffix != ".fbx":
        import_gltf(path)
    elif "fbx_import" in dir(bpy.ops.wm):  # since Blender 4.5; it also reads text files and in-between shapes
        bpy.ops.wm.fbx_import(filepath=str(path))
    else:
        bpy.ops.import_scene.fbx(filepath=str(path))


def _advised(cause: str) -> str:
    if _COMPRESSED.search(cause):
        return f"this Blender cannot read its compressed meshes. Unpack it first, with: {UNPACK}"
    return f"{cause}; Blender 4.5 reads more kinds of FBX" if "FBX" in cause and bpy.app.version < (4, 5) else cause


def _best_character(path: Path) -> Binding:
    """One that the user has bound comes before any other."""
    ranked, refusals = [], []
    for root in dict.fromkeys(find_root(part) for part in bpy.context.scene.objects if _may_be_driven(part)):
        chosen = bool(stored_for(root).version)
        try:
            binding = bind(root, bpy.context.scene.face_puppet.follow_position)
        except PuppetError as error:
            if chosen:
                raise PuppetError(f"{path}: {error}") from error
            refusals += [str(error)] if report(root).problems else []
        else:
            character = Character(root)  # of two that show as much, the other may be a metarig
            rank = (chosen, len(binding.shapes), bool(character.meshes), len(character.bones))
            ranked.append((rank, binding))
    if not ranked:
        unknown = "nothing in it has ARKit-named shape keys, those of another known rig, or a head that can be turned"
        unknown += "; face-puppet rig can give it those"
        raise PuppetError(f"{path}: {next(iter(refusals), unknown)}")
    return max(ranked, key=lambda entry: entry[0])[1]


def _may_be_driven(part: bpy.types.Object) -> bool:
    """A set may have thousands of objects."""
    is_named = has_role(part.name, "head") or is_eyeball(part.name)
    has_values = any(isinstance(value, float) for value in part.values())
    return bool(part.type == "ARMATURE" or has_keys(part) or is_named or has_values or stored_for(part).version)


def _open_empty() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
