"""What is drawn over each 3D viewport: the camera's picture in a corner, prompts, and the Training panel's pictures."""

import bpy

from ..operators.clean_view import is_clean
from ..session import session
from ..session.destination import selected_take
from ..session.training import training_session
from ..session.training_jobs import CaptureJob, TrainingJob
from .drawing import PictureDrawer, clear_area, draw_prompt, shows_overlays
from .generation import draw_marker_labels
from .widgets import clock

MARGIN = 12  # pixels, at a scale of 1
MAX_SHARE = 0.4  # of the viewport's width and height

RED = (1.0, 0.15, 0.1)

_drawer, _portraits_drawer = PictureDrawer(), PictureDrawer()
_handles: list[object] = []


def _draw() -> None:
    if is_clean(bpy.context):
        return
    _draw_camera()
    _draw_training()
    _draw_portraits()
    draw_marker_labels()
    if (recording := session.recording) and recording.countdown:
        draw_prompt(str(recording.countdown), 120)
    elif recording:
        draw_prompt(f"\u25cf REC  {clock(recording.seconds)}", 24, colour=RED)
    elif session.live and (trial := session.live.range_trial):
        draw_prompt(f"Make your biggest faces: {trial.seconds_left}", 28)
    elif session.preview:
        draw_prompt(session.preview.label, 28)
    elif session.posing:
        draw_prompt(f"Pose: {session.posing.expression.label}", 20)


def _draw_camera() -> None:
    live, region = session.live, bpy.context.region
    settings = bpy.context.scene.face_puppet
    # By the settings as they are now: a source that is silent sends no picture to replace the last.
    if (
        live is None
        or live.picture is None
        or not settings.show_preview
        or live.picture_style != settings.preview_style
    ):
        _drawer.forget()
        return
    (height, width), ui_scale = live.picture.shape[:2], bpy.context.preferences.system.ui_scale
    scale = min(ui_scale, MAX_SHARE * region.width / width, MAX_SHARE * region.height / height)
    margin = MARGIN * ui_scale
    _drawer.draw(live.picture, (clear_area()[0] + margin, margin), scale, live.connection.tuning.mirror)


def _draw_portraits() -> None:
    name, picture = session.portraits or ("", None)
    if picture is None or not ((record := selected_take(bpy.context.scene)) and record.name == name):
        _portraits_drawer.forget()
        return
    (left, right), ui_scale = clear_area(), bpy.context.preferences.system.ui_scale
    scale = min(ui_scale, SHARE * (right - left) / picture.shape[1])
    _portraits_drawer.draw(picture, ((left + right - scale * picture.shape[1]) / 2, MARGIN * ui_scale), scale, False)
    draw_prompt("Pick a face in the sidebar", 20)


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    _drawer.forget()
    _portraits_drawer.forget()
    _training_drawer.forget()
    _example_drawer.forget()


SHARE = 0.8  # of the room that the toolbar and the sidebar leave
CAPTURE_WIDTH, CAPTURE_HEIGHT, CAPTURE_MIDDLE = 0.94, 0.5, 0.42  # shares, which leave room for the prompt

_training_drawer, _example_drawer = PictureDrawer(), PictureDrawer()


def _draw_training() -> None:
    job, report = training_session.job, training_session.report
    if isinstance(job, CaptureJob):
        _draw_capture(job)
        return
    _example_drawer.forget()
    if job:
        picture = None if isinstance(job, TrainingJob) else job.picture
    else:
        picture = report.picture if report and bpy.context.window_manager.face_puppet_review.show_model else None
    if picture is None:
        _training_drawer.forget()
        return
    (left, right), height = clear_area(), bpy.context.region.height
    scale = SHARE * min((right - left) / picture.shape[1], height / picture.shape[0])
    corner = (left + right - scale * picture.shape[1]) / 2, 0.48 * height - scale * picture.shape[0] / 2
    _training_drawer.draw(picture, corner, scale, mirror=False)
    if not shows_overlays(bpy.context):
        draw_prompt("Turn on Overlays to see the picture", 16)


def _draw_capture(job: CaptureJob) -> None:
    """The example beside the performer, both as in a mirror."""
    if job.picture is None or job.example is None:
        return
    (left, right), room = clear_area(), bpy.context.region.height
    widths = [picture.shape[1] / picture.shape[0] for picture in (job.example, job.picture)]  # at a height of 1
    height = min(CAPTURE_WIDTH * (right - left) / sum(widths), CAPTURE_HEIGHT * room)
    x, y = (left + right - height * sum(widths)) / 2, CAPTURE_MIDDLE * room - height / 2
    _example_drawer.draw(job.example, (x, y), height / len(job.example), mirror=True)
    _training_drawer.draw(job.picture, (x + height * widths[0], y), height / len(job.picture), mirror=True)
    draw_prompt(job.stage, 26)
    draw_prompt(job.cue, 34, line=1)
    draw_prompt(job.outcome, 16, line=-1)
