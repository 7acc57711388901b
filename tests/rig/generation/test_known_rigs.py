"""Characters whose true shapes are known, as the benchmark scores them."""

import numpy as np
import pytest

from face_puppet.benchmarks.generation import BLINKS, characters, score
from face_puppet.rig.character_files import open_character
from helpers.heads import generate_here, offsets_of

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("add_on")]


@pytest.mark.parametrize("name", ["Rocketbox", "Ready Player Me", "ICT 3"])
def test_generated_shapes_move_as_the_true_ones(shared, name):
    cosines, hidden, _ = score(characters(shared / "data")[name]())
    assert np.mean(list(cosines.values())) >= 0.7
    assert min(cosines[shape] for shape in ("jawOpen", *BLINKS)) >= 0.8
    assert hidden >= 0.95


def test_a_face_in_a_headscarf_is_not_taken_for_one_that_is_upside_down(shared):
    armature = open_character(shared / "data/avatars/rb_female_adult_10.glb").root.find()
    (body,) = armature.children
    blink = offsets_of(body, "eyeBlinkLeft")
    assert generate_here(armature).summary.endswith("and kept its own 2")
    assert np.array_equal(offsets_of(body, "eyeBlinkLeft"), blink)
    assert np.vdot(offsets_of(body, "browDownLeft"), blink) > 0
    assert np.vdot(offsets_of(body, "jawOpen"), offsets_of(body, "viseme_aa")) > 0
