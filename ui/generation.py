"""Generate Face Rig's part of the Character panel, and its markers in the viewport."""

import blf
import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Matrix, Vector

from ..autorig.markers import LABELS, POINTS, TWINS
from ..operators.generation import shown_markers
from ..session.feedback import Notice
from ..session.generation import generation
from .widgets import draw_notice

COLOURS = {"brow": (0.3, 0.9, 0.3), "eye": (0.2, 0.75, 1), "lid": (0.2, 0.75, 1), "lip": (1, 0.35, 0.45)}
COLOURS |= {"mouth": COLOURS["lip"], "nose": (1, 0.8, 0.2), "chin": (1, 0.8, 0.2)}
LABEL_POINTS, LABEL_GAP = 11, 10
ADVICE = "Drag each marker to the place that it names, then press Generate Face Rig"


def draw_generation(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    row = layout.row(align=True)
    if job := generation.job:
        row.progress(factor=job.request.fraction, text=job.request.stage)
        row.operator("face_puppet.cancel_generation", text="", icon="X")
        return
    row.operator("face_puppet.generate_face_rig", icon="SHAPEKEY_DATA")
    toggle = row.row(align=True)
    toggle.alignment = "RIGHT"
    if marked := generation.marked:
        toggle.operator("face_puppet.hide_markers", text="Markers", depress=True)
        row = layout.row(align=True)
        row.prop(context.window_manager.face_puppet, "mirror_markers", toggle=True)
        row.operator("face_puppet.show_markers", text="Start Over").start_over = True
        row.operator("face_puppet.remove_markers")
    else:
        toggle.operator("face_puppet.show_markers")
    draw_notice(layout, context, generation.notice if generation.notice.text or not marked else Notice(ADVICE))


def _colour(name: str) -> tuple[float, float, float]:
    return COLOURS[name.partition("_")[0]]


class FACE_PUPPET_GGT_markers(bpy.types.GizmoGroup):
    bl_label = "Face Markers"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(generation.marked)

    def setup(self, context: bpy.types.Context) -> None:
        for name in POINTS:
            gizmo = self.gizmos.new("GIZMO_GT_move_3d")
            gizmo.draw_options = {"FILL", "FILL_SELECT", "ALIGN_VIEW"}
            gizmo.color, gizmo.alpha, gizmo.color_highlight, gizmo.alpha_highlight = _colour(name), 0.9, (1, 1, 1), 1
            gizmo.scale_basis, gizmo.use_draw_modal = 0.075, True
            gizmo.target_set_operator("face_puppet.move_marker").marker = name

    def draw_prepare(self, context: bpy.types.Context) -> None:
        markers = shown_markers()
        for row, gizmo in enumerate(self.gizmos):
            gizmo.hide = markers is None
            if markers is not None:
                gizmo.matrix_basis = Matrix.Translation(markers[row])


def draw_marker_labels() -> None:
    """Of a pair only one is named, the first and the second by turns, so that the names have room."""
    context, font = bpy.context, 0
    if not (generation.marked and context.space_data.show_gizmo) or (markers := shown_markers()) is None:
        return
    scale = context.preferences.system.ui_scale
    blf.size(font, LABEL_POINTS * scale)
    blf.enable(font, blf.SHADOW)
    blf.shadow(font, 6, 0, 0, 0, 1)
    named = [row for row, twin in enumerate(TWINS) if twin >= row]
    for number, first in enumerate(named):
        row = TWINS[first] if number % 2 else first
        if place := location_3d_to_region_2d(context.region, context.region_data, Vector(markers[row])):
            width, height = blf.dimensions(font, LABELS[row])
            shift = (
                -width - LABEL_GAP * scale
                if POINTS[row].endswith(".R") or POINTS[row] == "lip_line"
                else LABEL_GAP * scale
            )
            blf.position(font, place.x + shift, place.y - height / 2, 0)
            blf.color(font, *_colour(POINTS[row]), 1)
            blf.draw(font, LABELS[row])
    blf.disable(font, blf.SHADOW)


CLASSES = (FACE_PUPPET_GGT_markers,)
