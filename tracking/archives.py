"""Nested dataclasses as one flat dictionary of plain arrays, which a .npz holds with no pickle."""

from dataclasses import MISSING, fields, is_dataclass
from itertools import count, takewhile
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin

import numpy as np

Arrays = dict[str, Any]
Record = TypeVar("Record")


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


def rebuild(kind: type[Record], arrays: Arrays, prefix: str = "") -> Record:
    """The reverse of `flatten`. Raises KeyError for a missing field that has no default."""
    parts: dict[str, Any] = {}
    for field in fields(kind):  # type: ignore[arg-type]
        name = prefix + field.name
        if field.default is MISSING or _holds(arrays, name):
            parts[field.name] = _rebuild_field(field.type, arrays, name)
    return kind(**parts)


def _holds(arrays: Arrays, name: str) -> bool:
    return any(key == name or key.startswith(f"{name}.") for key in arrays)


def _rebuild_field(kind: Any, arrays: Arrays, name: str) -> Any:
    if isinstance(kind, UnionType):
        kind = get_args(kind)[0]
    if isinstance(kind, type) and is_dataclass(kind):
        return rebuild(kind, arrays, f"{name}.")
    if get_origin(kind) is not tuple:
        return int(arrays[name]) if kind is int else arrays[name]
    if (item := get_args(kind)[0]) is str:
        return tuple(map(str, arrays[name]))
    names = takewhile(lambda each: _holds(arrays, each), (f"{name}.{index}" for index in count()))
    return tuple(rebuild(item, arrays, f"{each}.") for each in names)
