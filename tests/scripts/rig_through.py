"""Run in a real Blender window: Suzanne is bound, is offered a face rig, gets her markers by mouse, and is rigged.

Arguments after `--`: the zip, the markers' places as JSON, and a folder for `report.json`.
"""

import json
import sys
from importlib import import_module
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

sys.path.append(str(Path(__file__).parent))
from mouse import area, click, install_and_open_the_tab, window
from stepping import MODULE, pause, report, run, screenshot, until

ZIP, PLACES, _ = sys.argv[sys.argv.index("--") + 1 :]
view = next(region for region in area.regions if region.type == "WINDOW")


def on_screen(place):
    x, y = location_3d_to_region_2d(view, area.spaces.active.region_3d, place)
    return {"x": view.x + round(x), "y": view.y + round(y)}


def drag(start, end):
    for kind, value, place in (
        ("MOUSEMOVE", "NOTHING", start),
        ("MOUSEMOVE", "NOTHING", start),
        ("LEFTMOUSE", "PRESS", start),
        ("MOUSEMOVE", "NOTHING", [(a + b) / 2 for a, b in zip(start, end, strict=True)]),
        ("MOUSEMOVE", "NOTHING", end),
        ("LEFTMOUSE", "RELEASE", end),
    ):
        window.event_simulate(kind, value, **on_screen(place))
        yield


def state():
    keys = bpy.data.objects["Suzanne"].data.shape_keys
    return [len(keys.key_blocks) if keys else 0, len(bpy.data.armatures), bool(bpy.context.scene.face_puppet.target)]


def script():
    yield from install_and_open_the_tab(ZIP)
    generation = import_module(f"{MODULE}.session.generation").generation
    shown = import_module(f"{MODULE}.operators.generation").shown_markers
    names = import_module(f"{MODULE}.autorig.markers").POINTS
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    bpy.ops.mesh.primitive_monkey_add()
    bpy.ops.object.shade_smooth()
    bpy.context.object.modifiers.new("Subdivision", "SUBSURF").levels = 2

    depth = yield from click("bind", across=0.25)
    yield from pause(5)
    for value in ("PRESS", "RELEASE"):
        window.event_simulate("RET", value)
    yield from until(lambda: generation.job, 5)
    yield from screenshot("searching")
    yield from click("cancel_generation", depth, across=0.82)
    yield from until(lambda: not generation.job, 5)
    report["cancelled"] = [generation.notice.text, *state()]

    yield from click("show_markers", depth, across=0.78)
    yield from screenshot("laid out")
    # The outermost first, so that none is dropped on another that has yet to be moved.
    for name, (x, z) in sorted(json.loads(PLACES).items(), key=lambda item: -abs(item[1][1])):
        yield from drag(shown()[names.index(name)], (x, -1, z))
    report["markers"] = dict(zip(names, shown().tolist(), strict=True))
    yield from screenshot("markers")
    yield from click("generate_face_rig", depth, across=0.3)
    yield from until(lambda: generation.job, 5)
    yield from until(lambda: not generation.job)
    report["generated"] = [generation.notice.text, *state()]
    yield from screenshot("rigged")
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.ed.undo()
    report["undone"] = [*state(), shown().tolist() == list(report["markers"].values())]


run(script())
