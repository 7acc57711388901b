"""What would keep a driven value from showing. Actions are no obstacle: a live pose or a take goes on top of them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import bpy

from ..bones import overriding, rotation_property
from ..character import Character
from ..drivers import Value, driver_on, drivers_on, inputs_of
from .bone_drives import BoneDrives
from .value_drives import MAX_COPIES

LISTED = 3  # names in a sentence


class Obstacle(NamedTuple):
    cause: str  # a sentence, with {} for the names
    name: str
    remedy: tuple[Any, str, Any] | None = None  # a struct, its property, and the value that clears the way


def find_obstacles(character: Character, values: Iterable[Value], bones: BoneDrives) -> Iterator[Obstacle]:
    yield from _of_values(character, dict.fromkeys(values))
    root = character.root
    if any(bones.by_kind.values()) and root.data.pose_position == "REST":
        yield Obstacle("Rest Position is on for {}", root.name, (root.data, "pose_position", "POSE"))
    for kind, driven in bones.by_kind.items():
        for bone in driven:
            for constraint in overriding(bone, kind):
                yield Obstacle("A constraint overrides {}", bone.name, (constraint, "mute", True))
            for curve in drivers_on(root, bone.path_from_id(rotation_property(bone) if kind == "rotation" else kind)):
                yield Obstacle("A driver overrides {}", bone.name, (curve, "mute", True))
            if kind == "location" and bone.bone.use_connect:
                yield Obstacle("A connected bone cannot move: {}", bone.name)


def _of_values(character: Character, values: dict[Value, None]) -> Iterator[Obstacle]:
    for value in values:
        if (curve := driver_on(value)) and not _follows(curve, values, MAX_COPIES):
            yield Obstacle("A driver overrides {}", value.label, (curve, "mute", True))
        if not value.custom and value.holder.mute:
            yield Obstacle("A shape key is muted: {}", value.label, (value.holder, "mute", False))
    blocks = {value.holder.id_data for value in values}
    for part in character.key_names:
        if (keys := part.data.shape_keys) in blocks:
            if part.show_only_shape_key:
                yield Obstacle("One shape key is pinned on {}", part.name, (part, "show_only_shape_key", False))
            if not keys.use_relative:
                yield Obstacle("The shape keys are not relative on {}", part.name, (keys, "use_relative", True))


def _follows(curve: bpy.types.FCurve, driven: dict[Value, None], depth: int) -> bool:
    """Whether the driver reads something that is driven, so that it passes the performance on."""
    for value in inputs_of(curve):
        earlier = driver_on(value)
        if depth and _follows(earlier, driven, depth // 2) if earlier else value in driven:
            return True
    return False


def sentences(obstacles: Iterable[Obstacle]) -> tuple[str, ...]:
    by_cause: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for obstacle in obstacles:
        by_cause[obstacle.cause][obstacle.name] = None
    return tuple(cause.format(_listed(list(names))) for cause, names in by_cause.items())


def _listed(names: list[str]) -> str:
    return ", ".join(names[:LISTED]) + (f" and {len(names) - LISTED} more" if len(names) > LISTED else "")
