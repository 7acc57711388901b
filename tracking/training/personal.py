"""One performer's own wireframe, from a capture: their face at rest, its depth, and how it moves in each expression."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..face import anatomy
from ..face.camera import Camera, lift
from ..face.gradient import analytic_gradient
from ..face.warp import Warp
from ..face.wireframe import Wireframe, deform
from ..fitting.active_model import ActiveModel, Match
from ..fitting.performer import GradientRule, Performer
from ..fitting.registration import register
from ..fitting.relief import Relief
from ..person.neutral import NeutralFaces
from .photos import UnusablePhotoError
from .prompts import FILE_NAME, NEUTRAL, PROMPTS, read_capture
from .registering import RegisteredPhoto, Registrar

DEPTH_ROUNDS = 4
LEAST_AMOUNT = 0.15  # of a prompted unit, below which the performer did not make the expression
MOST_CHANGE = 2.5  # times a unit's own size, beyond which they made another one
LANDMARK_SHARE = 0.0
SHAPE_SPREAD = 0.3  # the share of people's differences in shape that is left for error in the landmarks


@dataclass(frozen=True)
class PromptedPhotos:
    field_of_view: float
    paths: dict[str, list[Path]]  # by prompt


@dataclass(frozen=True)
class Personal:
    wireframe: Wireframe
    neutral: Floats  # the measures of person/neutral.py


def find_capture(photos: Collection[Path]) -> PromptedPhotos | None:
    """The capture among the photos. Two may be of two people, so then there is none."""
    folders = [folder for folder in {photo.parent for photo in photos} if (folder / FILE_NAME).exists()]
    if len(folders) != 1:
        return None
    capture, paths = read_capture(folders[0]), defaultdict(list)
    for name, prompt in capture.prompts.items():
        if folders[0] / name in photos:
            paths[prompt].append(folders[0] / name)
    return PromptedPhotos(capture.field_of_view, dict(paths))


class Sitting:
    """The Active Model, with a neutral photo of the performer as its reference."""

    def __init__(
        self, wireframe: Wireframe, rule: GradientRule | None, neutral: RegisteredPhoto, field_of_view: float
    ) -> None:
        """With no rule, the gradient matrix comes straight from eq. 11."""
        self.wireframe, self.warp, self._field_of_view = wireframe, Warp(wireframe), field_of_view
        self._model = ActiveModel(wireframe, self.warp)
        movements = self.warp.at_pixels(wireframe.movements(wireframe.mean))
        rule = rule or (lambda slope: (slope, analytic_gradient(slope, movements)))
        seen = register(wireframe, wireframe.place(self.landmarks(neutral)), self.camera(neutral), ())
        self.performer = Performer(wireframe, self.warp, rule, seen, neutral.image, self.camera(neutral))

    def camera(self, photo: RegisteredPhoto) -> Camera:
        return Camera.for_image(photo.image.shape, self._field_of_view)

    def landmarks(self, photo: RegisteredPhoto) -> Floats:
        return (
            self.wireframe.as_landmarks(photo.points[self.wireframe.tied])
            if photo.landmarks is None
            else photo.landmarks
        )

    def match(self, photo: RegisteredPhoto) -> Match:
        return self._model.first_match(self.performer, photo.image, self.landmarks(photo), self.camera(photo))

    def left_over(self, photo: RegisteredPhoto, match: Match) -> Floats:
        """(vertices, 3) from the fitted face to the photo's landmarks."""
        vertices = self.performer.vertices(match.fit)
        return lift(photo.points[:, :2], vertices, match.fit.pose, self.camera(photo)) - vertices


def usable_photos(registrar: Registrar, paths: Sequence[Path]) -> list[RegisteredPhoto]:
    photos = []
    for path in paths:
        with suppress(UnusablePhotoError):  # the report says why
            photos.append(registrar.usable(path))
    return photos


def personalise(registrar: Registrar, capture: PromptedPhotos) -> Personal | None:
    """None without a neutral photo."""
    wireframe = registrar.wireframe
    photos = {prompt: usable_photos(registrar, paths) for prompt, paths in capture.paths.items()}
    if not (neutrals := photos.pop(NEUTRAL, None)):
        return None
    sitting = Sitting(wireframe, None, neutrals[0], capture.field_of_view)
    for photo in neutrals[1:]:
        match = sitting.match(photo)
        sitting.performer.absorb(match.texture, sitting.left_over(photo, match))
    relief = Relief(wireframe, sitting.warp, sitting.performer)
    for photo in DEPTH_ROUNDS * [photo for key, some in photos.items() for photo in some if not PROMPTS[key].units]:
        relief.learn(sitting.match(photo))

    units = wireframe.animation_units.copy()
    for key, some in photos.items():
        prompted = np.array([name.startswith(PROMPTS[key].units) for name in wireframe.unit_names])
        if some and prompted.any():
            units[prompted] = _own_units(sitting, prompted, some)
    shape = sitting.performer.shape + sitting.performer.landmark_offsets
    mean = shape - shape[wireframe.vertices_at(anatomy.EYE_CORNERS)].mean(axis=0)
    own = replace(wireframe, mean=mean, shape_units=SHAPE_SPREAD * wireframe.shape_units, animation_units=units)
    faces = NeutralFaces(wireframe.landmarks)
    return Personal(own, np.mean([faces.measure(sitting.landmarks(photo))[0] for photo in neutrals], axis=0))


def _own_units(sitting: Sitting, prompted: Floats, photos: Sequence[RegisteredPhoto]) -> Floats:
    """The prompted units, changed to make all that this part of the face did. Each keeps its scale."""
    wireframe = sitting.wireframe
    units, brows = wireframe.animation_units, np.array(["brow" in name for name in wireframe.unit_names])
    matches = [sitting.match(photo) for photo in photos]
    amounts = np.mean([match.fit.units for match in matches], axis=0) * (brows == brows[prompted].any())
    moves = deform(np.zeros_like(wireframe.mean), units, amounts)
    sizes = np.linalg.norm(units[prompted], axis=2, keepdims=True)
    if LANDMARK_SHARE:
        left = (
            np.mean([sitting.left_over(p, m) for p, m in zip(photos, matches)], axis=0)
            - sitting.performer.landmark_offsets
        )
        moves += LANDMARK_SHARE * left * np.clip(sizes.max(axis=0) / sizes.max() * 3, 0, 1)
    own = np.linalg.lstsq(units[prompted].reshape(prompted.sum(), -1).T, moves.ravel(), rcond=None)[0].clip(0)
    made = own > LEAST_AMOUNT
    if not made.any():
        return units[prompted]
    # Each vertex's unexplained movement goes to the units that move it most.
    shares = (sizes + 0.01) * made[:, None, None]
    change = (moves - np.tensordot(own, units[prompted], 1)) * shares / np.tensordot(own, shares, 1)
    if np.linalg.norm(change) > MOST_CHANGE * np.linalg.norm(units[prompted]):
        return units[prompted]
    changed: Floats = units[prompted] + change
    return changed
