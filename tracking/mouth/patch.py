"""The mouth network's picture of the lower face, and the meaning of its outputs.

The picture lies in a plane of the head, so it undoes most of a turn. Lengths in it are those of the reference head.
"""

import cv2
import numpy as np

from ...support.arrays import Floats, Image
from ..model.unit_channels import SEALED_JAW

SIZE = 80
RESOLUTION = 8.0  # pixels to a centimetre
EYE_SPAN = 8.92  # centimetres between the outer corners of the reference head's eyes
NOSE_TIP = 1
FROM_NOSE_TIP = np.array([0.0, -3.2, -1.7])  # to the picture's middle

LANDMARKS = (
    *(61, 291, 13, 14, 78, 308, 81, 311, 178, 402),  # the corners, and the lips' inner edges
    *(0, 17, 39, 269, 181, 405, 40, 270, 91, 321),  # their outer edges
    *(1, 2, 98, 327, 64, 294, 152, 176, 400),  # the nose and the chin
)
RIGHT_CORNER, LEFT_CORNER = range(2)
_SIDED = "mouthSmile mouthFrown mouthUpperUp mouthLowerDown mouthStretch mouthPress mouthDimple mouth jaw noseSneer"
UNITS = (
    *(stem + side for stem in _SIDED.split() for side in ("Left", "Right")),
    *("jawOpen", SEALED_JAW, "jawForward", "cheekPuff", "mouthPucker", "mouthFunnel"),
    *("mouthRollUpper", "mouthRollLower", "mouthShrugUpper", "mouthShrugLower"),
)
# The outputs: the landmarks and the gap between the lips in centimetres, the units, and the error that it expects.
POINTS = slice(0, 2 * len(LANDMARKS))
AMOUNTS = slice(POINTS.stop, POINTS.stop + len(UNITS))
GAP, ERROR, OUTPUTS = range(AMOUNTS.stop, AMOUNTS.stop + 3)


def to_pixels(axes: Floats, size: int, resolution: float) -> Floats:
    """The (2, 3) affine map from a square picture's pixels to the frame's.

    `axes` are the pixels of its middle, and of a centimetre along the head's X and Y from there.
    """
    linear = axes[1:].T * [1, -1] / resolution
    return np.column_stack([linear, axes[0] - linear.sum(axis=1) * (size - 1) / 2])


def cut(frame: Image, axes: Floats, size: int = SIZE, resolution: float = RESOLUTION) -> Image:
    # Bilinear samples alias on a large face, so those are taken twice as densely and averaged.
    dense = 2 if np.abs(axes[1:]).max() > 2.5 * resolution else 1
    affine, flags = to_pixels(axes, dense * size, dense * resolution), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(frame, affine, (dense * size,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(patch if dense == 1 else cv2.resize(patch, (size, size), interpolation=cv2.INTER_AREA))


def normalised(patch: Image) -> Floats:
    """(3, SIZE, SIZE) the network's input."""
    means, deviations = (numbers.ravel().tolist() for numbers in cv2.meanStdDev(patch))
    return np.asarray(cv2.dnn.blobFromImage(patch, 3 / (sum(deviations) + 0.05 * sum(means) + 3), mean=means)[0])
