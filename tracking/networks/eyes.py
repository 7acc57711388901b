"""The project's own small network, which reads an eye."""

import cv2
import numpy as np

from ..arrays import Floats
from ..assets import EYE_NETWORK


class EyeNetwork:
    def __init__(self) -> None:
        self._network = cv2.dnn.readNetFromONNX(np.fromfile(EYE_NETWORK, np.uint8))

    def __call__(self, patches: Floats) -> Floats:
        self._network.setInput(patches[:, None])
        return np.asarray(self._network.forward())
