"""Run in a real Blender window: a phone drives the sample head and is recorded, and then a stream gets a clean view.

Arguments after `--`: the zip, the port that a phone is sending to, a stream's address, and a folder for `report.json`.
"""

import sys
from importlib import import_module
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from mouse import area, click, find, install_and_open_the_tab, press, scroll, sidebar, window
from stepping import MODULE, pause, report, run, screenshot, until

ZIP, PORT, ADDRESS, _ = sys.argv[sys.argv.index("--") + 1 :]
HEADER_DROP = 30  # pixels from the Tuning panel's header to the Streaming panel's


def view():
    space = area.spaces.active
    shown = (space.overlay.show_overlays, space.show_region_ui, space.show_region_header, space.local_view is None)
    return [*shown, space.shading.background_type, [part.name for part in bpy.context.view_layer.objects.selected]]


def record_the_phone(session, settings):
    settings.source, settings.phone_port, settings.phone_from_network = "LIVE_LINK", int(PORT), False
    yield from click("start", across=0.2)
    yield from until(lambda: session.live and session.live.connection.traffic.get("sender"))
    yield from click("record")
    smiles = set()
    while session.recording is None or session.recording.seconds < 3.2:
        smiles.add(bpy.data.objects["Face"].data.shape_keys.key_blocks["mouthSmileLeft"].value)
        yield
    yield from screenshot("phone")
    yield from click("stop", across=0.2)
    yield from until(lambda: settings.take)
    take = import_module(f"{MODULE}.rig.animation.stored_takes").load(settings.take).take
    report["shown"], report["recorded"] = len(smiles), take["mouthSmileLeft"].tolist()


def show_cleanly(session, settings):
    settings.source, bpy.context.window_manager.face_puppet.stream_url = "STREAM", ADDRESS
    yield from click("start", across=0.2)
    yield from until(lambda: session.live and session.live.picture is not None)
    yield from scroll("down")
    x = sidebar.x + 80
    y = sidebar.y + sidebar.height - HEADER_DROP - (yield from find("reset_tuning", sidebar.height * 3 // 4, x + 145))
    for _ in range(2):
        window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
        yield
    yield from press(x, y)
    bpy.ops.face_puppet.add_output()
    yield from pause(10)
    yield from scroll("down")
    yield from screenshot("outputs")
    report["before"] = view()
    yield from click("clean_view", sidebar.height * 3 // 4, across=0.3)
    yield from screenshot("clean")
    report["area"] = [area.x, window.height - area.y - area.height, area.width, area.height]
    window.event_simulate("ESC", "PRESS", x=area.x + 200, y=area.y + 200)
    yield from pause(10)
    report["after"] = view()


def script():
    yield from install_and_open_the_tab(ZIP)
    session, settings = import_module(f"{MODULE}.session").session, bpy.context.scene.face_puppet
    yield from click("add_sample_head", across=0.75)
    yield from until(lambda: settings.target)
    settings.countdown = 0
    yield from record_the_phone(session, settings)
    bpy.data.objects["Cube"].hide_set(False)  # in which the head is
    yield from show_cleanly(session, settings)


run(script())
