"""Landmarks from the Direct Appearance Model."""

import cv2
import numpy as np

from ..appearance.aligner import CROP, Aligner
from ..arrays import Floats, Image
from ..face.warp import Warp, soft_patch
from ..face.wireframe import Wireframe
from ..finding.crops import Square, crop
from ..finding.landmarks import Landmarker, Landmarks
from ..subspace import Subspace

# The share of a texture that the first eigenfaces explain, at even odds of its being a face; and the logit's slope.
FACE_LIKE, SHARPNESS = 0.3, 50.0
EIGENFACES = 8  # so few that a model of any size has them


def grey_crop(frame: Image, square: Square) -> Image:
    return np.asarray(cv2.cvtColor(crop(frame, square, CROP), cv2.COLOR_BGR2GRAY))


def face_likeness(eigenfaces: Subspace, texture: Floats) -> float:
    """The share of a shape-free texture that the mean face and the first eigenfaces explain."""
    basis = np.vstack([eigenfaces.mean, eigenfaces.modes[:EIGENFACES]])
    amounts = np.linalg.solve(basis @ basis.T + 1e-6 * np.eye(len(basis)), basis @ texture)
    return float(amounts @ (basis @ texture) / (texture @ texture + 1e-9))


class DirectLandmarker(Landmarker):
    def __init__(self, aligner: Aligner, eigenfaces: Subspace, wireframe: Wireframe, warp: Warp) -> None:
        self._aligner, self._eigenfaces, self._wireframe, self._warp = aligner, eigenfaces, wireframe, warp
        self._length = float(np.ptp(wireframe.mean[wireframe.tied, 1]))

    def locate(self, frame: Image, square: Square) -> Landmarks:
        found = square.from_crop(self._aligner.align(grey_crop(frame, square)), CROP)
        points = self._wireframe.as_landmarks(found)
        vertices = self._wireframe.place(points)[:, :2]
        scale = max(np.ptp(found[:, :2], axis=0).max() / self._length, 1.0)
        texture = self._warp.texture(soft_patch(frame, vertices, scale), vertices)
        return Landmarks(points, SHARPNESS * (face_likeness(self._eigenfaces, texture) - FACE_LIKE))
