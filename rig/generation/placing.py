"""Putting markers on a character by hand: where they start, and what a drag does."""

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...autorig.markers import AVERAGE, TWINS
from ...support.arrays import Floats
from ...support.geometry import transformed
from ..binding.binding import mapping_of
from ..character import Character
from ..rest_pose import rest_world
from .subject import Subject

FRONT = Matrix(((1, 0, 0), (0, 0, -1), (0, 1, 0)))  # the rotation of Blender's front view
SQUARE = 0.97  # a view that is so nearly along the character's axes is taken to be
SLICES = 100


def posed(root: bpy.types.Object) -> Matrix:
    """From where the face is at rest to where it is shown."""
    character = Character(root)
    head = character.bone(mapping_of(character).head) if character.bones else None
    pose = head.matrix @ head.bone.matrix_local.inverted() if head else Matrix()
    return root.matrix_world @ pose @ rest_world(root).inverted_safe()


def first_hit(parts: list[bpy.types.Object], origin: Vector, direction: Vector) -> Vector | None:
    """On the meshes as they are shown."""
    depsgraph, hits = bpy.context.evaluated_depsgraph_get(), []
    for part in (part for part in parts if part.visible_get()):
        inward = part.matrix_world.inverted_safe()
        found, place, _, _ = part.ray_cast(inward @ origin, inward.to_3x3() @ direction, depsgraph=depsgraph)
        hits += [part.matrix_world @ place] if found else []
    return min(hits, key=lambda hit: (hit - origin).length, default=None)


def laid_out(subject: Subject, view: Matrix) -> Floats:
    """An average face's markers, on a head that faces this view."""
    shown = posed(subject.root)
    to_shown = shown @ subject.to_world
    axes = np.array(to_shown.to_3x3().inverted_safe() @ view).T
    axes = np.round(axes) if np.abs(axes).max(axis=1).min() > SQUARE else axes
    head = _above_neck(subject.points @ axes.T)
    low, high = head.min(axis=0), head.max(axis=0)
    unit = min((high[0] - low[0]) / 2.4, (high[1] - low[1]) / 3.2)
    eyes = np.array([(low[0] + high[0]) / 2, 0.45 * low[1] + 0.55 * high[1], high[2] - 0.6 * unit])
    markers = transformed(to_shown, (eyes + unit * AVERAGE) @ axes)
    forward = to_shown.to_3x3() @ Vector(axes[2])
    for marker in markers:
        marker[:] = first_hit(subject.parts, Vector(marker) + float(unit) * forward, -forward) or marker
    across = np.array(to_shown.to_3x3() @ Vector(axes[0]))
    return transformed(shown.inverted_safe(), (markers + _reflected(markers, markers, across)[TWINS]) / 2)


def _above_neck(points: Floats) -> Floats:
    """The neck is the first narrowing from the top that has something wider than the head below it."""
    x, y, _ = points.T
    slices = ((y.max() - y) / (np.ptp(y) + 1e-9) * SLICES).astype(int)
    widths = np.zeros(SLICES + 3)
    np.maximum.at(widths, slices, np.abs(x - x[slices < 5].mean()))
    widths = np.max([widths, np.roll(widths, 1), np.roll(widths, 2)], axis=0)  # a coarse mesh leaves slices empty
    above, below = np.maximum.accumulate(widths), np.maximum.accumulate(widths[::-1])[::-1]
    necks = np.flatnonzero((widths > 0) & (widths < 0.8 * above) & (below > 1.3 * above))
    return points[slices <= necks[0]] if len(necks) else points


def moved(markers: Floats, row: int, place: Floats, mirror: bool) -> Floats:
    """With `mirror`, its twin goes to the same place on the other side, and one with none stays in the middle."""
    result, twin = markers.copy(), TWINS[row]
    result[row] = place
    if mirror:
        reflection = _reflected(place, markers, AVERAGE[:, 0] @ markers)
        result[twin] = (place + reflection) / 2 if twin == row else reflection
    return result


def _reflected(points: Floats, markers: Floats, across: Floats) -> Floats:
    distances = (points - markers.mean(axis=0)) @ across / (across @ across + 1e-30)
    return np.asarray(points - 2 * np.multiply.outer(distances, across))
