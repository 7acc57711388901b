"""All that has been learned of one performer, as a value that needs no camera frame to be put back to use."""

from dataclasses import dataclass

from ...support.arrays import Floats
from ...support.npz import packed, unpacked
from ..fitting.reference import Appearance
from .neutral import Look


@dataclass(frozen=True)
class Profile:
    """It suits only the model that it was learned with. Its texture is a coarse picture of the face."""

    appearance: Appearance  # their shape, depth and texture
    depth_certainty: Floats
    neutral: Look
    resting_eyes: Floats  # (samples, 2, 4)
    calibrated: bool  # the user chose the neutral face, and no better one is looked for
    unit_names: tuple[str, ...] = ()  # of the fit in its appearance

    def to_bytes(self) -> bytes:
        return packed(self)

    @classmethod
    def from_bytes(cls, payload: bytes) -> "Profile":
        return unpacked(cls, payload)
