"""The output that poses a character: by default whichever is chosen in the scene."""

from contextlib import suppress
from threading import Event

import bpy
import numpy as np

from ..rig.binding.binding import Binding, bind
from ..rig.binding.posing import Poser
from ..rig.character import find_root
from ..rig.mapping.stored import revision
from ..rig.properties import Owner
from ..support.arrays import Bools
from ..support.errors import PuppetError
from ..takes.channels import NAMES, POSITION
from ..takes.take import Sample
from ..takes.units import measured
from .destination import scene_target


class Puppet:
    def __init__(self, channels: Bools | None = None, character: Owner | None = None) -> None:
        """A `character` of its own slides whenever the `channels` have the head's position."""
        self._character = character
        self.sample: Sample | None = None  # the newest, tuned
        self.released = Event()  # while the target has its own pose; a render's thread waits for it
        self.released.set()
        self._channels = (
            measured(np.zeros(len(NAMES), bool)) if channels is None else channels
        )  # and others, from when they first move
        self._unseen: list[int] = np.flatnonzero(~self._channels).tolist()
        self._poser: Poser | None = None
        self._bound_to: tuple[object, ...] | None = None
        self._root: Owner | None = None

    @property
    def binding(self) -> Binding | None:
        return self._poser.binding if self._poser else None

    def receive(self, raw: Sample, tuned: Sample, /) -> None:
        self.sample = tuned
        if any(map(tuned.values.item, self._unseen)):
            self._channels = self._channels | measured(abs(raw.values) > 0) | (tuned.values != 0)
            self._unseen = np.flatnonzero(~self._channels).tolist()

    def pose(self, scene: bpy.types.Scene) -> None:
        if self.sample is not None and (poser := self.poser(scene)):
            poser.pose(self.sample.values)

    def poser(self, scene: bpy.types.Scene) -> Poser | None:
        """For the target as it is now. None if it has nothing to drive."""
        target = self._character.find() if self._character else scene_target(scene)
        if self._wanted(scene, target) != self._bound_to:
            is_new = self._poser is None
            self.release()
            if target:
                self._root = Owner("objects", find_root(target).session_uid)
                self._bound_to = self._wanted(scene, target)
                with suppress(PuppetError):  # the Character panel says why
                    self._poser = Poser(bind(target, self._follows(scene), is_new), self._channels)
                    self.released.clear()
        return self._poser

    def _follows(self, scene: bpy.types.Scene) -> bool:
        return bool(self._channels[POSITION].any() if self._character else scene.face_puppet.follow_position)

    def _wanted(self, scene: bpy.types.Scene, target: bpy.types.Object | None) -> tuple[object, ...] | None:
        """What the poser depends on. An edit of the mapping shows at once."""
        if target is None:
            return None
        mapping = revision(root) if self._root and (root := self._root.find()) else -1
        return target.session_uid, self._follows(scene), mapping, self._channels.tobytes()

    def release(self) -> bool:
        """Put the pose back until the next call of `pose`. Returns whether keys should now be evaluated again."""
        poser, self._poser, self._bound_to = self._poser, None, None
        animated = bool(poser and poser.restore())
        self.released.set()
        return animated
