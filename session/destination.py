"""Where a take's keys are to go, and where the take goes if they cannot."""

import re
import time
from dataclasses import dataclass

import bpy

from ..rig.animation.editing import Baked, add_take
from ..rig.animation.stored_takes import ALL_REGIONS, PlacedTake, Record, Scope, is_take, store, stored_takes
from ..rig.animation.timeline import show_all_keys
from ..rig.binding.binding import bind
from ..rig.properties import Owner
from ..rig.scene_settings import scene_scope, with_scene_choices
from ..support.errors import PuppetError
from ..support.user_folder import unused_path, user_folder
from ..takes.formats.take_csv import write_take
from ..takes.take import Take
from .feedback import Notice


def scene_target(scene: bpy.types.Scene) -> bpy.types.Object | None:
    """The chosen character, unless it was deleted: the setting itself keeps a deleted object in the file."""
    target = scene.face_puppet.target
    return target if target and target.name in scene.objects else None


def selected_take(scene: bpy.types.Scene) -> Record | None:
    """The one chosen in the list, or else the newest."""
    chosen = scene.face_puppet.take
    return chosen if is_take(chosen) and not chosen.library else next(reversed(stored_takes()), None)


@dataclass(frozen=True)
class Destination:
    scene: Owner
    target: Owner
    start: int
    scope: Scope

    @classmethod
    def in_scene(cls, scene: bpy.types.Scene, start: int | None = None) -> "Destination":
        """By default the take starts at the current frame."""
        target = scene.face_puppet.target
        bind(target)  # refuse one with nothing to drive before the performance, not after it
        owners = Owner("scenes", scene.session_uid), Owner("objects", target.session_uid)
        return cls(*owners, scene.frame_current if start is None else start, scene_scope(scene))

    @property
    def exists(self) -> bool:
        scene, target = self.scene.find(), self.target.find()
        return bool(scene and target and target.name in scene.objects)

    def write(self, placed: PlacedTake, name: str) -> Notice:
        """Key the take, or else keep it in a file."""
        if not self.exists:
            return keep_as_file(placed.take, "The character is gone")
        try:
            return key_onto(self.target.find(), self.scene.find(), placed, name)
        except PuppetError as error:
            return keep_as_file(placed.take, str(error))


def key_onto(part: bpy.types.Object, scene: bpy.types.Scene, placed: PlacedTake, name: str) -> Notice:
    """As a new take, with the scene's tuning."""
    placed = with_scene_choices(placed, scene)
    baked = add_take(placed, name, bind(part, placed.follows), scene)
    scene.face_puppet.take = baked.record
    if not bpy.app.background:
        show_all_keys(scene)
    return baked_notice(baked, placed.scope)


def key_or_store(scene: bpy.types.Scene, placed: PlacedTake, name: str) -> Notice:
    """A take from a file is keyed onto the chosen character, or only stored if there is none."""
    if target := scene_target(scene):
        return key_onto(target, scene, placed, name)
    scene.face_puppet.take = record = store(with_scene_choices(placed, scene), name)
    return Notice(f"{record.name} is stored. Choose a character and press Bake Again to key it")


def baked_notice(baked: Baked, scope: Scope) -> Notice:
    part = "" if scope.regions == ALL_REGIONS else f"the {', '.join(sorted(scope.regions))} on "
    text = f"{baked.record.name}: keyed {part}frames {baked.frames[0]} to {baked.frames[-1]}"
    if baked.kept_edits:
        text += f". Your changes to its keys are kept in the action {', '.join(baked.kept_edits)}"
    if baked.dropped:
        text += f". The mapping no longer drives {baked.dropped} of the properties that it keyed"
        text += ", so their keys are gone. Undo brings them back"
    return Notice(". ".join(filter(None, (text, baked.silence))))


def next_take_name() -> str:
    names = (block.name for blocks in (bpy.data.actions, bpy.data.texts) for block in blocks)
    numbers = (int(match[1]) for name in names if (match := re.match(r"Take ([1-9]\d*)", name)))
    return f"Take {max(numbers, default=0) + 1}"


def keep_as_file(take: Take, reason: str) -> Notice:
    path = unused_path(user_folder("takes"), time.strftime("%Y-%m-%d_%H-%M-%S"), ".csv")
    try:
        write_take(take, path)
    except PuppetError as error:
        return Notice(f"{reason}, and the take could not be kept. {error}", failed=True)
    print(f"Face Puppet: a take was kept in {path}")  # the panel may be about to close
    return Notice(f"{reason}, so the take was kept in a file", failed=True, kept_take=path)
