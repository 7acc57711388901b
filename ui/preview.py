"""The camera's picture, drawn in a corner of each 3D viewport. It is never an image data-block, so no file gets it."""

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.presets import draw_texture_2d
from mathutils import Color

from ..operators.session import session
from ..tracking.arrays import Image

MARGIN = 12  # pixels, at a scale of 1
PROMPT_DROP = 100  # pixels from the top, clear of the headers
MAX_SHARE = 0.4  # of the viewport's width and height
# The viewport encodes what is drawn as sRGB, so the picture must be decoded first.
TO_LINEAR = np.array([Color((level / 255,) * 3).from_srgb_to_scene_linear().g for level in range(256)], np.float32)


class _Preview:
    def __init__(self) -> None:
        self.handle: object = None
        self._picture: Image | None = None
        self._texture: gpu.types.GPUTexture | None = None

    def draw(self) -> None:
        self._draw_picture()
        if (recording := session.recording) and recording.countdown:
            _draw_prompt(str(recording.countdown), 120)
        elif session.live and (trial := session.live.range_trial):
            _draw_prompt(f"Make your biggest faces: {trial.seconds_left}", 28)

    def _draw_picture(self) -> None:
        live, context = session.live, bpy.context
        if live is None or live.picture is None:
            self.forget()
            return
        height, width = live.picture.shape[:2]
        if live.picture is not self._picture:
            data = gpu.types.Buffer("FLOAT", live.picture.size, TO_LINEAR.take(live.picture.ravel()))
            self._texture = gpu.types.GPUTexture((width, height), format="RGBA16F", data=data)
            self._picture = live.picture

        ui_scale = context.preferences.system.ui_scale
        scale = min(ui_scale, MAX_SHARE * context.region.width / width, MAX_SHARE * context.region.height / height)
        width, height, margin = width * scale, height * scale, MARGIN * ui_scale
        toolbar = next(region.width for region in context.area.regions if region.type == "TOOLS")
        left = margin + (toolbar if context.preferences.system.use_region_overlap else 0)
        if live.tuner.tuning.mirror:
            left, width = left + width, -width
        draw_texture_2d(self._texture, (left, margin + height), width, -height)  # its rows run from the top

    def forget(self) -> None:
        self._picture = self._texture = None


def _draw_prompt(text: str, points: int) -> None:
    """Near the top, which is nearest to a webcam, and large enough for a performer who has leaned back."""
    font, region, scale = 0, bpy.context.region, bpy.context.preferences.system.ui_scale
    overlap = bpy.context.preferences.system.use_region_overlap
    covered = sum(each.width for each in bpy.context.area.regions if each.type == "UI" and overlap)
    blf.size(font, points * scale)
    width, height = blf.dimensions(font, text)
    blf.position(font, (region.width - covered - width) / 2, region.height - height - PROMPT_DROP * scale, 0)
    blf.color(font, 1, 1, 1, 1)
    blf.enable(font, blf.SHADOW)
    blf.shadow(font, 5, 0, 0, 0, 1)
    blf.draw(font, text)
    blf.disable(font, blf.SHADOW)


_preview = _Preview()


def register() -> None:
    _preview.handle = bpy.types.SpaceView3D.draw_handler_add(_preview.draw, (), "WINDOW", "POST_PIXEL")


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_preview.handle, "WINDOW")
    _preview.forget()
