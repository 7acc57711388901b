"""The editable mapping: its links, and what turns as the head and the eyes do."""

import re
from typing import Any

import bpy

from ..operators.character import stored_mapping
from ..rig.mapping.model import BONE_KINDS, VERSION
from ..rig.mapping.sources import IMPORTED_ONLY
from ..rig.mapping.stored import is_editable, root_of
from ..session.destination import scene_target
from ..session.feedback import Notice
from .character import target_report
from .widgets import SidebarPanel, draw_notice

ROW_MARGIN, LETTER_WIDTH = 120, 7.2  # pixels, at a scale of 1


def _is_editable(context: bpy.types.Context) -> bool:
    return scene_target(context.scene) is not None and is_editable(stored_mapping(context))


def _target(link: Any) -> str:
    return str(link.bone if link.kind in BONE_KINDS else link.key)


def _fitted(name: str, context: bpy.types.Context) -> str:
    """Blender would cut off a long name's end, which is where most have their side."""
    room = max(int((context.region.width / context.preferences.system.ui_scale - ROW_MARGIN) / 2 / LETTER_WIDTH), 8)
    if len(name) <= room:
        return name
    short = re.sub(r"_?([Ll]eft|[Rr]ight)$", lambda side: f".{side[1][0].upper()}", name)
    short = re.sub(r"^(Bip\d+ |.*:)", "", short)
    if re.match("[LR][A-Z]", short):
        return short
    return short if len(short) <= room else f"…{short[1 - room :]}"


class FACE_PUPPET_UL_links(bpy.types.UIList):
    broken: frozenset[int] = frozenset()  # the panel finds them once for all rows

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: Any,
        item: Any,
        icon: int,
        active_data: Any,
        active_property: str,
        index: int = 0,
    ) -> None:
        row = layout.row(align=True)
        row.prop(item, "enabled", text="")
        names = row.split(factor=0.5, align=True)
        names.active, names.alert = item.enabled, index in self.broken
        names.label(text=_fitted(item.source, context), translate=False)
        icon_name = "ERROR" if index in self.broken else "NONE"  # any other would take the room that the name needs
        names.label(text=_fitted(_target(item), context), icon=icon_name, translate=False)

    def filter_items(self, context: bpy.types.Context, data: Any, propname: str) -> tuple[list[int], list[int]]:
        labels = [f"{link.source} {_target(link)}".lower() for link in data.links]
        shown = [self.bitflag_filter_item if self.filter_name.lower() in label else 0 for label in labels]
        if not self.use_filter_sort_alpha:
            return shown, []
        return shown, bpy.types.UI_UL_list.sort_items_helper(list(enumerate(labels)), lambda pair: pair[1])


class FACE_PUPPET_PT_mapping(SidebarPanel):
    bl_label = "Mapping"
    bl_parent_id = "FACE_PUPPET_PT_character"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return scene_target(context.scene) is not None

    def draw(self, context: bpy.types.Context) -> None:
        editable = _is_editable(context)
        if editable:
            self._draw_links(context, stored_mapping(context))
        buttons = self.layout.column(align=True)
        if editable or stored_mapping(context).version > VERSION:
            buttons.operator("face_puppet.match_again", icon="FILE_REFRESH")
        else:
            buttons.operator("face_puppet.edit_mapping", icon="GREASEPENCIL")
        row = buttons.row(align=True)
        row.operator("face_puppet.load_preset")
        row.operator("face_puppet.save_preset")

    def _draw_links(self, context: bpy.types.Context, stored: Any) -> None:
        FACE_PUPPET_UL_links.broken = target_report(context).broken
        self.layout.prop(stored, "seal_lips")
        # The names need the sidebar's whole width, so the buttons go underneath.
        column = self.layout.column(align=True)
        column.template_list(
            "FACE_PUPPET_UL_links", "", stored, "links", context.window_manager.face_puppet, "link", rows=6
        )
        row = column.row(align=True)
        row.operator("face_puppet.add_link", text="Add", icon="ADD")
        row.operator("face_puppet.remove_link", text="Remove", icon="REMOVE")
        if stored.active >= len(stored.links):
            return
        link, root, fields = stored.links[stored.active], root_of(stored), self.fields()
        fields.prop(link, "source")
        fields.prop(link, "kind")
        if link.kind != "shape_key" and root.type == "ARMATURE":
            fields.prop_search(link, "bone", root.data, "bones")
        if link.kind in BONE_KINDS:
            fields.prop(link, "axis")
        else:
            fields.prop(link, "key")
            fields.prop(link, "part")
        fields.prop(link, "gain", text={"rotation": "Degrees", "location": "Distance"}.get(link.kind, "Amount"))
        if link.source in IMPORTED_ONLY:
            draw_notice(self.layout, context, Notice("Only an imported take has this shape"))


class FACE_PUPPET_PT_mapping_bones(SidebarPanel):
    bl_label = "Head and Eyes"
    bl_parent_id = "FACE_PUPPET_PT_mapping"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return _is_editable(context)

    def draw(self, context: bpy.types.Context) -> None:
        stored, fields = stored_mapping(context), self.fields()
        root = root_of(stored)
        if root.type == "ARMATURE":
            for role in ("head", "neck"):
                fields.prop_search(stored, role, root.data, "bones")
            fields.prop(stored, "neck_share")
        if not stored.head:
            fields.prop(stored, "head_object")
        if target_report(context).neck_held:
            draw_notice(
                self.layout, context, Notice("The neck stays still: it is constrained, or would move the shoulders")
            )
        fields = self.fields()
        fields.prop(stored, "use_eye_bones")
        eyes = fields.column()
        eyes.active = stored.use_eye_bones
        for role in ("left_eye", "right_eye"):
            if root.type == "ARMATURE" and not getattr(stored, f"{role}_object"):
                eyes.prop_search(stored, role, root.data, "bones")
            if not getattr(stored, role):
                eyes.prop(stored, f"{role}_object")


CLASSES = (FACE_PUPPET_UL_links, FACE_PUPPET_PT_mapping, FACE_PUPPET_PT_mapping_bones)
