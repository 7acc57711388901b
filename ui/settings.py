"""The user's settings. Files store their names and enum numbers, so neither may change."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..operators.character import stored_mapping
from ..rig import tuning_settings
from ..rig.mapping.sources import SOURCE_INDEX, caption_of
from ..rig.paths import RELATIVE_PATH
from ..rig.scene_settings import BakeSettings
from ..session.cameras import camera_list
from ..session.destination import scene_target, selected_take
from ..session.outputs import OUTPUT_KINDS
from ..session.preview import LINK_SECONDS, Preview, Step
from ..session.remembered import remembered
from ..session.sources import SOURCE_KINDS
from ..session.state import session
from ..takes.network.endpoints import THIS_COMPUTER

RESOLUTIONS = ((640, 480), (1280, 720), (1920, 1080))

_kept_items: dict[object, tuple[str, str, str, int]] = {}  # Blender does not copy the strings of a changing list


def _cameras(settings: bpy.types.PropertyGroup, _context: object) -> list[tuple[str, str, str, int]]:
    names = {(chosen := remembered.camera(settings)): f"Camera {chosen} (not connected)"} | camera_list.names
    repeated = {name for name in names.values() if list(names.values()).count(name) > 1}
    items = [
        (str(index), f"{name} ({index})" if name in repeated else name, f"Camera {index}", index)
        for index, name in sorted(names.items())
    ]
    return [_kept_items.setdefault(item, item) for item in items]


def _camera(settings: bpy.types.PropertyGroup) -> int:
    return remembered.camera(settings)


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


def _port(description: str, default: int, **more: object) -> object:
    return IntProperty(name="Port", description=description, default=default, min=1, max=65535, options=set(), **more)


def _from_network(default: bool) -> object:
    description = "Listen to other devices on your network too, and not only to this computer"
    return BoolProperty(name="From the Network", description=description, default=default, options=set())


class SceneSettings(BakeSettings, bpy.types.PropertyGroup):
    source: EnumProperty(
        name="Source",
        description="Where the pictures come from",
        items=[(name, kind.label, kind.tooltip, kind.icon, kind.number) for name, kind in SOURCE_KINDS.items()],
        options=set(),
    )
    camera_index: IntProperty(
        name="Camera", description="The camera's number; the first is 0", min=0, max=63, options=set()
    )
    camera: EnumProperty(
        name="Camera",
        description="The cameras that are plugged in",
        items=_cameras,
        get=_camera,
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
    video_path: StringProperty(
        name="File", description="The video, or any picture of a sequence", subtype="FILE_PATH", options=RELATIVE_PATH
    )
    phone_port: _port("The port to type into the phone", 11111)
    phone_from_network: _from_network(default=True)
    vmc_port: _port("The port that the other program sends to", 39540)
    vmc_from_network: _from_network(default=False)
    key_colour: FloatVectorProperty(
        name="Key Colour",
        description="The clean view's background",
        subtype="COLOR",
        default=(0, 1, 0),
        min=0,
        max=1,
        options=set(),
    )
    mirror_live: BoolProperty(
        name="Live",
        description="Move the character as a mirror would, live and in recordings",
        default=True,
        options=set(),
    )
    show_preview: BoolProperty(
        name="Preview",
        description="Show what is tracked in the corner of each viewport that has its overlays on",
        default=True,
        options=set(),
    )
    preview_style: EnumProperty(
        name="Preview Style",
        items=(
            ("PICTURE", "Picture", "The camera's picture, with the fitted wireframe", "IMAGE_DATA", 0),
            (
                "WIREFRAME",
                "Wireframe Only",
                "The fitted wireframe, and nothing of your face or room",
                "SHADING_WIRE",
                1,
            ),
        ),
        options=set(),
    )
    # No poll function: with one, the bpy 4.2 module crashes on exit.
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
    take: PointerProperty(name="Take", description="The take that is selected in the list", type=bpy.types.Text)
    take_index: IntProperty(name="Take", get=_take_index, set=_select_take, options=set())

    @classmethod
    def register(cls) -> None:
        bpy.types.Scene.face_puppet = PointerProperty(type=cls)

    @classmethod
    def unregister(cls) -> None:
        del bpy.types.Scene.face_puppet


def _link(_settings: object) -> int:
    return int(stored_mapping(bpy.context).active) if scene_target(bpy.context.scene) else 0


def _show_link(_settings: object, index: int) -> None:
    if not (scene_target(bpy.context.scene) and 0 <= index < len((stored := stored_mapping(bpy.context)).links)):
        return
    stored.active, source = index, stored.links[index].source
    if source in SOURCE_INDEX and not (session.recording or session.posing):
        session.start_preview(Preview([Step(source, caption_of(source))], LINK_SECONDS))


def _note_outputs(_output: object, context: bpy.types.Context) -> None:
    remembered.note_outputs(context.window_manager.face_puppet)


def _change_protocol(output: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    """A port that the user has not chosen goes with the protocol."""
    if output.port in (kind[-1] for kind in OUTPUT_KINDS.values()):
        output.port = OUTPUT_KINDS[output.protocol][-1]
    _note_outputs(output, context)


class OutputSettings(bpy.types.PropertyGroup):
    enabled: BoolProperty(name="On", description="Send to this one", default=True, update=_note_outputs)
    protocol: EnumProperty(
        name="Protocol", items=[(name, *kind[:2]) for name, kind in OUTPUT_KINDS.items()], update=_change_protocol
    )
    host: StringProperty(
        name="Computer",
        description="Its name or address. 127.0.0.1 is this one",
        default=THIS_COMPUTER,
        update=_note_outputs,
    )
    port: _port("The port that the other program listens on", OUTPUT_KINDS["VMC"][-1], update=_note_outputs)


class UnsavedSettings(bpy.types.PropertyGroup):
    """Kept on the window manager, whose properties never reach a file."""

    stream_url: StringProperty(
        name="Address",
        description="The stream's http:// or rtsp:// address. It is remembered without its password",
    )
    outputs: CollectionProperty(type=OutputSettings)
    link: IntProperty(name="Link", description="Click a link to see it on the character", get=_link, set=_show_link)
    mirror_markers: BoolProperty(
        name="Mirror", description="Move a marker's twin on the other side of the face with it", default=True
    )
    mirror_expression: BoolProperty(
        name="Mirror", description="Make the other side of the face from the one that you pose", default=True
    )

    @classmethod
    def register(cls) -> None:
        bpy.types.WindowManager.face_puppet = PointerProperty(type=cls)

    @classmethod
    def unregister(cls) -> None:
        del bpy.types.WindowManager.face_puppet


CLASSES = (*tuning_settings.CLASSES, SceneSettings, OutputSettings, UnsavedSettings)
