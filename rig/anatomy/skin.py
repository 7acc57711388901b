"""One mesh at rest, as arrays. It holds no reference to Blender's data, and so it may be kept."""

from collections.abc import Collection
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ...support.arrays import Floats, Ints
from ...support.geometry import transformed


class RestShape(NamedTuple):
    frame: Floats  # (3, 3) from the mesh's directions to the character's space
    points: Floats  # (vertices, 3) in the character's space

    @classmethod
    def of(cls, part: bpy.types.Object, to_character: Matrix) -> "RestShape":
        mesh, matrix = part.data, np.array(to_character, np.float32)
        rest = np.empty((len(mesh.vertices), 3), np.float32)
        (mesh.shape_keys.reference_key.points if mesh.shape_keys and len(rest) else mesh.vertices).foreach_get(
            "co", rest.ravel()
        )
        return cls(matrix[:3, :3], transformed(matrix, rest))

    @property
    def box(self) -> Floats:
        """(2, 3) its least and its greatest corner."""
        return box_of(self.points)


def box_of(points: Floats) -> Floats:
    columns = np.ascontiguousarray(points.T) if len(points) else np.zeros((3, 1))  # along which numpy is quick
    return np.array([columns.min(axis=1), columns.max(axis=1)], float)


class Weights(NamedTuple):
    """A mesh's vertex groups, with a row for each vertex in each."""

    names: list[str]
    vertex: Ints
    group: Ints
    weight: Floats
    vertices: int

    @classmethod
    def of(cls, part: bpy.types.Object) -> "Weights":
        names, vertices = part.vertex_groups.keys(), part.data.vertices
        # Blender has no array of these. Keeping its objects, and not only their numbers, would take twice as long.
        rows = [
            (number, each.group, each.weight)
            for number, vertex in enumerate(vertices if names else ())
            for each in vertex.groups
        ]
        table = np.array(rows, [("vertex", int), ("group", int), ("weight", float)])
        table = table[(table["weight"] > 0) & (table["group"] < len(names))]
        return cls(names, table["vertex"].copy(), table["group"].copy(), table["weight"].copy(), len(vertices))

    @classmethod
    def rigid(cls, name: str, vertices: int) -> "Weights":
        return cls([name], np.arange(vertices), np.zeros(vertices, int), np.ones(vertices), vertices)

    def total(self, names: Collection[str]) -> Floats:
        """(vertices,) of these groups together."""
        chosen = self._among(names)
        return np.bincount(self.vertex[chosen], self.weight[chosen], self.vertices).astype(float)

    def as_shares(self, deformers: Collection[str]) -> "Weights":
        """Only these groups, adding up to 1 on each vertex, as the Armature modifier takes them."""
        chosen = self._among(deformers)
        vertex = self.vertex[chosen]
        shares = self.weight[chosen] / self.total(deformers)[vertex]
        return self._replace(vertex=vertex, group=self.group[chosen], weight=shares)

    def at(self, vertex: int) -> dict[str, float]:
        rows = range(*np.searchsorted(self.vertex, (vertex, vertex + 1)))
        return {self.names[self.group[row]]: float(self.weight[row]) for row in rows}

    def _among(self, names: Collection[str]) -> Ints:
        return np.flatnonzero(np.array([name in names for name in self.names], bool)[self.group])


def key_offsets(key: bpy.types.ShapeKey, vertices: int) -> Floats:
    """(vertices, 3) what it adds, in the mesh's own space and before its vertex group has a say."""
    rest, moved = np.empty((2, 3 * vertices), np.float32)
    if vertices:  # with none, Blender gives a key any length
        key.relative_key.points.foreach_get("co", rest)
        key.points.foreach_get("co", moved)
    offsets: Floats = np.subtract(moved, rest, out=moved).reshape(-1, 3)
    return offsets


def triangles_of(part: bpy.types.Object) -> Ints:
    corners = np.empty((len(part.data.loop_triangles), 3), np.int32)
    part.data.loop_triangles.foreach_get("vertices", corners.ravel())
    return corners
