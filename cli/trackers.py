"""The tracker that the options choose."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from ..support.assets import DEFAULT_MODEL
from ..takes.profiles import SUFFIX, SavedProfile, profile_path, read_profile
from ..takes.tuning import Tuning


def named_profile(arguments: Namespace) -> Path | None:
    name = arguments.profile
    return None if not name else Path(name) if name.lower().endswith(SUFFIX) else profile_path(name)


def profile_or_defaults(arguments: Namespace) -> SavedProfile:
    return read_profile(path) if (path := named_profile(arguments)) else SavedProfile(Tuning())


def tracker_arguments(arguments: Namespace) -> dict[str, Any]:
    """Those of `chosen_tracker`. An option comes before the profile."""
    profile = profile_or_defaults(arguments)
    return {
        "model": str(arguments.model or profile.model or DEFAULT_MODEL),
        "engine": arguments.engine or profile.engine,
        "gradient": arguments.gradient,
        "field_of_view": arguments.fov or 60.0,
        "profile": str(named_profile(arguments) or ""),
    }
