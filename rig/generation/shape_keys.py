"""Writing generated shapes as shape keys, and telling those from the ones that the user made or has sculpted."""

import zlib
from collections import defaultdict
from typing import Any

import bpy
import numpy as np

from ...autorig.model import Shape
from ...support.arrays import Floats, Ints
from ...takes.channels import CHANNELS, INDEX, SHAPES
from ..anatomy.skin import key_offsets
from ..anatomy.survey import Survey
from ..character import Character, has_keys
from ..mapping.named_values import value_links
from ..mapping.speech import with_sounds
from ..mapping.vrm import tables_of
from .subject import Subject

PROPERTY, FORMAT = "face_puppet_generated", 1  # on a mesh's shape keys: {format, step, checksums: {name: text}}
PRECISION = 2.0**-18  # of a mesh's largest coordinate: far above what Blender's arithmetic loses


def _record(part: bpy.types.Object) -> Any:
    record: Any = part.data.shape_keys.get(PROPERTY) if has_keys(part) else None
    return record if hasattr(record, "get") and record.get("format") == FORMAT else None


def _checksum(offsets: Floats, step: float) -> str:
    """Of the set of the offsets, which stays the same when the base mesh is moved, cut or reordered."""
    steps = np.round(offsets[offsets.any(axis=1)] / step).astype(np.int64) @ (1, 1 << 21, 1 << 42)
    return f"{zlib.crc32(np.unique(steps[steps != 0]).tobytes()):08x}"


def users_shapes(subject: Subject) -> tuple[set[str], set[str]]:
    """The ARKit shapes that the character has of its own, by any known name; and the generated ones since changed."""
    own, generated, sculpted = set(), set(), set()
    for part in filter(has_keys, subject.parts):
        record = _record(part)
        for key in part.data.shape_keys.key_blocks:
            if not (record and key.name in record["checksums"]):
                own.add(key.name)
                continue
            generated.add(key.name)
            if record["checksums"][key.name] != _checksum(key_offsets(key, len(part.data.vertices)), record["step"]):
                sculpted.add(key.name)
    survey, uses = Survey(Character(subject.root)), defaultdict(set)
    for link in value_links(survey, tables_of(survey.character), with_sounds, survey.moves):
        if link.source in SHAPES and link.target not in generated:
            uses[link.target, link.gain > 0].add(link.source)
    # One key for both sides cannot wink, so it is neither side's.
    own |= {shape for shapes in uses.values() for shape in shapes if CHANNELS[INDEX[shape]].twin not in shapes}
    return own & set(SHAPES), sculpted


def part_of(shape: Shape, span: slice) -> tuple[Ints, Floats]:
    first, last = np.searchsorted(shape.vertices, (span.start, span.stop))
    return shape.vertices[first:last] - span.start, shape.offsets[first:last]


def write_keys(subject: Subject, shapes: dict[str, Shape], kept: set[str]) -> None:
    """A generated key that is there already is filled again, so that its animation and drivers stay."""
    for part, span, inward in subject.spans():
        own = {name: moves for name, shape in shapes.items() if len((moves := part_of(shape, span))[0])}
        record = _record(part)
        earlier = [name for name in record["checksums"] if name in part.data.shape_keys.key_blocks] if record else []
        stale = [name for name in earlier if name not in kept and name not in own]
        if part in subject.sharing or not (own or stale):
            continue
        if not has_keys(part):
            part.shape_key_add(name="Basis", from_mix=False)
        keys, rest = part.data.shape_keys, np.empty((span.stop - span.start, 3), np.float32)
        keys.reference_key.points.foreach_get("co", rest.ravel())
        if not record:
            step = PRECISION * 2.0 ** np.ceil(np.log2(np.abs(rest).max()))
            keys[PROPERTY] = {"format": FORMAT, "step": float(step), "checksums": {}}
        step, checksums = keys[PROPERTY]["step"], keys[PROPERTY]["checksums"]
        for name in stale:
            part.shape_key_remove(keys.key_blocks[name])
            del checksums[name]
        for name, (vertices, offsets) in own.items():
            if (key := keys.key_blocks.get(name)) is None:
                key = part.shape_key_add(name=name, from_mix=False)
                key.value = 0  # a new key starts at 1 from Blender 5.0
            points, rounded = rest.copy(), np.round(offsets @ inward.T / step) * step
            points[vertices] += rounded
            key.points.foreach_set("co", points.ravel())
            checksums[name] = _checksum(rounded, step)
        part.data.update()
