"""The user's settings. Files store their names and enum numbers, so neither may change."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty

from ..operators.base import RELATIVE_PATH
from ..operators.session.cameras import camera_list
from ..operators.session.destination import selected_take
from ..tracking.sources import FIELD_OF_VIEW_RANGE
from . import tuning_settings

RESOLUTIONS = ((640, 480), (1280, 720), (1920, 1080))

_kept_items: dict[object, tuple[str, str, str, int]] = {}  # Blender does not copy the strings of a changing list


def _cameras(settings: bpy.types.PropertyGroup, _context: object) -> list[tuple[str, str, str, int]]:
    names = {settings.camera_index: f"Camera {settings.camera_index} (not connected)"} | camera_list.names
    repeated = {name for name in names.values() if list(names.values()).count(name) > 1}
    items = [
        (str(index), f"{name} ({index})" if name in repeated else name, f"Camera {index}", index)
        for index, name in sorted(names.items())
    ]
    return [_kept_items.setdefault(item, item) for item in items]


def _choose_camera(settings: bpy.types.PropertyGroup, index: int) -> None:
    settings.camera_index = index


def _take_index(settings: bpy.types.PropertyGroup) -> int:
    record = selected_take(settings.id_data)
    return list(bpy.data.texts).index(record) if record else -1


def _select_take(settings: bpy.types.PropertyGroup, index: int) -> None:
    settings.take = bpy.data.texts[index] if 0 <= index < len(bpy.data.texts) else None


def _region(name: str) -> object:
    description = f"Key the {name.lower()}. Turn it off to keep the animation that is there"
    return BoolProperty(name=name, description=description, default=True, options=set())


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
    camera: EnumProperty(
        name="Camera",
        description="The cameras that are plugged in",
        items=_cameras,
        get=lambda settings: settings.camera_index,
        set=_choose_camera,
        options=set(),
    )
    resolution: EnumProperty(
        name="Resolution",
        description="The size of picture to ask the camera for. It gives the nearest that it has",
        items=(
            ("DEFAULT", "Camera's Own", "The size that the camera starts with", 0),
            *((f"{width}x{height}", f"{width} x {height}", "", height) for width, height in RESOLUTIONS),
        ),
        options=set(),
    )
    rotation: EnumProperty(
        name="Rotation",
        description="Turn the picture upright, for a camera or a phone that is mounted on its side",
        items=(
            ("0", "None", "", 0),
            ("90", "90° Clockwise", "", 90),
            ("180", "180°", "", 180),
            ("270", "90° Anticlockwise", "", 270),
        ),
        options=set(),
    )
    video_path: StringProperty(name="File", description="The video to play", subtype="FILE_PATH", options=RELATIVE_PATH)
    field_of_view: FloatProperty(
        name="Field of View",
        description="The real camera's horizontal field of view in degrees, before any rotation",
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
    tuning: PointerProperty(type=tuning_settings.TuningSettings)
    countdown: IntProperty(
        name="Countdown", description="Seconds from Record to the take's start", default=3, min=0, max=60, options=set()
    )
    play_timeline: BoolProperty(
        name="Play Timeline", description="Play the scene and its sound while recording", options=set()
    )
    latency: IntProperty(
        name="Latency (ms)",
        description="How late the performance arrives after the timeline's sound. The take is moved earlier by this",
        default=100,
        min=-1000,
        max=2000,
        options=set(),
    )
    key_head: _region("Head")
    key_eyes: _region("Eyes")
    key_brows: _region("Brows")
    key_mouth: _region("Mouth")
    use_range: BoolProperty(
        name="Frame Range",
        description="Key only these frames, and blend into the animation around them. Recording starts and stops there",
        options=set(),
    )
    range_start: IntProperty(name="From", description="The first frame to key", default=1, options=set())
    range_end: IntProperty(name="To", description="The last frame to key", default=100, options=set())
    reduce_keys: BoolProperty(
        name="Reduce Keys", description="Leave out keys that add little. Blinks keep their peaks", options=set()
    )
    key_tolerance: FloatProperty(
        name="Tolerance",
        description="How far a reduced curve may stray, as a share of a full expression or of a 30 degree turn",
        subtype="PERCENTAGE",
        default=1,
        min=0.01,
        max=20,
        precision=1,
        options=set(),
    )
    take: PointerProperty(name="Take", description="The take that is selected in the list", type=bpy.types.Text)
    take_index: IntProperty(name="Take", get=_take_index, set=_select_take, options=set())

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


CLASSES = (*tuning_settings.CLASSES, SceneSettings, UnsavedSettings)
