"""The eyebrows: hairs drawn from the front onto the skin, which then carries them."""

import numpy as np
from mathutils.interpolate import poly_3d_calc

from ...support.arrays import Floats
from ...support.geometry import unit
from .geometry import SIDES, Part, sheets, spline
from .palette import Paint
from .skin import Skin

# x, z and half the height of the left brow, from the nose outward
_OUTLINE = ((11, 15.6, 2.5), (21, 18.3, 2.9), (32, 20.7, 2.7), (43, 21.2, 2.1), (53, 16.5, 0.3))
_HAIRS = 420


def brow(skin: Skin, side: str) -> list[Part]:
    x, z, half_height = spline(_OUTLINE, np.linspace(0.08, 1, 24)).T
    spread = (half_height * np.minimum(np.linspace(0.1, 4, 24), 0.62))[:, None] * np.linspace(1, -1, 3)
    core = np.stack(np.broadcast_arrays(x[:, None], z[:, None] + spread), axis=-1)[None]
    drawings = (core, 0.35), (_hairs(), 0.55)
    facing = slice(None, None, SIDES[side])
    return [
        sheets(_on_skin(skin, drawing[:, :, facing] * (SIDES[side], 1), lift), Paint.BROWS)
        for drawing, lift in drawings
    ]


def _hairs() -> Floats:
    """Slivers of (hairs, 3, 2, 2), which stand up by the nose and lie flat toward the temple."""
    random = np.random.default_rng(3)
    along, height = np.linspace(0, 0.93, _HAIRS), random.uniform(-0.9, 0.8, _HAIRS)
    x, z, half_height = spline(_OUTLINE, along).T
    angle = np.radians(spline([68, 30, 18, -6, -34], along) - 12 * height + random.normal(0, 5, _HAIRS))
    t = np.linspace(0, 1, 3)
    heading = angle[:, None] - 0.2 * t
    direction = np.stack([np.cos(heading), np.sin(heading)], axis=-1)
    lengths = random.uniform(3, 5, (_HAIRS, 1, 1))
    paths = np.stack([x, z + height * half_height], axis=-1)[:, None] + direction * t[:, None] * lengths
    across = unit(direction[..., ::-1] * (-1, 1)) * np.array([[0.08], [0.15], [0.02]])
    return np.stack([paths + across, paths - across], axis=2)


def _on_skin(skin: Skin, drawing: Floats, lift: float) -> Floats:
    """Where points of (..., 2) in the front view lie in each shape, a little above the skin."""
    corners, weights, lifts = [], [], []
    for x, z in drawing.reshape(-1, 2):
        point, normal, face, _ = skin.surface.ray_cast((x, -100, z), (0, 1, 0))
        corners.append(skin.part.quads[face])
        weights.append(poly_3d_calc(skin.part.shapes[0, corners[-1]].tolist(), point))
        lifts.append(normal * lift)
    points = np.einsum("spck,pc->spk", skin.part.shapes[:, np.array(corners)], np.array(weights)) + np.array(lifts)
    return np.asarray(points.reshape(len(points), *drawing.shape[:-1], 3))
