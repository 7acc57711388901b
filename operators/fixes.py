"""Correcting a character's face by hand, on top of its takes."""

import bpy

from ..rig.animation.composition import Composition, composition_of
from ..rig.animation.fixes import add_controls, key_changes, unkeyed_changes
from ..rig.character import find_root
from ..rig.scene_settings import scene_rate
from ..session.destination import scene_target
from ..session.fix_watch import fix_watch
from .base import PuppetOperator, posing_obstacle, recording_obstacle


def chosen_composition(scene: bpy.types.Scene) -> Composition | None:
    return composition_of(find_root(target)) if (target := scene_target(scene)) else None


class FACE_PUPPET_OT_add_fixes(PuppetOperator):
    """Give the character one set of sliders that correct all of its meshes, on top of its takes"""

    bl_idname = "face_puppet.add_fixes"
    bl_label = "Add Fix Controls"
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        missing = "" if chosen_composition(context.scene) else "The chosen character has no take yet"
        return recording_obstacle() or posing_obstacle() or missing

    def run(self, context: bpy.types.Context) -> None:
        composition = chosen_composition(context.scene)
        assert composition
        add_controls(composition)


class FACE_PUPPET_OT_key_fix(PuppetOperator):
    """Key the sliders that you have moved, for this moment only: they ease in and out over a quarter of a second"""

    bl_idname = "face_puppet.key_fix"
    bl_label = "Key Fix"
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        controls = (composition := chosen_composition(context.scene)) and composition.fixes
        moved = controls and unkeyed_changes(controls, context.scene.frame_current)
        return recording_obstacle() or ("" if moved else "Move a slider first")

    def run(self, context: bpy.types.Context) -> None:
        composition = chosen_composition(scene := context.scene)
        assert composition
        key_changes(composition.fixes, scene.frame_current, scene_rate(scene))
        fix_watch.key()
        scene.frame_set(scene.frame_current)
