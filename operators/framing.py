"""Turning the viewport to a character's face."""

import bpy
import numpy as np

from ..rig.anatomy.facing import Face
from ..rig.binding.binding import face_in_world

DISTANCE, DROP = 8.0, 0.5  # from the eyes, in distances between them
NEARER_THE_FACE, WIDER = 0.35, 1.3  # with a picture beside it, which the sidebar must not push out of view


def frame_face(context: bpy.types.Context, root: bpy.types.Object, beside: bpy.types.Object | None = None) -> None:
    if _in_viewport(context):
        context.view_layer.update()
        look_at(context, face_in_world(root), beside)


def _in_viewport(context: bpy.types.Context) -> bool:
    return bool(context.area and context.area.type == "VIEW_3D")


def look_at(context: bpy.types.Context, face: Face, beside: bpy.types.Object | None = None) -> None:
    """From the front, in the viewport where the button was pressed."""
    if not _in_viewport(context):
        return
    space = context.area.spaces.active
    view = space.region_3d
    view.view_perspective = "PERSP"
    view.view_rotation = face.axes.to_quaternion()
    view.view_location = face.centre - DROP * face.spacing * np.array(face.axes.col[1])
    width = DISTANCE * face.spacing
    if beside:
        aside = beside.matrix_world.translation - view.view_location
        view.view_location, width = view.view_location + NEARER_THE_FACE * aside, width + WIDER * aside.length
    view.view_distance = distance = width * space.lens / 50
    space.clip_start, space.clip_end = min(space.clip_start, distance / 10), max(space.clip_end, distance * 10)
