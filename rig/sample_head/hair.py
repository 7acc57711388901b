"""Hair as sculpted locks: combed up into a bun, under a side-swept fringe that leaves the brows clear.

Places on the scalp are degrees around (0 is the front, 90 the left ear) and up, seen from the middle of the skull.
"""

import numpy as np
from numpy.typing import ArrayLike

from ...support.arrays import Floats, Ints
from ...support.geometry import ramp, unit
from .geometry import Part, evenly, sheets, spline, tubes
from .palette import Paint
from .skin import Skin

_SKULL = np.array([0.0, 68.0, 15.0])
_BUN = (180, 52)
# The left half, from the forehead over the ear to the nape.
# fmt: off
_HAIRLINE = (
    (0, 33), (18, 33), (36, 29), (48, 17), (58, 4), (68, -10), (76, -16), (82, -7),
    (94, -3), (107, -7), (117, -22), (132, -36), (155, -43), (180, -44),
)
# Each fringe is a fan between guide strands, which start on the parting.
_FRINGES = (
    (
        ((20, 31), (-3, 29), (-32, 18), (-62, 3), (-94, 2), (-130, 17), (-166, 42)),
        ((23, 44), (-8, 47), (-42, 38), (-72, 27), (-102, 24), (-134, 32), (-166, 46)),
        ((35, 62), (-10, 70), (-58, 62), (-88, 52), (-116, 46), (-142, 46), (-168, 50)),
        ((110, 74), (170, 84), (-130, 76), (-140, 68), (-152, 62), (-165, 57), (-178, 52)),
    ),
    (
        ((18, 31), (33, 28), (50, 15), (70, 2), (97, 2), (130, 17), (166, 42)),
        ((21, 44), (43, 42), (62, 33), (82, 25), (106, 24), (134, 32), (166, 46)),
        ((31, 62), (62, 58), (84, 52), (103, 47), (124, 45), (145, 46), (168, 50)),
        ((105, 76), (120, 70), (132, 65), (144, 61), (156, 57), (167, 54), (178, 52)),
    ),
)
# fmt: on
_STEPS = np.linspace(0, 1, 22)


def hair(skin: Skin) -> list[Part]:
    random = np.random.default_rng(4)
    combed = _combed(_STEPS, 130)
    cap = _on_scalp(skin, _combed(np.linspace(0.015, 1, len(_STEPS)), 130), 0.8 + 3 * ramp(_STEPS, 0, 0.3))
    lift = (4 + random.uniform(0, 2.5, (len(combed), 1))) * ramp(_STEPS, -0.03, 0.3) - 0.3
    parts = [
        sheets(cap.swapaxes(0, 1)[None, None], Paint.HAIR_DARK, closed=True),
        _locks(_on_scalp(skin, combed, lift), _SKULL, spline([0.6, 3.6, 4, 3.6, 3, 2.2, 1.5], _STEPS), random),
    ]
    for guides, count, volume in zip(_FRINGES, (52, 42), (9, 5), strict=True):
        across = np.linspace(0, 1, count)
        strands = spline(spline(_directions(guides).swapaxes(0, 1), _STEPS).swapaxes(0, 1), across)
        fullness = volume * spline([0.1, 1, 0.9, 0.5], across) + random.uniform(0, 2.4, count)
        lift = 1.5 + 5 * ramp(_STEPS, 0, 0.15) + fullness[:, None] * spline([0, 0.9, 1, 0.8, 0.6, 0.3, 0], _STEPS)
        paths = _on_scalp(skin, unit(strands), lift)
        parts.append(_locks(paths, _SKULL, spline([2, 3.8, 4.2, 4.2, 3.8, 3.2, 2], _STEPS), random))
    return [*parts, *_bun(skin, random)]


def _combed(steps: Floats, count: int) -> Floats:
    """Directions (strands, steps, 3) from all around the hairline to the bun."""
    left = np.array(_HAIRLINE)
    outline = _directions(np.concatenate([left[:0:-1] * (-1, 1), left]))
    places = evenly(outline, np.linspace(0, 1, count, endpoint=False))
    roots = unit(spline(outline, places))[:, None]
    bun = _directions(_BUN)
    arc = np.arccos(roots @ bun)[..., None]
    t = 0.98 * steps[:, None] ** 1.3
    return unit(roots * np.sin(arc * (1 - t)) + bun * np.sin(arc * t))


def _bun(skin: Skin, random: np.random.Generator) -> list[Part]:
    axis = _directions(_BUN)
    base = _on_scalp(skin, axis, np.array(4.0))
    right = np.array([1.0, 0, 0])

    def around(turn: Floats, radius: Floats, height: Floats) -> Floats:
        spokes = np.cos(turn)[..., None] * right + np.sin(turn)[..., None] * np.cross(axis, right)
        return np.asarray(base + spokes * radius[..., None] + axis * height[..., None])

    radius, height = spline([(17, 0), (33, 11), (39, 27), (32, 44), (15, 51), (2, 42)], _STEPS).T
    turn = np.linspace(0, 2 * np.pi, 44, endpoint=False)[:, None] + 1.7 * _STEPS
    paths = around(turn, radius * random.uniform(0.95, 1.06, (44, 1)), height * random.uniform(0.96, 1.05, (44, 1)))
    core = around(turn, 0.93 * radius, 0.95 * height).swapaxes(0, 1)
    band = around(np.linspace(0, 2 * np.pi, 33), np.array(28.0), np.array(5.0))
    return [
        sheets(core[None, None], Paint.HAIR_DARK, closed=True),
        _locks(paths, base + 24 * axis, 1 + radius / 11, random),
        sheets(tubes(band[None], axis, np.array([4.5]), np.array([4.5]), 8)[None], Paint.SWEATER, closed=True),
    ]


def _locks(paths: Floats, centre: Floats, widths: Floats, random: np.random.Generator) -> Part:
    """Flattened tubes that lie facing away from a centre."""
    width = widths * random.uniform(0.8, 1.2, (len(paths), 1))
    shades: Ints = random.choice([Paint.HAIR_DARK, Paint.HAIR, Paint.HAIR, Paint.HAIR_LIGHT], (len(paths), 1, 1))
    return sheets(tubes(paths, unit(paths - centre), width, 0.38 * width, 6)[None], shades, closed=True)


def _directions(angles: ArrayLike) -> Floats:
    around, up = np.moveaxis(np.radians(angles), -1, 0)
    return np.stack([np.sin(around) * np.cos(up), -np.cos(around) * np.cos(up), np.sin(up)], axis=-1)


def _on_scalp(skin: Skin, directions: Floats, lift: Floats) -> Floats:
    reach = [skin.surface.ray_cast(_SKULL, direction)[3] for direction in directions.reshape(-1, 3).tolist()]
    return np.asarray(_SKULL + directions * (np.reshape(reach, directions.shape[:-1]) + lift)[..., None])
