from functools import partial

import pytest

from helpers.rigs import add_armature, add_mesh
from helpers.takes import KEYS, import_take


@pytest.fixture
def keyed_figure(add_on, clean_scene):
    """The scene's settings, with a figure chosen."""
    clean_scene.face_puppet.target = add_armature()
    add_mesh("Face", KEYS, clean_scene.face_puppet.target)
    return clean_scene.face_puppet


@pytest.fixture
def bring(add_on, tmp_path):
    """Import a take; by default at frame 1, and of two seconds."""
    return partial(import_take, tmp_path)
