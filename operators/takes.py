"""What can be done with the take that is selected in the list."""

from dataclasses import replace

import bpy

from ..rig.anatomy.survey import forget_measurements
from ..rig.animation.baking import keep_edits, rekey
from ..rig.animation.composition import character_of, composition_with
from ..rig.animation.editing import change_take, compose_layers, delete_take, give_take
from ..rig.animation.layers import layers_of, push_to_nla
from ..rig.animation.stored_takes import KEY, PlacedTake, Record, Scope, load, stored_takes
from ..rig.binding.binding import bind
from ..rig.character import find_root
from ..rig.scene_settings import scene_rate, scene_scope, set_scene_tuning, with_scene_choices
from ..session import session
from ..session.audition import showing_of
from ..session.destination import baked_notice, key_onto, scene_target, selected_take
from ..session.feedback import Notice
from ..support.errors import PuppetError
from ..takes.cut import NEUTRAL_REACH
from .base import PuppetOperator, posing_obstacle, recording_obstacle
from .recording import NO_TARGET, scope_obstacle


def change(record: Record, placed: PlacedTake, scene: bpy.types.Scene) -> None:
    session.show_keys()
    session.keys_notice = baked_notice(change_take(record, placed, scene), placed.scope)


def seconds_at_playhead(placed: PlacedTake, scene: bpy.types.Scene) -> float:
    """From the take's first sample."""
    return float((scene.frame_current - placed.start) / scene_rate(scene))


def centred_at_playhead(placed: PlacedTake, scene: bpy.types.Scene, name: str) -> PlacedTake:
    if (
        centre := placed.take.sample_at(placed.take.times[0] + seconds_at_playhead(placed, scene), NEUTRAL_REACH)
    ) is None:
        raise PuppetError(f"{name} has no face at frame {scene.frame_current}")
    return replace(placed, centre=centre)


class TakeOperator(PuppetOperator):
    """A subclass does its work in `run_on`."""

    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        missing = "" if selected_take(context.scene) else "Record, bake or import a take first"
        return recording_obstacle() or posing_obstacle() or missing

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> None:
        self.run_on(selected_take(context.scene), context.scene)


class FACE_PUPPET_OT_play_take(TakeOperator):
    """Play the selected take once, even if it is not in use or later takes cover it. Nothing is changed"""

    bl_idname = "face_puppet.play_take"
    bl_label = "Play"
    bl_options = set()

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        session.start_playback(scene, *showing_of(record, scene))


class FACE_PUPPET_OT_stop_take(PuppetOperator):
    """Stop playing the take"""

    bl_idname = "face_puppet.stop_take"
    bl_label = "Stop Playing"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if session.playback else "No take is playing"

    def run(self, context: bpy.types.Context) -> None:
        session.stop_playback()


class FACE_PUPPET_OT_bake_take(TakeOperator):
    """Key the take again on its own character, with the present tuning and mapping. Fixes stay"""

    bl_idname = "face_puppet.bake_take"
    bl_label = "Bake Again"

    recentre: bpy.props.BoolProperty(
        description="First take the head's pose at the current frame for straight ahead",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        scene = context.scene
        if reason := super().obstacle(context):
            return reason
        return scope_obstacle(scene) if scene_target(scene) or character_of(selected_take(scene)) else NO_TARGET

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        placed, scope, own = with_scene_choices(load(record), scene), scene_scope(scene), character_of(record)
        if self.recentre:
            placed = centred_at_playhead(placed, scene, record.name)
        session.show_keys()
        forget_measurements()  # the character may have been sculpted since
        if scope not in (Scope(), placed.scope):
            part = replace(placed, scope=Scope(scope.regions, scope.frames or placed.scope.frames), in_use=True)
            session.keys_notice = key_onto(
                own or scene_target(scene), scene, replace(part, has_sound=False), f"{record.name} redo"
            )
        elif own:
            change(record, placed, scene)
        else:
            baked = give_take(record, placed, bind(scene_target(scene), placed.follows), scene)
            session.keys_notice = baked_notice(baked, placed.scope)


class FACE_PUPPET_OT_copy_take(TakeOperator):
    """Key a copy of the take onto the chosen character, with the present tuning"""

    bl_idname = "face_puppet.copy_take"
    bl_label = "Copy to Character"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return super().obstacle(context) or ("" if scene_target(context.scene) else NO_TARGET)

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        session.show_keys()
        session.keys_notice = key_onto(
            scene_target(scene), scene, replace(load(record), in_use=True), f"{record.name} copy"
        )


class FACE_PUPPET_OT_load_take_tuning(TakeOperator):
    """Set the Tuning panel as it was when this take was last baked"""

    bl_idname = "face_puppet.load_take_tuning"
    bl_label = "Load Its Tuning"

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        if record[KEY].get("version") == 1:
            raise PuppetError(f"{record.name} is from Face Puppet 0.2.0, which did not keep a take's tuning")
        set_scene_tuning(scene, (placed := load(record)).tuning)
        scene.face_puppet.follow_position = placed.follows


class FACE_PUPPET_OT_push_take(TakeOperator):
    """Move the character's face animation to NLA strips, and keep it there"""

    bl_idname = "face_puppet.push_take"
    bl_label = "Push to NLA"

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        session.show_keys()
        if (composition := composition_with(record)) and composition.character:
            keep_edits(composition)
            composition.fields["in_nla"] = True
            rekey(composition)
        elif layers_of(record):
            push_to_nla(record)
        else:
            raise PuppetError(f"{record.name} is not on any character. Choose one and press Bake Again")
        self.report({"INFO"}, f"{record.name} is in the NLA")


class FACE_PUPPET_OT_convert_takes(TakeOperator):
    """Blend this character's takes from Face Puppet 0.2.0 into one face animation, with the present tuning"""

    bl_idname = "face_puppet.convert_takes"
    bl_label = "Convert Old Takes"

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        roots = {
            each: find_root(part)
            for each in stored_takes()
            if not composition_with(each) and (part := character_of(each))
        }
        if record not in roots:
            raise PuppetError(f"{record.name} has no keys from Face Puppet 0.2.0")
        takes = {each: with_scene_choices(load(each), scene) for each, root in roots.items() if root == roots[record]}
        session.show_keys()
        copies = compose_layers(roots[record], takes, scene)
        edits = f". Your changes to their keys are kept in the action {', '.join(copies)}" if copies else ""
        session.keys_notice = Notice(f"The takes of {roots[record].name} were converted{edits}")


class FACE_PUPPET_OT_delete_take(TakeOperator):
    """Delete the take, with its keys, markers and sound. Your own keys and actions stay"""

    bl_idname = "face_puppet.delete_take"
    bl_label = "Delete Take"

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        session.show_keys()
        name = record.name
        delete_take(record, scene)
        self.report({"INFO"}, f"{name} was deleted. Undo brings it back")
        if session.keys_notice.text.startswith(f"{name}: ") and not session.keys_notice.kept_take:
            session.keys_notice = Notice()
