"""`face-puppet rig`: a head or a character to the same with a face rig."""

import time
from argparse import Namespace
from contextlib import closing

import bpy

from ..autorig.model import FaceRig, NoFaceError
from ..rig.blend_files import stored_properties
from ..rig.character_files import CHARACTER_SUFFIXES, open_file
from ..rig.delivery import OUTPUT_KINDS, write_character
from ..rig.generation.job import apply_rig, figure_of
from ..rig.generation.subject import Subject, scene_subjects
from ..support.errors import PuppetError
from ..support.files import check_writable
from ..worker.rig_request import RigRequest
from .terminal import say, show_progress, silenced, tell

POLL_SECONDS = 0.01


def run(arguments: Namespace) -> int:
    path, out = arguments.head, arguments.out
    check_writable(out, OUTPUT_KINDS[out.suffix.lower()])
    if out.exists() and path.exists() and out.samefile(path):
        raise PuppetError(f"{out}: is the head's own file; choose another name")
    with stored_properties():
        with silenced():
            open_file(path, (*CHARACTER_SUFFIXES, ".obj"))
        try:
            subject, rig = _first_face()
            with silenced():
                outcome = apply_rig(bpy.context, subject, rig)
        except PuppetError as error:
            raise PuppetError(f"{path}: {error}") from error
        with silenced():
            write_character(outcome.root, out, bpy.context.scene, as_played=False)
    say(f"{path} -> {out}: {outcome.summary}")
    for remark in outcome.remarks:
        tell(f"{path}: {remark}")
    return 0


def _generated(subject: Subject) -> FaceRig:
    with closing(RigRequest(figure_of(subject))) as request:
        while not request.rig:
            show_progress(request.stage, request.fraction)
            time.sleep(POLL_SECONDS)
            request.drain()
    return request.rig


def _first_face() -> tuple[Subject, FaceRig]:
    for subject in (subjects := scene_subjects(bpy.context.scene)):
        try:
            return subject, _generated(subject)
        except NoFaceError:
            continue
    advice = ". If it has one, place Markers on it in Blender, and save it as a .blend"
    raise PuppetError(f"no face was found{advice}" if subjects else "it has no mesh")
