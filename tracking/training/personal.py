"""Learning one performer from a capture: their face at rest, its depth, and how each expression moves and marks it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...support.arrays import Bools, Floats
from ..fitting.active_model import ActiveModel, Match
from ..fitting.depth import DepthEstimator
from ..fitting.least_squares import Fit
from ..fitting.reference import FaceModel, ReferenceFace
from ..fitting.registration import register
from ..hybrid.networks import MouthNetwork
from ..model import anatomy
from ..model.camera import Camera, lift, pixels_per_centimetre
from ..model.gradient import analytic_gradient
from ..model.trained import PersonalTraits
from ..model.unit_channels import unit_gaps
from ..model.warp import Warp, soft_patch
from ..model.wireframe import Wireframe, deform
from ..mouth.reader import MouthReader
from ..performer.neutral import NeutralFaces
from .prompt_check import LEAST_AMOUNT, neighbours
from .prompts import EXPRESSIONS, FILE_NAME, NEUTRAL, PROMPTS, read_capture
from .registering import RegisteredPhoto
from .unit_meanings import units_within

DEPTH_ROUNDS = 4
SHAPE_SPREAD = 0.3  # the share of people's differences in shape that is left for error in the landmarks
MOST_CHANGE = 2.5  # times a unit's own size, beyond which the performer made another expression
DELIBERATE = (0.7, 1.0)  # what an expression that is made on request should read
MOST_GAIN = 2.0  # toward that
PARTS_THE_LIPS = 10.0  # millimetres
TRUST = 0.7  # in a change of texture, which was seen in one light only

Photos = dict[str, list[RegisteredPhoto]]  # by prompt


class PhotoFitter:
    """The Active Model at work on a performer's photos, before there is a model of them.

    Its reference is the neutral photos, and its gradient matrix comes straight from eq. 11.
    """

    def __init__(self, wireframe: Wireframe, neutrals: Sequence[RegisteredPhoto], field_of_view: float) -> None:
        warp, first = Warp(wireframe), neutrals[0]
        movements = warp.at_pixels(wireframe.movements(wireframe.mean))
        mouth = MouthReader(wireframe, MouthNetwork())
        self.face = FaceModel(wireframe, warp, lambda slope: (slope, analytic_gradient(slope, movements)), mouth=mouth)
        self._model, self._field_of_view = ActiveModel(wireframe, warp), field_of_view
        seen = register(wireframe, first.points, self._camera(first), ())
        self.reference = ReferenceFace.seen_in(self.face, seen, first.image, self._camera(first))
        for photo in neutrals[1:]:
            match = self.match(photo)
            vertices = self.reference.vertices(match.fit)
            lifted = lift(photo.points[:, :2], vertices, match.fit.pose, self._camera(photo))
            self.reference.absorb(match.texture, match.mouth, match.fit.units)
            self.reference.absorb_offsets(lifted - vertices)

    def _camera(self, photo: RegisteredPhoto) -> Camera:
        return Camera.for_image(photo.image.shape, self._field_of_view)

    def landmarks(self, photo: RegisteredPhoto) -> Floats:
        return self.face.wireframe.as_landmarks(photo.points[self.face.wireframe.tied])

    def match(self, photo: RegisteredPhoto) -> Match:
        return self._model.first_match(self.reference, photo.image, self.landmarks(photo), self._camera(photo))

    def residue(self, photo: RegisteredPhoto, fit: Fit) -> Floats:
        camera = self._camera(photo)
        patch = soft_patch(photo.image, photo.points[:, :2], pixels_per_centimetre(fit.pose, camera))
        return self.reference.texture_at(fit, patch, camera) - self.reference.texture


@dataclass(frozen=True)
class PromptedPhotos:
    field_of_view: float
    paths: dict[str, list[Path]]  # by prompt


def capture_folders(photos: Collection[Path]) -> list[Path]:
    return [folder for folder in {photo.parent for photo in photos} if (folder / FILE_NAME).exists()]


def find_capture(photos: Collection[Path]) -> PromptedPhotos | None:
    """The capture among the photos. Two may be of two people, so then there is none."""
    if len(folders := capture_folders(photos)) != 1:
        return None
    capture, paths = read_capture(folders[0]), defaultdict(list)
    for name, prompt in capture.prompts.items():
        if folders[0] / name in photos:
            paths[prompt].append(folders[0] / name)
    return PromptedPhotos(capture.field_of_view, dict(paths))


@dataclass(frozen=True)
class Lessons:
    depth: bool  # whether there were turns to learn it from
    refusals: dict[str, str]  # the key of each expression that was not learned, and why


class NotLearnedError(Exception):
    """The message is the reason."""


def personalise(
    wireframe: Wireframe, photos: Photos, field_of_view: float
) -> tuple[Wireframe, PersonalTraits, Lessons]:
    neutrals, turns = photos[NEUTRAL], [photo for key, some in photos.items() for photo in some if PROMPTS[key].turn]
    fitter = PhotoFitter(wireframe, neutrals, field_of_view)
    depth = DepthEstimator(wireframe, fitter.face.warp, fitter.reference)
    for photo in DEPTH_ROUNDS * turns:
        depth.learn(fitter.match(photo))

    units, learned, refusals = wireframe.animation_units.copy(), Photos(), {}
    for key in filter(photos.__contains__, EXPRESSIONS):
        try:
            units[_prompted(wireframe, key)] = _own_units(fitter, key, photos[key])
            learned[key] = photos[key]
        except NotLearnedError as reason:
            refusals[key] = str(reason)
    shape = fitter.reference.shape + fitter.reference.landmark_offsets
    mean = shape - shape[wireframe.vertices_at(anatomy.EYE_CORNERS)].mean(axis=0)
    own = replace(wireframe, mean=mean, shape_units=SHAPE_SPREAD * wireframe.shape_units, animation_units=units)
    faces = NeutralFaces(wireframe.landmarks)
    neutral = np.mean([faces.measure(fitter.landmarks(photo))[0] for photo in neutrals], axis=0)
    changes = _texture_changes(PhotoFitter(own, neutrals, field_of_view), learned)
    return own, PersonalTraits(neutral, changes), Lessons(bool(turns), refusals)


def _prompted(wireframe: Wireframe, key: str) -> Bools:
    return units_within(wireframe.unit_names, PROMPTS[key].shapes)


def _mistaken(wireframe: Wireframe, key: str) -> Bools:
    """The units of other expressions, which this one has no cause to move. Its companions are real, and stay apart."""
    rivals = (PROMPTS[other] for other in neighbours(key) if other not in PROMPTS[key].companions)
    return units_within(wireframe.unit_names, [shape for rival in rivals for shape in rival.shapes])


def _own_units(fitter: PhotoFitter, key: str, photos: list[RegisteredPhoto]) -> Floats:
    """The prompted units, changed to make what was mistaken for others too."""
    wireframe = fitter.face.wireframe
    prompted = _prompted(wireframe, key)
    units = wireframe.animation_units[prompted]
    amounts = np.array([fitter.match(photo).fit.units for photo in photos]) * (prompted | _mistaken(wireframe, key))
    moves = np.array([deform(np.zeros_like(wireframe.mean), wireframe.animation_units, row) for row in amounts])
    shown = np.linalg.lstsq(units.reshape(len(units), -1).T, moves.reshape(len(moves), -1).T, rcond=None)[0].clip(0)
    usual, most = shown.mean(axis=1), shown.max(axis=1)
    if not (made := usual > LEAST_AMOUNT).any():
        raise NotLearnedError("it hardly moved the wireframe")
    # Each vertex's unexplained movement goes to the units that move it most.
    shares = (np.linalg.norm(units, axis=2, keepdims=True) + 0.01) * made[:, None, None]
    change = (moves.mean(axis=0) - np.tensordot(usual, units, 1)) * shares / np.tensordot(usual, shares, 1)
    if np.linalg.norm(change) > MOST_CHANGE * np.linalg.norm(units):
        raise NotLearnedError("it was too unlike the wireframe's own movement")
    # How far the lips part is measured, and dialogue needs it true.
    sized = made & (unit_gaps(wireframe.unit_names)[prompted] < PARTS_THE_LIPS)
    scale = np.where(sized, np.maximum(most / np.clip(most, *DELIBERATE), 1 / MOST_GAIN), 1)
    changed: Floats = (units + change) * scale[:, None, None]
    return changed


def _texture_changes(fitter: PhotoFitter, photos: Photos) -> Floats:
    """(units, pixels) a regression of each photo's residue on its prompted units, near where each of them moves."""
    wireframe = fitter.face.wireframe
    sizes = np.linalg.norm(fitter.face.warp.at_pixels(wireframe.animation_units), axis=2) + 1e-3
    totals, weights = np.zeros_like(sizes), np.full(len(sizes), 0.05)
    for key, some in photos.items():
        for photo in some:
            fit = fitter.match(photo).fit
            fit = replace(fit, units=fit.units * ~_mistaken(wireframe, key))
            shown = fit.units * _prompted(wireframe, key)
            if (squares := np.where(shown > LEAST_AMOUNT, shown**2, 0)).any():
                totals += squares[:, None] * fitter.residue(photo, fit) * sizes / (shown @ sizes)
                weights += squares
    near = np.minimum(6 * sizes / sizes.max(axis=1, keepdims=True), 1)
    return np.asarray(TRUST * near * totals / weights[:, None], np.float32)
