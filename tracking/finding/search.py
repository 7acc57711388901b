"""Points on a face, what finds them, and looking for faces frame after frame at a bounded cost."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ...support.arrays import Floats, Image
from ..model import anatomy
from .crops import MARGIN, Square, search_windows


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


MIN_PRESENCE = 3.0
TILES_A_FRAME = 2
MAX_FACES = 4
GLANCE_INTERVAL = 1.0  # seconds between looks around for bystanders
BYSTANDER_MEMORY = 10.0  # seconds


class Detector(Protocol):
    def detect(self, frame: Image, window: Square) -> list[Square]:
        """A crop for a landmarker around each face in an upright window."""


class FaceSearch:
    def __init__(self, detector: Detector, landmarker: Landmarker) -> None:
        self._detector, self._landmarker = detector, landmarker
        self.saw_others = False  # or what a detector took for them
        self._next_tile = 0
        self._bystanders: list[tuple[float, Square]] = []
        self._glanced_at = -math.inf

    def _windows(self, frame: Image, tile_count: int) -> list[list[Square]]:
        whole, *tiles = search_windows(frame)
        start = self._next_tile
        self._next_tile += tile_count if start else len(tiles)  # the first frame is searched all over
        return [[whole], [tiles[index % len(tiles)] for index in range(start, self._next_tile)]]

    def faces(
        self, frame: Image, last_place: Square | None, is_wanted: Callable[[Square], bool] = bool
    ) -> Iterator[Landmarks]:
        """The faces in view, the likeliest places first. A small face may take three frames to turn up."""
        groups = self._windows(frame, TILES_A_FRAME)
        if last_place is not None:
            groups.insert(0, [Square(last_place.x, last_place.y, 2 * last_place.side)])
        tried: list[Square] = []
        for windows in groups:
            squares = [square for window in windows for square in self._detector.detect(frame, window)]
            for square in sorted(filter(is_wanted, squares), key=lambda square: -square.side):
                if len(tried) < MAX_FACES and not any(square.is_near(other) for other in tried):
                    tried.append(square)
                    if (landmarks := self._landmarker.settle(frame, square)).presence > MIN_PRESENCE:
                        yield landmarks

    def glance_around(self, frame: Image, time: float, performer: Square) -> None:
        """Now and then, note where other faces are while the performer is in view."""
        if time - self._glanced_at < GLANCE_INTERVAL:
            return
        self._glanced_at = time
        self._bystanders = [(seen, place) for seen, place in self._bystanders if time - seen < BYSTANDER_MEMORY]
        for (window,) in self._windows(frame, 1):
            for face in self._detector.detect(frame, window):
                if math.hypot(face.x - performer.x, face.y - performer.y) > 0.4 * performer.side:
                    self._bystanders.append((time, face))
                    self.saw_others = True

    def is_bystander(self, face: Square, time: float) -> bool:
        return any(time - seen < BYSTANDER_MEMORY and face.is_near(place) for seen, place in self._bystanders)
