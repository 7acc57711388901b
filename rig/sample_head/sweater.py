"""A roll-neck sweater, which hides where the skin ends and closes the bust."""

from dataclasses import replace

import numpy as np

from ...support.arrays import Floats
from ...support.geometry import ramp, unit
from .geometry import Part, sheets, spline
from .palette import Paint
from .skeleton import EYE_HEIGHT, neck_weights
from .skin import Skin

_COLUMNS = 144
_ROWS = 37
_STRIPES = [22, 25, 28]  # rows of the body
_NECK = np.array([0.0, 88.0, -122.0])  # the middle of the collar's top
_COLLAR_SLOPE = 0.3
# The collar's profile from the inside over the top and down: distance from the neck, and height.
_COLLAR = ((-3, -4), (1, 0.5), (4.5, 1), (7.5, -3), (9.5, -12), (11.5, -21), (12, -27), (8, -30))
# Sections below the collar: half the width, half the depth, the middle's y, and z.
_BODY = (
    (88, 66, 92, -161),
    (130, 74, 94, -177),
    (163, 81, 93, -197),
    (180, 88, 90, -228),
    (185, 93, 87, -262),
    (185, 95, 86, 4 - EYE_HEIGHT),
)


def sweater(skin: Skin) -> list[Part]:
    turn = np.linspace(0, 2 * np.pi, _COLUMNS, endpoint=False)
    spokes = np.stack([np.cos(turn), np.sin(turn), _COLLAR_SLOPE * np.sin(turn)], axis=-1)
    reach = np.array([skin.surface.ray_cast(_NECK - (0, 0, 6), spoke)[3] for spoke in spokes.tolist()])
    out, height = spline(_COLLAR, np.linspace(0, 1, 15)).T[:, :, None]
    ribs = 0.55 * (-1) ** np.arange(_COLUMNS)
    collar = _NECK + unit(spokes) * (reach + out + ribs)[..., None] + height[..., None] * (0, 0, 1)

    seam = _NECK + unit(spokes) * (reach + 7)[:, None] - (0, 0, 26)
    sections = [_section(turn, *section) for section in _BODY]
    body = spline([seam, *sections], np.linspace(0, 1, _ROWS))
    # A crease on each side, front and back, sets the arms off from the chest.
    x, y, z = np.moveaxis(body, -1, 0)
    crease = ramp(abs(abs(x) - 136 + 0.06 * (z + 230)), 20, 0) ** 2 * ramp(z, -185, -265)
    body[..., 1] -= 0.2 * crease * (y - _NECK[1])
    middle = np.array([0, _BODY[-1][2], -EYE_HEIGHT])
    base = middle + (body[-1] - middle) * np.array([0.99, 0.96, 0.001])[:, None, None] * (1, 1, 0)
    paints = np.full((_ROWS + len(base) - 1, 1), Paint.SWEATER)
    paints[_STRIPES] = Paint.STRIPE
    parts = [
        sheets(collar[None, None, ::-1], Paint.RIBBING, closed=True),
        sheets(np.concatenate([body, base])[None, None, ::-1], paints[::-1], closed=True),
    ]
    return [replace(part, weights=_weights(part.shapes[0])) for part in parts]


def _section(turn: Floats, half_width: float, half_depth: float, y: float, z: float) -> Floats:
    # Near the neck a section slopes as the collar does; lower down it is level.
    slope = 18 * ramp(np.array(z), -260, -160)
    return np.stack([half_width * np.cos(turn), y + half_depth * np.sin(turn), z + slope * np.sin(turn)], axis=-1)


def _weights(points: Floats) -> dict[str, Floats]:
    """The collar goes with the neck under it, and the shoulders stay still."""
    weights = neck_weights(points)
    moving = ramp(np.linalg.norm((points - _NECK)[:, :2], axis=1), 95, 65)
    return {"neck": weights["neck"] * moving, "chest": 1.0 - (1.0 - weights["chest"]) * moving}
