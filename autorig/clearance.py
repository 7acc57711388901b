"""Keeping skin in front of what lies under it: lids over eyeballs, and lips over teeth."""

import numpy as np
from scipy import ndimage

from ..support.arrays import Floats
from .raster import Raster


def forward_push(points: Floats, offsets: Floats, under: Raster, clearance: float) -> Floats:
    """(..., vertices) what (..., vertices, 3) offsets lack in Z. No vertex is asked for more room than it had."""
    depth = ndimage.gaussian_filter(under.filled_depth(), 1.5)
    cover = ndimage.gaussian_filter(ndimage.binary_dilation(under.hit, iterations=3).astype(float), 3)

    def sampled(picture: Floats, places: Floats, mode: str) -> Floats:
        pixels = np.moveaxis(under.grid.to_pixels(places)[..., ::-1], -1, 0)
        return np.asarray(ndimage.map_coordinates(picture, pixels, order=1, mode=mode))

    moved = points + offsets
    room = points[:, 2] - sampled(depth, points, "nearest")
    lacking = sampled(depth, moved, "nearest") + np.minimum(room, clearance) - moved[..., 2]
    return np.asarray(lacking.clip(0) * sampled(cover, moved, "constant") * (room > -2 * clearance))
