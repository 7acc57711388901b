"""`face-puppet bake`: a clip or a take to a .blend."""

from argparse import Namespace
from pathlib import Path

import bpy
import numpy as np

from ..rig.baking import bake, set_scene_rate
from ..rig.binding import Binding
from ..rig.blend_files import open_avatar, open_sample_head, save_blend
from ..tracking.clips import track_for_baking
from ..tracking.errors import PuppetError
from ..tracking.files import check_writable
from ..tracking.model import load_model
from ..tracking.sources.video import FALLBACK_RATE, Video
from ..tracking.take import Take
from ..tracking.take_csv import read_take
from ..tracking.tracker import TrackerSettings
from ..tracking.tuning import Tuning
from .terminal import end_progress, say, show_progress, silenced, tell

USUAL_RATES = (24000 / 1001, 24, 25, 30000 / 1001, 30, 48, 50, 60000 / 1001, 60)


def run(arguments: Namespace) -> int:
    source, avatar = arguments.source, arguments.avatar
    check_writable(arguments.out)
    with silenced():  # before the tracking, which takes long, since the avatar may be refused
        binding = open_avatar(avatar) if avatar else open_sample_head()
    if source.suffix.lower() == ".csv":
        take = read_take(source, tell)
    else:
        take = track_clip(source, arguments.model, TrackerSettings(arguments.gradient, arguments.fov, arguments.engine))
    if not take.tracked.any():
        raise PuppetError(f"{source}: holds no tracked frame")

    own_scene = avatar is not None and avatar.suffix.lower() == ".blend"
    if arguments.fps or not own_scene:
        set_scene_rate(bpy.context.scene, arguments.fps or usual_rate(take))
    frames = bake_scene(take, Tuning(arguments.mirror), binding, source.stem, keep_range=own_scene)
    with silenced():
        save_blend(arguments.out)
    if binding.shortfall:
        tell(f"{avatar}: {binding.shortfall}")
    say(f"{source} -> {arguments.out}: keyed frames {frames[0]} to {frames[-1]} of {binding.name}")
    return 0


def track_clip(path: Path, model: Path, settings: TrackerSettings) -> Take:
    video = Video(path)
    take = track_for_baking(video, load_model(model), settings, lambda done: show_progress(path.name, done))
    end_progress()
    if video.warning:
        tell(video.warning)
    return take


def bake_scene(take: Take, tuning: Tuning, binding: Binding, name: str, keep_range: bool = False) -> range:
    """Key the take from the scene's first frame. Unless the range is the user's own, it ends with the take."""
    scene = bpy.context.scene
    if not keep_range:
        scene.frame_end = scene.frame_start
    return bake(take, tuning, binding, scene, scene.frame_start, name)


def usual_rate(take: Take) -> float:
    """The rate at which most of the take was filmed, passing over dropped frames."""
    steps = np.sort(np.diff(take.times))
    if not len(steps):
        return FALLBACK_RATE
    rate = 1 / float(steps[abs(steps / steps[len(steps) // 2] - 1) < 0.25].mean())
    nearest = min(USUAL_RATES, key=lambda usual: abs(usual - rate))
    return nearest if abs(nearest / rate - 1) < 0.01 else max(round(rate), 1)
