"""Video files, with their own timestamps."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import cast

import av
from av.container import InputContainer

from ...support.errors import PuppetError, printable
from ...takes.take import MAX_SECONDS
from . import FALLBACK_RATE, Frames
from .decoding import Display, opened
from .timestamps import steadied

MAX_RATE = 10_000.0  # a higher one is the tick of the file's clock
LENGTH_SLACK = 0.5  # seconds by which the header of a whole file may overstate its length
# Containers whose header states the picture's length, and those that state only when the last stream ends.
# For any other FFmpeg guesses, from the last timestamp or the bit rate.
STATE_PICTURES_LENGTH, STATE_LAST_END = {"mov", "mxf"}, {"matroska", "flv"}


class Video:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.warning = ""  # set by a complete reading
        self.sound_delay: float | None = None  # seconds from the first picture to the first sound, once that is read
        with opened(path) as (container, stream):
            self.display = Display(path, stream)  # which refuses frames that are too large
            rates = (float(rate) for rate in (stream.average_rate, stream.guessed_rate) if rate)
            self.rate = next((rate for rate in rates if rate < MAX_RATE), FALLBACK_RATE)  # only a mean
            self._container = container.format.name.partition(",")[0]
            self._start = _seconds(stream.start_time, stream)
            self._stated = self._stated_length(container, stream)
            guessed = _seconds(stream.duration, stream)  # which is nonsense if the clock ever jumps
            self.seconds = max(self._stated or (guessed if guessed <= MAX_SECONDS else 0.0), 0.0)  # 0 if unknown

    def frames(self) -> Frames:
        """Every frame that decodes, with times that rise from 0."""
        time = None
        with opened(self.path) as (container, stream):
            self.display, codec = Display(self.path, stream), stream.codec_context.codec.canonical_name
            for time, frame in steadied(self._decoded(container, stream), 1 / self.rate):
                yield time, self.display.picture(frame)
        if time is None:
            advice = f"it is damaged, or its codec ({codec}) is not supported: try it as H.264"
            raise PuppetError(f"{self.path}: holds no frame that can be decoded; {advice}")

    def _stated_length(self, container: InputContainer, stream: av.VideoStream) -> float:
        if self._container == "avi":
            # Its count includes empty frames, which are never read. FFmpeg shortens the duration if bytes are missing.
            return _seconds(stream.frames, stream) if (stream.duration or 0) < stream.frames else 0.0
        if self._container in STATE_PICTURES_LENGTH:
            return _seconds(stream.duration, stream)
        if self._container in STATE_LAST_END and stream.duration is None:  # only a guess gives the stream one
            return (container.duration or 0) / av.time_base - self._start
        return 0.0

    def _decoded(self, container: InputContainer, stream: av.VideoStream) -> Iterator[tuple[float, av.VideoFrame]]:
        """Seconds from the first frame, which are NaN if the file gives none."""
        origin, reached = math.nan, 0.0
        for packet in _packets(container, stream):
            frames = _frames_in(packet) if packet.stream is stream else []
            # What is damaged does not count as read. An AVI's or MOV's sound may end before or after its picture.
            if frames is not None and (packet.stream is stream or self._container in STATE_LAST_END):
                reached = max(reached, _seconds((packet.pts or 0) + (packet.duration or 0), packet.stream))
            for frame in frames or ():
                ticks = frame.dts if self._container == "avi" else frame.pts  # an AVI stores only decoding times
                stamp = math.nan if ticks is None else _seconds(ticks, stream)
                if math.isnan(origin):
                    origin = self._start if ticks is None else stamp
                    self._note_sound(container, self._start if self._container == "avi" else origin)
                yield stamp - origin, frame
        if (read := reached - self._start) + 1 / self.rate < self._stated - LENGTH_SLACK:
            found = f"{read:.1f} s of {self._stated:.1f} s could be read"
            self.warning = printable(f"{self.path}: the file ends early; {found}")

    def _note_sound(self, container: InputContainer, first_picture: float) -> None:
        """Of the first sound stream, which is the one that Blender plays."""
        for sound in container.streams.audio[:1]:
            self.sound_delay = 0.0 if sound.start_time is None else _seconds(sound.start_time, sound) - first_picture


def _packets(container: InputContainer, stream: av.VideoStream) -> Iterator[av.Packet]:
    """Of all streams, as far as the file can be read. The last one is empty, and empties the decoder."""
    # IndexError is PyAV's answer to a stream that appears in mid-file, and it comes only after the last packet.
    with suppress(av.FFmpegError, OSError, IndexError):
        yield from (packet for packet in container.demux() if packet.size)
    flush = av.Packet()
    flush.stream = stream
    yield flush


def _frames_in(packet: av.Packet) -> list[av.VideoFrame] | None:
    """None if it is damaged."""
    try:
        return cast("list[av.VideoFrame]", packet.decode())
    except av.FFmpegError:
        return None


def _seconds(ticks: int | None, stream: av.stream.Stream) -> float:
    base = stream.time_base
    return ticks * base.numerator / base.denominator if ticks and base else 0.0
