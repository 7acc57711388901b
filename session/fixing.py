"""Following the animator's work on the fix controls: a slider shows at once, and the keys are written soon after."""

import bpy
import numpy as np

from ..rig.animation.baking import fixes_were_swapped, has_new_fixes, in_use, keep_edits, note_fixes, rekey, tuned_takes
from ..rig.animation.composition import Composition, compositions
from ..rig.animation.fixes import control_curves, control_values, unkeyed_changes, with_offsets
from ..rig.properties import Owner
from ..rig.scene_settings import scene_rate
from ..support.arrays import Floats
from ..support.errors import PuppetError
from ..takes.channels import NAMES, POSITION
from ..takes.composing import compose
from ..takes.take import Sample
from .feedback import Notice
from .puppet import Puppet


def fixed_compositions() -> list[Composition]:
    return [each for each in compositions() if (each.fixes or each.fields.get("fixes_checksum")) and each.character]


def with_new_fixes(at_leisure: bool) -> list[Composition]:
    """Unless Blender is at leisure, an exporter may be at work, and holding the very keys that would be replaced."""
    return [
        each for each in fixed_compositions() if has_new_fixes(each) and (at_leisure or not fixes_were_swapped(each))
    ]


def key_fixes(changed: list[Composition]) -> Notice | None:
    """Returns what the user must be told, if anything. A slider that was moved and not keyed stays where it is."""
    notice = None
    for composition in changed:
        controls = composition.fixes
        sliders = control_values(controls) if controls else {}
        try:
            if copies := keep_edits(composition):
                notice = Notice(f"Your changes to the face's keys are kept in the action {', '.join(copies)}")
            rekey(composition)
        except PuppetError as error:
            note_fixes(composition)  # or it would be tried without end
            notice = Notice(f"The fixes could not be keyed. {error}", failed=True)
        for name, value in sliders.items():
            controls[name] = value  # type: ignore[index]
    return notice


class SliderPose:
    """The face as the sliders stand on one frame."""

    def __init__(self, composition: Composition, frame: int) -> None:
        assert composition.character
        takes = tuned_takes(in_use(composition), rate := scene_rate(composition.scene))
        self._unfixed: Floats = compose(takes, rate).at(frame) if takes else np.zeros(len(NAMES))
        channels = np.ones(len(NAMES), bool)
        channels[POSITION] = False
        self.character = Owner("objects", composition.character.session_uid)
        self.puppet = Puppet(channels, self.character)
        self._shown: dict[str, float] | None = None

    def pose(self, controls: bpy.types.Object, scene: bpy.types.Scene) -> None:
        if (sliders := control_values(controls)) != self._shown or self.puppet.released.is_set():
            self._shown, offsets = sliders, {name: np.array([value]) for name, value in sliders.items()}
            self.puppet.sample = Sample(0.0, with_offsets(self._unfixed[None], offsets)[0])
            self.puppet.pose(scene)


def moved_sliders(scene: bpy.types.Scene) -> Composition | None:
    """The composition whose keys do not show its sliders as they stand."""
    found = (
        each for each in fixed_compositions() if each.scene == scene and each.fixes and not fixes_were_swapped(each)
    )
    return next((each for each in found if _is_ahead(each, scene.frame_current)), None)


def _is_ahead(composition: Composition, frame: int) -> bool:
    controls = composition.fixes
    assert controls
    return has_new_fixes(composition) or not unkeyed_changes(controls, frame).keys().isdisjoint(
        control_curves(controls)
    )
