"""Measuring what a character's controls move, without posing it. All is in the character's space, at rest."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

import bpy
import numpy as np
from mathutils import Matrix

from ...support.arrays import Floats
from ..character import Character
from ..drivers import Value
from ..mapping.model import BONE_KINDS, Link
from ..rest_pose import character_space, rest_world
from .dependencies import OTHER, Graph, Node, dependencies, followers, object_node, value_node
from .skin import RestShape, Weights, box_of, key_offsets

NOISE = 5e-5  # of a mesh's size: exporters leave that much in keys that were meant to do nothing
SLIGHT_WEIGHT = 0.02  # a bone with no more of any vertex carries nothing
MOST = 0.7  # of its greatest weight: the skin that a bone carries most

Method = TypeVar("Method", bound=Callable[..., Any])
_memory: dict[object, dict[object, Any]] = {}  # of the latest character


class Movement(NamedTuple):
    amount: float  # the sum, over the vertices, of a key's distances or a bone's weights
    centre: Floats  # of what moves
    direction: Floats  # the mean of a key's, of length 1 if all go one way
    peak: tuple[str, int] = ("", 0)  # the mesh and the vertex that a key takes furthest


def combined(movements: Iterable[Movement | None]) -> Movement | None:
    if len(found := [each for each in movements if each]) < 2:
        return next(iter(found), None)
    amounts = np.array([each.amount for each in found])
    centre, direction = np.average([(each.centre, each.direction) for each in found], axis=0, weights=amounts)
    return Movement(float(amounts.sum()), centre, direction, found[int(amounts.argmax())].peak)


def forget_measurements() -> None:
    """A panel cannot wait for a large mesh on each redraw, so they are kept until names or the mode change."""
    _memory.clear()


def remembered(function: Method) -> Method:
    """For a function of a survey. Its result must hold no reference to Blender's data."""

    @wraps(function)
    def recall(survey: "Survey", *arguments: Any) -> Any:
        key = (function, *(getattr(each, "session_uid", each) for each in arguments))
        if key not in survey.memory:
            survey.memory[key] = function(survey, *arguments)
        return survey.memory[key]

    return cast(Method, recall)


class Survey:
    def __init__(self, character: Character) -> None:
        self.character = character
        self._by_keys = {part.data.shape_keys.session_uid: part for part in character.key_names}
        self._by_node = {object_node(part): part for part in character.meshes}
        if (state := self._state()) not in _memory:
            forget_measurements()
        self.memory = _memory.setdefault(state, {})

    def _state(self) -> object:
        character = self.character
        parts = (character.root, *character.meshes)
        blocks = (*parts, *(part.data.shape_keys for part in character.key_names))
        return (
            tuple(
                (
                    part.session_uid,
                    part.name,
                    part.mode in ("OBJECT", "POSE"),
                    len(part.vertex_groups),
                    len(part.keys()),
                )
                for part in parts
            ),
            tuple(len(block.animation_data.drivers) for block in blocks if block.animation_data),
            *map(tuple, (character.bones.keys(), character.key_names.values(), bpy.data.actions.keys())),
        )

    @remembered
    def skin(self, part: bpy.types.Object) -> RestShape:
        return RestShape.of(part, self._placement(part))

    @remembered
    def box(self, part: bpy.types.Object) -> Floats:
        return self.skin(part).box

    def whole_box(self, part: bpy.types.Object) -> Floats:
        """With all that hangs from it."""
        return box_of(np.vstack([self.box(mesh) for mesh in self.character.meshes_of(part)] or [self.origin(part)]))

    def origin(self, part: bpy.types.Object) -> Floats:
        return np.array(self._placement(part).translation)

    def _placement(self, part: bpy.types.Object) -> Matrix:
        return character_space(self.character.root).inverted_safe() @ rest_world(part)

    @remembered
    def groups(self, part: bpy.types.Object) -> Weights:
        return Weights.of(part)

    @remembered
    def shares(self, part: bpy.types.Object) -> Weights:
        """Of the character's bones in each vertex."""
        root = self.character.root
        if any(each.type == "ARMATURE" and each.object == root for each in part.modifiers) or (
            part.parent == root and part.parent_type == "ARMATURE"
        ):
            shares = self.groups(part).as_shares({bone.name for bone in root.data.bones if bone.use_deform})
            if len(shares.vertex):
                return shares
        holder = self.character.holding_bone(part)
        return Weights.rigid(holder, len(part.data.vertices)).as_shares({holder} - {""})

    def offsets(self, part: bpy.types.Object, key: bpy.types.ShapeKey) -> Floats:
        """(vertices, 3) what the key adds."""
        offsets: Floats = key_offsets(key, len(part.data.vertices)) @ self.skin(part).frame.T
        return offsets * self.groups(part).total({key.vertex_group})[:, None] if key.vertex_group else offsets

    @remembered
    def key_movement(self, part: bpy.types.Object, name: str) -> Movement | None:
        """Of that mesh's own vertices."""
        offsets = self.offsets(part, part.data.shape_keys.key_blocks[name])
        distances = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        moved = np.flatnonzero(distances > NOISE * np.ptp(self.box(part), axis=0).max())
        if not len(moved):
            return None
        amount, peak = float(distances[moved].sum()), (part.name, int(distances.argmax()))
        centre = distances[moved] @ self.skin(part).points[moved] / amount
        return Movement(amount, centre.astype(float), offsets[moved].sum(axis=0, dtype=float) / amount, peak)

    @remembered
    def bone_skins(self) -> dict[str, Movement]:
        """For each bone that carries any vertex itself."""
        found: defaultdict[str, list[Movement]] = defaultdict(list)
        for part in self.character.meshes if self.character.bones else ():
            shares, points = self.shares(part), self.skin(part).points
            weights = shares.weight * (shares.weight > SLIGHT_WEIGHT)
            moments = (weights * axis[shares.vertex] for axis in points.T)
            amounts, *sums = (np.bincount(shares.group, each, len(shares.names)) for each in (weights, *moments))
            for name, amount, total in zip(shares.names, amounts, np.transpose(sums), strict=True):
                found[name] += [Movement(amount, total / amount, np.zeros(3))] if amount else []
        return {name: movement for name, each in found.items() if (movement := combined(each))}

    def carried(self, bones: Collection[str]) -> tuple[Floats, Floats]:
        """The (n, 3) points of all meshes that these bones carry between them, and their (n,) share in each."""
        points, shares = [np.zeros((0, 3))], [np.zeros(0)]
        for part in self.character.meshes:
            share = self.shares(part).total(bones)
            points.append(self.skin(part).points[share > SLIGHT_WEIGHT])
            shares.append(share[share > SLIGHT_WEIGHT])
        return np.concatenate(points), np.concatenate(shares)

    def overlaps(self, limbs: Sequence[Collection[str]]) -> Floats:
        """(limbs, limbs) the share of each column in the skin that each row carries most. One with none has itself."""
        parts = [self.shares(part) for part in self.character.meshes]
        shares = np.array([np.concatenate([[0], *(part.total(each) for part in parts)]) for each in limbs], np.float32)
        shares = shares[:, shares.any(axis=0)]
        most = shares * (shares >= MOST * shares.max(axis=1, initial=0, keepdims=True))
        totals = most.sum(axis=1, keepdims=True)
        return np.where(totals > 0, most @ shares.T / np.maximum(totals, 1e-9), np.eye(len(limbs)))

    @remembered
    def _graph(self) -> Graph:
        return dependencies(self.character.root)

    @remembered
    def _followers(self, node: Node) -> set[Node]:
        return followers(self._graph(), node)

    def following_bones(self, bone: str) -> set[str]:
        """Those that move when it does, itself too."""
        return {node.name for node in self._followers(Node("bone", bone)) if node.kind == "bone"}

    @remembered
    def _movement(self, node: Node) -> Movement | None:
        """Keys and bones cannot be weighed against each other, and keys tell more."""
        nodes = self._followers(node)
        keys = (each for each in nodes if each.kind == "key" and each.block in self._by_keys)
        if movement := combined(self.key_movement(self._by_keys[key.block], key.name) for key in keys):
            return movement
        if movement := combined(self.bone_skins().get(each.name) for each in nodes if each.kind == "bone"):
            return movement
        parts = (self._by_node[each] for each in nodes if each in self._by_node)
        return combined(Movement(1, self.box(part).mean(axis=0), np.zeros(3)) for part in parts if part.data.vertices)

    def _shows(self, node: Node) -> bool:
        return self._movement(node) is not None or OTHER in self._followers(node)

    def bone_movement(self, bone: str) -> Movement | None:
        return self._movement(Node("bone", bone))

    def bone_moves(self, bone: str) -> bool:
        """Exporters leave bones that nothing is skinned to. On a skeleton with no skin at all, any bone will do."""
        return self._shows(Node("bone", bone)) or self.is_bare()

    @remembered
    def is_bare(self) -> bool:
        return not any(
            self._shows(Node("bone", bone.name)) for bone in self.character.bones.values() if not bone.parent
        )

    def value_moves(self, value: Value) -> bool:
        return self._shows(value_node(value))

    def moves(self, link: Link) -> bool:
        if link.kind in BONE_KINDS:
            return (bone := self.character.bone(link.bone)) is not None and self.bone_moves(bone.name)
        return any(map(self.value_moves, self.character.values(link)))

    def movement(self, link: Link) -> Movement | None:
        """None also if it moves only what cannot be measured, such as a texture."""
        if link.kind in BONE_KINDS:
            return self.bone_movement(bone.name) if (bone := self.character.bone(link.bone)) else None
        return combined(self._movement(value_node(value)) for value in self.character.values(link))

    def carriers(self, movement: Movement) -> dict[str, float]:
        """The bones' shares in the vertex that a key moves most."""
        name, vertex = movement.peak
        part = next((part for part in self.character.meshes if part.name == name), None)
        return self.shares(part).at(vertex) if part and self.character.bones else {}
