"""Starting, stopping and calibrating live tracking."""

import bpy

from ..session import session
from ..session.cameras import camera_list
from ..session.feedback import Notice
from ..session.live import Status
from ..session.sources import source_description, source_obstacle
from ..session.training import training_session
from ..session.training_jobs import CaptureJob
from ..support.libraries import repair_libraries
from .base import PuppetOperator, recording_obstacle


def calibration_obstacle() -> str:
    if not session.live or session.live.status != Status.TRACKING:
        return "No face is being tracked"
    return recording_obstacle()


def start_obstacle(context: bpy.types.Context) -> str:
    if isinstance(training_session.job, CaptureJob):
        return "Training photos are being captured"
    return "Tracking has already started" if session.live else source_obstacle(context)


class FACE_PUPPET_OT_start(PuppetOperator):
    """Start tracking the source, and pose the character with it"""

    bl_idname = "face_puppet.start"
    bl_label = "Start"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return start_obstacle(context)

    def run(self, context: bpy.types.Context) -> None:
        session.start_live(source_description(context), context.scene)


class FACE_PUPPET_OT_find_cameras(PuppetOperator):
    """Look again for cameras that are plugged in. None is switched on"""

    bl_idname = "face_puppet.find_cameras"
    bl_label = "Find Cameras"

    def run(self, context: bpy.types.Context) -> None:
        camera_list.refresh()


class FACE_PUPPET_OT_repair_libraries(PuppetOperator):
    """Unpack again those of Face Puppet's libraries that another extension has replaced or removed"""

    bl_idname = "face_puppet.repair_libraries"
    bl_label = "Repair Libraries"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "Stop tracking, baking and training first" if session.busy or training_session.job else ""

    def run(self, context: bpy.types.Context) -> None:
        repair_libraries()
        session.live_notice, camera_list.fresh = Notice(), False


class FACE_PUPPET_OT_stop(PuppetOperator):
    """Stop tracking and put the character's pose back. A recording in progress is kept"""

    bl_idname = "face_puppet.stop"
    bl_label = "Stop"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if session.live else "Tracking has not started"

    def run(self, context: bpy.types.Context) -> None:
        session.stop_live()


class FACE_PUPPET_OT_calibrate_neutral(PuppetOperator):
    """Take the face as it is now for neutral, and the way the head points for straight ahead"""

    bl_idname = "face_puppet.calibrate_neutral"
    bl_label = "Calibrate Neutral"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return calibration_obstacle()

    def run(self, context: bpy.types.Context) -> None:
        assert session.live
        session.live.calibrate()
