"""The worker's job that needs no OpenCV."""

from collections.abc import Callable

from ..sources.devices import present_cameras
from .link import Link


def cameras(link: Link) -> str:
    link.send("cameras", names=[(index, device.name) for index, device in present_cameras().items()])
    return ""


JOBS: dict[str, Callable[..., str]] = {"cameras": cameras}
