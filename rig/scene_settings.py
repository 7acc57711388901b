"""Those of a scene's settings that decide a bake's keys, which the panel and the command line both read."""

# Blender declares properties by calls in annotations, and bpy has no type information.
# mypy: disable-error-code="valid-type"

import math
from collections.abc import Mapping
from dataclasses import replace
from operator import attrgetter
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from ..support.arrays import Floats
from ..support.assets import DEFAULT_MODEL
from ..takes.profiles import SavedProfile, profile_path
from ..takes.tuning import Response, Tuning
from ..takes.tuning.response import untouched
from ..takes.tuning.tunables import TUNABLES
from ..tracking.sources import FIELD_OF_VIEW_RANGE
from .animation.stored_takes import ALL_REGIONS, PlacedTake, Scope
from .paths import RELATIVE_PATH, chosen_path
from .tuning_settings import TuningSettings

_FIELDS = attrgetter(*Response._fields)
_UNTOUCHED = {name: untouched(name) for name in TUNABLES}


class BakeSettings:
    """A part of `scene.face_puppet`. Files store these names and enum numbers, so neither may change."""

    target: PointerProperty(name="Character", description="Any part of the character to drive", type=bpy.types.Object)
    field_of_view: FloatProperty(
        name="Field of View",
        description="The real camera's horizontal field of view in degrees, before any rotation",
        default=60,
        min=FIELD_OF_VIEW_RANGE[0],
        max=FIELD_OF_VIEW_RANGE[1],
        step=100,
        precision=0,
        options=set(),
    )
    engine: EnumProperty(
        name="Engine",
        description="How the face is found and followed",
        items=(
            ("HYBRID", "Hybrid", "The Active Model, helped by neural networks. The more accurate", 0),
            ("CLASSIC", "Classic", "Viola-Jones, the Direct Appearance Model and the Active Model. No network runs", 1),
        ),
        options=set(),
    )
    model_path: StringProperty(
        name="Model",
        description="A trained model's file. Empty for the built-in model",
        subtype="FILE_PATH",
        options=RELATIVE_PATH,
    )
    profile: StringProperty(name="Profile", description="The name of the performer's profile. The file holds only this")
    mirror_video: BoolProperty(
        name="Clips",
        description="Swap left and right in the clips and takes that are baked or imported next",
        options=set(),
    )
    follow_position: BoolProperty(
        name="Follow Position",
        description="Slide the whole character as the performer's head moves, by its delta location",
        options=set(),
    )
    tuning: PointerProperty(type=TuningSettings)
    reduce_keys: BoolProperty(
        name="Reduce Keys", description="Leave out keys that add little. Blinks keep their peaks", options=set()
    )
    key_tolerance: FloatProperty(
        name="Tolerance",
        description="How far a reduced curve may stray, as a share of a full expression or of a 30 degree turn",
        subtype="PERCENTAGE",
        default=1,
        min=0.01,
        max=20,
        precision=1,
        options=set(),
    )


def scene_rate(scene: bpy.types.Scene) -> float:
    return float(scene.render.fps / scene.render.fps_base)


def set_scene_rate(scene: bpy.types.Scene, rate: float) -> None:
    scene.render.fps = max(round(rate), 1)
    scene.render.fps_base = scene.render.fps / rate


def scene_tuning(scene: bpy.types.Scene, mirror: bool = False, centre: Floats | None = None) -> Tuning:
    tuning = scene.face_puppet.tuning
    responses = {
        name: Response(*fields)
        for name, default in _UNTOUCHED.items()
        if (fields := _FIELDS(getattr(tuning, name))) != default
    }
    eyes = tuning.smooth_eyes
    smoothing = {"head": tuning.smooth_head, "eyes": eyes, "brows": eyes, "mouth": tuning.smooth_mouth}
    return Tuning(mirror, centre, responses, smoothing, tuning.link_blinks)


def set_scene_tuning(scene: bpy.types.Scene, chosen: Tuning) -> None:
    tuning = scene.face_puppet.tuning
    for name, default in _UNTOUCHED.items():
        for field, value in zip(Response._fields, chosen.responses.get(name, default), strict=True):
            setattr(getattr(tuning, name), field, value)
    for region in ("head", "eyes", "mouth"):
        setattr(tuning, f"smooth_{region}", chosen.smoothing.get(region, 0))
    tuning.link_blinks = chosen.link_blinks


def with_scene_choices(placed: PlacedTake, scene: bpy.types.Scene) -> PlacedTake:
    """As it is keyed now, or baked again."""
    return replace(placed, tuning=scene_tuning(scene), follows=scene.face_puppet.follow_position)


def chosen_model(scene: bpy.types.Scene) -> Path:
    path = scene.face_puppet.model_path
    return chosen_path(path) if path else DEFAULT_MODEL


def chosen_profile(scene: bpy.types.Scene) -> Path | None:
    return profile_path(name) if (name := scene.face_puppet.profile) else None


def use_profile(scene: bpy.types.Scene, profile: SavedProfile) -> None:
    """Take its tuning, and the tracker that its face was learned with."""
    set_scene_tuning(scene, profile.tuning)
    if profile.face:
        scene.face_puppet.model_path, scene.face_puppet.engine = profile.model, profile.engine.upper()


def key_tolerance(scene: bpy.types.Scene) -> float:
    settings = scene.face_puppet
    return float(settings.key_tolerance / 100) if settings.reduce_keys else 0.0


def set_gains(scene: bpy.types.Scene, gains: Mapping[str, float]) -> None:
    for name, gain in gains.items():
        response = getattr(scene.face_puppet.tuning, name)
        response.gain = math.copysign(gain, response.gain)  # a channel that is reversed stays so


def scene_scope(scene: bpy.types.Scene) -> Scope:
    settings = scene.face_puppet
    regions = frozenset(region for region in ALL_REGIONS if getattr(settings, f"key_{region}"))
    first, last = sorted((settings.range_start, settings.range_end))
    return Scope(regions, (first, last) if settings.use_range else None)
