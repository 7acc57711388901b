"""A character's markers, which are kept on its root, or what was its root, in that object's own space."""

import bpy
import numpy as np

from ...autorig.markers import POINTS
from ...support.arrays import Floats
from ...support.errors import PuppetError
from ...support.geometry import transformed
from ..rest_pose import rest_world

PROPERTY, FORMAT = "face_puppet_markers", 1


def has_markers(holder: bpy.types.Object) -> bool:
    return PROPERTY in holder


def load_markers(holder: bpy.types.Object) -> Floats:
    """In the world, with the character at rest."""
    stored = holder[PROPERTY]
    try:
        if stored["format"] > FORMAT:
            raise PuppetError(f"{holder.name}'s markers need a newer Face Puppet")
        places = np.asarray_chkfinite([list(stored[name]) for name in POINTS], float).reshape(len(POINTS), 3)
    except (KeyError, TypeError, ValueError) as error:
        raise PuppetError(f"{holder.name}'s markers are damaged. Press Start Over under Markers") from error
    return transformed(rest_world(holder), places)


def placed_markers(holder: bpy.types.Object) -> Floats | None:
    """The user's own. Those that were found are found again, since the mesh may have changed."""
    markers = load_markers(holder) if has_markers(holder) else None
    return markers if markers is not None and holder[PROPERTY].get("placed") else None


def store_markers(holder: bpy.types.Object, markers: Floats, placed: bool) -> None:
    places = transformed(rest_world(holder).inverted_safe(), markers).tolist()
    holder[PROPERTY] = {"format": FORMAT, "placed": placed, **dict(zip(POINTS, places, strict=True))}


def forget_markers(holder: bpy.types.Object) -> None:
    holder.pop(PROPERTY, None)
