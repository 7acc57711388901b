"""The panels, drawn into a layout that only listens. test_window.py draws them in a real window."""

import os
import subprocess
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import MagicMock

import bpy
import numpy as np
import pytest

from face_puppet import ui
from face_puppet.rig.animation.stored_takes import PlacedTake, store
from face_puppet.session.cameras import camera_list
from face_puppet.session.journals import journals
from face_puppet.session.sources import SOURCE_KINDS
from face_puppet.session.state import session
from face_puppet.support.user_folder import user_folder
from face_puppet.takes.channels import NAMES
from face_puppet.takes.clip import Clip
from face_puppet.takes.journal import Journal
from face_puppet.takes.take import Sample
from face_puppet.ui.transport import FACE_PUPPET_PT_transport
from face_puppet.ui.tuning import FACE_PUPPET_PT_tuning
from helpers.props import make_take, sample
from helpers.sessions import live, settings

__all__ = ["live", "settings"]  # fixtures

PANELS = [cls for cls in ui.CLASSES if issubclass(cls, bpy.types.Panel | bpy.types.Menu)]


def drawn(panel):
    """The calls that it makes on its layout, all of whose sub-panels are open. None if it is hidden."""
    layout = MagicMock()
    for maker in (layout.box, layout.column, layout.row, layout.split):
        maker.return_value = layout
    layout.panel.return_value = layout, layout
    context = MagicMock(wraps=bpy.context, region=SimpleNamespace(width=300))
    for name in ("blend_data", "scene", "screen", "view_layer", "window_manager"):
        setattr(context, name, getattr(bpy.context, name))
    context.preferences, context.space_data = SimpleNamespace(system=SimpleNamespace(ui_scale=1)), MagicMock()
    if hasattr(panel, "poll") and not panel.poll(context):
        return None
    methods = {
        name: part for cls in panel.__mro__[::-1] if "face_puppet" in cls.__module__ for name, part in vars(cls).items()
    }
    type("Drawn", (), methods | {"layout": layout, "__dict__": {}})().draw(context)
    return layout


@pytest.mark.parametrize("source", SOURCE_KINDS)
def test_drawing_starts_no_process_and_deletes_no_journal(add_on, settings, monkeypatch, source):
    settings.source = source
    for name in ("expired", "new"):
        with closing(Journal.begin(user_folder("journal") / f"{name}.journal", {})) as journal:
            journal.mark_keyed()
    os.utime(user_folder("journal") / "expired.journal", (0, 0))
    journals.look_again()
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a process was started"))
    shown = {panel.bl_label for panel in PANELS if drawn(panel)}
    assert shown >= {"Unsaved Takes", "Initialization", "Character", "Tuning", "Takes"}
    assert len(list(user_folder("journal").iterdir())) == 2
    assert not camera_list.fresh


def test_the_faces_of_a_clip_are_offered_at_the_top_while_they_are_shown(settings):
    settings.take = store(PlacedTake(make_take([0, 1]), 1, clip=Clip("two.mp4", faces=2)), "Two")
    session.portraits = "Two", np.zeros((1, 2, 4), np.uint8)
    buttons = drawn(FACE_PUPPET_PT_transport).operator.call_args_list
    assert [call.kwargs["text"] for call in buttons if call.args[0] == "face_puppet.pick_face"] == ["1", "2"]


def test_the_tuning_panel_has_one_line_for_every_channel(settings):
    switches = [call.args[0] for call in drawn(FACE_PUPPET_PT_tuning).prop.call_args_list if call.args[1] == "enabled"]
    assert len(switches) == len(set(switches))
    assert set(switches) >= {getattr(settings.tuning, name) for name in NAMES}


def test_a_smile_fills_the_meter_of_the_performers_side(live):
    live.puppet.sample = Sample(0, sample(mouthSmileRight=1, jaw_drop=0.25))
    meters = {
        call.kwargs["text"]: call.kwargs["factor"] for call in drawn(FACE_PUPPET_PT_tuning).progress.call_args_list
    }
    assert (meters["Smile L"], meters["Jaw"], meters["Yaw"]) == (1, 0.25, 0.5)
    assert {"Funnel", "Squint L", "Cheek Puff"} <= meters.keys()
