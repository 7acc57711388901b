"""`face-puppet demo`: the sample clip on the sample head, with a side-by-side preview."""

import io
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice
from pathlib import Path

import av
import bpy
import cv2
import numpy as np

from ..rig.blend_files import BLEND, save_blend, stored_properties
from ..rig.character_files import open_sample_head
from ..rig.scene_settings import scene_rate, set_scene_rate
from ..support.arrays import Floats, Image
from ..support.assets import DEFAULT_MODEL, SAMPLE_CLIP
from ..support.files import FileKind, check_writable, replacing
from ..takes.channels import CHANNELS
from ..tracking.clip_files import track_file
from ..tracking.model.trained import load_model
from ..tracking.overlay import draw_overlay
from ..tracking.sources import FALLBACK_RATE
from ..tracking.sources.video import Video
from ..tracking.tracker import Tracker
from .bake import key_clip, usual_rate
from .terminal import say, show_progress, silenced

MOVIE, SHEET = FileKind.beginning("an MP4 video", rb"....ftyp"), FileKind.beginning("a PNG picture", rb"\x89PNG")
RENDER_SIZE = (256, 288)
RENDER_SAMPLES = 6
FRAME_STEP = 2  # the preview has every second frame
SHEET_SHAPE = (3, 2)  # rows and columns of moments in the still preview


def run(arguments: Namespace) -> int:
    blend, movie, sheet = (arguments.out / name for name in ("demo.blend", "preview.mp4", "preview.png"))
    for path, kind in ((blend, BLEND), (movie, MOVIE), (sheet, SHEET)):
        check_writable(path, kind)
    tracked = track_file(
        str(SAMPLE_CLIP), FALLBACK_RATE, partial(show_progress, SAMPLE_CLIP.name), model=str(DEFAULT_MODEL)
    )
    with silenced(), stored_properties():
        binding, scene = open_sample_head(), bpy.context.scene
        set_scene_rate(scene, usual_rate(take := tracked.take))
        scene.frame_end = scene.frame_start
        frames = key_clip(tracked, "Sample Clip", binding, scene.frame_start)
        save_blend(blend)
    say(f"{blend}: the sample head, keyed on frames {frames[0]} to {frames[-1]}")

    footage = islice(_footage(SAMPLE_CLIP), 0, None, FRAME_STEP)
    renders = _renders(bpy.context.scene, frames[::FRAME_STEP])
    pairs = [np.hstack(pair) for pair in zip(footage, renders, strict=True)]
    _write_movie(pairs, scene_rate(bpy.context.scene) / FRAME_STEP, movie)
    _write_sheet(pairs, take.values[::FRAME_STEP], sheet)
    say(f"{movie}, {sheet}: the tracked clip beside the result")
    return 0


def _footage(clip: Path) -> Iterator[Image]:
    """The clip's frames as the live preview shows them."""
    tracker = Tracker(load_model())
    for time, frame in Video(clip).frames():
        face = tracker.track(frame, time)
        yield draw_overlay(frame, RENDER_SIZE[1] / len(frame), face.points if face else None, tracker.edges)


def _renders(scene: bpy.types.Scene, frames: range) -> Iterator[Image]:
    # Of Blender's engines only Cycles needs no graphics driver.
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = RENDER_SIZE
    scene.render.use_persistent_data = True
    scene.camera.data.lens *= 1.7  # the stage is framed for a wider picture
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = RENDER_SAMPLES, 1, False
    with tempfile.TemporaryDirectory() as scratch:
        scene.render.filepath = str(path := Path(scratch, "frame.png"))
        for done, frame in enumerate(frames):
            show_progress("Rendering the preview", done / len(frames))
            scene.frame_set(frame)
            with silenced():
                bpy.ops.render.render(write_still=True)
            yield np.asarray(cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR), np.uint8)


def _write_movie(pictures: list[Image], rate: float, path: Path) -> None:
    height, width = (side // 2 * 2 for side in pictures[0].shape[:2])  # H.264 needs even sides
    with av.open(encoded := io.BytesIO(), "w", "mp4") as movie:
        stream = movie.add_stream("h264", Fraction(rate).limit_denominator(1001), width=width, height=height)
        for picture in pictures:
            movie.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        movie.mux(stream.encode())
    with replacing(path, MOVIE) as scratch:
        scratch.write_bytes(encoded.getvalue())


def _write_sheet(pictures: list[Image], values: Floats, path: Path) -> None:
    """The liveliest moment of each stretch of the clip."""
    spans = [channel.high - channel.low for channel in CHANNELS]
    liveliness = np.nansum(np.abs(values - np.nanmedian(values, axis=0)) / spans, axis=1)
    stretches = np.array_split(np.arange(len(pictures)), np.prod(SHEET_SHAPE))
    moments = np.reshape([stretch[liveliness[stretch].argmax()] for stretch in stretches], SHEET_SHAPE)
    sheet = np.vstack([np.hstack([pictures[moment] for moment in row]) for row in moments])
    with replacing(path, SHEET) as scratch:
        scratch.write_bytes(cv2.imencode(".png", sheet)[1].tobytes())
