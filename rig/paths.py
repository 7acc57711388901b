"""The paths that users give in Blender."""

import re
from pathlib import Path, PureWindowsPath

import bpy

from ..support.errors import PuppetError
from ..support.user_folder import moved_to

# The property options that allow a path beginning with //.
RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()
LONGEST_NAME = 60  # characters


def chosen_path(text: str) -> Path:
    """One that begins with // is beside the .blend, and may have Windows' separators."""
    if not text.startswith("//"):
        return moved_to(Path(text))
    if not bpy.data.filepath:  # Blender's own function would use whatever folder it was started in
        raise PuppetError(f"{text}: is relative to the .blend file, which has not been saved yet")
    return moved_to(Path(bpy.path.abspath(text.replace("\\", "/"))))


def chosen_file(text: str, what: str) -> Path:
    """The file browser gives a folder if the user has left the name empty."""
    if not text or text.endswith(("/", "\\")):
        raise PuppetError(f"Choose {what}")
    return chosen_path(text)


def found_again(stored: str) -> Path:
    """A file that is no longer where it was may have moved with the .blend."""
    path, beside = Path(stored), Path(bpy.data.filepath).parent / PureWindowsPath(stored).name
    return beside if bpy.data.filepath and not path.exists() and beside.exists() else path


def file_stem(name: str) -> str:
    """A user's name for something, without what no file's name may hold on Windows. It may be empty."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name)[:LONGEST_NAME].strip(". ")
