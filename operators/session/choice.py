"""Which tracker the scene asks for."""

import bpy

from ...tracking.assets import DEFAULT_MODEL

TrackerChoice = dict[str, object]  # the arguments of tracking.tracker.chosen, which a worker is sent


def tracker_choice(scene: bpy.types.Scene) -> TrackerChoice:
    settings = scene.face_puppet
    model = bpy.path.abspath(settings.model_path) or str(DEFAULT_MODEL)
    return {"model": model, "engine": settings.engine.lower(), "field_of_view": settings.field_of_view}
