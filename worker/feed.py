"""Bringing a job the newest frame of a camera, a stream or a played file, and telling Blender what ails the source."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from threading import Thread

from ..tracking.sources import FALLBACK_RATE, Frames
from ..tracking.sources.footage import Footage, open_footage
from ..tracking.sources.live import NewestFrame, in_real_time, lasting_frames, turned_field_of_view, upright
from ..tracking.sources.stream import Stream
from ..tracking.sources.webcam import Webcam
from .host import Host

SILENT_SECONDS, BLACK_SECONDS = 4.0, 2.0  # before the user is told; a camera may start dark
BLACK_LEVEL = 24  # of 255, which allows for noise and for video that puts black at 16


@dataclass(frozen=True)
class Handover:
    """What a worker is told of the one before it, which died. The first worker gets only the origin."""

    origin: float  # the `perf_counter` that timestamps count from
    opened: str | None = None  # the name of the device that gave pictures, whose absence is then waited out
    profile: bytes = b""


class Feed:
    """Frames at their own pace."""

    may_drop = False  # whether a silence between two frames means that they were lost

    def __init__(self, frames: Frames) -> None:
        self._frames = frames

    @property
    def farewell(self) -> str:
        """For the user, once the frames have run out."""
        return ""

    def field_of_view(self, degrees: float) -> float:
        """Across the upright picture, given the camera's own horizontal angle. It may wait for a frame."""
        return degrees

    def run(self, consume: Callable[[Frames], None]) -> None:
        """Until the source or `consume` ends. Frames that it is too slow for are dropped."""
        newest = NewestFrame()
        with ThreadPoolExecutor(1) as pool:
            consuming = pool.submit(consume, iter(newest))
            # On this thread, since macOS asks for camera access only from the main one.
            newest.fill(takewhile(lambda _: not consuming.done(), self._frames))
        del self._frames  # which switches the camera off, however long Blender takes to hang up
        consuming.result()


class ClipFeed(Feed):
    def __init__(self, footage: Footage) -> None:
        super().__init__(in_real_time(footage.frames()))
        self._footage = footage

    @property
    def farewell(self) -> str:
        return self._footage.warning or "The video has ended"


class DeviceFeed(Feed):
    may_drop = True

    def __init__(self, host: Host, handover: Handover, device: Webcam | Stream, rotation: int) -> None:
        super().__init__(self._watched(device, handover))
        self._host, self._rotation = host, rotation
        self._trouble, self._down, self._started = "", False, False
        self._seen_at = 0.0

    def field_of_view(self, degrees: float) -> float:
        return turned_field_of_view(degrees, next(self._frames)[1].shape) if self._rotation % 180 else degrees

    def _watched(self, device: Webcam | Stream, handover: Handover) -> Frames:
        self._seen_at, lit_at, shape = time.perf_counter(), 0.0, None
        Thread(target=self._notice_silence, args=(device,), daemon=True).start()
        for stamp, as_sent in lasting_frames(device, handover.origin, handover.opened is not None, self._dropped):
            picture = upright(as_sent, self._rotation)
            if picture.shape != shape or self._down:
                shape, lit_at = picture.shape, stamp
                self._host.send("opened", name=device.name, width=shape[1], height=shape[0])
            self._seen_at, self._down, self._started = time.perf_counter(), False, True
            if picture[::16, ::16].max() > BLACK_LEVEL:
                lit_at = stamp
            advice = "Open its shutter or cover, check for a privacy switch, and turn on a light"
            self._tell(f"{device.label} shows only black. {advice}" if stamp - lit_at > BLACK_SECONDS else "")
            yield stamp, picture

    def _dropped(self, cause: str) -> None:
        """The first cause says what happened; the later ones only that it is not back yet."""
        if not self._down:
            self._down = True
            self._tell(cause)

    def _notice_silence(self, device: Webcam | Stream) -> None:
        """On a thread of its own, since a driver may never return from opening or reading."""
        while True:
            time.sleep(SILENT_SECONDS / 8)
            if time.perf_counter() - self._seen_at > SILENT_SECONDS and not self._down:
                slow = f"{device.label} is slow to start. If no picture comes, check its connection"
                self._tell(device.silence if self._started else slow)

    def _tell(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._trouble = trouble
            self._host.send("trouble", message=trouble)


def _webcam(host: Host, handover: Handover, number: int, resolution: Sequence[int] = (), rotation: int = 0) -> Feed:
    return DeviceFeed(host, handover, Webcam(number, resolution, handover.opened or ""), rotation)


def _stream(host: Host, handover: Handover, address: str, rotation: int = 0) -> Feed:
    return DeviceFeed(host, handover, Stream(address), rotation)


def _clip(_host: Host, _handover: Handover, path: str, sequence_rate: float = FALLBACK_RATE) -> Feed:
    return ClipFeed(open_footage(Path(path), sequence_rate))


FEEDS: dict[str, Callable[..., Feed]] = {"webcam": _webcam, "stream": _stream, "clip": _clip}
