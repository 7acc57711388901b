"""Pictures and prompts over the 3D viewport. A picture is never an image data-block, so no file gets it."""

import blf
import bpy
import gpu
import numpy as np
from gpu_extras.presets import draw_texture_2d
from mathutils import Color

from ..support.arrays import Image

PROMPT_DROP, LINE_HEIGHT = 100, 40  # pixels from the top, clear of the headers; and from one prompt to the next
# The viewport encodes what is drawn as sRGB, so the picture must be decoded first.
TO_LINEAR = np.array([Color((level / 255,) * 3).from_srgb_to_scene_linear().g for level in range(256)], np.float32)
# From Blender 5 it does so only if it is told that the texture is linear.
COLOUR_SPACE = {"is_scene_linear_with_rec709_srgb_target": True} if bpy.app.version >= (5, 0) else {}


def clear_area() -> tuple[int, int]:
    """The left and right edges of the part of the viewport that the toolbar and the sidebar do not cover."""
    overlap = bpy.context.preferences.system.use_region_overlap
    widths = {region.type: region.width * overlap for region in bpy.context.area.regions}
    return widths["TOOLS"], bpy.context.region.width - widths["UI"]


def shows_overlays(context: bpy.types.Context) -> bool:
    return bool(context.space_data.overlay.show_overlays)


class PictureDrawer:
    def __init__(self) -> None:
        self._picture: Image | None = None
        self._texture: gpu.types.GPUTexture | None = None

    def draw(self, picture: Image, corner: tuple[float, float], scale: float, mirror: bool) -> None:
        """An RGBA picture, from its lower left corner. A viewport without overlays may be on air, and gets none."""
        if not shows_overlays(bpy.context):
            return
        height, width = picture.shape[:2]
        if picture is not self._picture:
            data = gpu.types.Buffer("FLOAT", picture.size, TO_LINEAR.take(picture.ravel()))
            self._picture, self._texture = picture, gpu.types.GPUTexture((width, height), format="RGBA16F", data=data)
        left, top = corner[0] + mirror * scale * width, corner[1] + scale * height
        draw_texture_2d(
            self._texture, (left, top), scale * (-width if mirror else width), -scale * height, **COLOUR_SPACE
        )

    def forget(self) -> None:
        self._picture = self._texture = None


def draw_prompt(text: str, points: int, line: int = 0, colour: tuple[float, float, float] = (1, 1, 1)) -> None:
    """Near the top, which is nearest to a webcam, and large enough for a performer who has leaned back."""
    font, scale = 0, bpy.context.preferences.system.ui_scale
    blf.size(font, points * scale)
    left, right = clear_area()
    if (overflow := blf.dimensions(font, text)[0] / max(0.95 * (right - left), 1)) > 1:
        blf.size(font, points * scale / overflow)
    width, height = blf.dimensions(font, text)
    top = bpy.context.region.height - (PROMPT_DROP + line * LINE_HEIGHT) * scale
    blf.position(font, (left + right - width) / 2, top - height, 0)
    blf.color(font, *colour, 1)
    blf.enable(font, blf.SHADOW)
    blf.shadow(font, 5, 0, 0, 0, 1)
    blf.draw(font, text)
    blf.disable(font, blf.SHADOW)
