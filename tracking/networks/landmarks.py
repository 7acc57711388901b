"""The landmark network: 468 points on a face, and how sure it is that there is one."""

import cv2

from ..arrays import Image
from ..finding.crops import Square, crop
from ..finding.landmarks import Landmarker, Landmarks
from .loading import load_network

SIZE = 192


class LandmarkNetwork(Landmarker):
    def __init__(self) -> None:
        self._network = load_network("face_landmark.tflite")

    def locate(self, frame: Image, square: Square) -> Landmarks:
        image = crop(frame, square, SIZE)
        middle = image[SIZE // 4 : -SIZE // 4, SIZE // 4 : -SIZE // 4]
        gain = min(max(110 / (max(cv2.mean(middle)) + 1), 1.0), 4.0)  # lifts a dim room
        self._network.setInput(cv2.dnn.blobFromImage(image, gain / 255, swapRB=True))
        presence, flat = self._network.forward(["conv2d_31", "conv2d_21"])
        return Landmarks(square.from_crop(flat.reshape(-1, 3) - [0.5, 0.5, 0], SIZE), presence.item())
