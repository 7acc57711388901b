"""Choosing and setting up a camera, and what the panel says of one that fails. The cameras are mocks."""

import ctypes
import json
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import bpy
import cv2
import numpy as np
import pytest
from props import wait_for
from sessions import cameras, settings, start_tracking

from face_puppet.operators.session import cameras as listing
from face_puppet.operators.session import session, tick, training
from face_puppet.operators.session.live import Status
from face_puppet.operators.session.training import studio
from face_puppet.tracking.channels import INDEX
from face_puppet.tracking.errors import PuppetError
from face_puppet.tracking.face.camera import Camera as Lens
from face_puppet.tracking.sources import camera, devices, live
from face_puppet.tracking.sources.devices import Device, macos, windows
from face_puppet.tracking.sources.setup import Setup, turned_field_of_view

__all__ = ["cameras", "settings"]  # fixtures


def test_cameras_are_chosen_by_name_and_none_is_switched_on_to_list_it(add_on, settings, cameras):
    for index, name in ((0, "Integrated Camera"), (2, "Caméra 顔"), (10, "Caméra 顔")):
        cameras.plug_in(index, name)
    add_on.find_cameras()
    assert not listing.camera_list.names  # it did not wait
    wait_for(lambda: listing.tick() is None)
    assert not cameras.events
    shown = [bpy.types.UILayout.enum_item_name(settings, "camera", str(index)) for index in range(12)]
    assert list(filter(None, shown)) == ["Integrated Camera", "Caméra 顔 (2)", "Caméra 顔 (10)"]
    settings.camera = "10"
    assert settings.camera_index == 10
    settings.camera_index = 7
    assert settings.camera == "7"
    settings.camera_index = 2
    start_tracking()
    assert cameras.events == [f"on 2 {camera.BACKENDS[sys.platform]}"]


@pytest.mark.parametrize(
    ("state", "message"),
    [
        ("missing", "Camera 0 cannot be opened: it is not connected. Plug it in"),
        ("busy", "Desk cannot be opened: it is busy. Close the other program"),
        ("denied", "Desk cannot be opened: Blender is not allowed to use it"),
        ("silent", "Desk is not sending pictures. Plug it in again"),
    ],
)
def test_each_kind_of_dead_camera_has_its_own_advice(add_on, cameras, capfd, state, message):
    if state != "missing":
        cameras.plug_in(0, "Desk", state)
    add_on.start()
    wait_for(lambda: not session.live, tick)
    assert session.live_notice.failed
    assert session.live_notice.text.startswith(message)
    assert not capfd.readouterr().err


def test_a_slow_open_a_covered_lens_and_a_frozen_driver_are_reported_while_they_last(add_on, cameras):
    cameras.plug_in(0, "Desk", "slow")
    add_on.start()
    wait_for(lambda: "Desk is slow to start" in session.live.notice.text, tick)
    assert session.live.status == Status.WAITING
    cameras.set(0, "black")
    wait_for(lambda: "Desk shows only black. Open its shutter" in session.live.notice.text, tick)
    cameras.set(0, "face")
    wait_for(lambda: session.live.status == Status.TRACKING and not session.live.notice.failed, tick)
    cameras.set(0, "slow")
    wait_for(lambda: "Desk is not sending pictures" in session.live.notice.text, tick)


def test_stop_ends_an_open_that_never_returns(add_on, cameras):
    cameras.plug_in(0, "Desk", "slow")
    add_on.start()
    worker = session.live.worker.process
    wait_for(lambda: cameras.events, tick)
    add_on.stop()
    assert worker.poll() is not None


def test_a_camera_on_its_side_gives_the_same_head_pose_as_one_upright(add_on, settings, cameras):
    cameras.plug_in(0, "Desk")

    def tracked():
        start_tracking()
        add_on.record()
        wait_for(lambda: session.recording.seconds > 0.2, tick)
        row, size = session.recording.samples.rows[-1], session.live.connection.size
        add_on.stop()
        return row, size

    settings.resolution = "640x480"
    upright, size = tracked()
    assert size == "640 x 480"
    cameras.set(0, "sideways")
    # The mock's sensor is now the tall side of the same view, and that is the angle that its user would enter.
    settings.rotation, settings.field_of_view = "90", turned_field_of_view(60, (640, 480))
    turned, size = tracked()
    assert size == "640 x 480"
    assert turned[: INDEX["z"] + 1] == pytest.approx(upright[: INDEX["z"] + 1], abs=1)


def test_a_quarter_turn_keeps_the_focal_length():
    turned = Lens.for_image((1280, 720), turned_field_of_view(70, (1280, 720)))
    assert turned.focal == pytest.approx(Lens.for_image((720, 1280), 70).focal)


def test_capturing_photos_has_the_same_settings_and_messages(add_on, settings, cameras):
    cameras.plug_in(0, "Desk", "black")
    settings.resolution, settings.rotation = "1280x720", "270"
    add_on.capture_photos()
    assert not add_on.start.poll()
    wait_for(lambda: "Desk shows only black" in studio.job.stage and studio.job.picture is not None, training.tick)
    height, width = studio.job.picture.shape[:2]
    assert height / width == pytest.approx(1280 / 720, abs=0.02)
    cameras.unplug(0)
    wait_for(lambda: "Desk has stopped" in studio.job.stage, training.tick)
    cameras.plug_in(0, "Desk")
    wait_for(lambda: "Desk" not in studio.job.stage, training.tick)
    add_on.cancel_training()
    cameras.set(0, "busy")
    add_on.capture_photos()
    wait_for(lambda: not studio.job, training.tick)
    assert "it is busy" in studio.notice.text


def pretend(monkeypatch, platform, accesses, opens, picture=None):
    """Returns the backends that are asked for."""
    backends = []

    def capture(_index, backend):
        backends.append(backend)
        return SimpleNamespace(isOpened=lambda: opens.pop(0), read=lambda: (0, picture), release=lambda: None)

    monkeypatch.setattr(camera, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(camera, "WARM_UP", 0)
    monkeypatch.setattr(camera, "present_cameras", lambda: {0: Device("Desk", accesses.pop(0))})
    monkeypatch.setattr(cv2, "VideoCapture", capture)
    return backends


@pytest.mark.parametrize(
    ("platform", "backend", "access", "opens", "advice"),
    [
        ("win32", cv2.CAP_MSMF, "allowed", True, "it is busy"),
        ("win32", cv2.CAP_MSMF, "denied", False, "let desktop apps"),
        ("darwin", cv2.CAP_AVFOUNDATION, "denied", False, "System Settings"),
        ("linux", cv2.CAP_V4L2, "denied", False, "video group"),
    ],
)
def test_each_system_gets_its_own_backend_and_advice(monkeypatch, platform, backend, access, opens, advice):
    backends = pretend(monkeypatch, platform, [access], [opens])
    with pytest.raises(PuppetError, match=advice):
        next(camera.Camera(0).pictures())
    assert backends == [backend]


def test_the_camera_opens_once_the_user_has_answered_macos(monkeypatch):
    pretend(monkeypatch, "darwin", ["undecided", "allowed"], [False, True], np.zeros((2, 2, 3), np.uint8))
    told = []
    assert next(live.lasting_frames(camera.Camera(0), Setup(), told.append))[1].shape == (2, 2, 3)
    assert told == ["Answer the system's question about using Desk"]


@pytest.mark.parametrize(
    ("script", "found"),
    [
        (f"print('Hello'); print({json.dumps([['顔'], 'denied'])!r})", {0: Device("顔", "denied")}),
        ("raise SystemExit(5)", {}),
    ],
)
def test_a_listing_that_fails_costs_only_the_names(tmp_path, script, found):
    (tmp_path / "listing.py").write_text(script)
    assert devices._by_script(tmp_path / "listing.py") == found


def test_windows_cameras_keep_media_foundations_order():
    names, asked = [ctypes.create_unicode_buffer(name) for name in ("Zeta", "Älpha")], []
    pointer = ctypes.c_void_p

    @ctypes.CFUNCTYPE(ctypes.c_int32, pointer, pointer, pointer)
    def set_guid(_self, key, value):
        asked.extend(ctypes.string_at(guid, 16) for guid in (key, value))
        return 0

    @ctypes.CFUNCTYPE(ctypes.c_int32, pointer, pointer, ctypes.POINTER(pointer), pointer)
    def get_string(source, _key, text, _length):
        text[0] = ctypes.addressof(names[list(sources).index(source)])
        return 0

    table = (pointer * 25)()
    table[24], table[13] = ctypes.cast(set_guid, pointer), ctypes.cast(get_string, pointer)
    objects = [pointer(ctypes.addressof(table)) for _ in range(3)]
    sources = (pointer * 2)(*map(ctypes.addressof, objects[1:]))

    def create(attributes, _size):
        attributes._obj.value = ctypes.addressof(objects[0])

    def enumerate_sources(_attributes, found, count):
        found._obj.contents, count._obj.value = pointer.from_buffer(sources), 2

    calls = SimpleNamespace(
        CoInitializeEx=lambda *_: 0,
        MFStartup=lambda *_: 0,
        MFCreateAttributes=create,
        MFEnumDeviceSources=enumerate_sources,
    )
    assert windows.camera_names(SimpleNamespace(ole32=calls, mfplat=calls, mf=calls)) == ["Zeta", "Älpha"]
    assert asked == [windows.SOURCE_TYPE, windows.VIDEO_CAPTURE]


@pytest.mark.parametrize(("desktop_apps", "access"), [("Deny", "denied"), ("Allow", "allowed")])
def test_windows_privacy_switch_for_desktop_programs_is_read(desktop_apps, access):
    registry = SimpleNamespace(
        HKEY_LOCAL_MACHINE=0,
        HKEY_CURRENT_USER=1,
        OpenKey=lambda _root, path: nullcontext(path),
        QueryValueEx=lambda path, _name: (desktop_apps if path.endswith("NonPackaged") else "Allow", 1),
    )
    assert windows.access(registry) == access


def test_macos_cameras_are_sorted_by_identifier_as_opencv_sorts_them():
    found = {b"vide": [("EAB7", "FaceTime"), ("0x14", "Brio")], b"muxx": [("47B4", "Camcorder")]}
    methods = {
        b"stringWithUTF8String:": lambda _, text: text,
        b"UTF8String": str.encode,
        b"devicesWithMediaType:": lambda _, kind: found[kind],
        b"authorizationStatusForMediaType:": lambda *_: 0,
        b"count": len,
        b"objectAtIndex:": list.__getitem__,
        b"uniqueID": lambda device: device[0],
        b"localizedName": lambda device: device[1],
    }
    surveyed = macos.survey(lambda receiver, selector, _result, *more: methods[selector](receiver, *more))
    assert surveyed == (["Brio", "Camcorder", "FaceTime"], "undecided")
