"""Start, Record and Play, in the viewport's header and at the top of the tab, with the news of each."""

from collections.abc import Iterator

import bpy

from ..session import session
from ..session.connection import Connection
from ..session.destination import scene_target, selected_take
from ..session.feedback import Notice
from ..session.live import Status
from ..support.libraries import library_conflict
from ..takes.network.endpoints import dropped_in_words
from .takes import draw_faces
from .widgets import SidebarPanel, clock, draw_notice

STATUS_ICONS = {
    Status.WAITING: "TIME",
    Status.LISTENING: "TIME",
    Status.RECONNECTING: "FILE_REFRESH",
    Status.SEARCHING: "VIEWZOOM",
    Status.TRACKING: "CHECKMARK",
    Status.LOST: "ERROR",
}


def _draw_buttons(row: bpy.types.UILayout) -> None:
    if session.live:
        row.operator("face_puppet.stop", icon="SNAP_FACE", depress=True)
    else:
        row.operator("face_puppet.start", icon="OUTLINER_DATA_CAMERA")
    if recording := session.recording:
        button, text = (
            row.row(align=True),
            f"In {recording.countdown}" if recording.countdown else clock(recording.seconds),
        )
        button.alert = True
        button.operator("face_puppet.stop_recording", text=text, icon="SNAP_FACE")
    else:
        row.operator("face_puppet.record", icon="REC")
    if session.playback:
        row.operator("face_puppet.stop_take", text="Pause", icon="PAUSE", depress=True)
    else:
        row.operator("face_puppet.play_take", icon="PLAY")


def _draw_in_header(header: bpy.types.Header, context: bpy.types.Context) -> None:
    """The sidebar scrolls, and this does not."""
    if context.mode in {"OBJECT", "POSE"} and scene_target(context.scene):
        _draw_buttons(header.layout.row(align=True))


def _network_notices(connection: Connection) -> Iterator[Notice]:
    if connection.listening:
        (address, port), traffic = connection.listening, connection.traffic
        heard = f"From {traffic['sender']}: {traffic['rate']:.0f} packets a second" if traffic.get("sender") else ""
        dropped = f"Dropped: {dropped_in_words(traffic['dropped'])}" if traffic.get("dropped") else ""
        yield Notice(". ".join(filter(None, (f"Send to {address}, port {port}", heard, dropped))))
    if session.sending:
        yield Notice(f"Sending to {', '.join(map(str, session.sending))}")
    yield from (Notice(f"{to} {trouble}", failed=True) for to, trouble in connection.output_troubles.items() if trouble)


class FACE_PUPPET_PT_transport(SidebarPanel):
    bl_label = "Face Puppet"
    bl_options = {"HIDE_HEADER"}  # which also keeps it first

    @classmethod
    def register(cls) -> None:
        bpy.types.VIEW3D_HT_tool_header.prepend(_draw_in_header)

    @classmethod
    def unregister(cls) -> None:
        bpy.types.VIEW3D_HT_tool_header.remove(_draw_in_header)

    def draw(self, context: bpy.types.Context) -> None:
        buttons = self.layout.row(align=True)
        buttons.scale_y = 1.4
        _draw_buttons(buttons)
        self._draw_tracking(context)
        if session.recording:
            draw_notice(self.layout, context, Notice(session.recording.journal.fault, failed=True))
        if video_bake := session.video_bake:
            row = self.layout.row(align=True)
            row.progress(factor=video_bake.pool.progress, text=f"Baking {video_bake.pool.progress:.0%}")
            row.operator("face_puppet.cancel_bake", text="", icon="X")
        draw_notice(self.layout, context, notice := session.keys_notice)
        if session.portraits and (record := selected_take(context.scene)):  # since Takes may be out of view
            draw_faces(self.layout, record)
        if notice.kept_take:
            button = self.layout.operator("face_puppet.bake_video", text="Bake Kept Take", icon="RECOVER_LAST")
            button.filepath = str(notice.kept_take)

    def _draw_tracking(self, context: bpy.types.Context) -> None:
        if live := session.live:
            silent = live.status in (Status.WAITING, Status.LISTENING, Status.RECONNECTING)
            facts = () if silent or live.connection.listening else (f"{live.rate:.0f} fps", live.connection.size)
            self.layout.label(text=", ".join(filter(None, (live.status.value, *facts))), icon=STATUS_ICONS[live.status])
            for notice in (live.notice, *_network_notices(live.connection)):
                draw_notice(self.layout, context, notice)
            return
        draw_notice(self.layout, context, session.live_notice)
        if conflict := library_conflict():
            if conflict not in session.live_notice.text:
                draw_notice(self.layout, context, Notice(conflict, failed=True))
            self.layout.operator("face_puppet.repair_libraries", icon="TOOL_SETTINGS")


CLASSES = (FACE_PUPPET_PT_transport,)
