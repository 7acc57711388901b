"""The user's settings. Files store their names and enum numbers, so neither may change."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ..operators.base import RELATIVE_PATH
from ..tracking.sources import FIELD_OF_VIEW_RANGE


class SceneSettings(bpy.types.PropertyGroup):
    source: EnumProperty(
        name="Source",
        description="Where the pictures come from",
        items=(
            ("CAMERA", "Camera", "A camera on this computer", "OUTLINER_DATA_CAMERA", 0),
            ("STREAM", "Stream", "A network camera, or a phone that acts as one", "URL", 1),
            ("FILE", "Video File", "A video, played in real time", "FILE_MOVIE", 2),
        ),
        options=set(),
    )
    camera_index: IntProperty(
        name="Camera", description="The camera's number; the first is 0", min=0, max=63, options=set()
    )
    video_path: StringProperty(name="File", description="The video to play", subtype="FILE_PATH", options=RELATIVE_PATH)
    field_of_view: FloatProperty(
        name="Field of View",
        description="The real camera's horizontal field of view, in degrees",
        default=60,
        min=FIELD_OF_VIEW_RANGE[0],
        max=FIELD_OF_VIEW_RANGE[1],
        step=100,
        precision=0,
        options=set(),
    )
    engine: EnumProperty(
        name="Engine",
        description="How the face is found and followed",
        items=(
            ("HYBRID", "Hybrid", "The Active Model, helped by neural networks. The more accurate", 0),
            ("CLASSIC", "Classic", "Viola-Jones, the Direct Appearance Model and the Active Model. No network runs", 1),
        ),
        options=set(),
    )
    model_path: StringProperty(
        name="Model",
        description="A trained model's file. Empty for the built-in model",
        subtype="FILE_PATH",
        options=RELATIVE_PATH,
    )
    mirror_live: BoolProperty(
        name="Mirror",
        description="Move the target as a mirror would, live and in recordings",
        default=True,
        options=set(),
    )
    mirror_video: BoolProperty(
        name="Mirror Video", description="Swap left and right when baking a video", options=set()
    )
    show_preview: BoolProperty(
        name="Preview",
        description="Show the camera's picture and the fitted wireframe in the viewport",
        default=True,
        options=set(),
    )
    # No poll function: with one, the bpy 4.2 module crashes on exit.
    target: PointerProperty(name="Target", description="Any part of the character to drive", type=bpy.types.Object)
    follow_position: BoolProperty(
        name="Follow Position",
        description="Slide the whole character as the performer's head moves, by its delta location",
        options=set(),
    )

    @classmethod
    def register(cls) -> None:
        bpy.types.Scene.face_puppet = PointerProperty(type=cls)

    @classmethod
    def unregister(cls) -> None:
        del bpy.types.Scene.face_puppet


class UnsavedSettings(bpy.types.PropertyGroup):
    """Kept on the window manager, whose properties never reach a file."""

    stream_url: StringProperty(
        name="Address",
        description="The stream's http:// or rtsp:// address. It is not saved, since it may hold a password",
    )

    @classmethod
    def register(cls) -> None:
        bpy.types.WindowManager.face_puppet = PointerProperty(type=cls)

    @classmethod
    def unregister(cls) -> None:
        del bpy.types.WindowManager.face_puppet


CLASSES = (SceneSettings, UnsavedSettings)
