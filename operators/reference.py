"""Seeing a take's clip beside the character, and choosing from what is seen: in, out, neutral, and the face."""

from dataclasses import replace

import bpy

from ..rig.animation.composition import character_of, composition_with
from ..rig.animation.reference import add_reference, reference_of, remove_reference
from ..rig.animation.stored_takes import PlacedTake, Record, clip_of, load
from ..rig.paths import found_again
from ..rig.scene_settings import scene_rate
from ..session import session
from ..session.destination import selected_take
from ..session.feedback import redraw_viewports
from ..session.video_bake import track_again
from ..support.errors import PuppetError
from .clips import bake_obstacle, run_bake
from .framing import frame_face
from .takes import TakeOperator, centred_at_playhead, change, seconds_at_playhead

POINTS = (
    ("IN", "In", "Begin the take at the current frame", 0),
    ("OUT", "Out", "End the take at the current frame", 1),
    ("CLEAR", "Whole Take", "Forget the in and out points", 2),
)


class ComposedTakeOperator(TakeOperator):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if reason := super().obstacle(context):
            return reason
        composition = composition_with(record := selected_take(context.scene))
        if composition and composition.character:
            return ""
        return "Press Convert Old Takes first" if character_of(record) else "Press Bake Again to put it on a character"


class ClipOperator(ComposedTakeOperator):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return super().obstacle(context) or ("" if clip_of(selected_take(context.scene)) else "It is not from a clip")


class FACE_PUPPET_OT_show_reference(ClipOperator):
    """Show or hide the take's clip beside the character, in step with the timeline. The .blend only refers to it"""

    bl_idname = "face_puppet.show_reference"
    bl_label = "Show Clip"

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        if reference_of(record):
            remove_reference(record)
            return
        screen = add_reference(record, load(record), root := character_of(record), scene)
        scene.frame_set(scene.frame_current)
        frame_face(bpy.context, root, beside=screen)


class FACE_PUPPET_OT_trim_take(ComposedTakeOperator):
    """Set the take's in or out point. What is cut off is kept"""

    bl_idname = "face_puppet.trim_take"
    bl_label = "Trim Take"

    point: bpy.props.EnumProperty(name="Point", items=POINTS)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return next(text for name, _, text, _ in POINTS if name == properties.point)

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        placed = load(record)
        change(
            record,
            replace(placed, trim=None if self.point == "CLEAR" else self._trim(placed, scene, record.name)),
            scene,
        )

    def _trim(self, placed: PlacedTake, scene: bpy.types.Scene, name: str) -> tuple[float, float]:
        """A point that passes the other one frees it."""
        seconds, now = placed.take.seconds, seconds_at_playhead(placed, scene)
        if not 0 <= now <= seconds + 0.5 / scene_rate(scene):
            raise PuppetError(f"{name} does not reach frame {scene.frame_current}. Move the playhead into it")
        first, last = placed.trim or (0.0, seconds)
        return (now, last if last > now else seconds) if self.point == "IN" else (first if first < now else 0.0, now)


class FACE_PUPPET_OT_set_neutral(ComposedTakeOperator):
    """The face rests and points ahead at this frame. A clip is tracked again; a recording has its head centred"""

    bl_idname = "face_puppet.set_neutral"
    bl_label = "Neutral"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return super().obstacle(context) or bake_obstacle()

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        placed = centred_at_playhead(load(record), scene, record.name)
        if (clip := placed.clip) and found_again(clip.path).is_file():
            neutral = float(placed.take.times[0]) + seconds_at_playhead(placed, scene)
            run_bake(self, track_again(record, scene, clip.face if clip.faces > 1 else 0, neutral))
        else:
            change(record, placed, scene)


class FACE_PUPPET_OT_pick_face(ClipOperator):
    """Use this face of the clip for the take. They are numbered from the picture's left"""

    bl_idname = "face_puppet.pick_face"
    bl_label = "Pick Face"

    face: bpy.props.IntProperty(name="Face", min=1, default=1)

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return super().obstacle(context) or bake_obstacle()

    def run_on(self, record: Record, scene: bpy.types.Scene) -> None:
        session.portraits = None
        redraw_viewports()
        if (clip := clip_of(record)) and clip.face != self.face:
            run_bake(self, track_again(record, scene, self.face))
