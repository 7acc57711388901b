"""Watching a take that is covered by later ones, or not in use. The character is posed, so no key is changed."""

import bpy

from ..rig.animation.baking import composite_of, in_use, keyed_frames, tuned_take
from ..rig.animation.composition import character_of, composition_with
from ..rig.animation.layers import is_heard, layers_of
from ..rig.animation.stored_takes import Record, load, noted_frames, stored_takes
from ..rig.properties import Owner
from ..rig.scene_settings import scene_rate, with_scene_choices
from ..support.errors import PuppetError
from ..takes.composing import Composite, compose
from ..takes.take import Sample
from .puppet import Puppet


class Audition:
    def __init__(self, character: bpy.types.Object, composite: Composite, slid: int = 0) -> None:
        self.puppet = Puppet(composite.cover.any(axis=0), Owner("objects", character.session_uid))
        self._composite, self._slid = composite, slid

    def pose(self, scene: bpy.types.Scene) -> None:
        self.puppet.sample = Sample(0.0, self._composite.at(scene.frame_current - self._slid))
        self.puppet.pose(scene)


def showing_of(record: Record, scene: bpy.types.Scene) -> tuple[range, Audition | None]:
    """The frames to play, and what must pose the character if its keys would not show this take."""
    if (character := character_of(record)) is None:
        raise PuppetError(f"{record.name} is not on any character. Choose one and press Bake Again")
    placed, rate, composition = load(record), scene_rate(scene), composition_with(record)
    frames = keyed_frames(placed, rate, record.name)
    takes = composition.takes if composition else [each for each in stored_takes() if is_heard(each) or each == record]
    later = [noted_frames(each, "keyed") for each in takes[takes.index(record) + 1 :]]
    is_covered = any(keyed and keyed[0] <= frames[-1] and keyed[-1] >= frames[0] for keyed in later)
    if composition:
        if placed.in_use and not is_covered:
            return frames, None
        beneath = [each for each in in_use(composition) if each in takes[: takes.index(record)]]
        composite = composite_of(composition, [*beneath, record])
        assert composite
        return frames, Audition(character, composite)
    first, last = (round(end) for end in layers_of(record)[0].span)  # the user may have slid a strip of 0.2.0
    if is_heard(record) and not is_covered:
        return range(first, last + 1), None
    composite = compose([tuned_take(with_scene_choices(placed, scene), rate, record.name)], rate)
    return range(first, last + 1), Audition(character, composite, first - frames[0])
