"""The faces in a clip that shows several, numbered from the picture's left."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from ...support.arrays import Image
from .crops import Square, crop, search_windows
from .search import MIN_PRESENCE, Detector, Landmarker

LOOKS, LEAST_INTERVAL = 40, 0.5  # at a whole clip, and the seconds between them
MAX_FACES = 12
PORTRAIT = 160  # pixels


@dataclass(frozen=True)
class Cast:
    times: list[float]
    places: list[list[Square]]  # at each time, where each face is or was last seen
    portraits: Image

    def __len__(self) -> int:
        return len(self.places[0]) if self.places else 0

    def number_of(self, face: Square, time: float) -> int:
        """Of the nearest, from 1."""
        places = self.places[int(np.abs(np.subtract(self.times, time)).argmin())]
        distances = [_distance(face, place) / place.side for place in places]
        return 1 + int(np.argmin(distances))


def find_cast(
    frames: Iterable[tuple[float, Image]], seconds: float, detector: Detector, landmarker: Landmarker
) -> Cast:
    """They are numbered where most are first seen together, and followed from there both ways."""
    times: list[float] = []
    seen: list[list[Square]] = []
    portraits: dict[int, Image] = {0: np.zeros((0, 0, 3), np.uint8)}
    for time, frame in frames:
        if not times or time - times[-1] >= max(seconds / LOOKS, LEAST_INTERVAL):
            times.append(time)
            seen.append(faces := sorted(_faces_in(frame, detector, landmarker), key=lambda face: face.x))
            if len(faces) not in portraits:
                portraits[len(faces)] = np.hstack([_portrait(frame, face, n) for n, face in enumerate(faces, 1)])
    counts = list(map(len, seen))
    if not any(counts):
        return Cast([], [], portraits[0])
    # What is seen in only one look of many is a pattern on the wall.
    count = max(
        count for count in counts if counts.count(count) > 1 or len(counts) < 4 or count == min(filter(None, counts))
    )
    start = counts.index(count)
    for step in (1, -1):
        for look in range(start + step, len(seen) if step > 0 else -1, step):
            seen[look] = _followed(seen[look - step], seen[look])
    return Cast(times, seen, portraits[count])


def _faces_in(frame: Image, detector: Detector, landmarker: Landmarker) -> list[Square]:
    found: list[Square] = []
    for square in (square for window in search_windows(frame) for square in detector.detect(frame, window)):
        if len(found) < MAX_FACES and not any(_is_same(square, face) for face in found):
            landmarks = landmarker.settle(frame, square)
            if landmarks.presence > MIN_PRESENCE and not any(_is_same(landmarks.square(), face) for face in found):
                found.append(landmarks.square())
    return found


def _followed(before: list[Square], now: list[Square]) -> list[Square]:
    """Each face moves to the nearest that is left, the nearest first, or else stays."""
    places, moved, used = list(before), set(), set()
    for _, old, new in sorted(
        (_distance(one, other), old, new) for old, one in enumerate(before) for new, other in enumerate(now)
    ):
        if old not in moved and new not in used:
            places[old] = now[new]
            moved.add(old)
            used.add(new)
    return places


def _is_same(first: Square, second: Square) -> bool:
    return _distance(first, second) < 0.3 * max(first.side, second.side)


def _distance(first: Square, second: Square) -> float:
    return math.hypot(first.x - second.x, first.y - second.y)


def _portrait(frame: Image, face: Square, number: int) -> Image:
    picture = crop(frame, Square(face.x, face.y, 1.1 * face.side), PORTRAIT, cv2.BORDER_CONSTANT)
    for colour, thickness in (((0, 0, 0), 6), ((255, 255, 255), 2)):
        cv2.putText(picture, str(number), (8, 34), cv2.FONT_HERSHEY_SIMPLEX, 1.1, colour, thickness, cv2.LINE_AA)
    return picture
