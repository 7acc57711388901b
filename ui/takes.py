"""The Takes panel."""

import bpy

from ..operators.delivery import CHARACTER_FORMATS
from ..operators.files import draw_formats
from ..rig.animation.composition import character_of
from ..rig.animation.reference import reference_of
from ..rig.animation.stored_takes import ALL_REGIONS, KEY, Record, clip_of, noted_frames, stored_takes
from ..rig.character import find_root
from ..session import session
from ..session.destination import selected_take
from .take_properties import is_layered
from .widgets import SidebarPanel


def _summary(record: Record) -> tuple[str, str, str]:
    """Its character, frames and regions."""
    part, keyed, regions = (
        character_of(record),
        noted_frames(record, "keyed"),
        str(record[KEY].get("regions", "")).split(),
    )
    names = "All" if set(regions) == ALL_REGIONS else ", ".join(regions).title()
    return find_root(part).name if part else "No character", f"{keyed[0]}-{keyed[-1]}" if keyed else "", names


class FACE_PUPPET_UL_takes(bpy.types.UIList):
    """Of the file's text data-blocks, those that hold a take, from the oldest to the newest."""

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: bpy.types.BlendData,
        record: Record,
        icon: int,
        active_data: object,
        active_property: str,
    ) -> None:
        (character, frames, regions), in_use = _summary(record), record.face_puppet_in_use
        row = layout.row(align=True)
        row.prop(
            record, "face_puppet_in_use", text="", icon="CHECKBOX_HLT" if in_use else "CHECKBOX_DEHLT", emboss=False
        )
        lines = row.column(align=True)
        lines.active, lines.scale_y = in_use, 0.9
        first, second = lines.split(factor=0.6), lines.split(factor=0.6)
        first.prop(record, "face_puppet_name", text="", emboss=False)
        second.active = False
        second.label(text=character, translate=False)
        for line, text in ((first, frames), (second, regions)):
            right = line.row()
            right.alignment = "RIGHT"
            right.label(text=text, translate=False)

    def draw_filter(self, context: bpy.types.Context, layout: bpy.types.UILayout) -> None:
        layout.prop(self, "filter_name", text="")

    def filter_items(self, context: bpy.types.Context, data: bpy.types.BlendData, name: str) -> tuple[list[int], ...]:
        takes, texts = stored_takes(), list(data.texts)
        shown = [text in takes and self.filter_name.casefold() in text.name.casefold() for text in texts]
        order = takes + [text for text in texts if text not in takes]
        return [self.bitflag_filter_item * each for each in shown], [order.index(text) for text in texts]


class FACE_PUPPET_MT_export(bpy.types.Menu):
    bl_label = "Export"
    bl_description = "Write the animated character, or the selected take, to a file"

    def draw(self, context: bpy.types.Context) -> None:
        for identifier, label, *_ in CHARACTER_FORMATS:
            self.layout.operator("face_puppet.export_character", text=f"Character as {label}").format = identifier
        self.layout.separator()
        draw_formats(self.layout)


class FACE_PUPPET_MT_take(bpy.types.Menu):
    bl_label = "More"
    bl_description = "More that can be done with the selected take"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator("face_puppet.copy_take", icon="DUPLICATE")
        self.layout.operator("face_puppet.load_take_tuning", icon="OPTIONS")
        self.layout.operator("face_puppet.trim_take", text="Clear In and Out", icon="X").point = "CLEAR"
        self.layout.operator("face_puppet.push_take", icon="NLA_PUSHDOWN")


class FACE_PUPPET_PT_takes(SidebarPanel):
    bl_label = "Takes"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, context.scene.face_puppet
        if (record := selected_take(context.scene)) is None:
            layout.label(text="Record or bake a take")
            return
        layout.template_list(
            "FACE_PUPPET_UL_takes", "", context.blend_data, "texts", settings, "take_index", rows=2, maxrows=4
        )
        row = layout.row(align=True)
        row.operator("face_puppet.bake_take")
        row.menu("FACE_PUPPET_MT_export")
        row.operator("face_puppet.delete_take", text="", icon="TRASH")
        row.menu("FACE_PUPPET_MT_take", text="", icon="DOWNARROW_HLT")
        if is_layered(record):
            layout.operator("face_puppet.convert_takes", icon="FILE_REFRESH")
        else:
            _draw_timing(layout.column(align=True), record)


def _draw_timing(layout: bpy.types.UILayout, record: Record) -> None:
    layout.enabled = not session.recording
    layout.prop(record, "face_puppet_start")
    row = layout.row(align=True)
    row.operator("face_puppet.trim_take", text="Set In").point = "IN"
    row.operator("face_puppet.trim_take", text="Set Out").point = "OUT"
    row.operator("face_puppet.set_neutral")
    if not (clip := clip_of(record)):
        return
    row = layout.row(align=True)
    row.operator("face_puppet.show_reference", icon="FILE_MOVIE", depress=bool(reference_of(record)))
    if clip.sound_delay is not None:
        row.prop(record, "face_puppet_sound", icon="SOUND")
    draw_faces(layout, record)


def draw_faces(layout: bpy.types.UILayout, record: Record) -> None:
    if (clip := clip_of(record)) and clip.faces > 1:
        row = layout.row(align=True)
        row.label(text="Face")
        for face in range(1, clip.faces + 1):
            row.operator("face_puppet.pick_face", text=str(face), depress=face == clip.face).face = face


CLASSES = (FACE_PUPPET_UL_takes, FACE_PUPPET_MT_export, FACE_PUPPET_MT_take, FACE_PUPPET_PT_takes)
