"""Saving the performer as a profile."""

import io
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np

from ..rig.scene_settings import chosen_profile, scene_tuning
from ..support.assets import DEFAULT_MODEL
from ..support.errors import PuppetError
from ..takes.channels import POSITION
from ..takes.profiles import SavedProfile, read_profile
from .connection import Connection


def present_profile(connection: Connection | None, scene: bpy.types.Scene) -> SavedProfile:
    """The scene's tuning, with the face that is being tracked, or else with that of the chosen profile."""
    if connection is None or connection.source["kind"] == "take":
        if (path := chosen_profile(scene)) is None:
            raise PuppetError("Press Start first, so that there is a face to save")
        return replace(saved := read_profile(path), tuning=scene_tuning(scene, centre=saved.tuning.centre))
    centre = None if connection.tuning.centre is None else connection.tuning.centre.copy()
    if centre is not None:
        centre[POSITION] = 0
    tuning = scene_tuning(scene, centre=centre)
    if (tracker := connection.source.get("tracker")) is None:
        return SavedProfile(tuning)
    if not connection.profile:
        raise PuppetError("No face has been seen yet")
    with np.load(io.BytesIO(connection.profile), allow_pickle=False) as arrays:
        model = "" if Path(tracker["model"]) == DEFAULT_MODEL else tracker["model"]
        return SavedProfile(tuning, model, tracker["engine"], dict(arrays))
