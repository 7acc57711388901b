"""A clip on disk, of either kind."""

from pathlib import Path

from . import FALLBACK_RATE
from .image_sequence import ImageSequence
from .numbered_files import sequence_files
from .video import Video

Footage = Video | ImageSequence


def open_footage(path: Path, sequence_rate: float = FALLBACK_RATE) -> Footage:
    """An image sequence has no rate of its own."""
    files = sequence_files(path)
    return ImageSequence(path, files, sequence_rate) if files else Video(path)
