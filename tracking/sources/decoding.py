"""Opening a file with PyAV, and turning its frames into the pictures that a player would show."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import cv2
import numpy as np
from av.container import InputContainer

from ...support.arrays import Image
from ...support.environment import MAX_FRAME_PIXELS, MAX_FRAME_SIDE
from ...support.errors import PuppetError

MOST_STRETCH = 4.0  # of a pixel
TEXT_CODECS = {"ansi"}  # FFmpeg plays a text file as a scrolling terminal
NO_OTHER_FILES = {"protocol_whitelist": "none"}  # a playlist in disguise could name any file or address


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """The file, and its stream of pictures."""
    try:
        file = path.open("rb", buffering=0)
    except OSError as error:
        raise PuppetError(f"{path}: cannot be read: {error.strerror}") from error
    file.name = f"clip{path.suffix}"  # in the true name FFmpeg might see a pattern
    no_video = PuppetError(f"{path}: is not a video, or is damaged")
    with file:
        try:
            container = av.open(file, "r", container_options=NO_OTHER_FILES, metadata_errors="replace")
        except (av.FFmpegError, OSError) as error:
            raise no_video from error
        with container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream) or stream.disposition & stream.disposition.attached_pic:
                raise no_video
            if stream.codec_context is None:
                raise PuppetError(f"{path}: its codec is not supported; save it as H.264")
            if stream.codec_context.name in TEXT_CODECS:
                raise no_video
            stream.codec_context.thread_count = 1
            yield container, stream


class Display:
    """Gives a stream's frames as BGR pictures with square pixels, turned and mirrored as the first one asks."""

    def __init__(self, path: Path, stream: av.VideoStream) -> None:
        self._path = path
        self._converter: tuple[tuple[int, int, str], av.filter.Graph] | None = None  # and the layout that it takes
        self.turn: list[list[int]] | None = None
        self.aspect = 1.0  # the width over the height of the last picture
        aspect = float(stream.sample_aspect_ratio or 1)
        self._stretch = (max(aspect, 1), max(1 / aspect, 1))
        if not 1.005 < max(self._stretch) <= MOST_STRETCH:
            self._stretch = (1, 1)
        self._square_size(stream.codec_context.width, stream.codec_context.height)

    def picture(self, frame: av.VideoFrame) -> Image:
        layout = frame.width, frame.height, frame.format.name  # which may change within the file
        if self._converter is None or self._converter[0] != layout:
            self._converter = layout, _to_bgr(frame, *self._square_size(frame.width, frame.height))
        self._converter[1].vpush(frame)
        picture = self._converter[1].vpull().to_ndarray()
        if self.turn is None:
            self.turn = _display_matrix(frame)
        (a, b), (c, d) = self.turn
        if abs(b) > abs(a):
            picture, a, d = cast("Image", cv2.transpose(picture)), c, b
        if a < 0 or d < 0:
            picture = cast("Image", cv2.flip(picture, -1 if a < 0 and d < 0 else int(a < 0)))
        self.aspect = picture.shape[1] / len(picture)
        return np.ascontiguousarray(picture, np.uint8)

    def _square_size(self, stored_width: int, stored_height: int) -> tuple[int, int]:
        width, height = round(stored_width * self._stretch[0]), round(stored_height * self._stretch[1])
        if width * height > MAX_FRAME_PIXELS or max(width, height) > MAX_FRAME_SIDE:
            limit = f"{MAX_FRAME_PIXELS // 10**6} megapixels and {MAX_FRAME_SIDE:,} pixels a side"
            raise PuppetError(f"{self._path}: its frames of {width} x {height} are past the limit of {limit}")
        return width, height


def _to_bgr(like: av.VideoFrame, width: int, height: int) -> av.filter.Graph:
    """Filters reuse their buffers. `reformat` takes new memory for each frame, which adds half to its cost."""
    graph = av.filter.Graph()
    source = graph.add_buffer(width=like.width, height=like.height, format=like.format, time_base=Fraction(1))
    scale = graph.add("scale", f"{width}:{height}:flags=bicubic:threads=1")
    graph.link_nodes(source, scale, graph.add("format", "bgr24"), graph.add("buffersink")).configure()
    return graph


def _display_matrix(frame: av.VideoFrame) -> list[list[int]]:
    """[[a, b], [c, d]]: the stored pixel (x, y) is shown at (a x + c y, b x + d y)."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    turn = (
        np.eye(2, dtype=int) if matrix is None else np.frombuffer(cast("bytes", matrix), np.int32).reshape(3, 3)[:2, :2]
    )
    return cast("list[list[int]]", turn.tolist())
