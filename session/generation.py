"""Generating a face rig in the background, and placing markers for it."""

import bpy

from ..autorig.model import FaceRig, NoFaceError
from ..rig.generation.job import apply_rig, figure_of
from ..rig.generation.subject import Subject
from ..rig.properties import Owner
from ..support.errors import PuppetError
from ..worker.rig_request import RigRequest
from .blender_busy import is_engaged, push_undo
from .feedback import Notice, redraw_panels, redraw_viewports
from .state import TICK_SECONDS, session

FACELESS = "No face was found on {}. If it has one, press Markers and drag them onto it"


class RiggingJob:
    def __init__(self, subject: Subject) -> None:
        self._name, self._parts = subject.name, owners_of(subject)
        figure, self._checksum = figure_of(subject), subject.checksum()
        self.request = RigRequest(figure)

    def drain(self) -> None:
        try:
            self.request.drain()
        except NoFaceError as error:
            raise PuppetError(FACELESS.format(self._name)) from error

    def write(self, rig: FaceRig) -> Notice:
        session.show_keys()
        parts = [part for part in found(self._parts) if bpy.context.scene in part.users_scene]
        if len(parts) < len(self._parts) or (subject := Subject(parts)).checksum() != self._checksum:
            raise PuppetError(f"{self._name} was changed meanwhile, so nothing was added. Generate again")
        outcome = apply_rig(bpy.context, subject, rig)
        return Notice(". ".join([outcome.summary, *outcome.remarks]))


def owners_of(subject: Subject) -> list[Owner]:
    return [Owner("objects", part.session_uid) for part in subject.parts]


def found(owners: list[Owner]) -> list[bpy.types.Object]:
    return [part for owner in owners if (part := owner.find())]


class Generation:
    def __init__(self) -> None:
        self.job: RiggingJob | None = None
        self.notice = Notice()  # how the last one went
        self._marked: list[Owner] = []

    @property
    def marked(self) -> list[bpy.types.Object]:
        """The meshes whose markers are shown."""
        return [part for part in found(self._marked) if bpy.context.scene in part.users_scene]

    def show_markers(self, subject: Subject | None) -> None:
        self._marked, self.notice = owners_of(subject) if subject else [], Notice()
        redraw_viewports()

    def start(self, subject: Subject) -> None:
        self.job, self.notice = RiggingJob(subject), Notice()
        if not bpy.app.timers.is_registered(advance_generation):
            bpy.app.timers.register(advance_generation)

    def stop(self, notice: Notice) -> None:
        if self.job:
            self.job.request.close()
        self.job, self.notice = None, notice
        redraw_panels(at_once=True)

    def shut_down(self) -> None:
        self._marked, self.notice = [], Notice()
        if self.job:
            self.stop(Notice())
        if bpy.app.timers.is_registered(advance_generation):
            bpy.app.timers.unregister(advance_generation)

    def advance(self, job: RiggingJob) -> None:
        job.drain()
        is_free = bpy.context.mode in {"OBJECT", "POSE"} and not (is_engaged() or session.recording or session.posing)
        if job.request.rig and is_free:
            self.stop(job.write(job.request.rig))
            push_undo("Generate Face Rig")
            redraw_viewports()
        redraw_panels(at_once=False)


generation = Generation()


def advance_generation() -> float | None:
    """Returns the time to the next call, as a timer must."""
    try:
        if generation.job:
            generation.advance(generation.job)
    except PuppetError as error:
        generation.stop(Notice(str(error), failed=True))
    except Exception:  # Blender drops a timer that raises, which would leave the progress bar up for good
        generation.stop(Notice("An error stopped it. See the console", failed=True))
        raise
    return TICK_SECONDS if generation.job else None
