"""Small sums on points and weights, for meshes on either side of the worker."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats

MIRROR = np.array([-1.0, 1.0, 1.0])


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def ramp(values: Floats, zero: float, one: float) -> Floats:
    """A smooth step from 0 to 1 as the values go from `zero` to `one`."""
    t = np.clip((values - zero) / (one - zero), 0, 1)
    return np.asarray(t * t * (3 - 2 * t))


def transformed(matrix: ArrayLike, points: Floats) -> Floats:
    """(..., 3) points, by a (4, 4) matrix."""
    array = np.asarray(matrix)
    return np.asarray(points @ array[:3, :3].T + array[:3, 3])
