"""Finding faces with Viola and Jones's cascade, as Zhou and Horain do."""

import math
from itertools import cycle
from pathlib import Path

import cv2
import cv2.data

from ..arrays import Image
from ..finding.crops import Square, crop

CASCADE = Path(cv2.data.haarcascades, "haarcascade_frontalface_alt2.xml")
SIZE = 208  # pixels across a window as it is searched
SMALLEST = 26  # pixels; the smallest boxes cost most, and the tiles find such faces
TILT = math.radians(22)  # the cascade itself bears about half of this
GROWTH, DROP = 1.45, 0.07  # from the cascade's box to a landmarker's crop, in box widths


class ViolaJones:
    def __init__(self) -> None:
        # From memory, since OpenCV cannot open a non-ASCII path on Windows.
        storage = cv2.FileStorage(CASCADE.read_text("utf-8"), cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        self._cascade = cv2.CascadeClassifier()
        self._cascade.read(storage.getFirstTopLevelNode())
        self._tilts = cycle((TILT, TILT, -TILT, -TILT, -TILT))  # an odd number, so that each window gets both

    def detect(self, frame: Image, window: Square) -> list[Square]:
        """A crop around each upright face in the window; failing that, each that leans to one side or the other."""
        leaning = Square(window.x, window.y, window.side, next(self._tilts))
        return self._detect(frame, window) or self._detect(frame, leaning)

    def _detect(self, frame: Image, window: Square) -> list[Square]:
        grey = cv2.cvtColor(crop(frame, window, SIZE), cv2.COLOR_BGR2GRAY)
        # The cascade passes over windows of little contrast, which in a dim room is all of them.
        grey = cv2.equalizeHist(grey)
        faces = []
        for left, top, side, _ in self._cascade.detectMultiScale(
            grey, 1.15, minNeighbors=2, minSize=(SMALLEST, SMALLEST)
        ):
            x, y = window.to_frame(SIZE) @ [left + (side - 1) / 2, top + (side - 1) / 2 + DROP * side, 1]
            faces.append(Square(x, y, GROWTH * side * window.side / SIZE, window.angle))
        return faces
