"""Fixtures and steps for the tests that run the add-on live."""

import bpy
import pytest

from face_puppet.rig.animation.actions import action_curves
from face_puppet.rig.mapping.sources import FACE_SHAPES
from face_puppet.session import session, tick
from face_puppet.session.connection import Connection
from face_puppet.session.live import Status
from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.takes.units import LOOK_SHAPES
from helpers.mock_sources import MockCameras, MockStream
from helpers.props import wait_for
from helpers.rigs import add_armature, add_mesh


@pytest.fixture
def settings(add_on, clean_scene):
    settings = clean_scene.face_puppet
    settings.target = add_armature()
    add_mesh("Face", FACE_SHAPES + LOOK_SHAPES, settings.target)
    settings.source, settings.video_path = "FILE", str(SAMPLE_CLIP)
    return settings


def treat_clips_as_cameras(monkeypatch):
    """Record then counts down, and does not go back to the clip's start."""
    monkeypatch.setattr(Connection, "plays_clip", False)


@pytest.fixture
def live(add_on, settings):
    return start_tracking()


@pytest.fixture
def recording(add_on, live):
    record_for(0.5)
    return live


@pytest.fixture
def cameras(settings, tmp_path, monkeypatch):
    settings.source = "CAMERA"
    return MockCameras(tmp_path / "cameras", monkeypatch)


@pytest.fixture
def stream(settings):
    with MockStream() as server:
        settings.source, bpy.context.window_manager.face_puppet.stream_url = "STREAM", server.address
        yield server


def start_tracking():
    bpy.ops.face_puppet.start()
    wait_for(lambda: session.live.status == Status.TRACKING, tick)
    return session.live


def record_for(seconds):
    bpy.ops.face_puppet.record()
    wait_for(lambda: session.recording.seconds > seconds, tick)


def next_sample():
    seen = session.live.puppet.sample
    wait_for(lambda: session.live.puppet.sample is not seen, tick)


def head():
    return bpy.data.objects["Figure"].pose.bones["head"]


def keyed_frames():
    ((first, last),) = {curve.range()[:] for action in bpy.data.actions for curve in action_curves(action)}
    return round(last - first) + 1
