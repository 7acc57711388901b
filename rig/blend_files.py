"""Reading what the add-on stored in a .blend and saving one, for the command line, and telling whether one is whole."""

import os
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import bpy

from ..support.files import FileKind, replacing
from . import tuning_settings
from .mapping.stored import mappings_readable
from .scene_settings import BakeSettings

ZSTD_START, ZSTD_INDEX_END, LAST_BLOCK = b"\x28\xb5\x2f\xfd", b"\xb1\xea\x92\x8f", b"ENDB"
BLEND = FileKind.beginning("a Blender file", rb"BLENDER|\x28\xb5\x2f\xfd|\x1f\x8b")  # plain, or either compression


@contextmanager
def stored_properties() -> Iterator[None]:
    """Where the add-on is not registered, make what it has stored in a .blend readable."""
    if hasattr(bpy.types.Scene, "face_puppet"):
        yield
        return
    settings = type("BakeSettings", (BakeSettings, bpy.types.PropertyGroup), {})
    classes = (*tuning_settings.CLASSES, settings)
    for cls in classes:
        bpy.utils.register_class(cls)
    bpy.types.Scene.face_puppet = bpy.props.PointerProperty(type=settings)
    try:
        with mappings_readable():
            yield
    finally:
        del bpy.types.Scene.face_puppet
        for cls in reversed(classes):
            bpy.utils.unregister_class(cls)


def save_blend(path: Path) -> None:
    with replacing(path, BLEND) as scratch:
        try:
            bpy.ops.wm.save_as_mainfile(filepath=str(scratch.absolute()), copy=True, compress=True)
        except RuntimeError as error:
            raise OSError(str(error).strip().rpartition(": ")[2]) from error
        if not is_whole(scratch):
            raise OSError("Blender saved only a part of it; is the disk full?")


def is_whole(path: Path) -> bool:
    """Blender reports no failure in writing a compressed file. A whole one ends with an index of all its blocks."""
    with path.open("rb") as file:
        compressed, size = file.read(len(ZSTD_START)) == ZSTD_START, file.seek(0, os.SEEK_END)
        file.seek(max(size - 32, 0))
        end = file.read()
        if not compressed:
            return LAST_BLOCK in end
        index = 8 * int.from_bytes(end[-9:-5], "little")  # two sizes for each block, between 8 bytes and 9
        if not end.endswith(ZSTD_INDEX_END) or index + 9 > size:
            return False
        file.seek(size - 9 - index)
        packed: int = sum(block for block, _ in struct.iter_unpack("<II", file.read(index)))
    return packed + 8 + index + 9 == size


def importers_cause(report: str) -> str:
    """An importer or exporter in Python reports its whole traceback, of which only the end says much."""
    lines = report.strip().removeprefix("Error: ").split("\n")
    if "Traceback" not in report:
        return lines[0]
    last = next((line for line in reversed(lines) if re.match(r"[\w.]+(Error|Exception|error)\b", line)), "")
    return f"it is damaged, or holds something that Blender cannot handle ({last})".removesuffix(" ()")
