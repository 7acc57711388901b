"""The meshes that are to be rigged, and how their vertices are numbered for the worker."""

import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ...autorig.model import MAX_VERTICES, Figure
from ...support.arrays import Floats
from ...support.errors import PuppetError
from ...support.geometry import transformed
from ...takes.channels import SHAPES
from ..anatomy.skin import RestShape, box_of, key_offsets, triangles_of
from ..anatomy.survey import Survey
from ..binding.binding import mapping_of
from ..character import Character, find_root, has_keys, lineage, loose_within
from ..rest_pose import rest_world, unscaled
from .paintwork import read_paintwork
from .stored_markers import has_markers

GENERATED_BONES = "face_puppet_bones"  # on a generated armature: their checksum
BACKDROP = 32  # a large mesh with no more vertices is a floor or a wall
MAX_SUBJECTS = 4


class Copy(NamedTuple):
    """A mesh as it is, or as a Mirror modifier repeats it."""

    part: bpy.types.Object
    to_figure: Matrix


def chosen_meshes(chosen: list[bpy.types.Object]) -> list[bpy.types.Object]:
    """The first one's character. Unless its own armature says what that is, also loose ones, and what lies in any."""
    first, *others = dict.fromkeys(map(find_root, chosen))
    meshes = Character(first).meshes
    if first.type == "ARMATURE" and GENERATED_BONES not in first:
        return meshes
    meshes += [part for root in others if root.type != "ARMATURE" for part in Character(root).meshes]
    inner = (find_root(each) for part in meshes for each in loose_within(part) if each.visible_get())
    return list(dict.fromkeys([*meshes, *(part for root in dict.fromkeys(inner) for part in Character(root).meshes)]))


def scene_subjects(scene: bpy.types.Scene) -> list["Subject"]:
    """What may be the character in a file. One with markers comes first, and then the one with most vertices."""
    meshes = [part for part in scene.objects if part.type == "MESH" and part.data.polygons and part.visible_get()]
    roots = {part: find_root(part) for part in meshes}
    armatures = [root for root in dict.fromkeys(roots.values()) if root.type == "ARMATURE"]
    loose = [part for part in meshes if roots[part].type != "ARMATURE"]
    marked = [[root] for root in dict.fromkeys(roots[part] for part in loose) if has_markers(root)]
    groups = [chosen_meshes([root]) for root in armatures] + [chosen_meshes(root) for root in marked]
    if loose and not marked:
        size = max(loose, key=lambda part: len(part.data.vertices)).dimensions.length
        groups.append([part for part in loose if len(part.data.vertices) > BACKDROP or part.dimensions.length <= size])
    subjects = [Subject(group) for group in groups if any(part.data.polygons for part in group)]
    subjects.sort(key=lambda each: (has_markers(each.marker_holder), each.vertex_count), reverse=True)
    return subjects[:MAX_SUBJECTS]


class Subject:
    """Holds references to Blender's data, so it must not outlive the call that made it."""

    def __init__(self, meshes: list[bpy.types.Object]) -> None:
        self.parts = [part for part in meshes if part.data.polygons]
        if not self.parts:
            raise PuppetError("Select a mesh that has faces")
        main = max(
            self.parts, key=lambda part: (bool(part.find_armature()), has_markers(part), len(part.data.vertices))
        )
        self.root = find_root(main)
        self.marker_holder = next(filter(has_markers, (self.root, *lineage(main))), self.root)
        self.name = self.root.name
        # With the root's own axes, in which its face was most likely modelled square.
        turn = unscaled(world := rest_world(self.root))
        self.to_world = Matrix.Translation(world.translation) @ Matrix(turn * np.linalg.det(turn).round()).to_4x4()
        own = [Copy(part, self.to_world.inverted() @ rest_world(part)) for part in self.parts]
        self._copies = [*own, *(mirrored for copy in own for mirrored in _mirror_images(copy))]
        self._starts = np.cumsum([0, *(len(copy.part.data.vertices) for copy in self._copies)])
        self.vertex_count = int(self._starts[-1])

    def check(self) -> None:
        if self.vertex_count > MAX_VERTICES:
            raise PuppetError(
                f"{self.name} has {self.vertex_count:,} vertices, and the limit is {MAX_VERTICES:,}. "
                "Reduce it with a Decimate modifier, and apply that"
            )
        for part in self.parts:
            if any(block.library or block.override_library for block in (part, part.data)):
                raise PuppetError(f"{part.name} is linked from another file. Generate its face rig in that file")
            if has_keys(part) and not part.data.shape_keys.use_relative:
                raise PuppetError(f"{part.name} has absolute shape keys, to which no others can be added")
        if not np.isfinite(self.points).all():
            raise PuppetError(f"{self.name} has a vertex whose place is not a number")

    def spans(self) -> Iterator[tuple[bpy.types.Object, slice, Floats]]:
        """Each mesh, its vertices in the figure, and the (3, 3) matrix from the figure's directions to its own."""
        for part, copy, start, stop in zip(self.parts, self._copies, self._starts, self._starts[1:], strict=False):
            yield part, slice(start, stop), np.array(copy.to_figure.to_3x3().inverted_safe())

    @cached_property
    def sharing(self) -> set[bpy.types.Object]:
        """Those whose mesh is also another's, so that a key or a weight would be on both."""
        users = Counter(part.data for part in self.parts)
        return {part for part in self.parts if users[part.data] > 1}

    @cached_property
    def points(self) -> Floats:
        """At rest, but with the keys that make the character who it is."""
        expressions = {*SHAPES, *(link.name for link in mapping_of(Character(self.root)).links)}
        return np.concatenate([_points(copy, expressions) for copy in self._copies])

    def checksum(self) -> int:
        return zlib.crc32(self.points.tobytes())

    def figure(self, markers: Floats | None) -> Figure:
        parts = [copy.part for copy in self._copies]
        triangles = np.concatenate(
            [triangles_of(part) + start for part, start in zip(parts, self._starts, strict=False)]
        )
        if markers is not None:
            return Figure(self.points, triangles.astype(np.int32), markers)
        return Figure(self.points, triangles.astype(np.int32), None, read_paintwork(parts), self._head_box())

    def _head_box(self) -> Floats | None:
        survey = Survey(character := Character(self.root))
        head = character.bone(mapping_of(character).head)
        carried = survey.carried(survey.following_bones(head.name))[0] if head else np.zeros((0, 3))
        return box_of(transformed(self.to_world.inverted() @ rest_world(self.root), carried)) if len(carried) else None


def mirrors_of(part: bpy.types.Object) -> list[bpy.types.Modifier]:
    return [each for each in part.modifiers if each.type == "MIRROR" and each.show_viewport and any(each.use_axis)]


def _mirror_images(copy: Copy) -> list[Copy]:
    images = [Matrix()]
    for mirror in mirrors_of(copy.part):
        plane = rest_world(copy.part).inverted_safe() @ rest_world(mirror.mirror_object or copy.part)
        for axis in np.eye(3)[list(mirror.use_axis)]:
            images += [plane @ Matrix.Scale(-1, 4, axis) @ plane.inverted_safe() @ image for image in images]
    return [Copy(copy.part, copy.to_figure @ image) for image in images[1:]]


def _points(copy: Copy, expressions: set[str]) -> Floats:
    frame, points = RestShape.of(*copy)
    for key in copy.part.data.shape_keys.key_blocks[1:] if has_keys(copy.part) else ():
        if key.value and not (key.mute or key.vertex_group or key.name in expressions):
            points += key.value * key_offsets(key, len(points)) @ frame.T
    return points
