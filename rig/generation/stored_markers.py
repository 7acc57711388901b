"""A character's markers, which are kept on its root in that object's own space."""

import bpy
import numpy as np
from mathutils import Matrix

from ...autorig.markers import POINTS
from ...support.arrays import Floats
from ...support.errors import PuppetError
from ..rest_pose import rest_world

PROPERTY, FORMAT = "face_puppet_markers", 1


def transformed(matrix: Matrix, points: Floats) -> Floats:
    array = np.array(matrix)
    return np.asarray(points @ array[:3, :3].T + array[:3, 3])


def has_markers(root: bpy.types.Object) -> bool:
    return PROPERTY in root


def load_markers(root: bpy.types.Object) -> Floats:
    """In the world, with the character at rest."""
    stored = root[PROPERTY]
    try:
        if stored["format"] > FORMAT:
            raise PuppetError(f"{root.name}'s markers need a newer Face Puppet")
        places = np.asarray_chkfinite([list(stored[name]) for name in POINTS], float).reshape(len(POINTS), 3)
    except (KeyError, TypeError, ValueError) as error:
        raise PuppetError(f"{root.name}'s markers are damaged. Press Start Over under Markers") from error
    return transformed(rest_world(root), places)


def placed_markers(root: bpy.types.Object) -> Floats | None:
    """The user's own. Those that were found are found again, since the mesh may have changed."""
    markers = load_markers(root) if has_markers(root) else None
    return markers if markers is not None and root[PROPERTY].get("placed") else None


def store_markers(root: bpy.types.Object, markers: Floats, placed: bool) -> None:
    places = transformed(rest_world(root).inverted_safe(), markers).tolist()
    root[PROPERTY] = {"format": FORMAT, "placed": placed, **dict(zip(POINTS, places, strict=True))}


def forget_markers(root: bpy.types.Object) -> None:
    root.pop(PROPERTY, None)
