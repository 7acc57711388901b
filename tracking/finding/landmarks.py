"""Points on a face, and what finds them."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Image
from ..face import anatomy
from .crops import MARGIN, Square


@dataclass(frozen=True)
class Landmarks:
    points: Floats  # (468, 3) pixels: right, down, and depth away from the camera
    presence: float  # the logit of there being a face

    def square(self) -> Square:
        return square_around(self.points[:, :2], self.points[anatomy.EYE_CORNERS, :2])


def square_around(points: Floats, eye_corners: Floats) -> Square:
    """The crop that suits a landmarker best for a face with these (n, 2) points."""
    across, down = eye_corners[-1] - eye_corners[0]
    angle = math.atan2(down, across)
    axes = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    upright = axes @ points.T
    low, high = upright.min(axis=1), upright.max(axis=1)
    x, y = (low + high) / 2 @ axes
    return Square(x, y, MARGIN * float((high - low).max()), angle)


class Landmarker(ABC):
    @abstractmethod
    def locate(self, frame: Image, square: Square) -> Landmarks: ...

    def settle(self, frame: Image, square: Square) -> Landmarks:
        """Landmarks from a rough crop: a second look corrects the crop."""
        return self.locate(frame, self.locate(frame, square).square())
