"""Run in a real Blender window: installs the zip and works the panels with the mouse, as a new user would.

Arguments after `--`: the zip, the stream's address, and a folder for `report.json`.
"""

import sys
from importlib import import_module
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from mouse import area, click, confirm_file, install_and_open_the_tab, scroll, sidebar, window
from stepping import MODULE, pause, report, run, screenshot, until

ZIP, ADDRESS, FOLDER = sys.argv[sys.argv.index("--") + 1 :]


def jaw_keys():
    curves = import_module(f"{MODULE}.rig.animation.actions").played_curves(bpy.data.objects["Face"].data.shape_keys)
    return [curve.evaluate(frame) for curve in curves if "jawOpen" in curve.data_path for frame in range(1, 161)]


def finish_the_shot(session, settings):
    """Play the newest take, tune it, bake it again, undo that, and export it through the file browser."""
    yield from click("play_take", across=0.75)
    yield from until(lambda: session.playback and bpy.context.scene.frame_current > 1)
    yield from until(lambda: not session.playback)
    report["playing after the take"] = window.screen.is_animation_playing

    report["jaw"] = jaw_keys()
    settings.tuning.jaw_drop.gain = 0.5
    yield from scroll("down")
    yield from click("bake_take", sidebar.height // 2, across=0.2)
    yield from pause()
    report["jaw at half the gain"] = jaw_keys()
    yield from screenshot("baked")

    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    with bpy.context.temp_override(window=window):
        bpy.ops.ed.undo()
        report["jaw after undo"] = jaw_keys()
        bpy.context.scene.face_puppet.take.face_puppet_name = "顔: é"
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(FOLDER, "shot.blend")))
        bpy.ops.face_puppet.export_take("INVOKE_DEFAULT", format="FAP")
    yield from confirm_file()
    yield from until(Path(FOLDER, "顔_ é.fap").exists)


def show_previews(session, settings):
    overlay = area.spaces.active.overlay
    settings.preview_style = "WIREFRAME"
    yield from until(lambda: session.live.picture_style == "WIREFRAME")
    yield from screenshot("wireframe")
    settings.preview_style, overlay.show_overlays = "PICTURE", False
    yield from until(lambda: session.live.picture_style == "PICTURE")
    yield from screenshot("no_overlays")
    overlay.show_overlays = True


def script():
    yield from install_and_open_the_tab(ZIP)
    session = import_module(f"{MODULE}.session").session
    yield from click("add_sample_head", across=0.75)
    settings = bpy.context.scene.face_puppet
    yield from until(lambda: settings.target)

    cameras = import_module(f"{MODULE}.session.cameras").camera_list
    yield from until(lambda: cameras.fresh and not cameras.worker)  # fetched, since the tab is in view
    settings.camera_index = 63
    yield from click("start", across=0.2)
    yield from until(lambda: session.live_notice.text)
    report["missing camera"] = session.live_notice.text
    yield from screenshot("missing_camera")

    settings.source, bpy.context.window_manager.face_puppet.stream_url = "STREAM", ADDRESS
    start = yield from click("start", across=0.2)
    yield from until(lambda: session.live and session.live.status.name == "TRACKING")
    worker = session.live.worker.process
    settings.play_timeline = True
    record = yield from click("record")
    yield from until(lambda: session.recording)
    report["countdown"] = session.recording.countdown
    yield from until(lambda: session.recording and session.recording.seconds > 3)
    session.live.drain()  # or the samples would be one redraw older than the frame
    report["timeline's lead"] = (bpy.context.scene.frame_current - 1) / 24 - session.recording.seconds
    yield from screenshot("recording")
    yield from click("stop_recording", record)
    yield from until(lambda: not session.recording)

    head = settings.target.pose.bones["head"]
    poses = set()
    for _ in range(5):
        yield
        poses.add(settings.target.evaluated_get(bpy.context.evaluated_depsgraph_get()).pose.bones["head"].matrix[0][:])
    report["live poses after recording"] = len(poses)
    yield from show_previews(session, settings)
    yield from click("stop", start, across=0.2)
    yield from until(lambda: not session.live)
    report["worker exited"] = worker.poll() is not None
    report["curves"] = {
        f"{curve.data_path}[{curve.array_index}]": [point.co.y for point in curve.keyframe_points]
        for action in bpy.data.actions
        for curve in import_module(f"{MODULE}.rig.animation.actions").action_curves(action)
    }
    report["head at first key"] = head.rotation_quaternion.y

    bpy.ops.face_puppet.bake_video(filepath=str(import_module(f"{MODULE}.support.assets").SAMPLE_CLIP))
    yield from screenshot("baking")
    yield from until(lambda: not session.video_bake, 300)
    report["takes"] = bpy.data.texts.keys()
    yield from finish_the_shot(session, settings)
    report["libraries in Blender"] = sorted({"cv2", "scipy"} & sys.modules.keys())


run(script())
