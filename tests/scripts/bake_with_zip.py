"""The life of the extension, run by the bpy module with an empty user folder.

The one argument is a JSON file that names the zips and other files to use. What it saw goes to report.json beside that.
"""

import json
import os
import shutil
import sys
import time
import traceback
import warnings
import wave
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np

MODULE = "bl_ext.user_default.face_puppet"
USER = Path(os.environ["BLENDER_USER_RESOURCES"])
FOLDER = Path(sys.argv[1]).parent
GIVEN = SimpleNamespace(**json.loads(Path(sys.argv[1]).read_bytes()))
OLD_MODEL = USER / "extensions/.user/user_default/face_puppet/models/Mine.npz"
puppet = bpy.ops.face_puppet


def part(name):
    return import_module(f"{MODULE}.{name}")


def install(archive):
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)


def uninstall(name):
    repository = bpy.context.preferences.extensions.repos.get("User Default")
    bpy.ops.extensions.package_uninstall(repo_directory=repository.directory, pkg_id=name)


def refusal(step):
    try:
        step()
    except RuntimeError as error:
        return str(error)
    return ""


def wait_for(condition, step):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
        step()


def new_file():
    bpy.ops.wm.read_homefile(use_empty=True)
    puppet.add_sample_head()
    return bpy.context.scene.face_puppet


def bake_sample_clip(**options):
    puppet.bake_video(filepath=str(part("support.assets").SAMPLE_CLIP), **options)


def motion():
    """The jaw's key and the head's turn, every third frame."""
    scene, rows = bpy.context.scene, []
    for frame in range(1, 150, 3):
        scene.frame_set(frame)
        jaw = scene.objects["Face"].data.shape_keys.key_blocks["jawOpen"].value
        rows.append([jaw, *scene.face_puppet.target.pose.bones["head"].matrix.to_euler()])
    return rows


def contents():
    settings, storage = bpy.context.scene.face_puppet, part("rig.animation.stored_takes")
    mapping = part("rig.mapping.stored").load_mapping(part("rig.character").Character(settings.target))
    takes = {record.name: np.nan_to_num(storage.load(record).take.values).tolist() for record in storage.stored_takes()}
    return {"takes": takes, "mapping": repr(mapping), "gain": settings.tuning.jaw_drop.gain}


def bake_and_save(path):
    settings = new_file()
    settings.tuning.jaw_drop.gain, settings.target.face_puppet_mapping.neck_share = 0.75, 0.125
    bake_sample_clip()
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return {"contents": contents(), "motion": motion()}


def open_and_bake_again(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    seen = {"contents": contents(), "motion": motion()}
    bpy.context.scene.face_puppet.tuning.jaw_drop.gain /= 2
    puppet.bake_take()
    return seen | {"motion at half the gain": motion()}


def link_and_bake():
    new_file().target.property_unset("face_puppet_mapping")
    bpy.context.scene.collection.children.link(hero := bpy.data.collections.new("Hero"))
    for each in bpy.data.objects:
        hero.objects.link(each)
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.link(directory=str(FOLDER / "library.blend" / "Collection"), filename="Hero")
    puppet.make_overrides()
    puppet.import_take(filepath=str(part("support.assets").SAMPLE_CLIP.with_suffix(".csv")))
    mapping = contents()["mapping"]
    bpy.ops.wm.save_as_mainfile(filepath=str(FOLDER / "shot.blend"), compress=True)
    whole = not part("session.journals").journals.broken_save
    return open_and_bake_again(FOLDER / "shot.blend") | {"mapping before": mapping, "saved whole": whole}


def record_from_the_stream():
    settings, running = new_file(), part("session")
    session = running.session
    settings.source, bpy.context.window_manager.face_puppet.stream_url = "STREAM", GIVEN.stream
    puppet.start()
    wait_for(lambda: not session.live or session.live.status.name == "TRACKING", running.tick)
    assert session.live, session.live_notice.text
    puppet.record()
    wait_for(lambda: session.recording.seconds > 1, running.tick)
    puppet.stop()
    take = part("rig.animation.stored_takes").load(settings.take).take
    return {"seconds": take.seconds, "tracked": take.tracked.mean(), "told": session.keys_notice.text}


def ask_for_cameras():
    worker, heard = part("worker.client").Worker("cameras"), []
    wait_for(lambda: heard and heard[-1].kind == "end", lambda: heard.extend(worker.receive()))
    worker.close()
    return heard[0].fields


def start_the_virtual_camera():
    """In Windows' registry, as OBS enters its own, and then with the privacy switch off."""
    import winreg

    def set_values(root, path, **values):
        with winreg.CreateKey(root, path) as key:
            for name, value in values.items():
                winreg.SetValueEx(key, name, 0, winreg.REG_SZ, value)

    def why_not():
        running = part("session")
        puppet.start()
        wait_for(lambda: not running.session.live, running.tick)
        return running.session.live_notice.text

    video_inputs, filter_id = "{860BB310-5D01-11d0-BD3B-00A0C911CE86}", "{00000000-1111-2222-3333-444444444444}"
    entry = rf"CLSID\{video_inputs}\Instance\{filter_id}"
    set_values(winreg.HKEY_CLASSES_ROOT, entry, CLSID=filter_id, FriendlyName="Virtuelle Kamera 顔")
    new_file()
    seen = {"listed": ask_for_cameras()["names"], "allowed": why_not()}
    consent = r"Software\Microsoft\Windows\CurrentVersion\CapabilityAccessManager\ConsentStore\webcam\NonPackaged"
    set_values(winreg.HKEY_CURRENT_USER, consent, Value="Deny")
    return seen | {"denied": why_not()}


def seconds_to_the_beep():
    new_file()
    with warnings.catch_warnings():
        warnings.simplefilter("error", DeprecationWarning)
        for _ in range(2):
            puppet.bake_video(filepath=GIVEN.beep, add_sound=True)
    bpy.ops.sound.mixdown(filepath=str(FOLDER / "heard.wav"), container="WAV", codec="PCM", format="S16")
    wait_for((FOLDER / "heard.wav").exists, lambda: time.sleep(1))  # Blender 5.2.0 mixes on a thread
    with wave.open(str(FOLDER / "heard.wav")) as sound:
        samples = np.frombuffer(sound.readframes(10**6), "<i2")[:: sound.getnchannels()]
        return float((abs(samples) > 3000).argmax() / sound.getframerate())


def generate_again():
    """By the markers of a stored rig, and then by finding the face of the sample head."""
    bpy.ops.wm.open_mainfile(filepath=GIVEN.generated)
    told, generation = [], part("session.generation").generation
    puppet.generate_face_rig()
    told.append(generation.notice.text)
    if int(np.__version__.split(".")[0]) > 1:  # the other tests have numpy 1
        for mesh in new_file().target.children:
            mesh.shape_key_clear()
        puppet.generate_face_rig()
        told.append(generation.notice.text)
    return told


def meet_a_rival():
    """An extension with an OpenCV of its own comes and goes, and the advice is followed."""
    new_file()
    conflict = part("support.libraries").library_conflict
    seen = {"before": conflict()}
    install(GIVEN.rival)
    seen["replaced"] = refusal(bake_sample_clip)
    puppet.repair_libraries()
    seen["repaired"] = conflict() + refusal(lambda: bake_sample_clip(out_point=0.2))
    uninstall("rival")
    shutil.rmtree(
        next(USER.glob("extensions/.local/**/cv2"), FOLDER / "gone"), ignore_errors=True
    )  # as most Blenders do
    seen["removed"] = refusal(bake_sample_clip)
    puppet.repair_libraries()
    return seen | {"after": conflict()}


def update():
    """The file names its model where version 0.2.0 kept it."""
    install(GIVEN.newer)
    new_file().model_path = str(OLD_MODEL)
    bake_sample_clip()
    manifest = Path(import_module(MODULE).__file__).with_name("blender_manifest.toml").read_text("utf-8")
    return {
        "manifest": manifest,
        "models": list(map(str, part("operators.training").user_models())),
        "motion": motion(),
    }


def installed():
    """What Blender has of the extension, in memory and on disk."""
    owners = (bpy.types.Scene, bpy.types.Object, bpy.types.Text, bpy.types.WindowManager)
    lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
    handlers = [handler for each in lists if isinstance(each, list) for handler in each]
    libraries = USER.glob("extensions/.local/**/site-packages/*")
    return {
        "classes": [name for name in dir(bpy.types) if name.startswith("FACE_PUPPET")],
        "properties": [name for owner in owners for name in owner.bl_rna.properties.keys() if "face_puppet" in name],  # noqa: SIM118
        "handlers": [repr(handler) for handler in handlers if handler.__module__.startswith(MODULE)],
        "code": [str(path) for path in USER.glob("extensions/user_default/face_puppet*")],
        "libraries": sorted(path.name for path in libraries),
    }


def main():
    report = {"blender": bpy.app.version_string, "numpy before": [np.__version__, np.__file__]}
    report["wrong zip"] = {"told": refusal(lambda: install(GIVEN.wrong)), "classes": installed()["classes"]}
    OLD_MODEL.parent.mkdir(parents=True)
    shutil.copy(GIVEN.model, OLD_MODEL)
    print("The right zip", flush=True)
    install(GIVEN.zip)
    report["installed"] = installed()
    report["saved"] = bake_and_save(FOLDER / "saved.blend")
    report["opened"] = {Path(path).name: open_and_bake_again(path) for path in GIVEN.blends}
    report["linked"] = link_and_bake()
    report["recorded"] = record_from_the_stream()
    report["generated"] = generate_again()
    report["cameras"] = ask_for_cameras()
    report["virtual camera"] = start_the_virtual_camera() if GIVEN.wine else None
    report["beep"] = seconds_to_the_beep() if bpy.app.build_options.audaspace else None
    report["updated"] = update()
    report["rival"] = meet_a_rival()
    report["loaded"] = sorted({"av", "cv2", "scipy"} & sys.modules.keys())
    report["numpy after"] = [import_module("numpy").__version__, import_module("numpy").__file__]
    uninstall("face_puppet")
    report["uninstalled"] = installed()
    report["model kept"] = [
        Path(path).read_bytes() == Path(GIVEN.model).read_bytes() for path in report["updated"]["models"]
    ]
    (FOLDER / "report.json").write_text(json.dumps(report))


status = 1
try:
    main()
    status = 0
except Exception:  # noqa: BLE001
    traceback.print_exc()
finally:
    sys.stdout.flush()
    os._exit(status)  # the bpy 4.2 module crashes in an ordinary exit, once any property has had a callback
