"""Finding and reading training photos, and the face in each."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from ..arrays import Image
from ..errors import PuppetError
from ..finding.crops import Square, search_windows
from ..finding.landmarks import Landmarks
from ..networks.detector import FaceDetector
from ..networks.landmarks import LandmarkNetwork

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
LONGEST_SIDE = 1600  # pixels; larger photos are reduced
MIN_PRESENCE = 5.0


class UnusablePhotoError(Exception):
    """The message is the reason why a photo is skipped."""


def find_photos(folders: Sequence[Path]) -> list[Path]:
    """Every photo in the folders and their sub-folders, once, passing over hidden files."""
    found: dict[Path, Path] = {}
    for folder in folders:
        if not folder.is_dir():
            raise PuppetError(f"{folder}: no such folder")
        for path in sorted(folder.rglob("*")):
            hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
            if path.suffix.lower() in SUFFIXES and not hidden and path.is_file():
                found.setdefault(path.resolve(), path)
    return list(found.values())


def read_photo(path: Path) -> Image:
    """The photo, upright by its EXIF tag."""
    try:
        data = np.fromfile(path, np.uint8)
    except OSError as error:
        raise UnusablePhotoError(f"cannot be read: {error.strerror}") from error
    if not data.size:
        raise UnusablePhotoError("the file is empty")
    try:
        image = cv2.imdecode(data, cv2.IMREAD_COLOR)
    except cv2.error as error:
        raise UnusablePhotoError("the picture is too large to decode") from error
    if image is None:
        raise UnusablePhotoError("the file is damaged, cut short or not a picture")
    if (scale := LONGEST_SIDE / max(image.shape)) < 1:
        size = (max(round(scale * image.shape[1]), 1), max(round(scale * image.shape[0]), 1))
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return np.asarray(image)


class PhotoLandmarker:
    def __init__(self) -> None:
        self._detector, self._network = FaceDetector(), LandmarkNetwork()

    def largest_face(self, photo: Image) -> Landmarks:
        whole, *tiles = search_windows(photo)
        # The margin is for portraits that the face fills from edge to edge.
        faces = self._detector.detect(photo, Square(whole.x, whole.y, 1.3 * whole.side))
        faces = faces or [face for tile in tiles for face in self._detector.detect(photo, tile)]
        if not faces:
            raise UnusablePhotoError("no face found")
        landmarks = self._network.settle(photo, max(faces, key=lambda face: face.side))
        if landmarks.presence < MIN_PRESENCE:
            raise UnusablePhotoError("the face is too unclear")
        return landmarks
