"""The plane between a face's two sides, which its vertices know better than its landmarks."""

import numpy as np
from scipy.spatial import KDTree

from ..support.arrays import Floats
from ..support.geometry import MIRROR
from .markers import FaceSpace


def squared(space: FaceSpace, points: Floats) -> FaceSpace:
    """Turned and moved until the face is most like its mirror image."""
    points = _on_face(space.enter(points))
    if len(points) < 50:
        return space
    tree, sample = KDTree(points), points[:: len(points) // 1500 + 1]
    normal, offset = np.array([1.0, 0, 0]), 0.0
    for _ in range(40):
        distances, twins = tree.query(sample - 2 * np.outer(sample @ normal - offset, normal))
        own, other = (each[distances <= np.quantile(distances, 0.8)] for each in (sample, points[twins]))
        apart, middles = own - other, (own + other) / 2
        spread = 2 * (middles - middles.mean(axis=0))
        normal = np.linalg.eigh(apart.T @ apart - spread.T @ spread)[1][:, -1]
        normal *= np.sign(normal[0])
        offset = float(middles.mean(axis=0) @ normal)
    forward = np.cross(normal, (0, 1, 0)) / np.hypot(normal[0], normal[2])
    axes = np.array([normal, np.cross(forward, normal), forward])
    return FaceSpace(axes @ space.axes, space.leave(offset * normal), space.unit)


def _on_face(points: Floats) -> Floats:
    return points.compress(np.linalg.norm(points - (0, -0.5, 0), axis=1) < 1.4, axis=0)


def is_symmetric(points: Floats) -> bool:
    face = _on_face(points)
    return len(face) > 0 and bool(np.median(KDTree(face).query(face[:: len(face) // 1500 + 1] * MIRROR)[0]) < 0.004)
