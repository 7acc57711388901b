"""Addresses of animatable properties. Undo and loading a file destroy Blender's data, so no reference is kept."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy

_COLLECTIONS = {"OBJECT": "objects", "KEY": "shape_keys", "ARMATURE": "armatures", "MESH": "meshes"}


class Owner(NamedTuple):
    """A data-block, by an identity that survives renaming and undo."""

    collection: str  # its list in bpy.data
    uid: int

    def find(self) -> bpy.types.ID | None:
        return next((block for block in getattr(bpy.data, self.collection) if block.session_uid == self.uid), None)


@dataclass(frozen=True)
class Property:
    owner: Owner
    holder: str  # the path from the owner to a shape key or bone, or "" for the owner itself
    name: str
    custom: bool = False

    @classmethod
    def of(cls, holder: Any, name: str, custom: bool = False) -> "Property":
        block = holder.id_data
        owner = Owner(_COLLECTIONS[block.id_type], block.session_uid)
        return cls(owner, "" if holder == block else holder.path_from_id(), name, custom)

    @property
    def data_path(self) -> str:
        if self.custom:
            return f'{self.holder}["{bpy.utils.escape_identifier(self.name)}"]'
        return f"{self.holder}.{self.name}" if self.holder else self.name

    def read(self, holder: Any) -> Any:
        return holder[self.name] if self.custom else getattr(holder, self.name)

    def write(self, holder: Any, value: Any) -> None:
        if not self.custom:
            setattr(holder, self.name, value)
        elif self.name in holder:
            holder[self.name] = value
            holder.id_data.update_tag()  # or the drivers that read it would not run


def is_addressable(block: bpy.types.ID | None) -> bool:
    """Whether it is of a kind that can be driven, and keys on it would be saved."""
    return block is not None and block.id_type in _COLLECTIONS and not block.library
