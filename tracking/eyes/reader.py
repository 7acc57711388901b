"""Measuring the eyes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Image
from ..face.camera import Camera, Pose, pixels_per_centimetre
from ..face.warp import FacePatch
from .patches import NOSEWARD, RESOLUTION, cut_eye, eye_axes, normalised

EYEBALL_RADIUS = 1.15  # centimetres from the eye's centre of rotation to the iris
IRIS_AHEAD = 0.15  # centimetres by which the iris seems ahead of the corners, in the turned training portraits
_AROUND = np.array([[1, -3, -2], [1, -3, 2], [1, 3, -2], [1, 3, 2]])  # the corners of the area to cut, in eye axes


@dataclass(frozen=True)
class Eyes:
    """The right eye, then the left."""

    openings: Floats  # (2,) centimetres from lid to lid
    gazes: Floats  # (2, 2) degrees of yaw and pitch, with the head's signs
    clearness: Floats  # (2,) how well the camera sees each


class EyeReader:
    def __init__(self, measure: Callable[[Floats], Floats]) -> None:
        """`measure` gives each patch's opening, and its iris's offsets noseward and down, in centimetres."""
        self._measure = measure

    def read(self, frame: Image, corners: Floats, pose: Pose, camera: Camera) -> Eyes:
        """`corners` are the (4, 3) eye corners in the head's frame."""
        axes = eye_axes(corners, pose, camera)
        pixel_size = pixels_per_centimetre(pose, camera) / RESOLUTION
        face = FacePatch.cut(frame, (_AROUND @ axes).reshape(-1, 2), pixel_size)
        patches = np.array([normalised(cut_eye(face, eye)) for eye in axes])
        openings, noseward, down = self._measure(patches).T.astype(float)
        view = pose.view()
        slant = view[:2] / max(view[2], 0.3) * IRIS_AHEAD
        offsets = np.column_stack([noseward * NOSEWARD + slant[0], down - slant[1]])
        gazes = np.degrees(np.arcsin(np.clip(offsets / EYEBALL_RADIUS, -0.8, 0.8)))
        # The nose hides the far eye from about 35 degrees on.
        return Eyes(openings, gazes, np.clip((0.75 - view[0] * NOSEWARD) / 0.25, 0, 1))
