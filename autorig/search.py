"""Looking all round a figure, which may lie any way up, for what may be a face."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np

from ..support.arrays import Floats
from ..tracking.finding.crops import Square
from ..tracking.finding.search import Landmarker, Landmarks
from ..tracking.hybrid.networks import FaceDetector
from .markers import FaceSpace
from .raster import Grid
from .views import FigureView, Guise, average_face, fitted_space

SEARCH_PIXELS = 512
ZOOM, ENDS = 0.3, 6  # of the figure's size; and how many of its ends are looked at so closely
ROLLS = np.radians([0, 90, 180, 270, 45, 135, 225, 315])
# Where the camera stands. Blender's front comes first, and then that of a file whose Y is up.
DIRECTIONS = sorted(
    filter(any, product((0, 1, -1), (-1, 0, 1), (0, 1, -1))),
    key=lambda each: (np.count_nonzero(each), each != (0, -1, 0), each != (0, 0, 1)),
)
AXES = DIRECTIONS[:6]


def candidates(
    guise: Guise, directions: Sequence[tuple[int, ...]], landmarker: Landmarker, progress: Callable[[float], None]
) -> Iterator[FaceSpace]:
    """The likeliest first."""
    points = guise.mesh.points[np.unique(guise.mesh.triangles[guise.shown])]
    if not (len(points) and np.ptp(points, axis=0).any()):
        return
    centre, detector = (points.min(axis=0) + points.max(axis=0)) / 2, FaceDetector()
    size, ends = 2 * float(np.linalg.norm(points - centre, axis=1).max()), _ends(points, centre)

    @cache
    def view_from(direction: tuple[int, ...]) -> FigureView:
        space = FaceSpace(_looking_from(np.array(direction, float)), centre, size)
        return guise.view(space, Grid.around(np.zeros(2), 1, 1, SEARCH_PIXELS), 0.008)

    looks = [(each, zoomed) for zoomed in (False, True) for each in directions]
    looks.sort(key=lambda look: (look[0] != directions[0], np.count_nonzero(look[0]) > 1))
    for count, (direction, zoomed) in enumerate(looks):
        progress(count / len(looks))
        view = view_from(direction)
        middles = view.raster.grid.to_pixels(view.space.enter(ends if zoomed else centre[None]))
        for roll, (x, y) in product(ROLLS, middles):
            window = Square(x, y, SEARCH_PIXELS * (ZOOM if zoomed else 0.8), roll)
            for face in detector.detect(view.picture, window)[:2]:
                landmarks = landmarker.settle(view.picture, replace(face, angle=face.angle + roll))
                if landmarks.presence > 0 and (space := _guessed_space(view, landmarks)):
                    yield space


def _guessed_space(view: FigureView, landmarks: Landmarks) -> FaceSpace | None:
    """By the network's own depths, which serve even where the cast ones miss."""
    cast, guessed, average = view.cast(landmarks), -view.raster.grid.pixel * landmarks.points[:, 2], average_face()
    if (hit := np.isfinite(cast[:, 2])).mean() < 0.6:
        return None
    cast[:, 2] = guessed + np.median((cast[:, 2] - guessed)[hit])
    return fitted_space(average.points, view.space.leave(cast[average.landmarks]))[0]


def _looking_from(direction: Floats) -> Floats:
    forward = direction / np.linalg.norm(direction)
    across = np.cross((0, 1, 0) if abs(forward[2]) == 1 else (0, 0, 1), forward)
    across = across / np.linalg.norm(across)
    return np.array([across, np.cross(forward, across), forward])


def _ends(points: Floats, centre: Floats) -> Floats:
    """(ENDS, 3) the middles of what sticks out furthest: a head, hands, feet, a tail."""
    distances, ends = np.linalg.norm(points - centre, axis=1), []
    reach = ZOOM * distances.max()
    for _ in range(ENDS):
        from_tip = np.linalg.norm(points - points[distances.argmax()], axis=1)
        near = points[from_tip <= reach]
        ends.append((near.min(axis=0) + near.max(axis=0)) / 2)
        distances = np.minimum(distances, from_tip)
    return np.array(ends)
