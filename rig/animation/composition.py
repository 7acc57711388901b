"""Which takes a character has, and what was made of them. A scene keeps this in a custom property.

Nothing points from an action or a take to its character. So a copy of an action is the user's, and a take can be
appended alone. docs/formats.md describes the fields.
"""

from collections.abc import Iterator
from typing import Any

import bpy

from ...support.errors import PuppetError
from .layers import layers_of
from .stored_takes import Record, is_take, order_of

KEY = "_face_puppet_compositions"  # the underscore hides it
VERSION = 1


class Composition:
    """It holds references to Blender's data, so it must not outlive the call that made it."""

    def __init__(self, scene: bpy.types.Scene, name: str) -> None:
        self.scene, self._name = scene, name

    @property
    def fields(self) -> Any:
        return self.scene[KEY][self._name]

    @property
    def character(self) -> bpy.types.Object | None:
        """Its root, unless that was deleted."""
        root = self.fields.get("character")
        return root if isinstance(root, bpy.types.Object) and root.users_scene else None

    @property
    def takes(self) -> list[Record]:
        """From the oldest, which lies lowest."""
        return sorted(filter(is_take, self.blocks("takes", bpy.types.Text).values()), key=order_of)

    @takes.setter
    def takes(self, records: list[Record]) -> None:
        self.fields["takes"] = {str(number): record for number, record in enumerate(records)}

    @property
    def actions(self) -> dict[str, bpy.types.Action]:
        return self.blocks("actions", bpy.types.Action)

    @property
    def fixes(self) -> bpy.types.Object | None:
        controls = self.fields.get("fixes")
        return controls if isinstance(controls, bpy.types.Object) and controls.users_scene else None

    def blocks(self, field: str, kind: type) -> dict[str, Any]:
        group = self.fields.get(field)
        return {name: each for name, each in group.items() if isinstance(each, kind)} if hasattr(group, "keys") else {}

    def check_version(self) -> None:
        if (version := self.fields.get("version")) != VERSION:
            raise PuppetError(f"{self.scene.name}: its takes are composed in format {version}, by a newer Face Puppet")

    def forget_if_empty(self) -> None:
        if not (self.takes or self.actions or self.fixes):
            del self.scene[KEY][self._name]


def compositions() -> Iterator[Composition]:
    for scene in bpy.data.scenes:
        if not scene.library and hasattr(table := scene.get(KEY), "keys"):
            yield from (Composition(scene, name) for name, fields in list(table.items()) if hasattr(fields, "keys"))


def composition_of(root: bpy.types.Object) -> Composition | None:
    return next((each for each in compositions() if each.character == root), None)


def composition_for(root: bpy.types.Object, scene: bpy.types.Scene) -> Composition:
    """A new one, if it has none."""
    if found := composition_of(root):
        return found
    if not hasattr(scene.get(KEY), "keys"):
        scene[KEY] = {}
    name = next(str(number) for number in range(len(scene[KEY]) + 1) if str(number) not in scene[KEY])
    scene[KEY][name] = {"version": VERSION, "character": root}
    return Composition(scene, name)


def composition_with(record: Record) -> Composition | None:
    """A full copy of a scene has the same takes on its own characters, so the current scene comes first."""
    found = [each for each in compositions() if record in each.blocks("takes", bpy.types.Text).values()]
    return min(found, key=lambda each: each.scene != bpy.context.scene, default=None)


def character_of(record: Record) -> bpy.types.Object | None:
    """Any part of the one that it plays on."""
    if composition := composition_with(record):
        return composition.character
    blocks = {layer.block for layer in layers_of(record)}
    parts = (part for part in bpy.data.objects if blocks and part.users_scene)
    return next((part for part in parts if blocks & {part, part.data, getattr(part.data, "shape_keys", None)}), None)
