"""The add-on's own folder for what users make. An update leaves it alone."""

from itertools import count
from pathlib import Path

import bpy

ADD_ON = __name__.removesuffix(".operators.session.user_files")


def user_folder(name: str) -> Path:
    """It may not exist yet."""
    if ADD_ON.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(ADD_ON, path=name))
    return Path(bpy.utils.user_resource("DATAFILES", path=ADD_ON), name)


def unused_path(folder: Path, stem: str, suffix: str = "") -> Path:
    """Numbered from 2 if the name is taken."""
    names = (f"{stem} {number}" if number > 1 else stem for number in count(1))
    return next(path for name in names if not (path := folder / f"{name}{suffix}").exists())
