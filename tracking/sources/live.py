"""Sources that deliver frames at their own pace, and handing those to a slower consumer."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from threading import Condition
from typing import TypeVar, cast

import cv2

from ...support.arrays import Image
from ...support.errors import PuppetError
from . import Frames
from .stream import Stream
from .webcam import PermissionPendingError, Webcam

Item = TypeVar("Item")
RETRY_SECONDS = 0.5
ROTATIONS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


def lasting_frames(device: Webcam | Stream, origin: float, worked: bool, dropped: Callable[[str], None]) -> Frames:
    """Stamped by `perf_counter`, less `origin`. Once it has worked, a failure is told and it is tried again."""
    while True:
        try:
            for picture in device.pictures():
                worked = True
                yield time.perf_counter() - origin, picture  # on Windows, monotonic() ticks only every 16 ms
        except PuppetError as error:
            if device.finished or not (worked or isinstance(error, PermissionPendingError)):
                raise
            dropped(str(error))
        time.sleep(RETRY_SECONDS)


def upright(picture: Image, rotation: int) -> Image:
    """Turned by so many degrees clockwise."""
    return cast("Image", cv2.rotate(picture, ROTATIONS[rotation])) if rotation else picture


def turned_field_of_view(degrees: float, shape: tuple[int, ...]) -> float:
    """The angle across a picture of `shape` that was given a quarter turn: `degrees` now spans its height."""
    return math.degrees(2 * math.atan(math.tan(math.radians(degrees) / 2) * shape[1] / shape[0]))


def in_real_time(frames: Iterable[tuple[float, Item]]) -> Iterator[tuple[float, Item]]:
    """Each is held back until its timestamp is due."""
    origin = None
    for stamp, picture in frames:
        if origin is None:
            origin = time.perf_counter() - stamp
        time.sleep(max(origin + stamp - time.perf_counter(), 0))
        yield stamp, picture


class NewestFrame:
    """One thread fills it and another iterates over it. A frame that was not taken in time is dropped."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._frame: tuple[float, Image] | None = None
        self._ended = False

    def fill(self, frames: Frames) -> None:
        try:
            for frame in frames:
                with self._changed:
                    self._frame = frame
                    self._changed.notify()
        finally:
            with self._changed:
                self._ended = True
                self._changed.notify()

    def __iter__(self) -> Frames:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._frame is not None or self._ended)
                frame, self._frame = self._frame, None
            if frame is None:
                return
            yield frame
