"""The trained model, and its file: one .npz of plain arrays."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ...support.arrays import Floats
from ...support.assets import DEFAULT_MODEL, WIREFRAME
from ...support.errors import PuppetError
from ...support.files import FileKind, replacing
from ...support.npz import Arrays, flatten, holds_array, read_arrays, rebuild
from . import anatomy
from .appearance.aligner import CROP, Aligner
from .camera import POSE_PARAMETERS
from .gradient import GradientModel
from .subspace import Subspace
from .warp import texture_shape
from .wireframe import MAX_UNITS, Wireframe, wireframe_fault

VERSION_KEY = "face_puppet_model"
VERSION = 3
MODEL = FileKind("a Face Puppet model", lambda path: holds_array(path, VERSION_KEY))
MAX_UNPACKED_BYTES = 500_000_000
# Half precision is far finer than these statistics, and halves the file.
HALF_PRECISION = ("_slope", "_gradient", "modes", "refinements")


@dataclass(frozen=True)
class Faces:
    """What the training faces look like, by which the classic engine aligns and tells a face."""

    aligner: Aligner
    eigenfaces: Subspace  # of the shape-free texture: Zhou and Horain's texture PCA


@dataclass(frozen=True)
class PersonalTraits:
    """What a personal model knows of its performer, besides their wireframe."""

    neutral: Floats  # (6,) their measures at rest; see performer/neutral.py
    expressions: Floats  # (units, pixels) how their texture changes with each unit, as where skin creases


@dataclass(frozen=True, eq=False)
class Model:
    wireframe: Wireframe
    gradients: GradientModel
    faces: Faces | None = None  # format 1 has none
    personal: PersonalTraits | None = None


def save_model(model: Model, path: Path) -> None:
    _write(path, flatten(model))


def load_model(path: Path = DEFAULT_MODEL) -> Model:
    arrays = _read(path)
    try:
        whole = all(_is_plain(name, part) for name, part in arrays.items())
        whole = whole and _fits_together(model := rebuild(Model, arrays))
    except (KeyError, IndexError, TypeError, ValueError, ArithmeticError, cv2.error):
        whole = False
    if not whole:
        raise PuppetError(f"{path}: the model is damaged: its parts are missing or do not fit together")
    return model


def save_wireframe(wireframe: Wireframe, path: Path) -> None:
    _write(path, flatten(wireframe, "wireframe."))


def load_wireframe(path: Path = WIREFRAME) -> Wireframe:
    return rebuild(Wireframe, _read(path), "wireframe.")


def _is_plain(name: str, part: NDArray[Any]) -> bool:
    """Whether it is a short list of names where one is due, and finite numbers anywhere else."""
    if name.endswith("_names"):
        return part.ndim == 1 and len(part) <= MAX_UNITS
    return part.dtype.kind in "fiu" and bool(np.isfinite(part).all())


def _fits_together(model: Model) -> bool:
    wireframe, gradients = model.wireframe, model.gradients
    vertices, units, modes = len(wireframe.mean), len(wireframe.unit_names), len(gradients.slope_modes)
    pixels = int(np.prod(texture_shape(wireframe)))
    rows = POSE_PARAMETERS + (units if gradients.learned_units else 0)
    shapes = [
        (wireframe.mean, (vertices, 3)),
        (wireframe.triangles, (len(wireframe.triangles), 3)),
        (wireframe.landmarks, (vertices,)),
        (wireframe.mirror, (vertices,)),
        (wireframe.shape_units, (len(wireframe.shape_units), vertices, 3)),
        (wireframe.animation_units, (units, vertices, 3)),
        (gradients.regions, (pixels,)),
        (gradients.mean_slope, (2, pixels)),
        (gradients.slope_modes, (modes, 2, pixels)),
        (gradients.mean_gradient, (rows, pixels)),
        (gradients.gradient_modes, (modes, rows, pixels)),
    ]
    if personal := model.personal:
        shapes += [(personal.neutral, (6,)), (personal.expressions, (units, pixels))]
    if faces := model.faces:
        # The aligner has many parts, and the shortest proof that they fit is to run it.
        shapes.append((faces.aligner.align(np.zeros((CROP, CROP), np.uint8)), (int(wireframe.tied.sum()), 3)))
        shapes.append((faces.eigenfaces.restore(np.zeros(len(faces.eigenfaces.modes))), (pixels,)))
    indices = (
        (wireframe.triangles, vertices),
        (wireframe.landmarks[wireframe.tied], anatomy.LANDMARK_COUNT),
        (gradients.regions, pixels),
    )
    return (
        all(array.shape == shape for array, shape in shapes)
        and all(array.dtype.kind == "i" and 0 <= array.min() <= array.max() < end for array, end in indices)
        and not wireframe_fault(wireframe)
    )


def _write(path: Path, arrays: Arrays) -> None:
    for name, array in arrays.items():
        if array.dtype.kind == "f":
            arrays[name] = array.astype(np.float16 if name.endswith(HALF_PRECISION) else np.float32)
    packed = io.BytesIO()  # on a full disk numpy would leave its archive open, which later prints a traceback
    np.savez_compressed(packed, **{VERSION_KEY: VERSION} | arrays)
    with replacing(path, MODEL) as scratch:
        scratch.write_bytes(packed.getbuffer())


def _from_format_1(name: str) -> str:
    """Format 1 had a wireframe and a gradient model only, and named their arrays by the last field alone."""
    return f"gradients.{name}" if name in GradientModel.__dataclass_fields__ else f"wireframe.{name}"


def _read(path: Path) -> Arrays:
    version, stored = read_arrays(path, "model", VERSION, MAX_UNPACKED_BYTES)
    arrays = {_from_format_1(name) if version == 1 else name: array for name, array in stored.items()}
    for name, array in arrays.items():
        if array.dtype.kind == "f":  # geometry is worked in double precision, and textures in single
            arrays[name] = array.astype(np.float64 if name.startswith("wireframe.") else np.float32)
    return arrays
