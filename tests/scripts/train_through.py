"""Run in a real Blender window: captures photos, reviews them, trains, and tracks with the new model.

Arguments after `--`: the zip, the stream's address, a folder of photos, and a folder for `report.json`.
"""

import sys
from importlib import import_module
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parent))
from mouse import click, find, install_and_open_the_tab, press, scroll, sidebar, window
from stepping import MODULE, pause, report, run, screenshot, until

ZIP, ADDRESS, PHOTOS, _ = sys.argv[sys.argv.index("--") + 1 :]
HEADER_DROP = 58  # pixels from the Tuning panel's header to the Training panel's
LOWER_PART = 0.45  # of the sidebar, from where the Training panel's buttons are looked for


def click_low(operator, across=0.5):
    yield from pause()
    yield from scroll("down")
    return (yield from click(operator, int(sidebar.height * LOWER_PART), across))


def capture(training_session):
    bpy.context.scene.face_puppet.source, bpy.context.window_manager.face_puppet.stream_url = "STREAM", ADDRESS
    yield from click_low("capture_photos")
    yield from pause()
    report["asked first"] = training_session.job is None
    window.event_simulate("RET", "PRESS")
    yield from until(lambda: training_session.job and training_session.job.cue == "A little further")
    yield from screenshot("capture")
    skip = yield from click_low("skip_prompt", 0.7)
    yield from until(lambda: "skipped" in training_session.job.outcome)
    yield from click("retake_prompt", skip, 0.3)
    yield from click("cancel_training", skip - 50, 0.82)
    yield from until(lambda: not training_session.job)


def review(training_session):
    yield from click_low("review_photos")
    yield from until(lambda: training_session.job and training_session.job.picture is not None)
    bpy.context.window_manager.face_puppet_review.yaw += 5
    yield from until(lambda: training_session.job.corrected)
    yield from scroll("down")
    yield from screenshot("review")
    yield from click_low("finish_review", 0.75)
    yield from until(lambda: not training_session.job)


def script():
    yield from install_and_open_the_tab(ZIP)
    session = import_module(f"{MODULE}.session").session
    training_session = import_module(f"{MODULE}.session.training").training_session
    yield from pause()
    x = sidebar.x + 80
    y = sidebar.y + sidebar.height - HEADER_DROP - (yield from find("reset_tuning", sidebar.height // 2, x + 145))
    for _ in range(2):
        window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
        yield
    yield from press(x, y)
    bpy.ops.face_puppet.add_photo_folder(directory=PHOTOS)
    yield from capture(training_session)
    yield from review(training_session)

    yield from click_low("train")
    yield from until(lambda: training_session.job and training_session.job.time_left)
    yield from screenshot("training")
    yield from until(lambda: not training_session.job, 300)
    report["notice"], report["model"] = training_session.notice.text, bpy.context.scene.face_puppet.model_path
    bpy.context.window_manager.face_puppet_review.show_model = True
    yield from pause()
    yield from scroll("down")
    yield from screenshot("report")

    bpy.context.window_manager.face_puppet_review.show_model = False
    settings = bpy.context.scene.face_puppet
    settings.source, settings.engine = "FILE", "CLASSIC"
    settings.video_path = str(import_module(f"{MODULE}.support.assets").SAMPLE_CLIP)
    yield from scroll("up")
    yield from click("start", across=0.2)
    yield from until(lambda: session.live and session.live.status.name == "TRACKING")
    yield from screenshot("tracking")
    report["libraries in Blender"] = sorted({"cv2", "scipy"} & sys.modules.keys())


run(script())
