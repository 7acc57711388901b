"""Finding a figure's markers unaided: render it, find the landmarks, and cast them back onto it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import cv2
import numpy as np

from ..support.arrays import Floats
from ..support.errors import PuppetError
from ..support.geometry import MIRROR
from ..tracking.eyes.reader import HEIGHT, RESOLUTION, WIDTH, normalised, patch_to_image
from ..tracking.finding.crops import Square
from ..tracking.finding.search import Landmarker
from ..tracking.hybrid.networks import EyeNetwork, LandmarkNetwork
from .markers import EYE_MARKERS, LANDMARKS, SIDES, TWINS, FaceSpace, check_order, row, space_of
from .mesh import SEAM, Mesh, welding
from .model import Figure, NoFaceError
from .pieces import skin_island
from .portrait import opaque
from .raster import Grid, rasterise
from .search import AXES, DIRECTIONS, candidates
from .symmetry import is_symmetric, squared
from .views import FigureView, Guise, average_face, fitted_space

CLOSE_UP = Grid.around(np.array([0, -0.5]), 4.4, 4.4, 320)  # in face space
CREASE = 0.06
FACE_SQUARE = Square(159.5, 159.5, 300)
MIN_PRESENCE = 12.0  # a face gets about 25, and up to 8 when it is upside down
MAX_MISFIT = 0.11  # between the cast landmarks and the average face's, in face space
EYE_DISTANCE, SHUT_EYE = 6.3, 0.18  # centimetres
NARROW_EYE = 0.27  # of its width
MAX_TRIES = 40  # of things that the detector takes for a face


def find_markers(figure: Figure, progress: Callable[[float], None]) -> Floats:
    def report(number: int, fraction: float) -> None:
        progress(1 - (1 - fraction / 2) / 2**number)

    landmarker = LandmarkNetwork()
    for number, (guise, directions) in enumerate(_guises(figure)):
        for rough in islice(candidates(guise, directions, landmarker, partial(report, number)), MAX_TRIES):
            space = _confirmed(guise, rough, landmarker)
            if space and (markers := _markers(guise, space, landmarker)) is not None:
                return markers
    raise NoFaceError("No face was found")


def _guises(figure: Figure) -> Iterator[tuple[Guise, Sequence[tuple[int, ...]]]]:
    """Each with the sides to look at it from."""
    mesh = Mesh(figure.points.astype(float), figure.triangles)
    painted = clay = Guise(mesh, np.arange(len(mesh.triangles)))
    if figure.paintwork:
        painted = replace(clay, paintwork=figure.paintwork).only(opaque(figure.paintwork))
    if figure.head_box is not None:
        low, high = figure.head_box
        yield painted.near(((mesh.points >= low) & (mesh.points <= high)).all(axis=1)), AXES
    yield painted, DIRECTIONS
    if figure.paintwork:  # which may be war paint or fur
        yield clay, AXES
    whole = mesh.welded(welding(mesh.points, mesh.triangles, 1e-6 * float(np.ptp(mesh.points))))
    islands = whole.islands[whole.triangles[:, 0]]
    if not (largest := islands == np.bincount(islands).argmax()).all():  # without hair or a helmet
        yield clay.only(largest), AXES


def _around_face(guise: Guise, space: FaceSpace) -> Guise:
    return guise.near((np.abs(space.enter(guise.mesh.points) - (0, -0.5, -1)) < (3, 3, 2.2)).all(axis=1))


def _confirmed(guise: Guise, space: FaceSpace, landmarker: Landmarker) -> FaceSpace | None:
    """Look at it closely and from the front. What only looked like a face has not the relief of one."""
    average = average_face()
    for least in (0, 0, MIN_PRESENCE):
        view = _around_face(guise, space).view(space, CLOSE_UP, CREASE)
        landmarks = landmarker.settle(view.picture, FACE_SQUARE)
        cast = view.cast(landmarks)[average.landmarks]
        used = np.isfinite(cast[:, 2]) & average.is_central
        if landmarks.presence < least or used.sum() < 0.6 * average.is_central.sum():
            return None
        space, misfit = fitted_space(average.points[used], space.leave(cast[used]))
    return squared(space, guise.mesh.points) if misfit < MAX_MISFIT else None


def _markers(guise: Guise, space: FaceSpace, landmarker: Landmarker) -> Floats | None:
    """From a picture without the hair and the glasses that are in the way."""
    points, triangles, average = space.enter(guise.mesh.points), guise.mesh.triangles, average_face()
    whole = Mesh(points, triangles).welded(welding(points, triangles, SEAM))
    on_skin = whole.islands[whole.triangles[:, 0]] == skin_island(whole, average.points[average.is_central])
    middles = points[triangles].mean(axis=1)
    front = triangles[on_skin & (middles[:, 2] > -0.7)]  # an eye's hole may show the back of the head
    bare = rasterise(points, front, CLOSE_UP).outer_depth(0.3)
    unhidden = _around_face(guise, space).only(on_skin | (middles[:, 2] < bare[CLOSE_UP.cells(middles)] + 0.1))
    view, squares = (
        unhidden.view(space, CLOSE_UP, CREASE),
        (replace(FACE_SQUARE, side=side) for side in (270, 300, 330)),
    )
    markers = np.mean([view.cast(landmarker.settle(view.picture, each)) for each in squares], axis=0)[LANDMARKS]
    for side in (side for side in SIDES if _is_shut(view, markers, side)):
        markers[row("lid_upper", side)] = markers[row("lid_lower", side)]
    markers[:, 2] = bare[CLOSE_UP.cells(markers)]
    if is_symmetric(points[np.unique(front)]):
        markers = (markers + markers[TWINS] * MIRROR) / 2
    markers = space.leave(markers)
    try:
        check_order(space_of(markers).enter(markers))
    except PuppetError:
        return None
    return markers


def _is_shut(view: FigureView, markers: Floats, side: str) -> bool:
    """Both networks must say so. The landmarks never quite meet, and to the eye network a blank eye looks shut."""
    inner, outer, upper, lower = (markers[row(name, side), :2] for name in EYE_MARKERS)
    if upper[1] - lower[1] > NARROW_EYE * abs(outer[0] - inner[0]):
        return False
    centimetre = 1 / (EYE_DISTANCE * view.raster.grid.pixel)
    axes = np.array([view.raster.grid.to_pixels((inner + outer) / 2), (-SIDES[side] * centimetre, 0), (0, centimetre)])
    affine, grey = patch_to_image(axes, (WIDTH, HEIGHT), RESOLUTION), cv2.cvtColor(view.picture, cv2.COLOR_BGR2GRAY)
    patch = cv2.warpAffine(grey, affine, (WIDTH, HEIGHT), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return bool(EyeNetwork()(normalised(patch.astype(np.float32))[None])[0, 0] < SHUT_EYE)
