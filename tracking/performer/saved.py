"""Taking up a performer's saved face on another day."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...support.errors import PuppetError
from ...support.npz import rebuild
from ...takes.profiles import read_profile
from ..fitting.depth import FIRST_CERTAINTY
from ..fitting.least_squares import Fit
from ..fitting.reference import FaceModel
from .profile import Profile

UNCHECKED = ("unit_names", "neutral.strain")  # the second is NaN without the mouth network


def saved_face(path: Path, face: FaceModel) -> Profile | None:
    """None if the profile has only tuning. Units are found by name, since a later wireframe may have more."""
    if not (arrays := read_profile(path).face):
        return None
    try:
        if not all(
            each.dtype.kind in "bfiu" and np.isfinite(each).all()
            for name, each in arrays.items()
            if name not in UNCHECKED
        ):
            raise ValueError("impossible numbers")
        profile = rebuild(Profile, arrays)
        seen = profile.appearance
        amounts = dict(zip(profile.unit_names, seen.fit.units.tolist(), strict=True))
    except (LookupError, TypeError, ValueError) as error:
        raise PuppetError(f"{path}: the profile is damaged") from error
    if not _suits(profile, face):
        raise PuppetError(
            f"{path.stem}: this profile was made with another model or engine. Choose it again, or choose none"
        )
    fit = Fit(seen.fit.pose, np.array([amounts.get(name, 0.0) for name in face.wireframe.unit_names]))
    return replace(profile, appearance=replace(seen, fit=fit), calibrated=True)


def _suits(profile: Profile, face: FaceModel) -> bool:
    seen, vertices, pixels = profile.appearance, face.wireframe.mean.shape, face.warp.inner.shape
    parts = (
        seen.shape,
        seen.landmark_offsets,
        seen.texture,
        seen.known,
        seen.fit.pose.rotation,
        seen.fit.pose.position,
    )
    shapes = [*(each.shape for each in parts), profile.depth_certainty.shape, profile.resting_eyes.shape[1:]]
    wanted = [vertices, vertices, pixels, pixels, (3, 3), (3,), FIRST_CERTAINTY.shape, (2, 4)]
    return shapes == wanted and bool(seen.mouth.size) == bool(face.mouth)
