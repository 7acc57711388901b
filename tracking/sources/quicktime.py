"""What the header of an MP4 or MOV file says of its picture, and OpenCV does not pass on."""

import struct
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

MOST_BOXES = 1000  # that are looked through at one level


class Track(NamedTuple):
    mirrored: bool = False  # OpenCV takes a mirror for a rotation, which stands the picture on its head
    seconds: float = 0.0  # after any trimming, which the count of frames ignores; 0 if unknown


def video_track(path: Path) -> Track:
    """The first one. Any other kind of file gets the defaults."""
    try:
        with path.open("rb") as file:
            movie = next(_boxes(file, range(path.stat().st_size), b"moov"))
            clock = _content(file, next(_boxes(file, movie, b"mvhd")))
            (ticks_a_second,) = struct.unpack_from(">20xI" if clock[0] else ">12xI", clock)
            for track in _boxes(file, movie, b"trak"):
                header = _content(file, next(_boxes(file, track, b"tkhd")))
                layout = ">28xq16x2i4x2i16xI" if header[0] else ">20xi16x2i4x2i16xI"
                ticks, a, b, c, d, width = struct.unpack_from(layout, header)
                if width:
                    in_fragments = any(_boxes(file, movie, b"mvex"))  # then the header times only the first
                    return Track(a * d < b * c, 0.0 if in_fragments else max(ticks, 0) / ticks_a_second)
    except (OSError, StopIteration, IndexError, ZeroDivisionError, struct.error):
        pass
    return Track()


def _boxes(file: BinaryIO, within: range, kind: bytes) -> Iterator[range]:
    """Where the contents of each box of that kind are."""
    return (place for found, place in islice(_walk(file, within), MOST_BOXES) if found == kind)


def _walk(file: BinaryIO, within: range) -> Iterator[tuple[bytes, range]]:
    start = within.start
    while start + 8 <= within.stop:
        file.seek(start)
        size, kind = struct.unpack(">I4s", file.read(8))
        if size == 1:
            (size,) = struct.unpack(">Q", file.read(8))
        end = min(start + size, within.stop) if size else within.stop
        yield kind, range(file.tell(), end)
        start = end


def _content(file: BinaryIO, place: range) -> bytes:
    file.seek(place.start)
    return file.read(min(len(place), 128))
