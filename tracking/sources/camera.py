"""A camera on this computer, and what to tell the user when it gives nothing."""

import sys
import time
from collections.abc import Iterator, Sequence
from typing import cast

import cv2

from ..arrays import Image
from ..errors import PuppetError
from .devices import Device, present_cameras

BACKENDS = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION, "linux": cv2.CAP_V4L2}
WARM_UP, HICCUP = 5.0, 1.0  # seconds for which readings may fail, before the first picture and after it
RAW_WIDTH = 640  # USB 2 carries no wider picture uncompressed at full rate
PERMISSIONS = {
    "win32": "In Settings > Privacy & security > Camera, let desktop apps access the camera",
    "darwin": "Allow Blender in System Settings > Privacy & Security > Camera, and start Blender again",
    "linux": "Add yourself to the video group and log in again, or give a Flatpak or Snap access to cameras",
}


class PermissionPendingError(PuppetError):
    """The system is asking the user, so it is worth trying again."""


class Camera:
    finished = False  # a camera may always come back

    def __init__(self, index: int, resolution: Sequence[int] = (), name: str = "") -> None:
        self._index, self._resolution = index, resolution
        self.name = name  # the system's, once it is known

    @property
    def label(self) -> str:
        return self.name or f"Camera {self._index}"

    @property
    def silence(self) -> str:
        return f"{self.label} is not sending pictures. Plug it in again, or choose a lower resolution"

    def pictures(self) -> Iterator[Image]:
        """Until it fails, which raises PuppetError."""
        device = self._locate()
        capture = cv2.VideoCapture(self._index, BACKENDS.get(sys.platform, cv2.CAP_ANY))
        try:
            if not capture.isOpened():
                raise self._refusal(device)
            self._ask_for_resolution(capture)
            began = time.perf_counter()
            picture = _read(capture, 0)
            # Media Foundation opens a camera that is taken or forbidden, and then fails at once to read it.
            refused = sys.platform == "win32" and time.perf_counter() - began < HICCUP
            if picture is None and (picture := _read(capture, began + WARM_UP - time.perf_counter())) is None:
                raise self._refusal(device) if refused else PuppetError(self.silence)
            while picture is not None:
                yield picture
                picture = _read(capture, HICCUP)
        finally:
            capture.release()
        raise PuppetError(f"{self.label} has stopped. Check its cable, and that no other program has taken it")

    def _locate(self) -> Device | None:
        """A camera may come back under another number, and the one that now has its number must stay off."""
        present = present_cameras()
        if self.name:
            same = [index for index, device in present.items() if device.name == self.name]
            if not same:
                raise self._refusal(None)
            self._index = self._index if self._index in same else same[0]
        if device := present.get(self._index):
            self.name = device.name
        return device

    def _refusal(self, device: Device | None) -> PuppetError:
        if device is None:
            return PuppetError(f"{self.label} cannot be opened: it is not connected. Plug it in, or choose another")
        if device.access == "undecided":
            return PermissionPendingError(f"Answer the system's question about using {self.label}")
        if device.access == "denied":
            advice = PERMISSIONS.get(sys.platform, PERMISSIONS["linux"])
            return PuppetError(f"{self.label} cannot be opened: Blender is not allowed to use it. {advice}")
        return PuppetError(f"{self.label} cannot be opened: it is busy. Close the other program that is using it")

    def _ask_for_resolution(self, capture: cv2.VideoCapture) -> None:
        """The camera gives the nearest that it has."""
        if self._resolution:
            width, height = self._resolution
            if sys.platform == "linux" and width > RAW_WIDTH:  # the other backends choose the encoding themselves
                capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)


def _read(capture: cv2.VideoCapture, patience: float) -> Image | None:
    deadline = time.perf_counter() + patience
    while (picture := capture.read()[1]) is None and time.perf_counter() < deadline:
        time.sleep(0.02)
    return cast("Image | None", picture)
