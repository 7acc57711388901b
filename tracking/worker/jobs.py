"""What the worker can be asked to do. A job returns a line for the user, which may be empty."""

import math
from collections.abc import Callable
from pathlib import Path
from threading import Thread
from typing import Any

import cv2
import numpy as np

from ..arrays import Floats, Image, Ints
from ..clips import track_for_baking
from ..overlay import draw_overlay
from ..sources.live import camera_frames, played_frames, stream_frames
from ..sources.newest import NewestFrame
from ..sources.video import Video
from ..take import NO_FACE
from ..take_csv import read_take
from ..tracker import Tracker, chosen
from .link import Link

PREVIEW_PIXELS = 352 * 264  # as RGBA, this fits a socket's buffer on a stock Linux


def live(link: Link, source: str, address: str, **choice: Any) -> str:
    video = Video(Path(address)) if source == "FILE" else None
    if video:
        frames = played_frames(video)
    else:
        frames = camera_frames(int(address)) if source == "CAMERA" else stream_frames(address)
    tracker = Tracker(*chosen(**choice))
    newest = NewestFrame()
    tracking = Thread(target=_track, args=(link, tracker, newest), daemon=True)
    tracking.start()
    try:
        newest.fill(frames)  # on this thread, since macOS asks for camera access only from the main one
    finally:
        tracking.join()
    return (video and video.warning) or "The video has ended"


def _track(link: Link, tracker: Tracker, newest: NewestFrame) -> None:
    with link.reporting_failure():
        for time, frame in newest:
            if link.requested("calibrate"):
                tracker.calibrate_neutral()
            face = tracker.track(frame, time)
            link.send("sample", (face.values if face else NO_FACE).astype(np.float64).tobytes(), time=time)
            if link.requested("picture"):
                _send_picture(link, frame, face.points if face else None, tracker.edges)


def _send_picture(link: Link, frame: Image, points: Floats | None, edges: Ints) -> None:
    scale = math.sqrt(PREVIEW_PIXELS / (frame.shape[0] * frame.shape[1]))
    picture = cv2.cvtColor(draw_overlay(frame, scale, points, edges), cv2.COLOR_BGR2RGBA)
    link.send("picture", picture.tobytes(), width=picture.shape[1], height=picture.shape[0])


def clip(link: Link, path: str, **choice: Any) -> str:
    """Send the take of a video, or of a take's own file."""
    warnings: list[str] = []
    if path.lower().endswith(".csv"):
        take = read_take(Path(path), warnings.append)
    else:
        video, (model, settings) = Video(Path(path)), chosen(**choice)
        take = track_for_baking(video, model, settings, lambda done: link.send("progress", fraction=done))
        warnings.append(video.warning)
    link.send("take", np.column_stack([take.times, take.values]).astype(np.float64).tobytes())
    return "".join(warnings)


JOBS: dict[str, Callable[..., str]] = {"live": live, "clip": clip}
