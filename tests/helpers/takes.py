"""Steps for the tests that key takes."""

import bpy
import numpy as np

from face_puppet.rig.animation.actions import action_curves
from face_puppet.rig.animation.editing import add_take
from face_puppet.rig.animation.stored_takes import PlacedTake
from face_puppet.rig.binding.binding import bind
from face_puppet.rig.blend_files import stored_properties
from face_puppet.takes.formats.take_csv import write_take
from face_puppet.takes.tuning import Tuning
from helpers.props import make_take
from helpers.rigs import key_values

KEYS = ("jawOpen", "eyeBlinkLeft", "eyeBlinkRight", "browInnerUp")


def bake(take, part, start=1, tuning=None, name="Take"):
    """Without the add-on's operators."""
    with stored_properties():
        return add_take(PlacedTake(take, start, tuning=tuning or Tuning()), name, bind(part), bpy.context.scene).frames


def import_take(folder, take=None, name="Line", start=1, seconds=2, **channels):
    write_take(take or make_take([0, seconds], **channels), folder / f"{name}.csv")
    bpy.context.scene.frame_set(start)
    bpy.ops.face_puppet.import_take(filepath=str(folder / f"{name}.csv"))
    return bpy.context.scene.face_puppet.take


def face(frame, name="Face"):
    bpy.context.scene.frame_set(frame)
    return key_values(bpy.data.objects[name])


def jaws(frames, name="Face"):
    return np.array([face(frame, name).get("jawOpen", 0) for frame in frames])


def turn(frame):
    bpy.context.scene.frame_set(frame)
    return round(np.degrees(bpy.data.objects["Figure"].pose.bones["head"].matrix.to_euler().z))


def curve_of(key):
    """The first that moves it."""
    curves = (curve for action in bpy.data.actions for curve in action_curves(action))
    return next(curve for curve in curves if curve.data_path.endswith(f'"{key}"].value'))


def only(settings, *regions):
    for each in ("head", "eyes", "brows", "mouth"):
        setattr(settings, f"key_{each}", each in regions or not regions)


def key(holder, name, values):
    for frame, value in values.items():
        setattr(holder, name, value)
        holder.keyframe_insert(name, frame=frame)


def reload(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "saved.blend"))
