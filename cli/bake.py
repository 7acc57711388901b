"""`face-puppet bake`: a clip or a take to a .blend."""

from argparse import Namespace
from pathlib import Path

import bpy
import numpy as np

from ..rig.animation.baking import bake, scene_rate, set_scene_rate
from ..rig.binding.binding import Binding
from ..rig.blend_files import BLEND, save_blend, stored_properties
from ..rig.character_files import open_character, open_sample_head
from ..rig.scene_settings import chosen_model, key_tolerance, scene_tuning
from ..support.assets import DEFAULT_MODEL
from ..support.errors import PuppetError
from ..support.files import check_writable
from ..takes.formats.take_csv import read_take
from ..takes.take import Take
from ..takes.tuning import Tuning
from ..tracking.clips import track_for_baking
from ..tracking.model.trained import load_model
from ..tracking.sources import FALLBACK_RATE
from ..tracking.sources.footage import open_footage
from ..tracking.tracker import TrackerSettings
from .terminal import end_progress, say, show_progress, silenced, tell

USUAL_RATES = (24000 / 1001, 24, 25, 30000 / 1001, 30, 48, 50, 60000 / 1001, 60)


def run(arguments: Namespace) -> int:
    check_writable(arguments.out, BLEND)
    with stored_properties():  # until the file is saved, or Blender would drop those of library overrides
        return _bake(arguments)


def _bake(arguments: Namespace) -> int:
    """What the command line leaves open is as the avatar's scene has it, so that the keys are the panel's."""
    source, avatar = arguments.source, arguments.avatar
    with silenced():  # before the tracking, which takes long, since the avatar may be refused
        binding = open_character(avatar) if avatar else open_sample_head()
    scene, own_scene = bpy.context.scene, avatar is not None and avatar.suffix.lower() == ".blend"
    settings, rate = scene.face_puppet, arguments.fps or (scene_rate(scene) if own_scene else None)
    if source.suffix.lower() == ".csv":
        take = read_take(source, tell)
    else:
        engine = arguments.engine or settings.engine.lower()
        tracker = TrackerSettings(arguments.gradient, arguments.fov or settings.field_of_view, engine)
        take = track_clip(source, arguments.model or _scene_model(scene), tracker, rate or FALLBACK_RATE)
    if not take.tracked.any():
        raise PuppetError(f"{source}: holds no tracked frame")

    if arguments.fps or not own_scene:
        set_scene_rate(scene, rate or usual_rate(take))
    tuning = scene_tuning(scene, settings.mirror_video if arguments.mirror is None else arguments.mirror)
    frames = bake_scene(take, tuning, binding, source.stem, own_scene, key_tolerance(scene))
    with silenced():
        save_blend(arguments.out)
    if binding.shortfall:
        tell(f"{avatar}: {binding.shortfall}")
    say(f"{source} -> {arguments.out}: keyed frames {frames[0]} to {frames[-1]} of {binding.name}")
    return 0


def _scene_model(scene: bpy.types.Scene) -> Path:
    """A file may come from another computer without its model."""
    path = chosen_model(scene)
    if path.is_file():
        return path
    tell(f"{path}: the avatar's model is not on this computer, so the built-in one is used; see --model")
    return DEFAULT_MODEL


def track_clip(path: Path, model: Path, settings: TrackerSettings, sequence_rate: float) -> Take:
    footage = open_footage(path, sequence_rate)
    take = track_for_baking(footage, load_model(model), settings, lambda done: show_progress(path.name, done))
    end_progress()
    if footage.warning:
        tell(footage.warning)
    return take


def bake_scene(
    take: Take, tuning: Tuning, binding: Binding, name: str, keep_range: bool = False, tolerance: float = 0
) -> range:
    """Key the take from the scene's first frame. Unless the range is the user's own, it ends with the take."""
    scene = bpy.context.scene
    if not keep_range:
        scene.frame_end = scene.frame_start
    return bake(take, tuning, binding, scene, scene.frame_start, name, tolerance)


def usual_rate(take: Take) -> float:
    """The rate at which most of the take was filmed, passing over dropped frames."""
    steps = np.sort(np.diff(take.times))
    if not len(steps):
        return FALLBACK_RATE
    rate = 1 / float(steps[abs(steps / steps[len(steps) // 2] - 1) < 0.25].mean())
    nearest = min(USUAL_RATES, key=lambda usual: abs(usual - rate))
    return nearest if abs(nearest / rate - 1) < 0.01 else max(round(rate), 1)
