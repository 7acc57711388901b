import subprocess
import sys

import bpy
import numpy as np
import pytest

from face_puppet.cli import main
from face_puppet.rig.character_files import open_character
from face_puppet.takes.formats.take_csv import write_take
from helpers.heads import add_human, add_marked_suzanne, shown_points
from helpers.props import make_take

pytestmark = pytest.mark.slow


def test_an_obj_becomes_a_glb_that_a_take_plays_on(clean_scene, tmp_path, capsys):
    head, rigged, take, shot = (str(tmp_path / name) for name in ("tête.obj", "rigged.glb", "take.csv", "shot.blend"))
    add_human()
    bpy.ops.wm.obj_export(filepath=head, forward_axis="X", up_axis="Z", global_scale=100)
    command = [sys.executable, "-m", "face_puppet.cli", "rig", head, "--out", rigged]  # which must also exit
    assert subprocess.run(command, capture_output=True, text=True, check=True, timeout=90).stdout.endswith(
        "Gave Skin 52 shape keys and neck, head and eye bones\n"
    )

    open_character(tmp_path / "rigged.glb")
    assert not bpy.data.actions

    write_take(make_take([0, 1], yaw=[0, 30]), tmp_path / "take.csv")
    assert main(["bake", take, "--character", rigged, "--fps", "30", "--out", shot]) == 0
    assert capsys.readouterr().err == ""  # where it would say what the character lacks
    places = []
    for frame in (1, 31):
        bpy.context.scene.frame_set(frame)
        places.append(
            shown_points(bpy.data.objects["Ball_A"]).mean(0) - shown_points(bpy.data.objects["Ball_B"]).mean(0)
        )
    assert np.degrees(np.arccos(places[0] @ places[1] / (places[0] @ places[0]))) == pytest.approx(30, abs=2)


def test_a_blend_is_rigged_by_its_markers_and_opens_bound(add_on, tmp_path, capsys):
    add_marked_suzanne()
    bpy.ops.mesh.primitive_plane_add(size=20)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
    assert main(["rig", str(tmp_path / "in.blend"), "--out", str(tmp_path / "out.blend")]) == 0
    assert capsys.readouterr().err.endswith("in.blend: No tongue was found, so there is no tongueOut\n")
    assert open_character(tmp_path / "out.blend").root.find() == bpy.context.scene.face_puppet.target
    assert bpy.data.objects["Plane"].parent is None


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "no face was found. If it has one, place Markers"),
        ("empty.obj", "", "it has no mesh"),
        ("head.stl", "solid", "must be one of .blend, .glb, .gltf, .vrm, .fbx, .obj"),
        ("out.glb", "glTF", "is the head's own file"),
    ],
)
def test_what_cannot_be_rigged_gets_one_line_and_no_file(clean_scene, tmp_path, capsys, name, text, cause):
    (tmp_path / name).write_text(text)
    assert main(["rig", str(tmp_path / name), "--out", str(tmp_path / "out.glb")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert name in line
    assert cause in line
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, text)]
