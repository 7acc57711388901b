"""What the worker can be asked to do. A job returns a line for the user, which may be empty."""

from collections.abc import Callable

import cv2

from ..support.errors import PuppetError
from ..tracking.clip_files import track_file
from ..tracking.sources.devices import camera_backends, present_cameras
from .clip_pool import packed
from .host import Host
from .live import live
from .pictures import send_picture


def clips(host: Host) -> str:
    """Track each clip that is asked for, until Blender hangs up."""
    while True:
        for request in host.wait_for_requests():
            try:
                tracked = track_file(**request.fields, progress=lambda done: host.send("progress", fraction=done))
            except PuppetError as error:
                host.send("done", message=str(error))
                continue
            payload, fields = packed(tracked)
            host.send("take", payload, **fields)
            if tracked.portraits is not None:
                send_picture(host, tracked.portraits)
            host.send("done", message="")


def cameras(host: Host) -> str:
    names = [(number, device.name) for number, device in present_cameras().items()]
    host.send("cameras", names=names, backends=list(map(cv2.videoio_registry.getBackendName, camera_backends())))
    return ""


JOBS: dict[str, Callable[..., str]] = {"live": live, "clips": clips, "cameras": cameras}
