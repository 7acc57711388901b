"""Turning the viewport to a character's face."""

import bpy
import numpy as np

from ..rig.binding.binding import face_in_world

DISTANCE, DROP = 8.0, 0.5  # from the eyes, in distances between them
NEARER_THE_FACE, WIDER = 0.35, 1.3  # with a picture beside it, which the sidebar must not push out of view


def frame_face(context: bpy.types.Context, root: bpy.types.Object, beside: bpy.types.Object | None = None) -> None:
    """From the front, in the viewport where the button was pressed."""
    if not (context.area and context.area.type == "VIEW_3D"):
        return
    context.view_layer.update()
    face, space = face_in_world(root), context.area.spaces.active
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
