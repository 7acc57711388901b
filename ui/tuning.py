"""The Tuning panel, and the channels' meters."""

import bpy

from ..session import session
from ..session.destination import selected_take
from ..session.feedback import Notice
from ..support.arrays import Floats
from ..takes.channels import REGIONS, mirrored
from ..takes.tuning.tunables import MAIN_TUNABLES, TUNABLES, Tunable
from ..takes.units import view
from .widgets import SidebarPanel, draw_notice


class FACE_PUPPET_PT_tuning(SidebarPanel):
    bl_label = "Tuning"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        self.layout.operator("face_puppet.reset_tuning", text="", icon="LOOP_BACK", emboss=False)

    def draw(self, context: bpy.types.Context) -> None:
        layout, tuning = self.layout, context.scene.face_puppet.tuning
        _draw_mirrors(layout, context.scene)
        buttons = layout.column(align=True)
        buttons.operator("face_puppet.recentre", icon="PIVOT_BOUNDBOX")
        if session.live and (trial := session.live.range_trial):
            buttons.operator("face_puppet.finish_range", text=f"Finish ({trial.seconds_left} s)", depress=True)
            advice = "Open wide, smile, pout, frown, raise and lower your brows, and shut your eyes"
            draw_notice(layout, context, Notice(advice))
        else:
            buttons.operator("face_puppet.calibrate_range", icon="FULLSCREEN_ENTER")
            draw_notice(layout, context, session.tuning_notice)
        smoothing = self.fields().column(align=True)
        smoothing.prop(tuning, "smooth_head", text="Smooth Head")
        smoothing.prop(tuning, "smooth_eyes")
        smoothing.prop(tuning, "smooth_mouth")
        switches = self.fields()
        switches.prop(tuning, "link_blinks")
        switches.prop(context.scene.face_puppet, "follow_position")
        values = _by_performers_sides()
        for region in REGIONS:
            header, body = layout.panel(f"face_puppet_{region}", default_closed=True)
            header.label(text=region.title())
            for tunable in MAIN_TUNABLES if body else ():
                if tunable.channel.region == region:
                    _draw_tunable(body, tunable, tuning, values)


def _draw_mirrors(layout: bpy.types.UILayout, scene: bpy.types.Scene) -> None:
    column = layout.column(align=True)
    column.enabled = not session.recording
    column.label(text="Mirror", icon="MOD_MIRROR")
    row = column.row(align=True)
    row.prop(scene.face_puppet, "mirror_live", toggle=True)
    row.prop(scene.face_puppet, "mirror_video", toggle=True)
    if record := selected_take(scene):
        row.prop(record, "face_puppet_mirror", toggle=True)


def _by_performers_sides() -> Floats | None:
    """The newest sample, tuned."""
    if not (session.live and (sample := session.live.puppet.sample)):
        return None
    return mirrored(sample.values) if session.live.connection.tuning.mirror else sample.values


def _draw_tunable(
    layout: bpy.types.UILayout,
    tunable: Tunable,
    tuning: bpy.types.PropertyGroup,
    values: Floats | None,
    indented: bool = False,
) -> None:
    """A line with its switch, meter and gain, which opens to show the rest, and a line for each of its shapes."""
    name = tunable.channel.name
    response, (header, body) = getattr(tuning, name), layout.panel(f"face_puppet_channel_{name}", default_closed=True)
    if indented:
        header.separator(factor=2)  # Blender does not indent a panel within a panel
    header.prop(response, "enabled", text="")
    line = header.split(factor=0.66, align=True)
    line.active = response.enabled
    _draw_meter(line, tunable, values)
    line.prop(response, "gain", text="")
    if body:
        column = body.column(align=True)
        column.use_property_split, column.use_property_decorate, column.active = True, False, response.enabled
        column.prop(response, "dead_zone")
        column.prop(response, "curve")
        limits = [f"{TUNABLES[part].channel.label} Limit" for part in reversed(tunable.parts)]
        for limit, text in zip(("low", "high"), limits if tunable.inverted else ("Min", "Max"), strict=True):
            column.prop(response, limit, text=text)
        for part in tunable.parts:
            _draw_tunable(body, TUNABLES[part], tuning, values, indented=True)


def _draw_meter(layout: bpy.types.UILayout, tunable: Tunable, values: Floats | None) -> None:
    """One that goes both ways rests at half."""
    channel = tunable.channel
    value = 0.0 if values is None else float(view(values, channel.name)) * (-1 if tunable.inverted else 1)
    layout.progress(factor=(value - channel.low) / (channel.high - channel.low), text=channel.caption)


CLASSES = (FACE_PUPPET_PT_tuning,)
