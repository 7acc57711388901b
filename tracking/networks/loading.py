"""Opening the bundled networks."""

import cv2
import numpy as np

from ..assets import third_party


def load_network(name: str) -> cv2.dnn.Net:
    # From memory, since OpenCV cannot open a non-ASCII path on Windows.
    return cv2.dnn.readNetFromTFLite(np.fromfile(third_party(name), np.uint8))
