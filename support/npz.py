"""Nested dataclasses as a .npz of plain arrays. Headers are checked first, so nothing is unpickled or fills memory."""

import io
import lzma
import math
import zipfile
import zlib
from dataclasses import MISSING, fields, is_dataclass
from itertools import count, takewhile
from pathlib import Path
from tokenize import TokenError
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

import numpy as np

from .documents import PICKLE, PICKLED
from .errors import PuppetError

Arrays = dict[str, Any]
Dataclass = TypeVar("Dataclass")


def flatten(record: Any, prefix: str = "") -> Arrays:
    """An array is named by the fields that lead to it, joined by dots. Fields that are None are left out."""
    arrays: Arrays = {}
    for field in fields(record):
        name, value = prefix + field.name, getattr(record, field.name)
        if is_dataclass(value):
            arrays |= flatten(value, f"{name}.")
        elif isinstance(value, tuple) and value and is_dataclass(value[0]):
            for index, item in enumerate(value):
                arrays |= flatten(item, f"{name}.{index}.")
        elif value is not None:
            arrays[name] = np.asarray(value)
    return arrays


def rebuild(kind: type[Dataclass], arrays: Arrays, prefix: str = "") -> Dataclass:
    """The reverse of `flatten`. Raises KeyError for a missing field that has no default."""
    parts: dict[str, Any] = {}
    for field in fields(kind):  # type: ignore[arg-type]
        name = prefix + field.name
        if field.default is MISSING or _holds(arrays, name):
            parts[field.name] = _rebuild_field(field.type, arrays, name)
    return kind(**parts)


def packed(record: Any) -> bytes:
    np.savez(buffer := io.BytesIO(), **flatten(record))
    return buffer.getvalue()


def unpacked(kind: type[Dataclass], payload: bytes) -> Dataclass:
    """The reverse of `packed`, for bytes of our own making. A user's file goes through `read_arrays`."""
    with np.load(io.BytesIO(payload), allow_pickle=False) as arrays:
        return rebuild(kind, dict(arrays))


def _holds(arrays: Arrays, name: str) -> bool:
    return any(key == name or key.startswith(f"{name}.") for key in arrays)


def _rebuild_field(kind: Any, arrays: Arrays, name: str) -> Any:
    if isinstance(kind, UnionType):
        kind = get_args(kind)[0]
    if isinstance(kind, type) and is_dataclass(kind):
        return rebuild(kind, arrays, f"{name}.")
    if get_origin(kind) is not tuple:
        return kind(arrays[name]) if kind in (bool, int, float) else arrays[name]
    if (item := get_args(kind)[0]) is str:
        return tuple(map(str, arrays[name]))
    names = takewhile(lambda each: _holds(arrays, each), (f"{name}.{index}" for index in count()))
    return tuple(rebuild(item, arrays, f"{each}.") for each in names)


MAX_ARRAYS = 1000
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)
_ARRAY_FAULTS = (ArithmeticError, LookupError, MemoryError, SyntaxError, TokenError, TypeError, ValueError)
_npy: Any = np.lib.format  # which has no type information
_HEADER_READERS = {1: _npy.read_array_header_1_0, 2: _npy.read_array_header_2_0}


def read_arrays(path: Path, noun: str, newest: int, max_bytes: int) -> tuple[int, Arrays]:
    """The file's format version, and its other arrays. `noun` is its kind, such as "model"."""
    version_key = f"face_puppet_{noun}"
    try:
        with path.open("rb") as file:
            if PICKLE.match(file.read(2)):
                raise PuppetError(f"{path}: not a Face Puppet {noun}: it {PICKLED}")
            with zipfile.ZipFile(file) as archive:
                members = {member.filename.removesuffix(".npy"): member for member in archive.infolist()}
                _check_size(path, noun, sum(member.file_size for member in members.values()), max_bytes)
                if version_key not in members or len(members) > MAX_ARRAYS:
                    raise PuppetError(f"{path}: not a Face Puppet {noun}: it is an archive of something else")
                version = int(
                    _load(path, noun, archive, {version_key: members.pop(version_key)}, max_bytes)[version_key]
                )
                if version > newest:
                    raise PuppetError(f"{path}: the {noun}'s format {version} needs a newer Face Puppet")
                return version, _load(path, noun, archive, members, max_bytes)
    except OSError as error:
        raise PuppetError(f"{path}: cannot be read: {error.strerror or error}") from error
    except _ZIP_FAULTS + _ARRAY_FAULTS as error:
        raise PuppetError(f"{path}: not a Face Puppet {noun}, or a damaged one") from error


def holds_array(path: Path, name: str) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{name}.npy" in archive.namelist()
    except _ZIP_FAULTS:
        return False


def _load(
    path: Path, noun: str, archive: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo], max_bytes: int
) -> Arrays:
    arrays, claimed = {}, 0
    for member in members.values():
        with archive.open(member) as file:
            shape, _, kind = _HEADER_READERS[_npy.read_magic(file)[0]](file)
        if kind.hasobject:
            raise PuppetError(f"{path}: not a Face Puppet {noun}: a part of it {PICKLED}")
        claimed += math.prod(max(side, 1) for side in shape) * max(kind.itemsize, 1)
    _check_size(path, noun, claimed, max_bytes)
    for name, member in members.items():
        with archive.open(member) as file:
            arrays[name] = _npy.read_array(file, allow_pickle=False)
    return arrays


def _check_size(path: Path, noun: str, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise PuppetError(f"{path}: unpacks to more than {max_bytes // 10**6} MB, a {noun}'s limit")
