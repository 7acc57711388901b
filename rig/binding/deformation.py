"""Where a binding puts the vertices of one mesh, worked out without posing it."""

from functools import cached_property

import bpy
import numpy as np
from mathutils import Matrix

from ...support.arrays import Floats, Ints
from ..anatomy.survey import Survey
from ..animation.actions import played_curves
from ..bones import limb
from ..drivers import Value
from .bone_drives import BoneDrives
from .value_drives import ValueDrives

ALL = slice(None)  # of the vertices


class Deformation:
    """In the character's left, up and forward, and its root's units."""

    def __init__(
        self, part: bpy.types.Object, survey: Survey, axes: Matrix, values: ValueDrives, bones: BoneDrives
    ) -> None:
        self.part, self._survey, self._bones, self._axes = part, survey, bones, np.array(axes)
        keys = part.data.shape_keys.key_blocks[1:] if part.data.shape_keys else []
        self._keys = {key: values.given_to(Value(key, "value", False)) for key in keys if not key.mute}

    @cached_property
    def points(self) -> Floats:
        """(vertices, 3) at rest, with the keys that the user has set to give the face its form."""
        points: Floats = self._survey.skin(self.part).points @ self._axes
        if formers := [key for key, weights in self._keys.items() if weights is None and key.value]:
            animated = {curve.data_path for curve in played_curves(self.part.data.shape_keys)}
            for key in (key for key in formers if key.path_from_id("value") not in animated):
                points += key.value * self._offsets(key, ALL)
        return points

    def rises(self, signals: Floats, vertices: Ints | slice = ALL) -> Floats:
        """(vertices, frames) how far up these (frames, signals) take each. A bone's turn is taken to be small."""
        rises = np.zeros((len(self.points[vertices]), len(signals)))
        for key, weights in self._keys.items():
            if weights is not None and (amounts := (signals @ weights).clip(key.slider_min, key.slider_max)).any():
                rises += np.outer(self._offsets(key, vertices)[:, 1], amounts)
        for bone in self._bones.moved_by(signals):
            turns, moves = self._bones.motion(bone, signals)
            arms = self.points[vertices] - np.array(bone.bone.head_local) @ self._axes
            lifts = np.outer(arms[:, 0], turns[:, 2]) - np.outer(arms[:, 2], turns[:, 0]) + moves[:, 1]
            rises += self._survey.shares(self.part).total({each.name for each in limb(bone)})[vertices, None] * lifts
        return rises

    def _offsets(self, key: bpy.types.ShapeKey, vertices: Ints | slice) -> Floats:
        offsets: Floats = self._survey.offsets(self.part, key)[vertices] @ self._axes
        return offsets
