"""What can be done with the take that is selected in the list."""

from dataclasses import replace

import bpy

from ..rig.animation.baking import bake_stored, scene_rate
from ..rig.animation.editing import delete
from ..rig.animation.layers import Layer, layers_of, push_to_nla, uncover
from ..rig.animation.stored_takes import PlacedTake, Record, Scope, load, set_centre
from ..rig.binding.binding import bind
from ..rig.scene_settings import key_tolerance, scene_scope, scene_tuning
from ..session import session
from ..session.destination import Destination, baked_notice, selected_take
from ..session.feedback import Notice
from ..support.errors import PuppetError
from ..takes.cut import NEUTRAL_REACH
from .base import PuppetOperator, posing_obstacle, recording_obstacle
from .recording import keying_obstacle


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
    """Play the take once. Later takes that cover it are muted in the NLA, until you play them"""

    bl_idname = "face_puppet.play_take"
    bl_label = "Play"

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        muted = uncover(record)
        spans = [layer.span for layer in _keyed_layers(record)]
        if muted:
            self.report({"INFO"}, f"Muted {', '.join(sorted(muted))}, to show {record.name}")
        session.start_playback(scene, round(min(start for start, _ in spans)), round(max(end for _, end in spans)))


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
    """Key the take onto the target with the present tuning. Only some regions or frames make a new take on top"""

    bl_idname = "face_puppet.bake_take"
    bl_label = "Bake Again"

    recentre: bpy.props.BoolProperty(
        description="First take the head's pose at the current frame for straight ahead",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return "Bake again, with the head's pose at the current frame as straight ahead" if properties.recentre else ""

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return super().obstacle(context) or keying_obstacle(context.scene)

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        placed, scope, settings = load(record), scene_scope(scene), scene.face_puppet
        if self.recentre:
            placed = _centred_at_playhead(placed, scene, record.name)
        session.release_puppet()
        if scope in (Scope(), placed.scope):
            binding = bind(settings.target, settings.follow_position)
            set_centre(record, placed.centre)
            baked = bake_stored(record, scene_tuning(scene), binding, scene, key_tolerance(scene))
            session.keys_notice = baked_notice(baked, placed.scope)
        else:
            part = replace(placed, scope=Scope(scope.regions, scope.frames or placed.scope.frames))
            session.keys_notice = Destination.in_scene(scene).bake(part, f"{record.name} redo")


class FACE_PUPPET_OT_push_take(TakeOperator):
    """Move the take's actions to NLA strips, where they can be slid, trimmed and blended"""

    bl_idname = "face_puppet.push_take"
    bl_label = "Push to NLA"

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        _keyed_layers(record)
        push_to_nla(record)
        self.report({"INFO"}, f"{record.name} is in the NLA")


class FACE_PUPPET_OT_delete_take(TakeOperator):
    """Delete the take, with its keys and markers"""

    bl_idname = "face_puppet.delete_take"
    bl_label = "Delete Take"

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        session.stop_playback()
        session.release_puppet()
        self.report({"INFO"}, f"{record.name} was deleted. Undo brings it back")
        if session.keys_notice.text.startswith(f"{record.name}: ") and not session.keys_notice.kept_take:
            session.keys_notice = Notice()
        delete(record, scene)


def _keyed_layers(record: Record) -> list[Layer]:
    if not (layers := layers_of(record)):
        raise PuppetError(f"{record.name} is not on any character. Choose a target and press Bake Again")
    return layers


def _centred_at_playhead(placed: PlacedTake, scene: bpy.types.Scene, name: str) -> PlacedTake:
    time = placed.take.times[0] + (scene.frame_current - placed.start) / scene_rate(scene)
    if (centre := placed.take.sample_at(time, NEUTRAL_REACH)) is None:
        raise PuppetError(f"{name} has no face at frame {scene.frame_current}")
    return replace(placed, centre=centre)
