"""The picture of an eye that is measured."""

import cv2
import numpy as np

from ..arrays import Floats
from ..face.camera import Camera, Pose, project
from ..face.warp import FacePatch

WIDTH, HEIGHT = 40, 24
RESOLUTION = 8.0  # pixels to a centimetre
# Each eye is seen with its nose side to the right, so that one network serves both.
NOSEWARD = np.array([1.0, -1.0])  # along the head's X, for the right eye and the left


def eye_axes(corners: Floats, pose: Pose, camera: Camera) -> Floats:
    """(eyes, 3, 2) in pixels: the middle of each eye's corners, a centimetre noseward, and a centimetre down."""
    middles = corners.reshape(2, 2, 3).mean(axis=1)
    places = np.repeat(middles[:, None], 3, axis=1)
    places[:, 1, 0] += NOSEWARD
    places[:, 2, 1] -= 1
    axes = project(places.reshape(-1, 3), pose, camera).reshape(2, 3, 2)
    axes[:, 1:] -= axes[:, :1]
    return axes


def patch_to_image(axes: Floats, size: tuple[int, int], resolution: float) -> Floats:
    """The (2, 3) affine map from the pixels of a patch centred on one eye."""
    linear = axes[1:].T / resolution
    return np.column_stack([linear, axes[0] - linear @ (np.array(size) - 1) / 2])


def cut_eye(face: FacePatch, axes: Floats) -> Floats:
    affine = patch_to_image(np.vstack([face.local(axes[0]), axes[1:] / face.stride]), (WIDTH, HEIGHT), RESOLUTION)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(face.grey, affine, (WIDTH, HEIGHT), flags=flags, borderMode=cv2.BORDER_REPLICATE))


def normalised(patch: Floats) -> Floats:
    mean, deviation = (number.item() for number in cv2.meanStdDev(patch))
    return (patch - np.float32(mean)) / np.float32(deviation + 0.05 * mean + 1)
