"""Run in a real Blender window: two takes, a mouth redo, a hand fix, new tuning, export, and import again.

Arguments after `--`: the zip, and a folder for `report.json`.
"""

import sys
from importlib import import_module
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from mouse import area, click, confirm_file, find, install_and_open_the_tab, press, scroll, sidebar, window
from stepping import MODULE, pause, report, run, screenshot, until

ZIP, FOLDER = sys.argv[sys.argv.index("--") + 1 :]
FIXED, ROW = 60, 22  # a frame, and the pixels from one button to the next
LEFT, MIDDLE, RIGHT = 0.2, 0.47, 0.75


def jaw(name="Face"):
    return bpy.data.objects[name].data.shape_keys.key_blocks["jawOpen"].value


def played(name, frames):
    return [bpy.context.scene.frame_set(frame) or jaw(name) for frame in frames]


def take_three(session, settings, clip):
    """The second is baked, and the last is begun with the shortcut."""
    yield from click("record", across=MIDDLE)
    yield from until(lambda: session.recording and session.recording.seconds > 2)
    yield from screenshot("recording")
    yield from until(lambda: settings.take and not session.live)
    yield from screenshot("first_take")
    bpy.context.scene.frame_set(bpy.context.scene.frame_end + 10)
    bpy.ops.face_puppet.bake_video(filepath=clip, in_point=2, out_point=6)
    yield from until(lambda: not session.video_bake, 120)

    settings.key_head = settings.key_eyes = settings.key_brows = False
    settings.use_range, settings.range_start, settings.range_end = True, 100, 130
    for value in ("PRESS", "RELEASE"):
        window.event_simulate("F8", value, x=area.x + 200, y=area.y + 200)
    yield from until(lambda: len(bpy.data.texts) == 3)
    settings.key_head = settings.key_eyes = settings.key_brows = True
    settings.use_range = False
    yield from click("stop", across=LEFT)
    yield from until(lambda: not session.live)
    yield from find("play_take", 0, sidebar.x + int(RIGHT * sidebar.width))  # still in view


def fix_the_jaw(scene):
    yield from scroll("down")
    depth = yield from click("show_reference", across=LEFT)
    scene.frame_set(scene.face_puppet.take.face_puppet_start + 16)
    yield from screenshot("reference")
    x, top = sidebar.x + sidebar.width // 2, sidebar.y + sidebar.height
    yield from press(x, top - depth - ROW - 8)  # which opens Fixes
    yield from pause(10)
    yield from click("add_fixes", depth)
    yield from pause(5)
    scene.frame_set(FIXED)
    before = jaw()
    controls = next(part for part in scene.objects if part.name.endswith("Fixes"))
    controls["jawOpen"] = 0.5
    controls.update_tag()
    yield from pause(3)
    report["slider shows"] = jaw() - before
    yield from click("key_fix", depth)
    yield from pause(10)
    yield from screenshot("fixes")
    report["fix"] = played("Face", [FIXED])[0] - before


def script():
    yield from install_and_open_the_tab(ZIP)
    session, scene = import_module(f"{MODULE}.session").session, bpy.context.scene
    settings, clip = scene.face_puppet, str(import_module(f"{MODULE}.support.assets").SAMPLE_CLIP)
    yield from click("add_sample_head", across=RIGHT)
    yield from until(lambda: settings.target)
    settings.source, settings.video_path = "FILE", clip
    yield from screenshot("ready")
    yield from take_three(session, settings, clip)
    report["takes"] = bpy.data.texts.keys()
    settings.take = bpy.data.texts["sample_clip"]
    yield from fix_the_jaw(scene)

    frames = range(1, scene.frame_end, 3)
    report["before tuning"] = played("Face", frames)
    settings.take, settings.tuning.jaw_drop.gain = bpy.data.texts["Take 1"], 0
    yield from click("bake_take", across=LEFT)
    yield from pause()
    report["after tuning"], report["fix after tuning"] = played("Face", frames), played("Face", [FIXED])[0]

    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    with bpy.context.temp_override(window=window):
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(FOLDER, "shot.blend")))
        bpy.ops.face_puppet.export_character("INVOKE_DEFAULT", format="GLB")
    yield from confirm_file()
    yield from until((exported := Path(FOLDER, "Sample Head.glb")).exists)
    yield from pause()
    known = set(bpy.data.objects)
    with bpy.context.temp_override(window=window):
        bpy.ops.import_scene.gltf(filepath=str(exported))
    face = next(part for part in set(bpy.data.objects) - known if part.type == "MESH" and part.name.startswith("Face"))
    report["imported"] = played(face.name, [frame - 1 for frame in frames])


run(script())
