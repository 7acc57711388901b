"""Making an armature, and the vertex groups that it moves."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ..support.arrays import Floats

WEIGHT_STEPS = 200


def new_armature(name: str, collection: bpy.types.Collection) -> bpy.types.Object:
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    armature.data.display_type = "STICK"
    collection.objects.link(armature)
    return armature


@contextmanager
def editing_bones(context: bpy.types.Context, armature: bpy.types.Object) -> Iterator[bpy.types.ArmatureEditBones]:
    """It is left active and selected, in Object mode."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    # Any other selected armature would enter Edit mode too.
    for other in list(context.view_layer.objects.selected):
        other.select_set(False)
    armature.select_set(True)
    context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        yield armature.data.edit_bones
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")


def add_weights(part: bpy.types.Object, name: str, weights: Floats) -> None:
    """To the vertex group of this name, which is made if it is needed."""
    # Blender takes one weight for each call, so equal weights go in together.
    steps = np.round(weights * WEIGHT_STEPS)
    for step in np.unique(steps[steps > 0]):
        group = part.vertex_groups.get(name) or part.vertex_groups.new(name=name)
        group.add(np.flatnonzero(steps == step).tolist(), step / WEIGHT_STEPS, "REPLACE")
