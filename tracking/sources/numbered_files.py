"""Finding the numbered pictures that make one clip."""

import re
from collections import defaultdict
from pathlib import Path

from ...support.errors import PuppetError

SUFFIXES = {".bmp", ".dpx", ".exr", ".jp2", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tga", ".tif", ".tiff", ".webp"}
NUMBERED = re.compile(r"(.*?)([0-9]+)([^0-9]*)", re.DOTALL)  # by the last number in the stem
PATTERN = re.compile(r"#+|%0?\d*d")  # how Blender and FFmpeg write the number's place

NumberedFiles = list[tuple[int, Path]]


def sequence_files(path: Path) -> NumberedFiles:
    """In order, given their folder, any one of them, or a pattern such as take_####.png. Empty for any other path."""
    if path.is_dir():
        found = list(_sequences_in(path).values())
        if len(found) > 1:
            raise PuppetError(f"{path}: holds {len(found)} image sequences; choose a picture from the one to track")
        if not found:
            raise PuppetError(f"{path}: is a folder, not a video, and holds no numbered pictures")
        return found[0]
    if path.suffix.lower() not in SUFFIXES or not (path.exists() or PATTERN.search(path.stem)):
        return []
    match = NUMBERED.fullmatch(path.stem if path.exists() else PATTERN.sub("0", path.stem))
    return _sequences_in(path.parent).get((match[1], match[3], path.suffix.lower()), []) if match else []


def _sequences_in(folder: Path) -> dict[tuple[str, str, str], NumberedFiles]:
    """By what their names have before and after the number, and their suffix."""
    groups = defaultdict(list)
    for path in folder.glob("[!.]*"):
        if path.suffix.lower() in SUFFIXES and (match := NUMBERED.fullmatch(path.stem)):
            groups[match[1], match[3], path.suffix.lower()].append((int(match[2]), path))
    return {name: sorted(files) for name, files in groups.items() if len(files) > 1}


def distinct_clips(paths: list[Path]) -> list[Path]:
    """A shell or a file browser may give every picture of a sequence, of which the first stands for all."""
    clips, taken = [], set[Path]()
    for path in paths:
        if path not in taken:
            clips.append(path)
            taken.update(file for _, file in (sequence_files(path) if path.is_file() else ()))
    return clips
