"""Faces in and out over loopback, with the real worker."""

import json
import time

import bpy
import pytest
from pylivelinkface import FaceBlendShape, PyLiveLinkFace

import face_puppet
from face_puppet.rig.animation.stored_takes import load
from face_puppet.session import session, tick
from face_puppet.session.live import Status
from face_puppet.session.remembered import remembered, without_secrets
from face_puppet.session.sources import source_description
from face_puppet.support.user_folder import user_folder
from helpers.network import HERE, arrived, bundle, free_port, loopback, port_of, real_packets, slots_of, vmc_in
from helpers.props import wait_for
from helpers.rigs import key_values
from helpers.sessions import settings, start_tracking, stream
from helpers.takes import import_take

__all__ = ["settings", "stream"]  # fixtures


def listen(settings, source):
    settings.source, settings.phone_from_network, settings.mirror_live = source, False, False
    settings.phone_port = settings.vmc_port = free_port()
    bpy.ops.face_puppet.start()
    wait_for(lambda: session.live.connection.listening, tick)
    return session.live.connection.listening


def add_output(port, protocol="VMC", host=HERE):
    bpy.ops.face_puppet.add_output()
    output = bpy.context.window_manager.face_puppet.outputs[-1]
    output.protocol, output.host = protocol, host
    output.port = port


@pytest.mark.slow
def test_a_phones_packets_are_recorded_with_their_values_and_silence_loses_the_face(add_on, settings, shared):
    address, packets = listen(settings, "LIVE_LINK"), real_packets(shared)
    add_on.record()
    with loopback() as phone:
        for packet in packets:
            phone.sendto(packet, address)
            time.sleep(0.005)
    wait_for(lambda: session.live.status == Status.LOST and session.live.connection.traffic["sender"], tick)
    assert session.live.connection.traffic["sender"] == f"LLV Default Device at {HERE}"
    add_on.stop()
    take = load(settings.take).take
    assert take["mouthSmileLeft"][take.tracked] == pytest.approx([slots_of(each)[23] for each in packets], abs=1e-5)
    assert take.times[179] == pytest.approx(186 / 60, abs=0.01)  # the phone left out seven frames


@pytest.mark.slow
def test_vmc_is_tuned_drives_the_character_and_is_passed_on(add_on, settings):
    settings.tuning.jaw_drop.gain = 2
    with loopback() as sender, loopback() as unreal:
        add_output(port_of(unreal), "LIVE_LINK")
        add_on.start_sending()
        address, packet = listen(settings, "VMC"), bundle(("Blend/Val", "JawOpen", 0.25), ("Blend/Apply",))
        wait_for(
            lambda: key_values(bpy.data.objects["Face"]) == {"jawOpen": 0.5},
            lambda: (sender.sendto(packet, address), tick()),
        )
        assert PyLiveLinkFace.decode(arrived(unreal)[-1])[1].get_blendshape(FaceBlendShape.JawOpen) == 0.5


@pytest.mark.slow
def test_outputs_wait_to_be_started_need_no_character_and_go_on_while_blender_is_busy(add_on, settings):
    settings.target = None
    with loopback() as shapes, loopback() as vowels:
        add_output(port_of(shapes))
        add_output(port_of(vowels), "VMC_VOWELS")
        start_tracking()
        assert not arrived(shapes)
        add_on.start_sending()
        packets = []
        wait_for(lambda: len(packets) > 10, lambda: packets.extend(arrived(shapes)))  # with no tick
        assert (len(vmc_in(packets[-1])[0]), len(vmc_in(arrived(vowels)[0])[0])) == (52, 8)
        add_on.stop_sending()
        time.sleep(0.3)
        arrived(shapes)
        wait_for(lambda seen=session.live.puppet.sample.time: session.live.puppet.sample.time > seen + 1, tick)
        assert not arrived(shapes)


@pytest.mark.slow
def test_a_stored_take_is_played_out_with_its_own_tuning(add_on, settings, tmp_path):
    settings.tuning.jaw_drop.gain = 2
    import_take(tmp_path, seconds=0.2, jaw_drop=[0.125, 0.25]).face_puppet_name = "Line"
    add_on.reset_tuning()
    with loopback() as receiver:
        add_output(port_of(receiver))
        add_on.send_take()
        wait_for(lambda: not session.live, tick)
        assert [vmc_in(packet)[0]["JawOpen"] for packet in arrived(receiver)] == [0.25, 0.5]
    assert not session.sending


@pytest.mark.slow
def test_a_port_in_use_is_named(add_on, settings):
    with loopback() as other:
        settings.source, settings.vmc_port = "VMC", port_of(other)
        add_on.start()
        wait_for(lambda: not session.live, tick)
    assert session.live_notice.text.startswith(f"Port {settings.vmc_port} is in use")


def test_an_output_to_the_internet_or_back_to_the_listener_is_refused(add_on, settings):
    add_output(settings.vmc_port, host="example.com")
    with pytest.raises(RuntimeError, match="is on the internet"):
        add_on.start_sending()
    bpy.context.window_manager.face_puppet.outputs[0].host, settings.source = "localhost", "VMC"
    add_on.start_sending()
    with pytest.raises(RuntimeError, match="is the port that Face Puppet listens on"):
        add_on.start()
    assert not session.live


def test_outputs_are_remembered_outside_the_file_and_opening_one_stops_them(add_on, settings, tmp_path):
    add_output(4321, "LIVE_LINK", "studio-pc")
    add_on.start_sending()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), compress=False)
    assert b"studio-pc" not in (tmp_path / "shot.blend").read_bytes()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert not session.sending
    face_puppet.unregister()
    face_puppet.register()
    (output,) = bpy.context.window_manager.face_puppet.outputs
    assert (output.protocol, output.host, output.port) == ("LIVE_LINK", "studio-pc", 4321)


def test_preferences_of_format_1_give_the_camera_and_the_address(add_on, settings):
    fields = {"camera": "Side", "address": "http://phone.local:8080/video", "outputs": [{"port": "junk"}]}
    user_folder("preferences.json").write_text(json.dumps({"face_puppet_preferences": 1, **fields}))
    remembered.recall(unsaved := bpy.context.window_manager.face_puppet)
    remembered.camera_numbers, settings.source = {"Front": 0, "Side": 2}, "CAMERA"
    assert (source_description(bpy.context)["number"], unsaved.stream_url) == (2, fields["address"])
    assert (unsaved.outputs[0].enabled, unsaved.outputs[0].host) == (False, HERE)
    settings.camera_index = 0
    assert source_description(bpy.context)["number"] == 0


@pytest.mark.parametrize(
    ("address", "kept"),
    [
        ("http://me:secret@cam:8080/video?key=secret", "http://cam:8080/video"),
        ("rtsp://cam/user=me_password=secret.sdp", "rtsp://cam"),
        ("rtmp://cam/live/secret", "rtmp://cam"),
        ("http://me:secret/more@cam/video", ""),
    ],
)
def test_an_address_is_remembered_without_its_password(address, kept):
    assert without_secrets(address) == kept
