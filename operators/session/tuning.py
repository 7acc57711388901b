"""The tuning and the scope that the scene asks for."""

from collections.abc import Mapping
from operator import attrgetter

import bpy

from ...rig.takes.storage import ALL_REGIONS, Scope
from ...tracking.arrays import Floats
from ...tracking.tuning import Response, Tuning
from ...tracking.tuning.columns import TUNABLE
from ...tracking.tuning.response import untouched

_FIELDS = attrgetter(*Response._fields)
_UNTOUCHED = {name: untouched(name) for name in TUNABLE}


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


def set_gains(scene: bpy.types.Scene, gains: Mapping[str, float]) -> None:
    for name, gain in gains.items():
        getattr(scene.face_puppet.tuning, name).gain = gain


def scene_scope(scene: bpy.types.Scene) -> Scope:
    settings = scene.face_puppet
    regions = frozenset(region for region in ALL_REGIONS if getattr(settings, f"key_{region}"))
    first, last = sorted((settings.range_start, settings.range_end))
    return Scope(regions, (first, last) if settings.use_range else None)


def key_tolerance(scene: bpy.types.Scene) -> float:
    settings = scene.face_puppet
    return float(settings.key_tolerance / 100) if settings.reduce_keys else 0.0
