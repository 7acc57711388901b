"""Run in a real Blender window: installs the zip and works the panels with the mouse, as a new user would.

Arguments after `--`: the zip, the stream's address, and a folder for `report.json`.
"""

import sys
from importlib import import_module
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from stepping import MODULE, pause, report, run, screenshot, until

ZIP, ADDRESS, FOLDER = sys.argv[sys.argv.index("--") + 1 :]
window = bpy.context.window_manager.windows[0]
area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
sidebar = next(region for region in area.regions if region.type == "UI")


def hovered_operator():
    """Blender tells a script nothing of its layout, but copies the command of the button under the pointer."""
    with bpy.context.temp_override(window=window, area=area, region=sidebar):
        if not bpy.ops.ui.copy_python_command_button.poll():
            return ""
        bpy.ops.ui.copy_python_command_button()
    return bpy.context.window_manager.clipboard


def press(x, y):
    for value in ("PRESS", "RELEASE"):
        window.event_simulate("LEFTMOUSE", value, x=x, y=y)
        yield


def find(operator, start, x):
    """Move down the sidebar from `start` until the pointer is on the button. Returns how far down it is."""
    window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=sidebar.y + sidebar.height - start)
    yield from pause()
    for depth in range(start, sidebar.height, 16):
        for _ in range(2 if hovered_operator() else 1):  # leaving a button uses up one movement
            window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=sidebar.y + sidebar.height - depth)
            yield
        if f"face_puppet.{operator}(" in hovered_operator():
            return depth
    raise AssertionError(f"no button for {operator} is in view")


def click(operator, start=0, across=0.5):
    x = sidebar.x + int(sidebar.width * across)
    depth = yield from find(operator, start, x)
    yield from press(x, sidebar.y + sidebar.height - depth)
    return depth


def scroll(direction):
    with bpy.context.temp_override(window=window, area=area, region=sidebar):
        for _ in range(2):
            getattr(bpy.ops.view2d, f"scroll_{direction}")(page=True)
    sidebar.tag_redraw()
    yield from pause()


def jaw_keys():
    action = bpy.data.objects["Face"].data.shape_keys.animation_data.action
    curves = import_module(f"{MODULE}.rig.actions").action_curves(action)
    return [point.co.y for curve in curves if "jawOpen" in curve.data_path for point in curve.keyframe_points]


def finish_the_shot(session, settings):
    """Play the newest take, tune it, bake it again, undo that, and export it through the file browser."""
    yield from scroll("down")
    play = yield from click("play_take", sidebar.height // 2, across=0.25)
    yield from until(lambda: session.review and bpy.context.scene.frame_current > 1)
    yield from until(lambda: not session.review)
    report["playing after the take"] = window.screen.is_animation_playing

    report["jaw"] = jaw_keys()
    settings.tuning.jaw_drop.gain = 0.5
    yield from click("bake_take", play, across=0.65)
    yield from pause()
    report["jaw at half the gain"] = jaw_keys()
    yield from screenshot("baked")

    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    with bpy.context.temp_override(window=window):
        bpy.ops.ed.undo()
        report["jaw after undo"] = jaw_keys()
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(FOLDER, "shot.blend")))
        bpy.ops.face_puppet.export_take("INVOKE_DEFAULT", format="FAP")
    yield from pause(10)
    confirm = next(region for each in window.screen.areas for region in each.regions if region.type == "EXECUTE")
    x, y = confirm.x + confirm.width - 40, confirm.y + confirm.height // 2
    window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
    yield from pause()
    yield from press(x, y)
    yield from until(Path(FOLDER, "sample_clip.fap").exists)


def script():
    window.event_simulate("ESC", "PRESS")  # the splash screen
    bpy.ops.extensions.package_install_files(filepath=ZIP, repo="user_default", enable_on_install=True)
    session = import_module(f"{MODULE}.operators.session").session
    area.spaces.active.show_region_ui = True
    yield from pause(10)
    sidebar.active_panel_category = "Face Puppet"
    sidebar.tag_redraw()
    yield from click("add_sample_head")
    settings = bpy.context.scene.face_puppet
    yield from until(lambda: settings.target)

    settings.camera_index = 63
    yield from click("start")
    yield from until(lambda: session.live_notice.text)
    report["missing camera"] = session.live_notice.text
    yield from screenshot("missing_camera")

    settings.source, bpy.context.window_manager.face_puppet.stream_url = "STREAM", ADDRESS
    start = yield from click("start")
    yield from until(lambda: session.live and session.live.status.name == "TRACKING")
    worker = session.live.worker.process
    settings.play_timeline = True
    yield from scroll("down")
    record = yield from click("record", sidebar.height // 3)
    yield from until(lambda: session.recording)
    report["countdown"] = session.recording.countdown
    yield from until(lambda: session.recording and session.recording.seconds > 3)
    report["timeline's lead"] = (bpy.context.scene.frame_current - 1) / 24 - session.recording.seconds
    yield from screenshot("recording")
    yield from click("stop_recording", record)
    yield from until(lambda: not session.recording)
    yield from scroll("up")

    head = settings.target.pose.bones["head"]
    poses = set()
    for _ in range(5):
        yield from pause()
        poses.add(settings.target.evaluated_get(bpy.context.evaluated_depsgraph_get()).pose.bones["head"].matrix[0][:])
    report["live poses after recording"] = len(poses)
    yield from click("stop", start)
    yield from until(lambda: not session.live)
    report["worker exited"] = worker.poll() is not None
    report["curves"] = {
        f"{curve.data_path}[{curve.array_index}]": [point.co.y for point in curve.keyframe_points]
        for action in bpy.data.actions
        for curve in import_module(f"{MODULE}.rig.actions").action_curves(action)
    }
    report["head at first key"] = head.rotation_quaternion.y

    bpy.ops.face_puppet.bake_video(filepath=str(import_module(f"{MODULE}.tracking.assets").SAMPLE_CLIP))
    yield from screenshot("baking")
    yield from until(lambda: not session.video_bake, 300)
    report["takes"] = bpy.data.texts.keys()
    yield from finish_the_shot(session, settings)
    report["libraries in Blender"] = sorted({"cv2", "scipy"} & sys.modules.keys())


run(script())
