"""Tracking clips in the background: for new takes, or again for a take that there is."""

from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

import bpy

from ..rig.animation.editing import change_take
from ..rig.animation.stored_takes import PlacedTake, Record, is_take, load, noted_frames
from ..rig.paths import found_again
from ..rig.scene_settings import scene_rate
from ..support.arrays import Image
from ..support.errors import PuppetError
from ..takes.clip import TrackedClip
from ..takes.cut import Cut
from ..worker.clip_pool import ClipPool
from .destination import Destination, baked_notice
from .feedback import Notice
from .sources import tracker_settings

KeyClip = Callable[[Path, TrackedClip], Notice]


class VideoBake:
    def __init__(
        self, paths: list[Path], scene: bpy.types.Scene, key: KeyClip, cut: Cut, face: int, sequence_rate: float = 0
    ) -> None:
        order = {"sequence_rate": sequence_rate or scene_rate(scene), "cut": asdict(cut), "face": face}
        self.pool = ClipPool([{"path": str(path), **order, **tracker_settings(scene)} for path in paths])
        self.keyed = False  # whether any clip was
        self.portraits: Image | None = None  # of the last clip's faces, if the user has yet to choose among them
        self._paths, self._key, self._face = paths, key, face

    def write(self) -> Notice:
        """Key them in their order. One that failed does not stop the rest."""
        notices = [self._write(path, self.pool.results[number]) for number, path in enumerate(self._paths)]
        failures = [each for each in notices if each.failed]
        text = ". ".join(each.text for each in sorted(notices, key=lambda each: not each.failed))
        return (failures or notices)[-1]._replace(text=text)

    def _write(self, path: Path, tracked: TrackedClip | PuppetError) -> Notice:
        if isinstance(tracked, PuppetError):
            return Notice(str(tracked), failed=True)
        if (notice := self._key(path, tracked)).failed:
            return notice
        self.keyed, self.portraits = True, None if self._face else tracked.portraits
        crowd = tracked.clip and not self._face and tracked.clip.crowd
        advice = f"{crowd.capitalize()}. Press a number to pick one" if crowd else ""
        return Notice(". ".join(filter(None, (notice.text, tracked.warning, advice))))


class EndToEnd:
    """Keys each clip as a new take, from the frame after the last one's."""

    def __init__(self, destination: Destination, mirror: bool, with_sound: bool) -> None:
        self._destination, self._mirror, self._with_sound = destination, mirror, with_sound
        self._start = destination.start

    def __call__(self, path: Path, tracked: TrackedClip) -> Notice:
        placed = PlacedTake(tracked.take, self._start, self._mirror, tracked.centre, self._destination.scope)
        notice = self._destination.write(replace(placed, clip=tracked.clip, has_sound=self._with_sound), path.stem)
        if not notice.failed and (scene := self._destination.scene.find()):
            self._start = noted_frames(scene.face_puppet.take, "keyed")[-1] + 1
        return notice


def track_again(record: Record, scene: bpy.types.Scene, face: int, neutral: float | None = None) -> VideoBake:
    """The same part of its clip. The take keeps its place and its choices, even those made meanwhile."""
    placed, uid = load(record), record.session_uid
    assert placed.clip

    def key(path: Path, tracked: TrackedClip) -> Notice:
        if not is_take(found := next((text for text in bpy.data.texts if text.session_uid == uid), None)):
            return Notice(f"{path.name}: its take was deleted meanwhile", failed=True)
        try:
            changed = replace(load(found), take=tracked.take, centre=tracked.centre, clip=tracked.clip)
            return baked_notice(change_take(found, changed, bpy.context.scene), changed.scope)
        except PuppetError as error:
            return Notice(str(error), failed=True)

    cut = Cut(float(placed.take.times[0]), float(placed.take.times[-1]), neutral)
    return VideoBake([found_again(placed.clip.path)], scene, key, cut, face, placed.clip.sequence_rate)
