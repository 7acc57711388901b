"""The dozen markers that say where a face's features are, and the space that they give it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..support.arrays import Floats
from ..support.errors import PuppetError
from ..support.geometry import unit

SIDES = {"Left": 1, "Right": -1}  # the sign of X


class Marker(NamedTuple):
    name: str
    label: str
    place: tuple[float, float, float]  # on an average face, in face space; of the left one of a pair
    landmarks: tuple[int, ...]  # the network's: one, or the left and the right


MARKERS = (
    Marker("brow_inner", "Inner Brow", (0.19, 0.23, 0.23), (285, 55)),
    Marker("brow_outer", "Outer Brow", (0.83, 0.32, -0.02), (293, 63)),
    Marker("eye_inner", "Inner Corner", (0.28, -0.01, 0.05), (362, 133)),
    Marker("eye_outer", "Outer Corner", (0.72, 0.01, -0.05), (263, 33)),
    Marker("lid_upper", "Upper Lid", (0.5, 0.09, 0.1), (386, 159)),
    Marker("lid_lower", "Lower Lid", (0.5, -0.07, 0.08), (374, 145)),
    Marker("nose", "Nose Tip", (0.0, -0.48, 0.62), (4,)),
    Marker("lip_upper", "Top of Lips", (0.0, -0.94, 0.44), (0,)),
    Marker("lip_line", "Between Lips", (0.0, -1.06, 0.38), (13,)),
    Marker("lip_lower", "Bottom of Lips", (0.0, -1.21, 0.4), (17,)),
    Marker("mouth_corner", "Mouth Corner", (0.39, -1.08, 0.19), (291, 61)),
    Marker("chin", "Chin", (0.0, -1.6, 0.29), (199,)),
)


def _sided(marker: Marker) -> list[tuple[str, Floats]]:
    if len(marker.landmarks) == 1:
        return [(marker.name, np.array(marker.place))]
    return [(f"{marker.name}.{side[0]}", np.array(marker.place) * (sign, 1, 1)) for side, sign in SIDES.items()]


# The rows of an array of markers, in which a pair has two.
POINTS = tuple(name for marker in MARKERS for name, _ in _sided(marker))
LABELS = tuple(marker.label for marker in MARKERS for _ in marker.landmarks)
LANDMARKS = [landmark for marker in MARKERS for landmark in marker.landmarks]
AVERAGE = np.array([place for marker in MARKERS for _, place in _sided(marker)])
EYE_MARKERS = ("eye_inner", "eye_outer", "lid_upper", "lid_lower")
TWINS = [POINTS.index(name.translate(str.maketrans("LR", "RL"))) for name in POINTS]


def row(name: str, side: str = "") -> int:
    return POINTS.index(f"{name}.{side[0]}" if side else name)


def eye_middle(markers: Floats, side: str) -> Floats:
    return np.asarray(markers[[row("eye_inner", side), row("eye_outer", side)]].mean(axis=0))


@dataclass(frozen=True)
class FaceSpace:
    axes: Floats  # (3, 3) its X, Y and Z as rows
    origin: Floats
    unit: float

    def enter(self, points: Floats) -> Floats:
        return np.asarray((points - self.origin) @ self.axes.T / self.unit)

    def leave(self, points: Floats) -> Floats:
        return self.offsets(points) + self.origin

    def offsets(self, vectors: Floats) -> Floats:
        return np.asarray(vectors @ (self.axes * self.unit))


SQUARE_SIDEWAYS, SQUARE_UPWARD = np.cos(np.radians([4, 25]))


def space_of(markers: Floats) -> FaceSpace:
    """A face that is nearly square with the axes was modelled so, whatever the slope of its profile."""
    left, right = (eye_middle(markers, side) for side in SIDES)
    across, centred = AVERAGE[:, 0] @ markers, markers - markers.mean(axis=0)
    upward = (AVERAGE[:, 1] - AVERAGE[:, 1].mean()) @ centred
    if not np.linalg.norm(np.cross(across, upward)) > 0 or not (spacing := float(np.linalg.norm(left - right))) > 0:
        raise PuppetError("The markers lie on one another. Drag each to its place on the face")
    across = unit(across)
    forward = unit(np.cross(across, upward))
    up = np.cross(forward, across)
    # The average face's markers lean, too.
    height, depth = (AVERAGE - AVERAGE.mean(axis=0)).T[1:]
    lean = np.arctan2(height @ depth, height @ height)
    up = np.cos(lean) * up - np.sin(lean) * forward
    if np.abs(across).max() > SQUARE_SIDEWAYS and np.abs(up).max() > SQUARE_UPWARD:
        across, up = np.round(across), np.round(up)
    return FaceSpace(np.array([across, up, np.cross(across, up)]), (left + right) / 2, spacing)


# Each marker must lie beyond the one before it: upward, or outward from the nose.
_UPWARD = (
    ("chin", "lip_lower", "lip_line", "lip_upper", "nose"),
    ("mouth_corner", "lid_lower", "brow_inner"),
)
_OUTWARD = (("eye_inner", "lid_upper", "eye_outer"), ("lip_upper", "mouth_corner"), ("brow_inner", "brow_outer"))


MIN_APART = 0.02  # sideways, in face space
MAX_REACH = 8.0


def check_order(markers: Floats) -> None:
    """Of markers in face space."""
    if (reaches := np.linalg.norm(markers, axis=1)).max() > MAX_REACH:
        raise PuppetError(f"The marker {LABELS[reaches.argmax()]} is too far from the eyes")
    for side, sign in SIDES.items():
        rules = ((_UPWARD, (0, 1, 0), 0, "above"), (_OUTWARD, (sign, 0, 0), MIN_APART, "further out than"))
        for chains, direction, least, word in rules:
            for chain in chains:
                rows = [row(name) if name in POINTS else row(name, side) for name in chain]
                if len(wrong := np.flatnonzero(np.diff(markers[rows] @ direction) <= least)):
                    first, second = (LABELS[each] for each in rows[wrong[0] : wrong[0] + 2])
                    raise PuppetError(f"The marker {second} must be {word} {first}")
