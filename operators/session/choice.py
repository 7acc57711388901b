"""Which tracker the scene asks for, and how its camera is set up."""

import bpy

from ...tracking.assets import DEFAULT_MODEL
from ...tracking.sources.setup import Setup
from ..paths import chosen_path

TrackerChoice = dict[str, object]  # the arguments of tracking.tracker.chosen, which a worker is sent


def tracker_choice(scene: bpy.types.Scene) -> TrackerChoice:
    settings = scene.face_puppet
    model = str(chosen_path(settings.model_path) if settings.model_path else DEFAULT_MODEL)
    return {"model": model, "engine": settings.engine.lower(), "field_of_view": settings.field_of_view}


def source_setup(scene: bpy.types.Scene) -> Setup:
    settings = scene.face_puppet
    resolution = () if settings.resolution == "DEFAULT" else tuple(map(int, settings.resolution.split("x")))
    return Setup(resolution, int(settings.rotation))
