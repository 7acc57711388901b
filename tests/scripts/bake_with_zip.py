"""The life of the extension, run by the bpy module with an empty user folder.

Arguments: ZIP NEWER_ZIP MODEL FOLDER BLEND... It installs ZIP, bakes the sample clip and saves FOLDER/saved.blend,
opens and re-bakes each BLEND, updates to NEWER_ZIP and uninstalls. What it saw goes to FOLDER/report.json.
"""

import json
import os
import shutil
import sys
import traceback
from importlib import import_module
from pathlib import Path

import bpy
import numpy as np

MODULE = "bl_ext.user_default.face_puppet"
USER = Path(os.environ["BLENDER_USER_RESOURCES"])
puppet = bpy.ops.face_puppet


def part(name):
    return import_module(f"{MODULE}.{name}")


def install(archive):
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)


def bake_sample_clip():
    puppet.bake_video(filepath=str(part("tracking.assets").SAMPLE_CLIP))


def motion():
    """The jaw's key and the head's turn, every third frame."""
    scene, rows = bpy.context.scene, []
    for frame in range(1, 150, 3):
        scene.frame_set(frame)
        jaw = bpy.data.objects["Face"].data.shape_keys.key_blocks["jawOpen"].value
        rows.append([jaw, *scene.face_puppet.target.pose.bones["head"].matrix.to_euler()])
    return rows


def contents():
    settings, storage = bpy.context.scene.face_puppet, part("rig.takes.storage")
    mapping = part("rig.mapping.stored").load_mapping(part("rig.character").Character(settings.target))
    takes = {record.name: np.nan_to_num(storage.load(record).take.values).tolist() for record in storage.stored_takes()}
    return {"takes": takes, "mapping": repr(mapping), "gain": settings.tuning.jaw_drop.gain}


def bake_and_save(path):
    puppet.add_sample_head()
    settings = bpy.context.scene.face_puppet
    settings.tuning.jaw_drop.gain, settings.target.face_puppet_mapping.neck_share = 0.75, 0.125
    bake_sample_clip()
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return {"contents": contents(), "motion": motion()}


def open_and_bake_again(path):
    bpy.ops.wm.open_mainfile(filepath=path)
    seen = {"contents": contents(), "motion": motion()}
    bpy.context.scene.face_puppet.tuning.jaw_drop.gain /= 2
    puppet.bake_take()
    return seen | {"motion at half the gain": motion()}


def update(archive, model):
    folder = part("operators.session.user_files").user_folder("models")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(model, folder / "Mine.npz")
    install(archive)
    (kept,) = part("operators.training").user_models()
    bpy.ops.wm.read_homefile(use_empty=True)
    puppet.add_sample_head()
    puppet.choose_model(filepath=str(kept))
    bake_sample_clip()
    manifest = Path(import_module(MODULE).__file__).with_name("blender_manifest.toml").read_text("utf-8")
    return {"manifest": manifest, "same model": kept.read_bytes() == Path(model).read_bytes(), "motion": motion()}


def installed():
    """What Blender has of the extension, in memory and on disk."""
    owners = (bpy.types.Scene, bpy.types.Object, bpy.types.Text, bpy.types.WindowManager)
    lists = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
    handlers = [handler for each in lists if isinstance(each, list) for handler in each]
    return {
        "classes": [name for name in dir(bpy.types) if name.startswith("FACE_PUPPET")],
        "properties": [name for owner in owners for name in owner.bl_rna.properties.keys() if "face_puppet" in name],  # noqa: SIM118
        "handlers": [repr(handler) for handler in handlers if handler.__module__.startswith(MODULE)],
        "code": [str(path) for path in USER.glob("extensions/user_default/face_puppet*")],
        "libraries": sorted(path.name for path in USER.glob("extensions/.local/**/site-packages/*")),
    }


def main(archive, newer, model, folder, *blends):
    report = {"blender": bpy.app.version_string, "numpy before": [np.__version__, np.__file__]}
    install(archive)
    report["installed"] = installed()
    report["saved"] = bake_and_save(Path(folder, "saved.blend"))
    report["opened"] = {Path(path).name: open_and_bake_again(path) for path in blends}
    report["updated"] = update(newer, model)
    report["loaded"] = sorted({"cv2", "scipy"} & sys.modules.keys())
    report["numpy after"] = [import_module("numpy").__version__, import_module("numpy").__file__]
    repository = bpy.context.preferences.extensions.repos.get("User Default")
    bpy.ops.extensions.package_uninstall(repo_directory=repository.directory, pkg_id="face_puppet")
    report["uninstalled"] = installed()
    Path(folder, "report.json").write_text(json.dumps(report))


status = 1
try:
    main(*sys.argv[1:])
    status = 0
except Exception:  # noqa: BLE001
    traceback.print_exc()
finally:
    sys.stdout.flush()
    os._exit(status)  # the bpy 4.2 module crashes in an ordinary exit, once any property has had a callback
