"""The kinds of live source that a scene can choose, and how each is described to the worker."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy

from ..rig.paths import chosen_path
from ..rig.scene_settings import chosen_model, chosen_profile, scene_rate
from ..support.errors import PuppetError
from ..takes.network.endpoints import EVERY_NETWORK, THIS_COMPUTER, Endpoint
from ..tracking.sources.addresses import is_local, split_address
from .remembered import remembered

Description = dict[str, Any]  # `kind`, which is a key of the worker's SOURCES, and that source's arguments
TRACKER_FIELDS = ("field_of_view", "engine", "model_path")  # which baking uses too


@dataclass(frozen=True)
class SourceKind:
    label: str
    tooltip: str
    icon: str
    number: int  # which files store
    fields: tuple[str, ...]  # its settings, in the panel's order
    advanced: tuple[str, ...]  # and those that are folded away
    describe: Callable[[bpy.types.Context], Description]  # raises PuppetError if it may not be started
    required: tuple[str, str] | None = None  # a setting that must not be empty, and the words that ask for it
    has_pictures: bool = True


def tracker_settings(scene: bpy.types.Scene) -> dict[str, Any]:
    """The arguments of the worker's `chosen_tracker`."""
    settings, model = scene.face_puppet, str(chosen_model(scene))
    profile = str(chosen_profile(scene) or "")
    return {
        "model": model,
        "engine": settings.engine.lower(),
        "field_of_view": settings.field_of_view,
        "profile": profile,
    }


def _tracked(context: bpy.types.Context, kind: str, **feed: object) -> Description:
    return {"kind": kind, "tracker": tracker_settings(context.scene), **feed}


def _webcam(context: bpy.types.Context) -> Description:
    settings = context.scene.face_puppet
    size = [] if settings.resolution == "DEFAULT" else list(map(int, settings.resolution.split("x")))
    return _tracked(
        context, "webcam", number=remembered.camera(settings), resolution=size, rotation=int(settings.rotation)
    )


def _stream(context: bpy.types.Context) -> Description:
    """Blender's preference is about the internet, so a phone on the same network needs no leave."""
    host = split_address(address := context.window_manager.face_puppet.stream_url)[1]
    if not (bpy.app.online_access or is_local(host)):
        raise PuppetError(f"{host} is on the internet. Turn on Allow Online Access in Preferences > System")
    return _tracked(context, "stream", address=address, rotation=int(context.scene.face_puppet.rotation))


def _clip(context: bpy.types.Context) -> Description:
    path = chosen_path(context.scene.face_puppet.video_path)
    return _tracked(context, "clip", path=str(path), sequence_rate=scene_rate(context.scene))


def _listener(protocol: str, from_network: bool, port: int) -> Description:
    endpoint = Endpoint(protocol, EVERY_NETWORK if from_network else THIS_COMPUTER, port)
    return {"kind": "listener", "endpoint": endpoint, "online": bpy.app.online_access}


def _phone(context: bpy.types.Context) -> Description:
    settings = context.scene.face_puppet
    return _listener("livelink", settings.phone_from_network, settings.phone_port)


def _vmc(context: bpy.types.Context) -> Description:
    settings = context.scene.face_puppet
    return _listener("vmc", settings.vmc_from_network, settings.vmc_port)


SOURCE_KINDS = {
    "CAMERA": SourceKind(
        "Camera",
        "A camera on this computer",
        "OUTLINER_DATA_CAMERA",
        0,
        ("camera",),
        ("resolution", "rotation"),
        _webcam,
    ),
    "STREAM": SourceKind(
        "Stream",
        "A network camera, or a phone that acts as one",
        "URL",
        1,
        ("stream_url",),
        ("rotation",),
        _stream,
        ("stream_url", "Enter the stream's address"),
    ),
    "FILE": SourceKind(
        "Video File",
        "A video, played in real time",
        "FILE_MOVIE",
        2,
        ("video_path",),
        (),
        _clip,
        ("video_path", "Choose a video file"),
    ),
    "LIVE_LINK": SourceKind(
        "iPhone",
        "The Live Link Face app, in its ARKit mode, on the same network",
        "NETWORK_DRIVE",
        3,
        ("phone_port",),
        ("phone_from_network",),
        _phone,
        has_pictures=False,
    ),
    "VMC": SourceKind(
        "VMC",
        "A program that sends the Virtual Motion Capture protocol",
        "PLUGIN",
        4,
        ("vmc_port", "vmc_from_network"),
        (),
        _vmc,
        has_pictures=False,
    ),
}


def source_kind(scene: bpy.types.Scene) -> SourceKind:
    return SOURCE_KINDS[scene.face_puppet.source]


def source_description(context: bpy.types.Context) -> Description:
    return source_kind(context.scene).describe(context)


def settings_with(context: bpy.types.Context, name: str) -> bpy.types.PropertyGroup:
    """A setting that may hold a password is the window manager's, which no file stores."""
    unsaved = context.window_manager.face_puppet
    return unsaved if name in unsaved.bl_rna.properties else context.scene.face_puppet


def source_obstacle(context: bpy.types.Context) -> str:
    name, request = source_kind(context.scene).required or ("", "")
    return request if name and not getattr(settings_with(context, name), name) else ""
