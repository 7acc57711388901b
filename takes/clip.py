"""What a take remembers of the clip that it was tracked from."""

from dataclasses import dataclass
from typing import NamedTuple

from ..support.arrays import Floats, Image
from .take import Take


@dataclass(frozen=True)
class Clip:
    """A .blend stores these fields. The take's times are seconds from the clip's first picture."""

    path: str  # of the video, or of a sequence's first picture
    sequence_rate: float = 0.0  # 0 for a video
    first_number: int = 0  # of a sequence
    sound_delay: float | None = None  # seconds from the first picture to the first sound, if it has any
    aspect: float = 1.0  # its width over its height, as it is shown
    turn: tuple[int, ...] = (1, 0, 0, 1)  # a, b, c, d: the stored pixel (x, y) is shown at (a x + c y, b x + d y)
    face: int = 1  # the one that was tracked, counted from the picture's left
    faces: int = 1

    @property
    def crowd(self) -> str:
        """What the user must be told of other faces, if there are any."""
        return f"it shows {self.faces} faces, and number {self.face} from the left was used" if self.faces > 1 else ""


class TrackedClip(NamedTuple):
    take: Take
    centre: Floats | None = None  # the sample at the chosen neutral moment
    clip: Clip | None = None  # a take's own file has none
    warning: str = ""
    portraits: Image | None = None  # its faces side by side, with their numbers, if there are several
