"""The Recording panel."""

import bpy

from ..operators.session import session
from ..operators.session.notice import Notice
from .sidebar import SidebarPanel
from .widgets import draw_notice


class FACE_PUPPET_PT_recording(SidebarPanel):
    bl_label = "Recording"

    def draw(self, context: bpy.types.Context) -> None:
        if recording := session.recording:
            button = self.main_button()
            button.alert = True
            minutes, seconds = divmod(int(recording.seconds), 60)
            text = f"Stop Recording  {minutes}:{seconds:02}"
            button.operator("face_puppet.stop_recording", text=text, icon="SNAP_FACE")
        else:
            self.main_button().operator("face_puppet.record", icon="REC")
        if video_bake := session.video_bake:
            row = self.layout.row(align=True)
            row.progress(factor=video_bake.progress, text=f"Baking {video_bake.progress:.0%}")
            row.operator("face_puppet.cancel_bake", text="", icon="X")
        else:
            self.layout.operator("face_puppet.bake_video", text="Bake Video...", icon="FILE_MOVIE")
        notice = session.keys_notice
        if session.live and notice.text and not notice.failed:
            notice = Notice(f"{notice.text}. The target follows the camera until you press Stop")
        draw_notice(self.layout, context, notice)
        if notice.kept_take:
            button = self.layout.operator("face_puppet.bake_video", text="Bake Kept Take", icon="RECOVER_LAST")
            button.filepath = str(notice.kept_take)


CLASSES = (FACE_PUPPET_PT_recording,)
