"""A performer's profile, in the user's folder. It holds a coarse picture of their face, so no .blend gets it."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..support.errors import PuppetError
from ..support.files import FileKind, replacing
from ..support.npz import Arrays, holds_array, read_arrays
from ..support.user_folder import user_folder
from .tuning import Tuning

VERSION_KEY, VERSION, SUFFIX = "face_puppet_profile", 1, ".npz"
PROFILE = FileKind("a Face Puppet profile", lambda path: holds_array(path, VERSION_KEY))
MAX_UNPACKED_BYTES = 20_000_000
ENGINES = ("hybrid", "classic")
_FACE = "face."


@dataclass(frozen=True)
class SavedProfile:
    tuning: Tuning  # with the range in its gains, and straight ahead in its centre; its mirror is not used
    model: str = ""  # the file that the face was learned with; empty for the built-in one
    engine: str = "hybrid"
    face: Arrays = field(default_factory=dict)  # the tracker's Profile, flattened; a phone's performer has none


def saved_profiles() -> dict[str, Path]:
    """By their names."""
    return {path.stem: path for path in sorted(user_folder("profiles").glob(f"[!.]*{SUFFIX}"))}


def profile_path(name: str) -> Path:
    if (path := saved_profiles().get(name)) is None:
        raise PuppetError(f"No profile is called {name} on this computer, in {user_folder('profiles')}")
    return path


def write_profile(profile: SavedProfile, path: Path) -> None:
    settings = {
        "tuning": replace(profile.tuning, mirror=False).as_json(),
        "model": profile.model,
        "engine": profile.engine,
    }
    arrays = {
        VERSION_KEY: VERSION,
        "settings": json.dumps(settings),
        **{_FACE + name: each for name, each in profile.face.items()},
    }
    with replacing(path, PROFILE) as scratch, scratch.open("wb") as file:
        np.savez_compressed(file, **arrays)


def read_profile(path: Path) -> SavedProfile:
    arrays = read_arrays(path, "profile", VERSION, MAX_UNPACKED_BYTES)[1]
    try:
        settings = json.loads(str(arrays["settings"]))
        tuning, model, engine = Tuning.from_stored(settings["tuning"]), settings["model"], settings["engine"]
        if not isinstance(model, str) or engine not in ENGINES:
            raise ValueError("impossible choices")
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise PuppetError(f"{path}: the profile is damaged") from error
    face = {name.removeprefix(_FACE): each for name, each in arrays.items() if name.startswith(_FACE)}
    return SavedProfile(tuning, model, engine, face)
