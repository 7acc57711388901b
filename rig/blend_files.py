"""Opening a character's file and saving a .blend, for the command line."""

import struct
from pathlib import Path

import bpy

from ..tracking.errors import PuppetError
from ..tracking.files import replacing
from .binding import Binding, bind, report
from .character import Character, find_root
from .mapping.stored import mappings_readable
from .sample_head import add_portrait_stage, add_sample_head

AVATAR_SUFFIXES = (".blend", ".glb", ".gltf", ".vrm", ".fbx")
ZSTD_INDEX_END = b"\xb1\xea\x92\x8f"


def open_sample_head() -> Binding:
    _open_empty()
    add_portrait_stage(bpy.context.scene)
    return bind(add_sample_head(bpy.context))


def open_avatar(path: Path) -> Binding:
    """Make the file the current one, and bind the character in it that has the most to drive."""
    suffix, location = path.suffix.lower(), str(path.absolute())
    if suffix not in AVATAR_SUFFIXES:
        raise PuppetError(f"{path}: an avatar must be one of {', '.join(AVATAR_SUFFIXES)}")
    if not path.is_file():
        raise PuppetError(f"{path}: no such file")
    try:
        if suffix == ".blend":
            bpy.ops.wm.open_mainfile(filepath=location, use_scripts=False)
            if bpy.context.mode.startswith("EDIT"):  # in which no animation would show
                bpy.ops.object.mode_set(mode="OBJECT")
        else:
            _open_empty()
            (bpy.ops.import_scene.fbx if suffix == ".fbx" else bpy.ops.import_scene.gltf)(filepath=location)
    except RuntimeError as error:
        cause = str(error).strip().removeprefix("Error: ").split("\n")[0]
        raise PuppetError(f"{path}: cannot be opened: {cause}") from error

    with mappings_readable():
        return _best_character(path)


def _best_character(path: Path) -> Binding:
    """One that the user has bound comes before any other."""
    ranked, refusals = [], []
    for root in dict.fromkeys(find_root(part) for part in bpy.context.scene.objects):
        chosen = bool(root.face_puppet_mapping.version)
        try:
            binding = bind(root)
        except PuppetError as error:
            if chosen:
                raise PuppetError(f"{path}: {error}") from error
            refusals += [str(error)] if report(root).problems else []
        else:
            character = Character(root)  # of two that show as much, the other may be a metarig
            rank = (chosen, len(binding.shapes), bool(character.meshes), len(character.bones))
            ranked.append((rank, binding))
    if not ranked:
        unknown = "nothing in it has ARKit-named shape keys, those of another known rig, or a head bone"
        raise PuppetError(f"{path}: {next(iter(refusals), unknown)}")
    return max(ranked, key=lambda entry: entry[0])[1]


def save_blend(path: Path) -> None:
    with replacing(path) as scratch:
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(scratch.absolute()), copy=True, compress=True)
        except RuntimeError as error:
            raise OSError(str(error).strip().rpartition(": ")[2]) from error
        if not _is_whole(scratch.read_bytes()):
            raise OSError("Blender saved only a part of it; is the disk full?")


def _is_whole(blend: bytes) -> bool:
    """Blender reports no failure in writing a compressed file. A whole one ends with an index of all its blocks."""
    if not blend.endswith(ZSTD_INDEX_END):
        return False
    index = 8 * int.from_bytes(blend[-9:-5], "little")  # two sizes for each block, between 8 bytes and 9
    packed: int = sum(size for size, _ in struct.iter_unpack("<II", blend[-9 - index : -9]))
    return packed + 8 + index + 9 == len(blend)


def _open_empty() -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
