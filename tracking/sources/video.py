"""Video files, as a player shows them and with their own timestamps."""

import os
from pathlib import Path
from typing import cast

import cv2

from ..arrays import Image
from ..errors import PuppetError, printable
from ..limits import MAX_FRAME_PIXELS, MAX_FRAME_SIDE
from ..take import MAX_SECONDS
from . import Frames
from .quicktime import video_track
from .timestamps import steadied

FALLBACK_RATE = 30.0
MAX_RATE = 10_000.0  # a higher one is the tick of the file's clock
MAX_BAD_PACKETS = 60  # in a row; OpenCV reports a damaged frame and the end of the file in the same way
LENGTH_SLACK = 0.5  # seconds by which the header of a whole file may overstate its length
MOST_STRETCH = 4.0  # of a pixel
TEXT_CODECS = {"ansi"}  # FFmpeg plays a text file as a scrolling terminal
# These have no header. Their length is guessed from the last timestamp, and is nonsense if the clock ever jumps.
MPEG_STREAMS = {".m2t", ".m2ts", ".mpeg", ".mpg", ".mts", ".ts", ".vob"}


class Video:
    def __init__(self, path: Path) -> None:
        self.path = path
        capture, track = self._open(), video_track(path)
        rate = capture.get(cv2.CAP_PROP_FPS)
        self.rate = rate if 0 < rate < MAX_RATE else FALLBACK_RATE  # only a mean
        self.frame_count = max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0)  # as the header claims; 0 if unknown
        self.seconds = track.seconds or (self.frame_count / rate if rate > 0 else 0.0)  # likewise
        if self.seconds > MAX_SECONDS and path.suffix.lower() in MPEG_STREAMS:
            self.seconds = 0.0
        self.warning = ""  # set by a complete reading
        self._codec, self._last_stamp = _codec(capture), 0.0
        self._sideways, self._mirrored = capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90, track.mirrored
        self._stretch = _stretch(capture, self._sideways)
        self._check_size(capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        self._unread = [capture]  # opening a file decodes some of it, so the first reading reuses this

    def frames(self) -> Frames:
        """Every frame that decodes, from the start, with rising times."""
        time = None
        for time, picture in steadied(self._decoded(), 1 / self.rate):
            yield time, self._as_shown(picture)
        if time is None:
            advice = f"; it is damaged, or its codec ({self._codec}) is not supported: try it as H.264"
            raise PuppetError(f"{self.path}: holds no frame that can be decoded{advice if self._codec else ''}")
        read, claimed = time + 1 / self.rate, self.seconds
        if max(read, self._last_stamp + 1 / self.rate) < claimed - LENGTH_SLACK:
            self.warning = printable(f"{self.path}: the file ends early; {read:.1f} s of {claimed:.1f} s could be read")

    def _decoded(self) -> Frames:
        capture = self._unread.pop() if self._unread else self._open()
        try:
            while (picture := _next_picture(capture)) is not None:
                self._last_stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                yield self._last_stamp, picture
        finally:
            capture.release()

    def _as_shown(self, picture: Image) -> Image:
        self._check_size(picture.shape[1], picture.shape[0])  # it may change within the file
        if self._mirrored:
            picture = cast("Image", cv2.flip(picture, int(self._sideways)))
        if self._stretch != (1, 1):
            picture = cast("Image", cv2.resize(picture, None, fx=self._stretch[0], fy=self._stretch[1]))
        return picture

    def _check_size(self, width: float, height: float) -> None:
        width, height = width * self._stretch[0], height * self._stretch[1]
        if width * height > MAX_FRAME_PIXELS or max(width, height) > MAX_FRAME_SIDE:
            limit = f"{MAX_FRAME_PIXELS // 10**6} megapixels and {MAX_FRAME_SIDE:,} pixels a side"
            raise PuppetError(f"{self.path}: its frames of {width:.0f} x {height:.0f} are past the limit of {limit}")

    def _open(self) -> cv2.VideoCapture:
        try:
            if self.path.is_dir():
                raise PuppetError(f"{self.path}: is a folder, not a video")
            with self.path.open("rb") as file:
                name = _plain_name(self.path, file.fileno())
                capture = cv2.VideoCapture(name, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
        except OSError as error:
            raise PuppetError(f"{self.path}: cannot be read: {error.strerror}") from error
        if not capture.isOpened() or _codec(capture) in TEXT_CODECS:
            raise PuppetError(f"{self.path}: is not a video, or is damaged")
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        return capture


def _plain_name(path: Path, descriptor: int) -> str:
    """A name for the open file that OpenCV and FFmpeg take literally.

    FFmpeg sees a protocol in a relative name such as "take:1.mp4", and a sequence in "100%d.gif". OpenCV takes only
    UTF-8, which on Windows every name is.
    """
    name = str(path.absolute())
    awkward = "%" in name or name.encode(errors="replace") != os.fsencode(name)
    return f"/dev/fd/{descriptor}" if awkward and os.name == "posix" else name


def _codec(capture: cv2.VideoCapture) -> str:
    letters = (int(capture.get(cv2.CAP_PROP_FOURCC)) & 0xFFFFFFFF).to_bytes(4, "little")
    return letters.decode("ascii", errors="ignore").strip("\0 ")


def _stretch(capture: cv2.VideoCapture, sideways: bool) -> tuple[float, float]:
    """By how much to widen and heighten the upright picture, to make its pixels square."""
    wide, high = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
    if min(wide, high) <= 0 or not 1.005 < max(wide, high) / min(wide, high) <= MOST_STRETCH:
        return 1, 1
    x, y = wide / min(wide, high), high / min(wide, high)
    return (y, x) if sideways else (x, y)


def _next_picture(capture: cv2.VideoCapture) -> Image | None:
    for _ in range(MAX_BAD_PACKETS):
        decoded, picture = capture.read()
        if decoded:
            return cast("Image", picture)
    return None
