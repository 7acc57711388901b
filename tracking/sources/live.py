"""Sources that deliver frames at their own pace. Each raises PuppetError when it cannot go on."""

import re
import sys
import time
from pathlib import Path
from typing import cast

import cv2

from ..arrays import Image
from ..errors import PuppetError
from . import Frames
from .video import Video

STREAM_SCHEMES = ("http", "https", "rtsp", "rtsps", "rtmp", "tcp", "udp")
STREAM_TIMEOUT_MS = 8000
CAMERA_BACKENDS = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION, "linux": cv2.CAP_V4L2}


def open_source(source: str, address: str) -> Frames:
    """`source` is CAMERA, STREAM or FILE."""
    if source == "FILE":
        return played_frames(Video(Path(address)))
    return camera_frames(int(address)) if source == "CAMERA" else stream_frames(address)


def camera_frames(index: int) -> Frames:
    capture = cv2.VideoCapture(index, CAMERA_BACKENDS.get(sys.platform, cv2.CAP_ANY))
    if not capture.isOpened():
        raise PuppetError(
            f"Camera {index} cannot be opened. Check that it is plugged in, that no other program is using it, "
            "and that Blender is allowed to use it"
        )
    yield from _stamped(capture)
    raise PuppetError(f"Camera {index} is not sending pictures. It may be unplugged or in use by another program")


def stream_frames(address: str) -> Frames:
    scheme, _, rest = address.strip().partition("://")
    scheme = scheme.lower()
    if scheme not in STREAM_SCHEMES or not rest:
        raise PuppetError("Enter the stream's whole address, beginning with http:// or rtsp://")
    host = re.split(r"[/?#]", rest.rpartition("@")[2])[0]  # the other parts may hold a password
    options = [
        *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, STREAM_TIMEOUT_MS),
        *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, STREAM_TIMEOUT_MS),
        *(cv2.CAP_PROP_N_THREADS, 1),  # each further decoding thread holds back a frame
    ]
    capture = cv2.VideoCapture(f"{scheme}://{rest}", cv2.CAP_FFMPEG, options)
    if not capture.isOpened():
        raise PuppetError(f"No video stream answers at {host}. Check the address, and that the camera is on")
    yield from _stamped(capture)
    raise PuppetError(f"The stream from {host} has stopped")


def played_frames(video: Video) -> Frames:
    """A file's frames, each held back until its timestamp is due."""
    origin = None
    for stamp, picture in video.frames():
        if origin is None:
            origin = time.perf_counter() - stamp
        time.sleep(max(origin + stamp - time.perf_counter(), 0))
        yield stamp, picture


def _stamped(capture: cv2.VideoCapture) -> Frames:
    origin = time.perf_counter()  # on Windows, monotonic() ticks only every 16 ms
    try:
        while (picture := capture.read()[1]) is not None:
            yield time.perf_counter() - origin, cast("Image", picture)
    finally:
        capture.release()
