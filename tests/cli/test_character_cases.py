"""The smallest forms of the faults that were found on real characters, baked as a user would."""

import math

import bpy
import numpy as np
import pytest

from face_puppet.cli import main
from helpers.rigs import as_seen_from_the_front, same
from helpers.toy import turn_between, vertices

pytestmark = pytest.mark.usefixtures("clean_scene")
MOVEMENTS = ("rest", "yaw", "pitch", "roll", "wink", "blink", "jaw", "smile", "gaze left", "gaze down", "brows")
LEFT_LID, LIDS, MOUTH, BROWS = {(3, 170)}, {(3, 170), (-3, 170)}, {(0, 162)}, {(3, 173), (-3, 173)}
TALKER = {"wink": LEFT_LID, "blink": LIDS, "jaw": MOUTH}
# For each movement, what moves: how far left and how high, in centimetres.
MOVED = {
    "mmd_wink_side.blend": {"wink": LEFT_LID, "blink": LIDS},
    "empty_arkit_key.blend": TALKER,
    "tail_named_spine.blend": {},
    "head_bone_suffix.blend": {},
    "vrm0_own_tables.vrm": TALKER,
    "vrm1_own_tables.vrm": TALKER,
    "idle_eye_bones.blend": {"gaze left": set()},
    "mmd_group_morph.blend": {"blink": LIDS, "jaw": MOUTH},
    **{
        f"names_{family}.blend": TALKER | {"smile": MOUTH, "brows": BROWS}
        for family in ("mblab", "character_generator", "faceshift")
    },
    "fbx_in_between.fbx": {"jaw": MOUTH},
}


@pytest.fixture
def baked(shared, tmp_path):
    """Call with a case's name for all its vertices in each movement."""

    def bake(name):
        cases, out = shared / "data/cases", tmp_path / "out.blend"
        arguments = [
            cases / "one_movement_at_a_time.csv",
            "--avatar",
            cases / "characters" / name,
            "--fps",
            30,
            "--out",
            out,
        ]
        assert main(["bake", *map(str, arguments)]) == 0
        bpy.ops.wm.open_mainfile(filepath=str(out))
        found = {}
        for number, movement in enumerate(MOVEMENTS):
            bpy.context.scene.frame_set(2 + 3 * number)
            meshes = (
                each
                for each in bpy.context.scene.objects
                if each.type == "MESH" and each.data.vertices and each.visible_get()
            )
            found[movement] = np.vstack([vertices(mesh) for mesh in meshes])
        return found

    return bake


def moving(found, movement):
    return np.linalg.norm(found[movement] - found["rest"], axis=1) > 1e-4


def turn(found, movement, chosen):
    return turn_between(found["rest"][chosen], found[movement][chosen])


@pytest.mark.parametrize("name", MOVED)
def test_the_head_turns_and_each_movement_moves_its_own_part(baked, name):
    found = baked(name)
    head = found["rest"][:, 2] > 1.55
    assert same(turn(found, "pitch", head), as_seen_from_the_front(pitch=20))
    assert not moving(found, "yaw")[~head].any()
    for movement, places in MOVED[name].items():
        assert {(round(100 * x), round(100 * z)) for x, _, z in found["rest"][moving(found, movement)]} == places


@pytest.mark.parametrize(
    ("name", "least", "most"), [("vrm_eye_range.vrm", 5, 10), ("eyeballs_under_empties.blend", 24.9, 25.1)]
)
def test_the_eyes_turn_as_far_as_they_should(baked, name, least, most):
    found = baked(name)
    eye = moving(found, "gaze left") & (found["rest"][:, 0] > 0)
    before, after = (found[each][eye] - found[each][eye].mean(axis=0) for each in ("rest", "gaze left"))
    across, along = np.cross(before, after)[:, 2].sum(), (before * after)[:, :2].sum()
    assert least < math.degrees(math.atan2(across, along)) < most


def test_a_character_that_faces_sideways_nods(baked):
    found = baked("faces_sideways.blend")
    assert np.array(turn(found, "pitch", found["rest"][:, 2] > 1.55).axis) == pytest.approx((0, 1, 0), abs=1e-3)


def test_the_jaw_bone_of_a_character_creator_export_turns_with_its_key(baked):
    assert moving(baked("cc_jaw_with_arkit_names.blend"), "jaw").sum() == 6


def test_an_fbx_that_is_text_is_baked(baked):
    assert moving(baked("fbx_ascii.fbx"), "jaw").sum() == 1


def test_idle_eye_bones_are_reported(baked, capfd):
    baked("idle_eye_bones.blend")
    assert "shows 0 of the 51 tracked shapes, and has no match for gaze" in capfd.readouterr().err
