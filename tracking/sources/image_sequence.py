"""Numbered pictures that make a clip, such as take_0001.png, take_0002.png and so on."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import av

from ...support.errors import PuppetError, printable
from . import Frames
from .decoding import Display, opened
from .numbered_files import NumberedFiles
from .timestamps import steadied

AS_DISPLAYED = {"exr": {"apply_trc": "iec61966_2_1"}}  # decoder options; an EXR holds linear light


class ImageSequence:
    """A picture's number gives its time, so one that is missing or damaged does not move the others."""

    sound_delay = None

    def __init__(self, path: Path, files: NumberedFiles, rate: float) -> None:
        self.path, self.files, self.rate = path, files, rate
        self.seconds = len(files) / rate
        self.warning = ""  # set by a complete reading
        with opened(files[0][1]) as (_, stream):
            self._codec, self.display = stream.codec_context.name, Display(files[0][1], stream)

    def frames(self) -> Frames:
        for time, frame in steadied(self._decoded(), 1 / self.rate):
            yield time, self.display.picture(frame)

    def _decoded(self) -> Iterator[tuple[float, av.VideoFrame]]:
        unread = []
        for number, file in self.files:
            # A new decoder, since PNG's adds each picture to the last; and no av.open, which would decode it twice.
            decoder = cast("av.VideoCodecContext", av.CodecContext.create(self._codec, "r"))
            decoder.options, decoder.thread_count = AS_DISPLAYED.get(self._codec, {}), 1
            try:
                frame, *_ = decoder.decode(av.Packet(file.read_bytes()))
            except (av.FFmpegError, OSError, ValueError):
                unread.append(file.name)
            else:
                yield (number - self.files[0][0]) / self.rate, frame
        if len(unread) == len(self.files):
            raise PuppetError(f"{self.path}: none of its {len(unread)} pictures can be read")
        if unread:
            more = f" and {len(unread) - 1} more" if len(unread) > 1 else ""
            self.warning = printable(f"{self.path}: {unread[0]}{more} could not be read, and left a gap")
