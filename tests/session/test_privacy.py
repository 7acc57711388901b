import subprocess

import bpy
import pytest

import face_puppet
from face_puppet.session import session, sources, tick
from face_puppet.support.errors import PuppetError
from face_puppet.tracking.sources.addresses import is_local
from face_puppet.tracking.sources.video import Video
from helpers.footage import blank_video
from helpers.props import wait_for
from helpers.sessions import cameras, record_for, settings, start_tracking, stream

__all__ = ["cameras", "settings", "stream"]  # fixtures

PLAYLISTS = {
    "clip.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{root}/clip.ts\n#EXT-X-ENDLIST\n",
    "master.m3u8": "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{root}/clip.m3u8\n",
    "concat.mp4": "ffconcat version 1.0\nfile {root}/clip.ts\n",
    "address.mp4": "{root}/clip.ts\n",
}


def test_a_session_leaves_no_picture_in_any_file(add_on, stream, tmp_path, monkeypatch):
    def saved_size():
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), compress=False, copy=True)
        return (tmp_path / "shot.blend").stat().st_size

    monkeypatch.chdir(tmp_path)
    for name in ("TMPDIR", "TEMP", "HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    bpy.context.preferences.filepaths.save_version = 0
    before = saved_size()
    start_tracking()
    record_for(0.3)
    wait_for(lambda: session.live.picture is not None, tick)
    assert saved_size() < before + len(stream.jpeg) / 2
    assert not bpy.data.images
    face_puppet.unregister()
    written = {path.suffix: path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()}
    assert written.keys() == {".blend", ".csv", ".journal", ".json"}
    assert written[".json"] < 200  # the preferences
    assert written[".journal"] < len(stream.jpeg)


def test_the_wireframe_preview_has_nothing_of_the_picture(settings, stream):
    settings.preview_style = "WIREFRAME"
    live = start_tracking()
    wait_for(lambda: live.picture is not None and live.picture.max(axis=(0, 1))[1] > 100, tick)
    red = live.picture[..., 0]  # the wire has as much red in it as the backdrop
    assert red.min() == red.max()


@pytest.mark.parametrize("source", ["CAMERA", "STREAM"])
def test_opening_a_file_that_was_saved_while_recording_starts_nothing(settings, cameras, stream, tmp_path, source):
    cameras.plug_in(0, "Desk")
    settings.source = source
    worker = start_tracking().worker.process
    record_for(0.1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    with pytest.MonkeyPatch.context() as patch:
        started = []
        patch.setattr(subprocess, "Popen", lambda *command, **_: started.append(command))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
        assert tick() is None
    assert not started
    assert worker.poll() is not None


@pytest.mark.parametrize("name", PLAYLISTS)
def test_a_playlist_passed_off_as_a_video_opens_no_connection(stream, tmp_path, name):
    stream.files["/clip.ts"] = blank_video(tmp_path / "clip.avi").read_bytes()
    (tmp_path / name).write_text(PLAYLISTS[name].format(root=stream.root))
    with pytest.raises(PuppetError):
        next(Video(tmp_path / name).frames())
    assert not stream.requests


def test_an_address_in_a_files_video_path_opens_no_connection(add_on, settings, stream):
    settings.source, settings.video_path = "FILE", stream.address
    add_on.start()
    wait_for(lambda: not session.live, tick)
    assert "cannot be read" in session.live_notice.text
    assert not stream.requests


def test_a_stream_on_this_network_needs_no_online_access_and_passes_no_proxy(stream, monkeypatch):
    assert not bpy.app.online_access
    monkeypatch.setenv("http_proxy", stream.root)
    monkeypatch.delenv("no_proxy", raising=False)
    start_tracking()
    assert stream.requests == ["/cam.mjpg"]  # a proxy is asked for the whole address


@pytest.mark.parametrize("verb", ["start", "capture_photos"])
def test_a_stream_on_the_internet_needs_online_access(add_on, stream, monkeypatch, verb):
    monkeypatch.setattr(sources, "is_local", lambda _: False)
    with pytest.raises(RuntimeError, match="Allow Online Access"):
        getattr(add_on, verb)()
    assert not stream.requests
    bpy.context.preferences.system.use_online_access = True
    try:
        assert getattr(add_on, verb)() == {"FINISHED"}
    finally:
        bpy.context.preferences.system.use_online_access = False


def test_hosts_on_this_network_are_told_from_others_by_their_spelling():
    assert all(map(is_local, ["192.168.1.20:4747", "[::1]:80", "localhost", "Phone.local:8080", "phone", ":5000"]))
    assert not any(map(is_local, ["camera.example", "192.168.1.20.example:80", "local.example", "12345"]))
