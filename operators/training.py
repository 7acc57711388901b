"""Choosing photos, training on them, and choosing a model."""

import time
from pathlib import Path

import bpy
from bpy.props import StringProperty

from ..rig.paths import RELATIVE_PATH, chosen_path, file_stem
from ..session import session
from ..session.feedback import Notice
from ..session.sources import source_description, source_kind, source_obstacle
from ..session.training import TICK_SECONDS, add_folder, tick, training_session
from ..session.training_jobs import CaptureJob, TrainingJob
from ..support.user_folder import unused_path, user_folder
from .base import PuppetOperator, recording_obstacle

BUSY = "Wait for the training, review or capture to end, or cancel it"


def photo_folders(scene: bpy.types.Scene) -> list[str]:
    return [str(chosen_path(entry.path)) for entry in scene.face_puppet_training.folders if entry.path]


def wireframe_path(scene: bpy.types.Scene) -> str:
    path = scene.face_puppet_training.wireframe_path
    return str(chosen_path(path)) if path else ""


def photos_obstacle(scene: bpy.types.Scene) -> str:
    if training_session.job:
        return BUSY
    chosen = any(entry.path for entry in scene.face_puppet_training.folders)
    return "" if chosen else "Add a folder of photos, or capture some"


def user_models() -> list[Path]:
    return sorted(user_folder("models").glob("[!.]*.npz"), key=lambda path: path.name.casefold())


class FACE_PUPPET_OT_add_photo_folder(PuppetOperator):
    """Add a folder of face photos to train on. Its sub-folders are read too"""

    bl_idname = "face_puppet.add_photo_folder"
    bl_label = "Add Folder"
    bl_options = {"UNDO"}

    directory: StringProperty(subtype="DIR_PATH", options={"SKIP_SAVE", *RELATIVE_PATH})
    filter_image: bpy.props.BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: bpy.props.BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context) -> None:
        add_folder(context.scene, chosen_path(self.directory))


class FACE_PUPPET_OT_remove_photo_folder(PuppetOperator):
    """Take the folder off the list. Its photos are not deleted"""

    bl_idname = "face_puppet.remove_photo_folder"
    bl_label = "Remove Folder"
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if context.scene.face_puppet_training.folders else "The list is empty"

    def run(self, context: bpy.types.Context) -> None:
        settings = context.scene.face_puppet_training
        settings.folders.remove(min(settings.folder_index, len(settings.folders) - 1))
        settings.folder_index = max(settings.folder_index - 1, 0)


class FACE_PUPPET_OT_capture_photos(PuppetOperator):
    """Follow prompts at the camera for a minute or two. The photos are saved in a new folder, for a personal model"""

    bl_idname = "face_puppet.capture_photos"
    bl_label = "Capture Training Photos"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if not source_kind(context.scene).has_pictures:
            return "Choose a source that has pictures"
        return recording_obstacle() or (BUSY if training_session.job else source_obstacle(context))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        message = "About 70 photos of you will be saved on this computer."
        return set(context.window_manager.invoke_confirm(self, event, message=message, confirm_text="Start"))

    def run(self, context: bpy.types.Context) -> None:
        source = source_description(context)
        session.stop_live()  # most cameras serve one program at a time
        folder = unused_path(user_folder("photos"), time.strftime("Capture %Y-%m-%d"))
        training_session.start(CaptureJob(source, folder, context.scene))


class CaptureOperator(PuppetOperator):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if isinstance(training_session.job, CaptureJob) else "No photos are being captured"

    @property
    def capture(self) -> CaptureJob:
        assert isinstance(training_session.job, CaptureJob)
        return training_session.job


class FACE_PUPPET_OT_retake_prompt(CaptureOperator):
    """Go back to the last prompt, and take its photos again"""

    bl_idname = "face_puppet.retake_prompt"
    bl_label = "Retake"

    def run(self, context: bpy.types.Context) -> None:
        self.capture.retake()


class FACE_PUPPET_OT_skip_prompt(CaptureOperator):
    """Go on without this prompt. The relaxed face is needed, and is taken as it is"""

    bl_idname = "face_puppet.skip_prompt"
    bl_label = "Skip"

    def run(self, context: bpy.types.Context) -> None:
        self.capture.skip()


class FACE_PUPPET_OT_train(PuppetOperator):
    """Train a new model on the photos in the background, and choose it if it tests well. No model is replaced"""

    bl_idname = "face_puppet.train"
    bl_label = "Train"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return photos_obstacle(context.scene)

    def run(self, context: bpy.types.Context) -> None:
        scene = context.scene
        out = unused_path(user_folder("models"), file_stem(scene.face_puppet_training.model_name) or "Model", ".npz")
        training_session.start(TrainingJob(photo_folders(scene), wireframe_path(scene), out, scene))
        if bpy.app.background:  # no timer will fire, and a script expects its model on return
            while tick():
                time.sleep(TICK_SECONDS)
            self.report({"ERROR" if training_session.notice.failed else "INFO"}, training_session.notice.text)


class FACE_PUPPET_OT_cancel_training(PuppetOperator):
    """Stop now. Earlier models, and photos that were taken, are kept"""

    bl_idname = "face_puppet.cancel_training"
    bl_label = "Cancel"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if training_session.job else "Nothing is running"

    def run(self, context: bpy.types.Context) -> None:
        training_session.stop(Notice("Cancelled"))


class FACE_PUPPET_OT_choose_model(PuppetOperator):
    """Track with this model"""

    bl_idname = "face_puppet.choose_model"
    bl_label = "Choose Model"
    bl_options = {"UNDO"}

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE", *RELATIVE_PATH})
    filter_glob: StringProperty(default="*.npz", options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.properties.is_property_set("filepath"):  # an empty one is the built-in model
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def run(self, context: bpy.types.Context) -> None:
        context.scene.face_puppet.model_path = self.filepath
