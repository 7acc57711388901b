"""Generate Face Rig, and the markers that guide it."""

import time

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty
from bpy_extras import view3d_utils
from mathutils import Matrix, Vector

from ..autorig.markers import LABELS, POINTS, space_of
from ..rig.anatomy.facing import Face
from ..rig.generation.placing import FRONT, first_hit, laid_out, moved, posed
from ..rig.generation.stored_markers import forget_markers, has_markers, load_markers, store_markers
from ..rig.generation.subject import Subject, chosen_meshes
from ..session import TICK_SECONDS, session
from ..session.feedback import Notice, redraw_viewports
from ..session.generation import advance_generation, generation
from ..support.arrays import Floats
from ..support.errors import PuppetError
from ..support.geometry import transformed
from .base import PuppetOperator, chosen_objects, posing_obstacle, recording_obstacle
from .framing import look_at

CLOSER = 0.7  # than Bind frames a face


def _subject(context: bpy.types.Context) -> Subject:
    """At rest. While markers are shown it is their character, unless another is selected."""
    if context.mode not in {"OBJECT", "POSE"}:
        bpy.ops.object.mode_set(mode="OBJECT")
    session.show_keys()
    context.view_layer.update()
    marked = generation.marked
    meshes = chosen_meshes(chosen_objects(context)) if context.view_layer.objects.selected or not marked else []
    if marked and meshes and set(marked).isdisjoint(meshes):
        generation.show_markers(None)
    return Subject(list(dict.fromkeys([*generation.marked, *meshes])))


def shown_markers() -> Floats | None:
    """Where to draw them, if they are being placed."""
    try:
        holder = (subject := Subject(generation.marked)).marker_holder
        return transformed(posed(subject.root), load_markers(holder)) if has_markers(holder) else None
    except PuppetError:
        return None


class GenerationOperator(PuppetOperator):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if generation.job:
            return "A face rig is being generated"
        is_chosen = generation.marked or chosen_objects(context)
        return recording_obstacle() or posing_obstacle() or ("" if is_chosen else "Select a head or a character")


class FACE_PUPPET_OT_generate_face_rig(GenerationOperator):
    """Give the selected head the ARKit shape keys that it lacks, and bones if it has none, and bind it"""

    bl_idname = "face_puppet.generate_face_rig"
    bl_label = "Generate Face Rig"

    reason: bpy.props.StringProperty(options={"HIDDEN", "SKIP_SAVE"})  # for offering it, when it was not asked for

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if not self.reason:
            return self.execute(context)
        confirm = context.window_manager.invoke_confirm
        return set(confirm(self, event, title="Nothing to Drive", message=self.reason, confirm_text=self.bl_label))

    def run(self, context: bpy.types.Context) -> None:
        generation.start(_subject(context))
        if bpy.app.background:  # no timer will fire, and a script expects its keys on return
            while advance_generation():
                time.sleep(TICK_SECONDS)
            if generation.notice.failed:
                raise PuppetError(generation.notice.text)
            self.report({"INFO"}, generation.notice.text)


class FACE_PUPPET_OT_cancel_generation(PuppetOperator):
    """Stop generating the face rig. Nothing is changed"""

    bl_idname = "face_puppet.cancel_generation"
    bl_label = "Cancel"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if generation.job else "No face rig is being generated"

    def run(self, context: bpy.types.Context) -> None:
        generation.stop(Notice("Generating was cancelled"))


class FACE_PUPPET_OT_show_markers(GenerationOperator):
    """Show the markers that say where the selected head's eyes, brows and mouth are, and drag them into place"""

    bl_idname = "face_puppet.show_markers"
    bl_label = "Markers"
    bl_options = {"UNDO"}

    start_over: BoolProperty(
        name="Start Over", description="Lay the markers out anew, as seen from this view", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        return "Lay the markers out anew. Look at the face from its front first" if properties.start_over else ""

    def run(self, context: bpy.types.Context) -> None:
        subject = _subject(context)
        subject.check()
        generation.show_markers(subject)
        holder, view = subject.marker_holder, getattr(context.space_data, "region_3d", None)
        if self.start_over or not has_markers(holder):
            facing = view.view_rotation.to_matrix() if view and self.start_over else FRONT
            store_markers(holder, laid_out(subject, facing), placed=False)
        space = space_of(transformed(posed(subject.root), load_markers(holder)))
        look_at(context, Face(Matrix(space.axes.T), space.origin, CLOSER * space.unit))
        if view:
            view.view_perspective, context.space_data.show_gizmo = "ORTHO", True


class MarkerOperator(PuppetOperator):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if generation.marked else "Press Markers first"


class FACE_PUPPET_OT_hide_markers(MarkerOperator):
    """Hide the markers. They are kept for the next time"""

    bl_idname = "face_puppet.hide_markers"
    bl_label = "Hide Markers"

    def run(self, context: bpy.types.Context) -> None:
        generation.show_markers(None)


class FACE_PUPPET_OT_remove_markers(MarkerOperator):
    """Remove the markers, so that Generate Face Rig finds the face by itself"""

    bl_idname = "face_puppet.remove_markers"
    bl_label = "Remove"
    bl_options = {"UNDO"}

    def run(self, context: bpy.types.Context) -> None:
        forget_markers(Subject(generation.marked).marker_holder)
        generation.show_markers(None)


class FACE_PUPPET_OT_move_marker(MarkerOperator):
    """Drag this marker to its place on the face"""

    bl_idname = "face_puppet.move_marker"
    bl_label = "Move Marker"
    bl_options = {"UNDO", "BLOCKING"}

    marker: EnumProperty(name="Marker", items=[(name, label, "") for name, label in zip(POINTS, LABELS, strict=True)])
    location: FloatVectorProperty(name="Location", description="In the world", subtype="TRANSLATION")

    def run(self, context: bpy.types.Context) -> None:
        holder = (subject := Subject(generation.marked)).marker_holder
        if not has_markers(holder):
            raise PuppetError(f"{subject.name} has no markers. Press Start Over")
        place = np.array(posed(subject.root).inverted_safe() @ self.location)
        mirror = context.window_manager.face_puppet.mirror_markers
        store_markers(holder, moved(load_markers(holder), POINTS.index(self.marker), place, mirror), placed=True)
        redraw_viewports()

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if (markers := shown_markers()) is None or not context.region_data:
            return {"CANCELLED"}
        self._start = self.location = Vector(markers[POINTS.index(self.marker)])
        on_screen = view3d_utils.location_3d_to_region_2d(context.region, context.region_data, self._start)
        self._grip = on_screen - Vector((event.mouse_region_x, event.mouse_region_y))
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type in {"ESC", "RIGHTMOUSE"}:
            self.location = self._start
            self.execute(context)
            return {"CANCELLED"}
        if event.type == "MOUSEMOVE":
            self.location = self._under(context, self._grip + Vector((event.mouse_region_x, event.mouse_region_y)))
            self.execute(context)
        return {"FINISHED"} if event.type == "LEFTMOUSE" and event.value == "RELEASE" else {"RUNNING_MODAL"}

    def _under(self, context: bpy.types.Context, pixel: Vector) -> Vector:
        """Over an eye's hole or past the head's edge, it keeps its depth."""
        region, view = context.region, context.region_data
        level = view3d_utils.region_2d_to_location_3d(region, view, pixel, self.location)
        ray = view3d_utils.region_2d_to_vector_3d(region, view, pixel)
        return first_hit(generation.marked, level - 0.5 * view.view_distance * ray, ray) or level
