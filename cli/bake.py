"""`face-puppet bake`: clips or takes to an animated character's file."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..rig.animation.editing import add_take
from ..rig.animation.stored_takes import PlacedTake
from ..rig.binding.binding import Binding
from ..rig.blend_files import stored_properties
from ..rig.character_files import open_character, open_sample_head
from ..rig.delivery import OUTPUT_KINDS, write_character
from ..rig.scene_settings import (
    chosen_model,
    chosen_profile,
    scene_rate,
    set_scene_rate,
    use_profile,
    with_scene_choices,
)
from ..support.assets import DEFAULT_MODEL
from ..support.errors import PuppetError
from ..support.files import check_writable
from ..takes.clip import TrackedClip
from ..takes.profiles import read_profile
from ..takes.take import Take
from ..tracking.sources import FALLBACK_RATE
from ..tracking.sources.numbered_files import distinct_clips
from .clips import distinct_stems, tracked_clips
from .terminal import say, silenced, tell
from .trackers import named_profile

USUAL_RATES = (24000 / 1001, 24, 25, 30000 / 1001, 30, 48, 50, 60000 / 1001, 60)


def run(arguments: Namespace) -> int:
    sources, out = distinct_clips(arguments.sources), arguments.out
    is_folder = out.suffix.lower() not in OUTPUT_KINDS
    stems = distinct_stems(sources)
    outputs = {each: out / f"{next(stems)}.{arguments.format}" if is_folder else out for each in sources}
    for path in outputs.values():
        check_writable(path, OUTPUT_KINDS[path.suffix.lower()])
    with stored_properties():  # until the file is saved, or Blender would drop those of library overrides
        binding = _open(arguments)  # before the tracking, which takes long, since it may be refused
        clips = list(tracked_clips(sources, **_order(arguments)))
        shots = [[clip] for clip in clips] if is_folder or not clips else [clips]
        keyed = 0
        for number, shot in enumerate(shots):
            try:
                keyed += _deliver(shot, _open(arguments) if number else binding, outputs[shot[0][0]], arguments)
            except PuppetError as error:
                tell(str(error))
    if keyed and binding.shortfall:
        tell(f"{arguments.character}: {binding.shortfall}")
    return int(keyed < len(sources))


def _open(arguments: Namespace) -> Binding:
    with silenced():
        binding = open_character(arguments.character) if arguments.character else open_sample_head()
    if path := named_profile(arguments):
        use_profile(bpy.context.scene, read_profile(path))
    return binding


def _has_own_scene(arguments: Namespace) -> bool:
    return bool(arguments.character and arguments.character.suffix.lower() == ".blend")


def _order(arguments: Namespace) -> dict[str, Any]:
    """What the command line leaves open is as the character's scene has it, so that the keys are the panel's."""
    scene, tracks = bpy.context.scene, any(each.suffix.lower() != ".csv" for each in arguments.sources)
    return {
        "sequence_rate": arguments.fps or (scene_rate(scene) if _has_own_scene(arguments) else FALLBACK_RATE),
        "face": arguments.face,
        "model": str(arguments.model or (_scene_model(scene) if tracks else DEFAULT_MODEL)),
        "profile": str(named_profile(arguments) or (_scene_profile(scene) if tracks else None) or ""),
        "engine": arguments.engine or scene.face_puppet.engine.lower(),
        "gradient": arguments.gradient,
        "field_of_view": arguments.fov or scene.face_puppet.field_of_view,
    }


def _deliver(clips: list[tuple[Path, TrackedClip]], binding: Binding, out: Path, arguments: Namespace) -> int:
    """Key them end to end from the scene's first frame, and write the file. Returns how many were keyed."""
    scene, own_scene, results = bpy.context.scene, _has_own_scene(arguments), []
    if arguments.fps or not own_scene:
        set_scene_rate(scene, arguments.fps or usual_rate(clips[0][1].take))
    if not own_scene:
        scene.frame_end = scene.frame_start
    mirror, start = scene.face_puppet.mirror_video if arguments.mirror is None else arguments.mirror, scene.frame_start
    for path, tracked in clips:
        try:
            frames = key_clip(tracked, path.stem, binding, start, mirror)
        except PuppetError as error:
            tell(str(error))
            continue
        start = frames.stop
        results.append(f"{path} -> {out}: keyed frames {frames[0]} to {frames[-1]} of {binding.name}")
    if results:
        with silenced():
            write_character(binding.root.find(), out, scene)
    for result in results:
        say(result)
    return len(results)


def key_clip(tracked: TrackedClip, name: str, binding: Binding, start: int, mirror: bool = False) -> range:
    placed = PlacedTake(tracked.take, start, mirror, tracked.centre, clip=tracked.clip, has_sound=True)
    with silenced():  # Blender's sound library speaks of each file that it opens
        return add_take(with_scene_choices(placed, scene := bpy.context.scene), name, binding, scene).frames


def _scene_profile(scene: bpy.types.Scene) -> Path | None:
    try:
        return chosen_profile(scene)
    except PuppetError as error:
        tell(f"{error}, so none is used; see --profile")
        return None


def _scene_model(scene: bpy.types.Scene) -> Path:
    """A file may come from another computer without its model."""
    path = chosen_model(scene)
    if path.is_file():
        return path
    tell(f"{path}: the character's model is not on this computer, so the built-in one is used; see --model")
    return DEFAULT_MODEL


def usual_rate(take: Take) -> float:
    """The rate at which most of the take was filmed, passing over dropped frames."""
    steps = np.sort(np.diff(take.times))
    if not len(steps):
        return FALLBACK_RATE
    rate = 1 / float(steps[abs(steps / steps[len(steps) // 2] - 1) < 0.25].mean())
    nearest = min(USUAL_RATES, key=lambda usual: abs(usual - rate))
    return nearest if abs(nearest / rate - 1) < 0.01 else max(round(rate), 1)
