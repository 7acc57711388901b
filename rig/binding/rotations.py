"""Runs of rotations, in the forms that Blender stores. Quaternions are (frames, 4), with w first."""

import math

import numpy as np
from mathutils import Euler, Quaternion, Vector

from ...support.arrays import Floats

# Multiplied by the outer product of two quaternions, flattened, this gives their product.
_PRODUCT = np.zeros((4, 4, 4))
_PRODUCT[0], _PRODUCT[:, 0] = np.eye(4), np.eye(4)
for _i, _j, _k in ((1, 2, 3), (2, 3, 1), (3, 1, 2)):
    _PRODUCT[_i, _i, 0], _PRODUCT[_i, _j, _k], _PRODUCT[_j, _i, _k] = -1, 1, -1


def multiply(first: Floats, second: Floats) -> Floats:
    product: Floats = (first[..., :, None] * second[..., None, :]).reshape(-1, 16) @ _PRODUCT.reshape(16, 4)
    return product


def from_vectors(vectors: Floats) -> Floats:
    """A rotation vector is the axis times the angle in radians."""
    if len(vectors) == 1:  # quicker, for a live pose
        return np.array([Quaternion(vectors[0].tolist())[:]])
    half = np.sqrt((vectors * vectors).sum(axis=1, keepdims=True)) / 2 + 1e-30
    return np.concatenate([np.cos(half), vectors * (np.sin(half) / half / 2)], axis=1)


def to_vectors(quaternions: Floats) -> Floats:
    sine = np.sqrt((quaternions[:, 1:] ** 2).sum(axis=1, keepdims=True)) + 1e-30
    vectors: Floats = quaternions[:, 1:] * (2 * np.arctan2(sine, quaternions[:, :1]) / sine)
    return vectors


def from_angles(degrees: Floats) -> Floats:
    """From a take's (frames, 3) pitch, yaw and roll."""
    half = np.radians(degrees.T) / 2
    (cp, cy, cr), (sp, sy, sr) = np.cos(half), np.sin(half)
    w, x = cy * cp * cr + sy * sp * sr, cy * sp * cr + sy * cp * sr
    return np.array([w, x, sy * cp * cr - cy * sp * sr, cy * cp * sr - sy * sp * cr]).T


def vector_of(degrees: list[float]) -> Vector:
    """The rotation vector of one pitch, yaw and roll."""
    return Euler([math.radians(angle) for angle in degrees], "ZXY").to_quaternion().to_exponential_map()


def rotate(quaternions: Floats, vector: Floats) -> Floats:
    """One vector, or one for each."""
    turned = multiply(multiply(quaternions, np.insert(vector, 0, 0.0, axis=-1)), quaternions * (1, -1, -1, -1))
    return turned[:, 1:]


def seen_through(quaternions: Floats, stretch: Floats) -> Floats:
    """The rotations that, once stretched by the (3, 3) matrix, point the nose and tilt the crown as these do."""
    inverse = np.linalg.inv(stretch)
    forward, up = (rotate(quaternions, stretch[:, axis]) @ inverse.T for axis in (2, 1))
    forward /= np.linalg.norm(forward, axis=1, keepdims=True)
    left = np.cross(up, forward)
    left /= np.linalg.norm(left, axis=1, keepdims=True)
    roll = np.arctan2(left[:, 1], np.cross(forward, left)[:, 1])
    pitch, yaw = np.arcsin(-forward[:, 1].clip(-1, 1)), np.arctan2(forward[:, 0], forward[:, 2])
    return from_angles(np.degrees(np.column_stack([pitch, yaw, roll])))


def in_mode(quaternions: Floats, mode: str) -> Floats:
    """As a bone of that rotation mode stores them, with no flip from one frame to the next."""
    if mode == "QUATERNION":
        return quaternions * _unflipping(quaternions) if len(quaternions) > 1 else quaternions
    return _axis_angle(quaternions) if mode == "AXIS_ANGLE" else _euler(quaternions, mode)


def _unflipping(vectors: Floats) -> Floats:
    signs: Floats = np.append(1.0, np.where((vectors[1:] * vectors[:-1]).sum(axis=1) < 0, -1, 1).cumprod())
    return signs[:, None]


def _axis_angle(quaternions: Floats) -> Floats:
    vectors = to_vectors(quaternions)
    angles = np.linalg.norm(vectors, axis=1)
    turned = np.flatnonzero(angles > 1e-9)
    if not len(turned):
        return np.tile([0.0, 0.0, 1.0, 0.0], (len(angles), 1))
    nearest = turned[np.searchsorted(turned, np.arange(len(angles))).clip(max=len(turned) - 1)]
    axes = vectors[nearest] / angles[nearest, None]
    signs = _unflipping(axes)
    return np.column_stack([np.unwrap(angles * signs[:, 0]), axes * signs])


def _euler(quaternions: Floats, order: str) -> Floats:
    axes = ["XYZ".index(letter) for letter in order]
    parity = 1 if order in "XYZXY" else -1
    w, (x, y, z) = quaternions[:, 0], quaternions[:, 1:][:, axes].T * parity
    first = np.arctan2(2 * (w * x + y * z), 1 - 2 * (x * x + y * y))
    last = np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))
    angles = np.array([first, np.arcsin((2 * (w * y - z * x)).clip(-1, 1)), last]).T
    if len(angles) > 1:
        # Each rotation has two sets of angles. Past a pole, the other set is the one that carries on.
        other = angles * (1, -1, 1) + np.pi
        crossings = np.cos(other[1:] - angles[:-1]).sum(axis=1) > np.cos(angles[1:] - angles[:-1]).sum(axis=1)
        angles = np.unwrap(np.where(np.append(0, crossings.cumsum())[:, None] % 2, other, angles), axis=0)
    ordered: Floats = angles[:, np.argsort(axes)] * parity
    return ordered
