"""Characters that have vowels or visemes instead of a jaw and lips."""

import pytest

from face_puppet.rig.binding.binding import bind
from face_puppet.rig.binding.posing import Poser
from face_puppet.takes.tuning import Response, Tuning
from face_puppet.takes.tuning.tunables import MAIN_TUNABLES
from helpers.props import SHUT_LIPS, SPOKEN, make_take
from helpers.rigs import add_figure, add_mesh, key_values, keys_for
from helpers.takes import bake

pytestmark = pytest.mark.usefixtures("clean_scene")
OCULUS = ("10_aa", "12_I", "14_U", "11_E", "13_O", "01_PP", "02_FF")
# In the order of SPOKEN.
KEYS = {
    "VRM 1": ["aa", "ih", "ou", "ee", "oh"],
    "VRM 0": list("AIUEO"),
    "VRoid": [f"Face.M_F00_000_00_Fcl_MTH_{sound}" for sound in (*"AIUEO", "Close")],
    "MMD": list("あいうえおん"),
    "VRChat": [f"vrc.v_{sound}" for sound in ("aa", "ih", "ou", "e", "oh", "pp", "ff")],
    "Rocketbox": [f"AA_VI_{sound}" for sound in OCULUS],
}


def shown(face, values):
    Poser(bind(face)).pose(values)
    return key_values(face)


@pytest.mark.parametrize("family", KEYS)
def test_a_family_says_each_of_its_sounds_rather_than_use_its_jaw_bone_and_shuts_its_mouth(family):
    face = add_mesh("Face", KEYS[family], add_figure(neck="neck", head="head", jaw="jaw"))
    assert "jaw" not in bind(face).bones
    for key, values in zip(KEYS[family], SPOKEN.values(), strict=False):
        assert shown(face, values)[key] > 0.55
    for values in SHUT_LIPS:
        assert shown(face, values).keys() <= set(KEYS[family][5:6])


@pytest.mark.parametrize("keys", ["A", "AIU", "AO"])
def test_a_missing_vowel_is_blended_from_the_others(keys):
    face = add_mesh("Face", list(keys))
    for values in list(SPOKEN.values())[:5]:
        assert 0.15 < sum(shown(face, values).values()) <= 1.001


def test_beside_a_jaw_key_vowels_only_stand_in_for_missing_shapes():
    face = add_mesh("Face", ["jawOpen", "mouthPucker", *KEYS["VRM 1"]])
    assert keys_for(face, jaw_drop=0.3, pucker=0.5, mouth_stretch=0.4) == {
        "jawOpen": 0.3,
        "mouthPucker": 0.5,
        "ih": 0.4,
    }


def test_no_vowel_is_keyed_while_the_mouth_is_switched_off(clean_scene):
    face = add_mesh("Face", ["blink", *KEYS["VRM 1"]])
    off = {each.channel.name: Response(enabled=False) for each in MAIN_TUNABLES if each.channel.region == "mouth"}
    for key in face.data.shape_keys.key_blocks[2:]:
        key.value = 0.1
    bake(make_take([0, 1], jaw_drop=0.3, blink_left=1), face, tuning=Tuning(responses=off))
    assert key_values(face) == {"blink": 0.5} | dict.fromkeys(KEYS["VRM 1"], 0.1)
