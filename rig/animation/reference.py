"""A take's clip, shown beside its character. It is an image empty, which no render shows and which holds no picture."""

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...support.errors import PuppetError
from ..binding.binding import face_in_world
from ..paths import found_again
from ..scene_settings import scene_rate
from .stored_takes import KEY, PlacedTake, Record

NAME = "Face Puppet Reference"
HEIGHT, CLEARANCE, DROP = 5.5, 2.0, 0.5  # in distances between the character's eyes


def reference_of(record: Record) -> bpy.types.Object | None:
    screens = (part for part in bpy.data.objects if part.type == "EMPTY" and part.users_scene)
    return next((part for part in screens if part.get(KEY) == record), None)


def add_reference(
    record: Record, placed: PlacedTake, part: bpy.types.Object, scene: bpy.types.Scene
) -> bpy.types.Object:
    """On the side of the character's right hand, which is the viewer's left."""
    clip = placed.clip
    assert clip
    if not (path := found_again(clip.path)).is_file():
        raise PuppetError(f"{path}: is no longer there. Put it back, or beside the .blend file")
    try:
        timing = bpy.data.movieclips.load(str(path))
        image = bpy.data.images.load(str(path))
    except (RuntimeError, TypeError) as error:
        raise PuppetError(f"{path}: Blender cannot show it") from error
    screen = bpy.data.objects.new(NAME, None)
    screen[KEY], screen["pictures_a_second"] = record, clip.sequence_rate or timing.fps
    bpy.data.movieclips.remove(timing)
    image.source = "SEQUENCE" if clip.sequence_rate else "MOVIE"
    screen.empty_display_type, screen.data, screen.hide_render = "IMAGE", image, True
    scene.collection.objects.link(screen)

    face = face_in_world(part)
    height = HEIGHT * face.spacing
    a, b, c, d = clip.turn if bpy.app.version < (4, 4) or clip.sequence_rate else (1, 0, 0, 1)  # later ones turn it
    stored = np.array(image.size[:], float) if all(image.size) else np.array([clip.aspect, 1])
    turn = np.array([[a, -c], [-b, d]])  # with y up
    shape = np.diag([clip.aspect * height, height] / abs(turn @ stored / stored.max())) @ turn
    aside = Vector((-CLEARANCE * face.spacing - clip.aspect * height / 2, -DROP * face.spacing, 0))
    placement = Matrix.Translation(Vector(face.centre) + face.axes @ aside) @ face.axes.to_4x4()
    screen.matrix_world = placement @ Matrix(shape.tolist()).to_4x4()
    screen["across"] = int(abs(b) > abs(a))  # the axis that runs across the picture as it is shown
    place_reference(record, placed, scene)
    return screen


def place_reference(record: Record, placed: PlacedTake, scene: bpy.types.Scene) -> None:
    """In time, and mirrored as the take is. The driver is of the simple kind, which needs no scripts to be allowed."""
    if not (placed.clip and (screen := reference_of(record))):
        return
    rate = screen["pictures_a_second"]
    step, first = rate / scene_rate(scene), placed.take.times[0] * rate + 0.5
    number = placed.clip.first_number if placed.clip.sequence_rate else 1
    user = screen.image_user
    user.frame_start, user.frame_duration, user.use_auto_refresh = 1, 1, True  # so that the offset alone picks it
    screen.driver_remove("image_user.frame_offset")
    driver = screen.driver_add("image_user.frame_offset").driver
    driver.expression = f"max(floor((frame - {placed.start}) * {step:.9f} + {first:.5f}), 0) + {number - 1}"
    screen.delta_scale[screen["across"]] = -1 if placed.mirror else 1


def remove_reference(record: Record) -> None:
    while screen := reference_of(record):
        image = screen.data
        bpy.data.objects.remove(screen)
        if image and not image.users:
            bpy.data.images.remove(image)
