"""Generate Face Rig of the built zip, in a real Blender window."""

import json

import pytest

from helpers.heads import SUZANNE
from helpers.window import run_in_window

pytestmark = pytest.mark.slow


def test_suzanne_is_offered_a_rig_gets_her_markers_by_mouse_and_is_undone_in_one_step(blender, window_zip, tmp_path):
    report, printed = run_in_window(blender, "rig_through.py", [window_zip, json.dumps(SUZANNE)], tmp_path)

    assert "error" not in report, report["error"] + printed
    assert "Traceback" not in printed
    assert report["cancelled"] == ["Generating was cancelled", 0, 0, False]
    for name, (x, z) in SUZANNE.items():
        for marker, side in ((name, 1), (name.replace(".L", ".R"), -1)):
            assert report["markers"][marker] == pytest.approx((side * x, -0.72, z), abs=0.13)
            assert report["markers"][marker][::2] == pytest.approx((side * x, z), abs=0.02)
    assert report["generated"][1:] == [52, 1, True]
    assert report["undone"] == [0, 0, False, True]
