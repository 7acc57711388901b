"""The colours of a character's meshes, as far as finding its face needs them."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...autorig.model import Paintwork
from ...support.arrays import Floats, Image, Ints
from ..anatomy.skin import triangles_of

TEXTURE_SIDE = 768
MAX_TEXTURES = 24
GAMMA = 1 / 2.2


def read_paintwork(parts: list[bpy.types.Object]) -> Paintwork | None:
    """None if nothing is painted."""
    materials = dict.fromkeys(slot.material for part in parts for slot in part.material_slots if slot.material)
    pictures = {material: image for material in materials if (image := _base_image(material))}
    images = list(dict.fromkeys(pictures.values()))[:MAX_TEXTURES]
    numbers = {material: images.index(image) for material, image in pictures.items() if image in images}
    textures = np.array([_texture(image) for image in images], np.uint8).reshape(-1, TEXTURE_SIDE, TEXTURE_SIDE, 4)
    for number in set(numbers.values()) - {numbers[each] for each in numbers if _alpha(each) is None}:
        textures[number, ..., 3] = 255  # what the channel holds is not transparency
    colours, uvs, texture_of = map(np.concatenate, zip(*(_paint(part, numbers) for part in parts), strict=True))
    is_painted = (texture_of >= 0).any() or (colours != colours[:1, :1]).any()
    return Paintwork(colours, uvs, texture_of, textures) if is_painted else None


def _paint(part: bpy.types.Object, textures: dict[bpy.types.Material, int]) -> tuple[Image, Floats, Ints]:
    mesh, materials = part.data, [slot.material for slot in part.material_slots] or [None]
    loops = _array(mesh.loop_triangles, "loops", 3, np.int32)
    slots = _array(mesh.loop_triangles, "material_index", 1, np.int32)[:, 0].clip(0, len(materials) - 1)
    colours = np.array([_plain_colour(each) for each in materials], np.float32)[slots, None].repeat(3, axis=1)
    if painted := next(iter(mesh.color_attributes), None):
        owners = loops if painted.domain == "CORNER" else triangles_of(part)
        colours[..., :3] *= _array(painted.data, "color_srgb", 4, np.float32)[owners, :3].clip(0, 1)
    layer = next((layer for layer in mesh.uv_layers if layer.active_render), None)
    uvs = _array(layer.uv, "vector", 2, np.float32)[loops] if layer else np.zeros((len(loops), 3, 2), np.float32)
    texture_of = np.array([textures.get(each, -1) if layer else -1 for each in materials], np.int8)[slots]
    return (255 * colours).astype(np.uint8), uvs, texture_of


def _array(items: bpy.types.bpy_prop_collection, name: str, width: int, kind: type) -> NDArray[Any]:
    values: NDArray[Any] = np.empty((len(items), width), kind)
    items.foreach_get(name, values.ravel())
    return values


def _shader(material: bpy.types.Material) -> bpy.types.Node | None:
    nodes = material.node_tree.nodes if material.node_tree else ()
    return next((node for node in nodes if node.type == "BSDF_PRINCIPLED"), None)


def _alpha(material: bpy.types.Material) -> float | None:
    """None if a texture may decide it."""
    shader = _shader(material)
    return None if not shader or shader.inputs["Alpha"].is_linked else float(shader.inputs["Alpha"].default_value)


def _plain_colour(material: bpy.types.Material | None) -> list[float]:
    if material is None:
        return [0.9, 0.9, 0.9, 1]
    shader, alpha = _shader(material), _alpha(material)
    base = shader.inputs["Base Color"] if shader else None
    colour = base.default_value if base and not base.is_linked else material.diffuse_color
    return [*np.clip(colour[:3], 0, 1) ** GAMMA, 1 if alpha is None else min(max(alpha, 0), 1)]


def _base_image(material: bpy.types.Material) -> bpy.types.Image | None:
    """The first picture in colour that leads to the base colour, or to the output of another kind of shader."""
    shader, nodes = _shader(material), material.node_tree.nodes if material.node_tree else ()
    outputs = [node.inputs[0] for node in nodes if node.type == "OUTPUT_MATERIAL"]
    sockets = [shader.inputs["Base Color"]] if shader else outputs
    for socket in sockets:
        for node in (link.from_node for link in socket.links):
            image = node.image if node.type == "TEX_IMAGE" else None
            if image and not image.colorspace_settings.is_data and all(image.size) and image.channels == 4:
                return image
            sockets += [each for each in node.inputs if each not in sockets]
    return None


def _texture(image: bpy.types.Image) -> Image:
    width, height = image.size
    pixels = np.empty((height, width, 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    rows, columns = (np.arange(TEXTURE_SIDE) * side // TEXTURE_SIDE for side in (height, width))
    texture = pixels[np.ix_(rows, columns)].clip(0, 1)
    return np.asarray(255 * texture ** (GAMMA if image.is_float else 1), np.uint8)
