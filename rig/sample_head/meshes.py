"""Turning a part into a mesh object with materials, weights and shape keys."""

from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Matrix

from ..armatures import add_weights
from .geometry import Part
from .palette import TINT, Paint, new_material
from .skeleton import to_metres


def add_mesh(name: str, part: Part, armature: bpy.types.Object, units: Sequence[str] = ()) -> bpy.types.Object:
    shapes = to_metres(part.shapes).astype(np.float32)
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(shapes[0].tolist(), [], part.quads.tolist(), shade_flat=False)
    paints, slots = np.unique(part.paints, return_inverse=True)
    for paint in paints:
        mesh.materials.append(new_material(Paint(paint)))
    mesh.polygons.foreach_set("material_index", slots.astype(np.int32))
    if part.tint is not None and (part.tint < 1).any():
        colours = np.pad(part.tint, ((0, 0), (0, 1)), constant_values=1).astype(np.float32)
        mesh.color_attributes.new(TINT, "FLOAT_COLOR", "POINT").data.foreach_set("color", colours.ravel())

    child = bpy.data.objects.new(name, mesh)
    child.parent = armature
    armature.users_collection[0].objects.link(child)
    if part.weights:
        _add_weights(child, part)
        child.modifiers.new("Armature", "ARMATURE").object = armature
    else:
        # A rigid part costs nothing to pose as the bone's child. Such children hang from the bone's tail.
        head = armature.data.bones["head"]
        child.parent_type, child.parent_bone = "BONE", head.name
        child.matrix_parent_inverse = (head.matrix_local @ Matrix.Translation((0, head.length, 0))).inverted()
    if units:
        for key_name, shape in zip(("Basis", *units), shapes, strict=True):
            key = child.shape_key_add(name=key_name, from_mix=False)
            key.points.foreach_set("co", shape.ravel())
            key.value = 0  # a new key starts at 1 from Blender 5.0
    return child


def _add_weights(child: bpy.types.Object, part: Part) -> None:
    head = np.ones(part.shapes.shape[1]) - sum(part.weights.values())
    for bone, weights in {"head": head, **part.weights}.items():
        add_weights(child, bone, weights)
