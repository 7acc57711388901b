"""Both protocols, and the order and time of what is received. What we send is read by other people's decoders."""

import struct

import numpy as np
import pytest
from pylivelinkface import FaceBlendShape, PyLiveLinkFace
from scipy.spatial.transform import Rotation

from face_puppet.support.errors import PuppetError
from face_puppet.takes.channels import SHAPES
from face_puppet.takes.network.endpoints import parse_endpoint
from face_puppet.takes.network.live_link_packets import LiveLinkReader, LiveLinkWriter
from face_puppet.takes.network.packets import BadPacketError
from face_puppet.takes.network.reception import Reception
from face_puppet.takes.network.vmc_reader import VmcReader
from face_puppet.takes.network.vmc_writer import VmcWriter
from face_puppet.takes.take import Sample
from helpers.network import JAW_SLOT, bundle, phone_packet, real_packets, slots_of, vmc_in
from helpers.props import sample

PHONE = ("192.168.1.9", 5000)
CODECS = {"livelink": (LiveLinkWriter, LiveLinkReader), "vmc": (lambda: VmcWriter(vowels=False), VmcReader)}


def sent(writer, **channels):
    return writer.packet(Sample(1.0, sample(**channels)))


def read(reader, packet):
    (frame,) = reader.read(packet)
    return Sample(0, frame.values)


def received(arrivals, protocol="livelink", until=None):
    """`arrivals` are pairs of a time and a packet."""
    reception, samples, now = Reception(protocol, online=False), [], 0
    for time, packet in [*arrivals, (until or arrivals[-1][0] + 0.2, None)]:
        while (now := min(now + 0.02, time)) < time:
            samples += reception.advance(now)
        samples += reception.hear(packet, PHONE, now) if packet else reception.advance(now)
    assert (np.diff([each.time for each in samples]) > 0).all()
    return samples, reception


@pytest.mark.parametrize(
    ("channel", "slot", "value"),
    [
        ("blink_left", "EyeBlinkLeft", 1),
        ("mouthLeft", "MouthLeft", 1),
        ("jawRight", "JawRight", 1),
        ("tongueOut", "TongueOut", 1),
        ("yaw", "HeadYaw", np.radians(1)),  # to the performer's left
        ("pitch", "HeadPitch", -np.radians(1)),  # down
        ("roll", "HeadRoll", np.radians(1)),  # the crown to their right
    ],
)
def test_pylivelinkface_reads_each_side_and_turn(channel, slot, value):
    has_face, decoded = PyLiveLinkFace.decode(sent(LiveLinkWriter(), **{channel: 1}))
    moved = {each.name: decoded.get_blendshape(each) for each in FaceBlendShape if decoded.get_blendshape(each)}
    assert (has_face, decoded.fps, moved) == (True, 60, {slot: pytest.approx(value)})


@pytest.mark.parametrize(
    ("channel", "bone", "axis", "moves"),
    [
        ("yaw", "Head", (0, 0, 1), (-1, 0)),  # in Unity the nose goes to -X, the character's left
        ("pitch", "Head", (0, 0, 1), (0, -1)),
        ("roll", "Head", (0, 1, 0), (1, -1)),
        ("gaze_yaw", "LeftEye", (0, 0, 1), (-1, 0)),
        ("gaze_pitch", "RightEye", (0, 0, 1), (0, -1)),
    ],
)
def test_python_osc_reads_each_turn_in_unitys_axes(channel, bone, axis, moves):
    turn = Rotation.from_quat(vmc_in(sent(VmcWriter(vowels=False), **{channel: 20}))[1][bone])
    assert np.degrees(turn.magnitude()) == pytest.approx(20, abs=1e-3)
    assert tuple(np.sign((turn.apply(axis) - axis).round(4))[:2]) == moves


def test_vmc_has_the_52_shapes_or_else_vrms_presets():
    shapes, presets = (vmc_in(sent(VmcWriter(vowels), blink_left=1, jaw_drop=0.75))[0] for vowels in (False, True))
    assert (len(shapes), shapes["EyeBlinkLeft"], shapes["EyeBlinkRight"], shapes["JawOpen"]) == (52, 1, 0, 0.75)
    assert presets == dict.fromkeys(("I", "U", "E", "O", "Blink", "Blink_R"), 0) | {"A": 1, "Blink_L": 1}


@pytest.mark.parametrize("protocol", CODECS)
@pytest.mark.parametrize("seed", range(5))
def test_any_face_comes_back_as_it_was_sent(protocol, seed):
    random, (writer, reader) = np.random.default_rng(seed), CODECS[protocol]
    channels = {name: random.uniform() for name in SHAPES if not name.startswith("eyeLook")}
    channels |= {name: random.uniform(-25, 25) for name in ("pitch", "yaw", "roll", "gaze_yaw", "gaze_pitch")}
    np.testing.assert_allclose(read(reader(), sent(writer(), **channels)).values, sample(**channels), atol=1e-3)


@pytest.mark.parametrize("protocol", CODECS)
@pytest.mark.parametrize("seed", range(3))
def test_any_damaged_packet_is_refused_or_gives_a_possible_face(protocol, seed):
    random, (writer, reader) = np.random.default_rng(seed), CODECS[protocol]
    good, reading, refused = sent(writer(), jaw_drop=0.5, yaw=10), reader(), 0
    nasty = [struct.pack(">i", each) for each in (-4, -1, 0, 2**31 - 1, 0x7FC00000, 0x7F800000)]
    for _ in range(300):
        packet = bytearray(good[: random.choice([len(good), random.integers(len(good))], p=(0.8, 0.2))])
        for place in random.integers(len(good), size=random.integers(1, 4)) // random.choice([1, 4, 40]):
            packet[place : place + 4] = nasty[random.integers(6)] if random.uniform() < 0.6 else random.bytes(4)
        try:
            frames = reading.read(bytes(packet))
        except BadPacketError:
            refused += 1
            continue
        for stamp, values in frames:
            assert np.isfinite(stamp or 0)
            assert np.isnan(values).all() or (np.isfinite(values).all() and abs(values[8:]).max() < 500)
    assert 30 < refused < 300


@pytest.mark.parametrize(
    "packet",
    [
        bundle(("Blend/Val", "jawOpen", 1.0), ("Blend/Val", "cheekPuff", float("nan")), ("Blend/Apply",)),
        bundle(("Blend/Val", "jawOpen", 1.0), *[("Blend/Val", "x" * 99, 0.0)] * 300, ("Blend/Apply",)),
        bundle(("Blend/Val", "jawOpen", 1.0)) + struct.pack(">i", -4),
    ],
    ids=["not a number", "oversized", "a size that leads back to itself"],
)
def test_a_bad_bundle_changes_nothing(packet):
    with pytest.raises(BadPacketError):
        (reader := VmcReader()).read(packet)
    assert not read(reader, bundle(("Blend/Apply",))).values.any()


def test_vmc_is_read_as_other_programs_send_it():
    reader, quarter = VmcReader(), Rotation.from_euler("y", -10, degrees=True).as_quat().tolist()
    for message in (("Blend/Val", "blinkLeft", 1), ("Blend/Val", "A", 0.5), ("Blend/Val", 3, "odd"), ("Unknown", 1)):
        assert not reader.read(bundle(message)[20:])  # on its own, in no bundle
    bones = [("Bone/Pos", bone, 0.0, 0.1, 0.0, *quarter, "surplus") for bone in ("Neck", "Head")]
    face = read(reader, bundle(("Blend/Apply",), *bones))
    assert (face["blink_left"], face["blink_right"], face["jaw_drop"], face["yaw"]) == pytest.approx((1, 0, 0.3, 20))
    face = read(reader, bundle(("Blend/Val", "jawOpen", 0.125), ("Blend/Apply",)))
    assert (face["blink_left"], face["jaw_drop"]) == (0, 0.125)
    assert not read(reader, bundle(("OK", 1, 3, 0, 0), ("Blend/Apply",))).tracked


def test_real_packets_make_an_even_take_though_they_come_late_twice_and_out_of_order(shared):
    packets, random = real_packets(shared), np.random.default_rng(0)
    arrivals = [(number / 60 + random.uniform(0, 0.07), packet) for number, packet in enumerate(packets)]
    arrivals += [(time + random.uniform(0, 0.2), packet) for time, packet in arrivals[::5]]
    samples, reception = received(sorted(arrivals))
    assert [each["jaw_drop"] for each in samples] == pytest.approx([slots_of(each)[JAW_SLOT] for each in packets])
    frames = [sum(struct.unpack(">if", packet[-261:-253])) for packet in packets]
    assert np.diff([each.time for each in samples]) == pytest.approx(np.diff(frames) / 60, abs=1e-6)
    assert (reception.sender, reception.dropped) == ("LLV Default Device at 192.168.1.9", {"late or repeated": 36})


def test_packets_in_order_do_not_wait_and_a_burst_keeps_its_timing():
    reception = Reception("livelink", online=False)
    passed = [list(reception.hear(phone_packet(n), PHONE, 0.8 if 30 <= n < 48 else n / 60)) for n in range(60)]
    assert set(map(len, passed[10:])) == {1}
    assert [each.time for samples in passed for each in samples] == pytest.approx(np.arange(60) / 60)


@pytest.mark.parametrize(
    "frame_of",
    [
        lambda n: 7,
        lambda n: n % 30,
        lambda n: n + 10**6 * (n < 90),
        lambda n: n + 10**6 * (n > 90),
        lambda n: n // 60 * 60 + 27 * n % 60,
    ],
    ids=["stands still", "loops", "passes midnight", "is set forward", "jumps about"],
)
def test_a_clock_that_misbehaves_leaves_the_take_as_long_as_it_was(frame_of):
    samples, _ = received([(n / 60, phone_packet(frame_of(n), jaw=n / 180)) for n in range(180)])
    late = [abs(each.time - 3 * each["jaw_drop"]) for each in samples if each.tracked]
    assert (len(late) > 90, max(late) < 0.1) == (True, True)


@pytest.mark.parametrize("drift", range(-12, 13))
def test_a_clock_whose_frames_wander_within_each_second_gains_no_more_than_that(drift):
    frames = (
        np.random.default_rng(drift + 12).integers(drift - 2, drift + 3, 480).cumsum() % 60 + np.arange(480) // 60 * 60
    )
    samples, _ = received([(n / 60, phone_packet(frame)) for n, frame in enumerate(frames)])
    assert abs(samples[-1].time - 8) < 1


def test_the_clock_of_pylivelinkface_is_not_used():
    assert LiveLinkReader().read(PyLiveLinkFace().encode())[0].stamp is None


def test_silence_and_a_packet_without_values_are_a_lost_face():
    frames = [*range(30), *range(150, 180)]
    samples, _ = received([(n / 60, phone_packet(n, has_face=n < 170)) for n in frames])
    lost = np.array([each.time for each in samples if not each.tracked])
    assert (lost[0], np.diff(lost[lost < 2.6]).max(), (lost > 2.6).sum()) == pytest.approx((0.52, 1 / 30, 10), abs=0.01)
    assert samples[-1].time == pytest.approx(179 / 60, abs=0.04)


def test_a_listener_keeps_to_its_first_sender_and_counts_what_it_drops():
    reception = Reception("livelink", online=False)
    others = [(phone_packet(1, 1), ("8.8.8.8", 1)), (b"junk", ("192.168.1.7", 1)), (phone_packet(1, 0.5), PHONE)]
    others += [
        (phone_packet(2, 1), ("192.168.1.7", 1)),
        (phone_packet(2, np.inf), PHONE),
        (phone_packet(2, 1), (PHONE[0], 1)),
    ]
    samples = [each for packet, origin in others for each in reception.hear(packet, origin, 0)]
    assert [each["jaw_drop"] for each in (*samples, *reception.advance(0.2))] == [0.5]
    assert (reception.sender, reception.dropped) == ("Anna at 192.168.1.9", {"from another sender": 3, "malformed": 2})
    assert [each["jaw_drop"] for each in reception.hear(phone_packet(0, 0.25, (0, 0)), (PHONE[0], 2), 0.6)] == [0.25]


def test_a_flood_is_cut_to_what_a_face_needs():
    samples, reception = received([(n / 5000, phone_packet(n)) for n in range(5000)])
    assert len(samples) <= 850
    assert reception.dropped["too many"] > 4000


@pytest.mark.parametrize(
    "text", ["vmc://here", "osc://here:1", "vmc://here:0", "vmc://:5", "vmc://me:secret@here:99999"]
)
def test_a_wrong_address_is_refused_without_its_password(text):
    with pytest.raises(PuppetError, match="must be vmc://HOST:PORT") as refusal:
        parse_endpoint(text)
    assert "secret" not in str(refusal.value)
