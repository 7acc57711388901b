"""What the worker can be asked to do. A job returns a line for the user, which may be empty."""

from collections.abc import Callable
from pathlib import Path
from threading import Thread
from time import perf_counter
from typing import Any

import numpy as np

from ..clips import track_cut
from ..cut import Cut
from ..sources.live import camera_frames, played_frames, stream_frames
from ..sources.newest import NewestFrame
from ..sources.video import Video
from ..take import NO_FACE
from ..take_csv import read_take
from ..tracker import Tracker, chosen
from .link import Link
from .pictures import send_preview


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
            clock = perf_counter()  # which all processes share
            if link.requested("calibrate"):
                tracker.calibrate_neutral()
            face = tracker.track(frame, time)
            row = face.values if face else NO_FACE
            link.send("sample", row.astype(np.float64).tobytes(), time=time, clock=clock)
            if link.requested("picture"):
                send_preview(link, frame, face.points if face else None, tracker.edges)


def clip(link: Link, path: str, cut: dict[str, Any] | None = None, **choice: Any) -> str:
    """Send the take of a video, or of a take's own file. `cut` holds the fields of a Cut."""
    warnings: list[str] = []
    source, wanted = Path(path), Cut(**cut or {})
    if source.suffix.lower() == ".csv":
        whole = read_take(source, warnings.append)
        take, centre = wanted.apply(whole, whole.times[0], source)
    else:
        video, (model, settings) = Video(source), chosen(**choice)
        take, centre = track_cut(video, model, settings, lambda done: link.send("progress", fraction=done), wanted)
        warnings.append(video.warning)
    table = np.column_stack([take.times, take.values]).astype(np.float64)
    link.send("take", table.tobytes(), rows=len(table), centre=None if centre is None else centre.tolist())
    return "".join(warnings)


JOBS: dict[str, Callable[..., str]] = {"live": live, "clip": clip}
