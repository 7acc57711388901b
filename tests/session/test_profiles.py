"""A performer who is remembered from one day to the next."""

import shutil

import bpy
import cv2
import numpy as np
import pytest

from face_puppet.rig.animation.stored_takes import load
from face_puppet.session import session, tick
from face_puppet.support.assets import SAMPLE_CLIP
from face_puppet.support.user_folder import user_folder
from face_puppet.takes.formats.take_csv import read_take
from face_puppet.takes.profiles import SavedProfile, profile_path, read_profile, write_profile
from face_puppet.takes.tuning import Response, Tuning
from helpers.footage import pictures_of, write_video
from helpers.props import CHECKOUT, wait_for
from helpers.sessions import settings, start_tracking

__all__ = ["settings"]  # fixtures

TRUTH = read_take(SAMPLE_CLIP.with_suffix(".csv"))
SMILING = int(np.argmin(TRUTH["lip_corner_depressor"]))


def held_smile(folder):
    """Darker, and from further away."""
    picture = pictures_of(SAMPLE_CLIP)[SMILING]
    far = cv2.warpAffine(
        picture, np.array([[0.8, 0, 50], [0, 0.8, 30]]), picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE
    )
    return str(write_video(folder / "smile.avi", [(far * 0.6).astype(np.uint8)] * 30))


def smiles(settings):
    return load(settings.take).take["lip_corner_depressor"]


@pytest.mark.slow
def test_a_profile_gives_right_values_from_the_first_frame_live_and_baked(add_on, settings, tmp_path):
    settings.tuning.jaw_drop.gain = 1.5
    start_tracking()
    wait_for(lambda: session.live.connection.profile, tick)
    add_on.save_profile(name="Anna: Ü")
    add_on.stop()
    add_on.reset_tuning()
    add_on.choose_profile(name="Anna_ Ü")
    settings.video_path = held_smile(tmp_path)
    add_on.record()
    wait_for(lambda: not session.live, tick)
    live = smiles(settings)
    add_on.bake_video(filepath=settings.video_path)
    assert [*live, *smiles(settings)] == pytest.approx(
        [TRUTH["lip_corner_depressor"][SMILING]] * (len(live) + 30), abs=0.3
    )
    assert settings.tuning.jaw_drop.gain == 1.5

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"), compress=False)
    texture = read_profile(profile_path("Anna_ Ü")).face["appearance.texture"]
    assert texture[len(texture) // 2 :][:8].tobytes() not in (tmp_path / "shot.blend").read_bytes()


@pytest.mark.slow
def test_a_profile_of_format_1_opens_and_is_refused_by_another_engine(add_on, settings, tmp_path):
    user_folder("profiles").mkdir()
    shutil.copy(CHECKOUT / "tests/fixtures/profile-1.npz", user_folder("profiles"))
    add_on.choose_profile(name="profile-1")
    add_on.bake_video(filepath=(clip := held_smile(tmp_path)))
    assert smiles(settings).max() < -0.3
    settings.engine = "CLASSIC"
    with pytest.raises(RuntimeError, match="made with another model or engine"):
        add_on.bake_video(filepath=clip)


def test_two_actors_keep_two_profiles_and_neither_is_replaced_unasked(add_on, settings):
    for name, gain in (("Anna", 2), ("Ben", 3)):
        write_profile(
            SavedProfile(Tuning(responses={"jaw_drop": Response(gain=gain)})), user_folder("profiles") / f"{name}.npz"
        )
    add_on.choose_profile(name="Ben")
    settings.tuning.jaw_drop.gain = 4
    with pytest.raises(RuntimeError, match="a profile called Anna already"):
        add_on.save_profile(name="anna")
    add_on.save_profile(name="Ben", replace=True)
    for name, gain in (("Anna", 2), ("Ben", 4)):
        add_on.choose_profile(name=name)
        assert settings.tuning.jaw_drop.gain == gain


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"face_puppet_profile": 2}, "needs a newer Face Puppet"),
        ({"face_puppet_profile": 1, "settings": "[]"}, "is damaged"),
        ({"face_puppet_model": 1}, "not a Face Puppet profile"),
        (None, "No profile is called Anna on this computer"),
    ],
)
def test_a_profile_that_cannot_be_used_is_named_and_nothing_starts(add_on, settings, arrays, cause):
    user_folder("profiles").mkdir()
    if arrays:
        np.savez(user_folder("profiles") / "Anna.npz", **arrays)
    settings.profile = "Anna"
    with pytest.raises(RuntimeError, match=cause):
        add_on.start()
    assert not session.live
