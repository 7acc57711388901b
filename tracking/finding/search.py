"""Looking for faces, frame after frame, at a bounded cost for each."""

import math
from collections.abc import Iterator
from typing import Protocol

from ..arrays import Image
from .crops import Square, search_windows
from .landmarks import Landmarker, Landmarks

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
        self._next_tile = 0
        self._bystanders: list[tuple[float, Square]] = []
        self._glanced_at = -math.inf

    def _windows(self, frame: Image, tile_count: int) -> list[list[Square]]:
        whole, *tiles = search_windows(frame)
        start = self._next_tile
        self._next_tile += tile_count if start else len(tiles)  # the first frame is searched all over
        return [[whole], [tiles[index % len(tiles)] for index in range(start, self._next_tile)]]

    def faces(self, frame: Image, last_place: Square | None) -> Iterator[Landmarks]:
        """The faces in view, the likeliest places first. A small face may take three frames to turn up."""
        groups = self._windows(frame, TILES_A_FRAME)
        if last_place is not None:
            groups.insert(0, [Square(last_place.x, last_place.y, 2 * last_place.side)])
        tried: list[Square] = []
        for windows in groups:
            squares = [square for window in windows for square in self._detector.detect(frame, window)]
            for square in sorted(squares, key=lambda square: -square.side):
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

    def is_bystander(self, face: Square, time: float) -> bool:
        return any(time - seen < BYSTANDER_MEMORY and face.is_near(place) for seen, place in self._bystanders)
