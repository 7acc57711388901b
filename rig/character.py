"""The parts of a character, found from any one of its objects."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeAlias

import bpy
import numpy as np

from ..support.arrays import Floats
from ..support.geometry import transformed
from .drivers import Value, inputs_of
from .mapping.bone_names import family_bones, has_role
from .mapping.model import Link
from .mapping.spelling import bare

Part: TypeAlias = bpy.types.Object
# Of a head: a loose mesh within it that is any larger is another head or, if it has no keys, no hair or hat.
INNER_SIZE, OUTER_SIZE = 0.75, 1.6


def find_root(part: bpy.types.Object) -> bpy.types.Object:
    """The character's armature or, if it has none, the object that its meshes hang from."""
    if armature := _carrying_armature(part):
        generated = getattr(armature.data, "rigify_target_rig", None)
        return generated if generated and generated.users_scene and not Character(armature).meshes else armature
    top = part
    while True:
        family = [top, *top.children_recursive]
        if armatures := [member for member in family if member.type == "ARMATURE"]:
            return max(armatures, key=lambda armature: (_has_head(armature), len(armature.data.bones)))
        above = top.parent
        if above is None or (above.type != "MESH" and not _belongs_with_siblings(top, above)):
            return _surrounding(top)
        top = above


def _carrying_armature(part: bpy.types.Object) -> bpy.types.Object | None:
    """The nearest that has a head, since hair or a hat may have an armature of its own."""
    found, seen = None, set()
    carrier: bpy.types.Object | None = part
    while carrier and carrier not in seen:
        seen.add(carrier)
        if carrier.type == "ARMATURE":
            found = carrier
            if _has_head(carrier):
                break
        carrier = _carrier(carrier)
    return found


def _carrier(part: bpy.types.Object) -> bpy.types.Object | None:
    deformers = [modifier.object for modifier in part.modifiers if modifier.type == "ARMATURE" and modifier.object]
    holders = [constraint.target for constraint in part.constraints if constraint.type == "CHILD_OF"]
    return next(filter(None, (*deformers, part.parent, *holders)), None)


def _has_head(armature: bpy.types.Object) -> bool:
    return any(family_bones(tuple(armature.data.bones.keys()), role) for role in ("head", "unnamed_head"))


def _belongs_with_siblings(part: bpy.types.Object, group: bpy.types.Object) -> bool:
    """An importer's empty may hold one head in several meshes, or a whole scene."""
    members = group.children_recursive
    if armatures := sum(member.type == "ARMATURE" for member in members):
        return armatures == 1 and not any(
            has_keys(each) and each.data.vertices for each in (part, *part.children_recursive)
        )
    boxes = [_box(member) for member in members if has_keys(member)]
    largest = max(boxes, key=lambda box: float(np.ptp(box, axis=0).sum()), default=np.zeros((2, 3)))
    return all((box[0] <= largest[1]).all() and (largest[0] <= box[1]).all() for box in boxes)


def _surrounding(part: bpy.types.Object) -> bpy.types.Object:
    """Eyes, teeth and hair may lie in a head without being parented to it. Any other object stands for itself."""
    if not _is_loose(part):
        return part
    is_bound = getattr(getattr(part, "face_puppet_mapping", None), "version", 0)  # and so it must stay a root
    heads = (other for other in _loose_with(part) if (has_keys if is_bound else _may_be_head)(other))
    return max((head for head in heads if _lies_in(part, head)), key=_size, default=part)


def _loose_with(part: bpy.types.Object) -> list[bpy.types.Object]:
    """The other meshes that nothing carries in its scenes."""
    others = (other for scene in part.users_scene for other in scene.objects)
    return list(dict.fromkeys(other for other in others if other != part and _is_loose(other)))


def loose_within(head: bpy.types.Object) -> list[bpy.types.Object]:
    """The meshes that lie in it, and that nothing carries."""
    return [part for part in _loose_with(head) if _lies_in(part, head)]


def _is_loose(part: bpy.types.Object) -> bool:
    return part.type == "MESH" and _carrier(part) is None


def _may_be_head(part: bpy.types.Object) -> bool:
    return has_keys(part) or has_role(part.name, "head")


def _lies_in(part: bpy.types.Object, head: bpy.types.Object) -> bool:
    centre, limit = _box(part).mean(axis=0), INNER_SIZE if _may_be_head(part) else OUTER_SIZE
    return _size(part) < limit * _size(head) and bool((centre.clip(*_box(head)) == centre).all())


def _size(part: bpy.types.Object) -> float:
    return float(np.ptp(_box(part), axis=0).sum())


def has_keys(part: bpy.types.Object) -> bool:
    return part.type == "MESH" and part.data.shape_keys is not None


def _box(part: bpy.types.Object) -> Floats:
    corners = transformed(part.matrix_world, np.array(part.bound_box))
    return np.array([corners.min(axis=0), corners.max(axis=0)])


class Character:
    """Holds references to Blender's data, so it must not outlive the call that made it."""

    def __init__(self, root: bpy.types.Object) -> None:
        self.root = root
        self.bones = root.pose.bones if root.type == "ARMATURE" and root.pose else {}

    @cached_property
    def meshes(self) -> list[bpy.types.Object]:
        if self.root.type == "ARMATURE":
            parts = [part for part in bpy.data.objects if part.type == "MESH" and self._carries(part)]
            parts += [part for part in _sliders_of(parts) if part not in parts]
        else:
            inner = loose_within(self.root) if _is_loose(self.root) and _may_be_head(self.root) else []
            family = (part for top in (self.root, *inner) for part in (top, *top.children_recursive))
            parts = [part for part in family if part.type == "MESH"]
        return [part for part in parts if part.users_collection]

    def meshes_of(self, part: bpy.types.Object) -> list[bpy.types.Object]:
        """Those that are this object or hang from it."""
        return [mesh for mesh in self.meshes if part in lineage(mesh)]

    def holding_bone(self, part: bpy.types.Object) -> str:
        """The bone that an object hangs from, however far down, or else an empty name."""
        for each in lineage(part):
            held = [(each.parent, each.parent_bone)] if each.parent_type == "BONE" else []
            held += [(tie.target, tie.subtarget) for tie in each.constraints if tie.type == "CHILD_OF"]
            if bones := [bone for holder, bone in held if holder == self.root and bone in self.bones]:
                return str(bones[0])
        return ""

    def _carries(self, part: bpy.types.Object) -> bool:
        carrier = _carrier(part)
        return carrier is not None and (carrier == self.root or _carrying_armature(carrier) == self.root)

    @cached_property
    def key_names(self) -> dict[bpy.types.Object, tuple[str, ...]]:
        """For each mesh that has shape keys, all but the basis."""
        return {part: tuple(part.data.shape_keys.key_blocks.keys()[1:]) for part in self.meshes if has_keys(part)}

    def properties(self, bone: str = "") -> Iterator[tuple[Any, str]]:
        """The holders and names of the decimal custom properties: a bone's, or else the objects' and the armature's."""
        holders = [self.root, *([self.root.data] if self.bones else []), *self.meshes]
        for holder in filter(None, [self.bone(bone)] if bone else dict.fromkeys(holders)):
            yield from ((holder, name) for name, value in holder.items() if isinstance(value, float))

    def values(self, link: Link) -> list[Value]:
        """The shape keys or custom properties that a link names."""
        if link.kind == "property":
            found = [holder for holder, name in self.properties(link.bone) if name == link.name]
            return [Value(holder, link.name, True) for holder in found if link.part in ("", holder.id_data.name)]
        parts = (part for part, keys in self.key_names.items() if link.name in keys and link.part in ("", part.name))
        return list(dict.fromkeys(Value(part.data.shape_keys.key_blocks[link.name], "value", False) for part in parts))

    def bone(self, name: str) -> bpy.types.PoseBone | None:
        """By its name, or else by that name in another namespace."""
        if not name or name in self.bones:
            return self.bones.get(name)
        return next((bone for bone in self.bones.values() if bare(bone.name) == bare(name)), None)

    def part(self, name: str) -> bpy.types.Object | None:
        """By its name, or else by that name with another number, as on a second copy of the character."""
        if not name:
            return None
        parts = (self.root, *(each for mesh in self.meshes for each in lineage(mesh)))
        alike = (part for part in parts if _unnumbered(part.name) == _unnumbered(name))
        return min(alike, key=lambda part: part.name != name, default=None)


def lineage(part: bpy.types.Object) -> list[bpy.types.Object]:
    """The object and all that it hangs from. Blender's `children_recursive` visits every object in the file."""
    return [part, *(lineage(part.parent) if part.parent else ())]


def _sliders_of(parts: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """The meshes without vertices whose keys these follow, as MMD Tools makes for a model's morphs."""
    empty = [part for part in bpy.data.objects if has_keys(part) and not part.data.vertices]
    animations = (part.data.shape_keys.animation_data for part in parts if empty and has_keys(part))
    read = {value.holder.id_data for each in animations if each for curve in each.drivers for value in inputs_of(curve)}
    return [part for part in empty if part.data.shape_keys in read]


def _unnumbered(name: str) -> str:
    return re.sub(r"\.\d{3,}$", "", name)
