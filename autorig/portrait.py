"""A picture of a figure that the networks will take for a photograph."""

import cv2
import numpy as np

from ..support.arrays import Bools, Floats, Image, Ints
from .model import Paintwork
from .raster import Raster

CLAY, BACKDROP = np.array([222.0, 178, 155]), 70
LIGHT = np.array([0, 0.45, 0.89])  # from straight above the camera, so that neither side is favoured
INSIDE_TRIANGLE = np.array([[2, 2, 2], [4, 1, 1], [1, 4, 1], [1, 1, 4]]) / 6


def portrait(raster: Raster, paintwork: Paintwork | None, numbers: Ints, crease: float) -> Image:
    """BGR. `numbers` are the raster's triangles' in the paintwork. Hollows as wide as `crease` are shaded."""
    hit = raster.hit
    picture = np.full((*hit.shape, 3), BACKDROP, np.uint8)
    if not hit.any():
        return picture
    depth = np.where(hit, raster.depth, raster.depth[hit].min()).astype(np.float32) / raster.grid.pixel
    down, across = np.gradient(cv2.GaussianBlur(depth, (0, 0), 0.8))
    lit = (LIGHT[1] * down + LIGHT[2]) / np.sqrt(1 + across**2 + down**2)
    # With no paint, the dark of the nostrils, the lips' line and the eyes' rims is all that marks them.
    reach = max(crease / raster.grid.pixel, 1)
    sunk = (cv2.GaussianBlur(depth, (0, 0), reach) - depth).clip(0) / reach
    shade = (0.35 + 0.65 * lit.clip(0)) / (1 + 2 * sunk)
    colours = CLAY
    if paintwork:
        colours = _colours(paintwork, numbers[raster.triangle[hit]], raster.weights[hit])[:, :3]
        shade = np.sqrt(shade)
    picture[hit] = (colours * shade[hit, None])[:, ::-1]
    return picture


def opaque(paintwork: Paintwork) -> Bools:
    """(triangles,) false for lenses, corneas and the thinner cards of hair."""
    every = np.arange(len(paintwork.texture_of))
    if (paintwork.textures[..., 3] == 255).all():
        return paintwork.colours[:, 0, 3] > 127
    alphas = [_colours(paintwork, every, np.tile(weights, (len(every), 1)))[:, 3] for weights in INSIDE_TRIANGLE]
    return np.asarray(np.mean(alphas, axis=0) > 127)


def _colours(paintwork: Paintwork, triangles: Ints, weights: Floats) -> Floats:
    colours = np.einsum("pc,pck->pk", weights, paintwork.colours[triangles])
    textured = np.flatnonzero(paintwork.texture_of[triangles] >= 0)
    side = paintwork.textures.shape[1]
    uvs = np.einsum("pc,pck->pk", weights[textured], paintwork.uvs[triangles[textured]])
    columns, rows = np.floor(np.nan_to_num(uvs) * side).astype(int).T % side
    colours[textured] = paintwork.textures[paintwork.texture_of[triangles[textured]], rows, columns]
    return np.asarray(colours)
