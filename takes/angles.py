"""A take's angles and their matrix: R = Ry(yaw) Rx(pitch) Rz(roll). Blender loads this, so it does without scipy."""

import math

import numpy as np

from ..support.arrays import Floats


def rotation_of(angles: Floats) -> Floats:
    """From (pitch, yaw, roll) in degrees."""
    radians = [math.radians(angle) for angle in angles.tolist()]
    (cp, cy, cr), (sp, sy, sr) = map(math.cos, radians), map(math.sin, radians)
    return np.array(
        [
            [cy * cr + sy * sp * sr, sy * sp * cr - cy * sr, sy * cp],
            [cp * sr, cp * cr, -sp],
            [cy * sp * sr - sy * cr, sy * sr + cy * sp * cr, cy * cp],
        ]
    )


def quaternion_of(angles: Floats) -> tuple[float, float, float, float]:
    """x, y, z and w, from (pitch, yaw, roll) in degrees."""
    halves = [math.radians(angle) / 2 for angle in angles.tolist()]
    (cp, cy, cr), (sp, sy, sr) = map(math.cos, halves), map(math.sin, halves)
    return (
        cy * sp * cr + sy * cp * sr,
        sy * cp * cr - cy * sp * sr,
        cy * cp * sr - sy * sp * cr,
        cy * cp * cr + sy * sp * sr,
    )


def rotation_of_quaternion(x: float, y: float, z: float, w: float) -> Floats:
    """It need not be of unit length."""
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    rotation: Floats = np.eye(3) + 2 * (w * cross + cross @ cross) / (x * x + y * y + z * z + w * w)
    return rotation


def angles_of(rotation: Floats) -> tuple[float, float, float]:
    """Pitch, yaw and roll in degrees."""
    top, middle, bottom = rotation.tolist()
    pitch = math.atan2(-middle[2], math.hypot(middle[0], middle[1]))
    yaw, roll = math.atan2(top[2], bottom[2]), math.atan2(middle[0], middle[1])
    return math.degrees(pitch), math.degrees(yaw), math.degrees(roll)
