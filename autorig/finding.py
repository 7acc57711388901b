"""Finding a face on a figure that may lie any way up: render it, find the landmarks, and cast them back onto it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice, product
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from ..support.arrays import Floats, Image, Ints
from ..support.errors import PuppetError
from ..tracking.eyes.reader import HEIGHT, RESOLUTION, WIDTH, normalised, patch_to_image
from ..tracking.finding.crops import Square
from ..tracking.finding.search import Landmarks
from ..tracking.fitting.registration import similarity
from ..tracking.hybrid.networks import EyeNetwork, FaceDetector, LandmarkNetwork
from ..tracking.model.trained import load_wireframe
from .markers import EYE_MARKERS, LANDMARKS, MIRROR, SIDES, TWINS, FaceSpace, check_order, eye_middle, row, space_of
from .mesh import SEAM, Mesh, welding
from .model import Figure, NoFaceError
from .pieces import skin_island
from .portrait import opaque, portrait
from .raster import Grid, Raster, rasterise

SEARCH_PIXELS = 512
CLOSE_UP = Grid.around(np.array([0, -0.5]), 4.4, 4.4, 320)  # in face space
FACE_SQUARE = Square(159.5, 159.5, 300)
MIN_PRESENCE = 12.0  # a face gets about 25, and up to 8 when it is upside down
MAX_MISFIT = 0.11  # between the cast landmarks and the average face's, in face space
EYE_DISTANCE, SHUT_EYE = 6.3, 0.18  # centimetres
NARROW_EYE = 0.27  # of its width
MAX_TRIES = 40  # of things that the detector takes for a face
ZOOM, ENDS = 0.3, 6  # of the figure's size; and how many of its ends are looked at so closely
ROLLS = np.radians([0, 90, 180, 270, 45, 135, 225, 315])
# Where the camera stands. Blender's front comes first, and then that of a file whose Y is up.
DIRECTIONS = sorted(
    filter(any, product((0, 1, -1), (-1, 0, 1), (0, 1, -1))),
    key=lambda each: (np.count_nonzero(each), each != (0, -1, 0), each != (0, 0, 1)),
)
AXES = DIRECTIONS[:6]


class _View(NamedTuple):
    space: FaceSpace
    raster: Raster
    picture: Image


def find_markers(figure: Figure, progress: Callable[[float], None]) -> Floats:
    for number, seen in enumerate(_guises(figure)):
        finder = _Finder(seen)
        for fraction, rough in islice(finder.candidates(AXES if number else DIRECTIONS), MAX_TRIES):
            progress(1 - (1 - fraction / 2) / 2**number)
            if (space := finder.confirmed(rough)) and (markers := finder.markers(space)) is not None:
                return markers
    raise NoFaceError("No face was found")


def _guises(figure: Figure) -> Iterator[Figure]:
    """As it is; in clay, since war paint or fur may hide a face; and its largest piece, with no hair or helmet."""
    yield figure
    if figure.paintwork:
        yield Figure(figure.points, figure.triangles)
    seam = 1e-6 * float(np.ptp(figure.points))
    whole = Mesh(figure.points, figure.triangles).welded(welding(figure.points, figure.triangles, seam))
    islands = whole.islands[whole.triangles[:, 0]]
    if not (largest := islands == np.bincount(islands).argmax()).all():
        yield Figure(figure.points, figure.triangles[largest])


class _Finder:
    def __init__(self, figure: Figure) -> None:
        self._mesh, self._paintwork = Mesh(figure.points.astype(float), figure.triangles), figure.paintwork
        clear = ~opaque(figure.paintwork) if figure.paintwork else np.zeros(len(figure.triangles), bool)
        self._shown = np.flatnonzero(~clear | clear.all())
        self._detector, self._landmarker = FaceDetector(), LandmarkNetwork()
        wireframe = load_wireframe()
        self._tied = wireframe.landmarks
        markers = np.zeros((468, 3))
        markers[self._tied] = wireframe.mean
        left, right = (eye_middle(markers[LANDMARKS], side) for side in SIDES)
        self._average = (wireframe.mean - (left + right) / 2) / np.linalg.norm(left - right)
        self._is_central = np.linalg.norm(self._average[:, :2] - (0, -0.5), axis=1) < 0.95  # and so faces the camera

    def candidates(self, directions: Sequence[tuple[int, ...]]) -> Iterator[tuple[float, FaceSpace]]:
        """The likeliest first, each after the share of the search that is done."""
        points = self._mesh.points[np.unique(self._mesh.triangles)]
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        size, ends = 2 * float(np.linalg.norm(points - centre, axis=1).max()), _ends(points, centre)
        if not size:
            return

        @cache
        def view_from(direction: tuple[int, ...]) -> _View:
            space = FaceSpace(_looking_from(np.array(direction, float)), centre, size)
            return self._view(space, Grid.around(np.zeros(2), 1, 1, SEARCH_PIXELS), self._shown, 0.008)

        looks = [(each, zoomed) for zoomed in (False, True) for each in directions]
        looks.sort(key=lambda look: (look[0] != directions[0], np.count_nonzero(look[0]) > 1))
        for count, (direction, zoomed) in enumerate(looks):
            view = view_from(direction)
            middles = view.raster.grid.to_pixels(view.space.enter(ends if zoomed else centre[None]))
            for roll, (x, y) in product(ROLLS, middles):
                window = Square(x, y, SEARCH_PIXELS * (ZOOM if zoomed else 0.8), roll)
                for face in self._detector.detect(view.picture, window)[:2]:
                    landmarks = self._landmarker.settle(view.picture, replace(face, angle=face.angle + roll))
                    if landmarks.presence > 0 and (space := self._guessed_space(view, landmarks)):
                        yield count / len(looks), space

    def confirmed(self, space: FaceSpace) -> FaceSpace | None:
        """Look at it closely and from the front. What only looked like a face has not the relief of one."""
        for is_last in (False, False, True):
            view = self._view(space, CLOSE_UP, self._near_face(space), 0.06)
            landmarks = self._landmarker.settle(view.picture, FACE_SQUARE)
            cast = self._cast(view, landmarks)[self._tied]
            used = np.isfinite(cast[:, 2]) & self._is_central
            if landmarks.presence < (MIN_PRESENCE if is_last else 0) or used.sum() < 0.6 * self._is_central.sum():
                return None
            space, misfit = _fitted(self._average[used], space.leave(cast[used]))
        return self._squared(space) if misfit < MAX_MISFIT else None

    def markers(self, space: FaceSpace) -> Floats | None:
        """From a picture without the hair and the glasses that are in the way."""
        points, shown = space.enter(self._mesh.points), self._near_face(space)
        numbers = welding(points, self._mesh.triangles, SEAM)
        whole = Mesh(points, self._mesh.triangles).welded(numbers)
        on_skin = whole.islands[whole.triangles[:, 0]] == skin_island(whole, self._average[self._is_central])
        is_front = whole.points[whole.triangles, 2].max(axis=1) > -0.7  # an eye's hole may show the back of the head
        bare = rasterise(whole.points, whole.triangles[on_skin & is_front], CLOSE_UP).outer_depth(0.3)
        middles = points[self._mesh.triangles[shown]].mean(axis=1)
        in_front = middles[:, 2] > bare[CLOSE_UP.cells(middles)] + 0.1
        view = self._view(space, CLOSE_UP, shown[on_skin[shown] | ~in_front], 0.06)
        squares = (replace(FACE_SQUARE, side=side) for side in (270, 300, 330))
        markers = np.mean([self._cast(view, self._landmarker.settle(view.picture, each)) for each in squares], axis=0)
        markers = markers[LANDMARKS]
        for side in (side for side in SIDES if _is_shut(view, markers, side)):
            markers[row("lid_upper", side)] = markers[row("lid_lower", side)]
        markers[:, 2] = bare[CLOSE_UP.cells(markers)]
        if _is_symmetric(whole.points[np.unique(whole.triangles[on_skin])]):
            markers = (markers + markers[TWINS] * MIRROR) / 2
        markers = space.leave(markers)
        try:
            check_order(space_of(markers).enter(markers))
        except PuppetError:
            return None
        return markers

    def _view(self, space: FaceSpace, grid: Grid, shown: Ints, crease: float) -> _View:
        raster = rasterise(space.enter(self._mesh.points), self._mesh.triangles[shown], grid)
        return _View(space, raster, portrait(raster, self._paintwork, shown, crease))

    def _near_face(self, space: FaceSpace) -> Ints:
        is_near = (np.abs(space.enter(self._mesh.points) - (0, -0.5, -1)) < (3, 3, 2.2)).all(axis=1)
        return self._shown.compress(is_near[self._mesh.triangles[self._shown]].any(axis=1))

    def _cast(self, view: _View, landmarks: Landmarks) -> Floats:
        flat = view.raster.grid.from_pixels(landmarks.points)
        return np.column_stack([flat, view.raster.depth_at(flat)])

    def _guessed_space(self, view: _View, landmarks: Landmarks) -> FaceSpace | None:
        """By the network's own depths, which serve even where the cast ones miss."""
        cast, guessed = self._cast(view, landmarks), -view.raster.grid.pixel * landmarks.points[:, 2]
        if (hit := np.isfinite(cast[:, 2])).mean() < 0.6:
            return None
        cast[:, 2] = guessed + np.median((cast[:, 2] - guessed)[hit])
        return _fitted(self._average, view.space.leave(cast[self._tied]))[0]

    def _squared(self, space: FaceSpace) -> FaceSpace:
        """Turned and moved until the face is most like its mirror image."""
        points = _on_face(space.enter(self._mesh.points))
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


def _is_shut(view: _View, markers: Floats, side: str) -> bool:
    """Both networks must say so. The landmarks never quite meet, and to the eye network a blank eye looks shut."""
    inner, outer, upper, lower = (markers[row(name, side), :2] for name in EYE_MARKERS)
    if upper[1] - lower[1] > NARROW_EYE * abs(outer[0] - inner[0]):
        return False
    centimetre = 1 / (EYE_DISTANCE * view.raster.grid.pixel)
    axes = np.array([view.raster.grid.to_pixels((inner + outer) / 2), (-SIDES[side] * centimetre, 0), (0, centimetre)])
    affine, grey = patch_to_image(axes, (WIDTH, HEIGHT), RESOLUTION), cv2.cvtColor(view.picture, cv2.COLOR_BGR2GRAY)
    patch = cv2.warpAffine(grey, affine, (WIDTH, HEIGHT), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return bool(EyeNetwork()(normalised(patch.astype(np.float32))[None])[0, 0] < SHUT_EYE)


def _on_face(points: Floats) -> Floats:
    return points.compress(np.linalg.norm(points - (0, -0.5, 0), axis=1) < 1.4, axis=0)


def _is_symmetric(points: Floats) -> bool:
    face = _on_face(points)
    return len(face) > 0 and bool(np.median(KDTree(face).query(face[:: len(face) // 1500 + 1] * MIRROR)[0]) < 0.004)


def _fitted(average: Floats, seen: Floats) -> tuple[FaceSpace, float]:
    """The space in which the points are most like the average face's, and by how much half of them miss it."""
    used = np.ones(len(seen), bool)
    for _ in range(3):
        turn, scale = similarity(average[used], seen[used])
        space = FaceSpace(turn.T, seen[used].mean(axis=0) - scale * turn @ average[used].mean(axis=0), scale)
        misses = np.linalg.norm(space.enter(seen) - average, axis=1)
        used = misses <= np.quantile(misses, 0.75)
    return space, float(np.median(misses))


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
