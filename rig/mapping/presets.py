"""A mapping as a JSON file."""

import json
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any, TypeVar

from ...support.documents import read_document
from ...support.errors import PuppetError, printable
from ...support.files import FileKind, replacing
from .model import BONE_AXES, CHARACTER_AXES, KINDS, MAX_GAIN, OBJECT_ROLES, VERSION, Link, Mapping
from .sources import SOURCES

VERSION_KEY = "face_puppet_preset"
PRESET = FileKind.json_with("a preset", VERSION_KEY)
MAX_LINKS = 10_000
MAX_NAME = 255  # characters
_CHOICES = {"source": SOURCES, "kind": KINDS, "axis": CHARACTER_AXES + BONE_AXES}
_RANGES = {"gain": (-MAX_GAIN, MAX_GAIN), "neck_share": (0, 1)}

Parsed = TypeVar("Parsed", Link, Mapping)


def write_preset(mapping: Mapping, path: Path) -> None:
    """One link to a line, without the fields that are at their defaults."""
    head = asdict(replace(mapping, links=()))
    del head["links"], head["origin"]
    head = {key: value for key, value in head.items() if value or key not in OBJECT_ROLES}
    defaults = asdict(Link("", ""))
    links = [{key: value for key, value in asdict(link).items() if value != defaults[key]} for link in mapping.links]
    try:
        _parse(head | {"links": links})
    except ValueError as error:
        raise PuppetError(f"{path}: not written, because the mapping {error}") from error
    lines = [f'  "{key}": {json.dumps(value, ensure_ascii=False)},' for key, value in head.items()]
    rows = ",\n".join(f"    {json.dumps(link, ensure_ascii=False)}" for link in links)
    text = "\n".join(["{", f'  "{VERSION_KEY}": {VERSION},', *lines, '  "links": [', rows, "  ]", "}", ""])
    with replacing(path, PRESET) as scratch:
        scratch.write_bytes(text.encode())


def read_preset(path: Path) -> Mapping:
    try:
        return replace(_parse(read_document(path, json.loads, VERSION_KEY, VERSION)), origin=printable(path.stem))
    except ValueError as error:
        raise PuppetError(f"{path}: {error}") from error


def _parse(table: dict[str, Any]) -> Mapping:
    rows = table.pop("links", None)
    if not isinstance(rows, list):
        raise ValueError("has no list of links")
    if len(rows) > MAX_LINKS:
        raise ValueError(f"has {len(rows)} links, more than the limit of {MAX_LINKS}")
    links = tuple(_link(row, f" in link {number}") for number, row in enumerate(rows, 1))
    return replace(_filled(Mapping(), table, ""), links=links)


def _link(row: Any, where: str) -> Link:
    if not isinstance(row, dict) or not {"source", "kind"} <= row.keys():
        raise ValueError(f"lacks the source or the kind{where}")
    return _filled(Link("", ""), row, where)


def _filled(defaults: Parsed, table: dict[str, Any], where: str) -> Parsed:
    known = {field.name for field in fields(defaults)}
    for key, value in table.items():
        if key not in known:
            raise ValueError(f"has the unknown field {key!r:.60}{where}")
        if not _is_valid(key, value, type(getattr(defaults, key))):
            raise ValueError(f"cannot have {value!r:.60} as the {key}{where}")
    return replace(defaults, **table)


def _is_valid(key: str, value: Any, kind: type) -> bool:
    if key in _RANGES:
        return type(value) in (int, float) and bool(_RANGES[key][0] <= value <= _RANGES[key][1])
    if type(value) is not kind:
        return False
    if key in _CHOICES:
        return value in _CHOICES[key]
    # Blender cannot store a NUL or half of a surrogate pair.
    return not isinstance(value, str) or (
        len(value) <= MAX_NAME and not any(letter == "\0" or "\ud800" <= letter <= "\udfff" for letter in value)
    )
