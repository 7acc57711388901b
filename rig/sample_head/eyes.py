"""The eyeballs and their lashes."""

from dataclasses import replace

import numpy as np

from ...support.arrays import Floats, Ints
from ...support.geometry import ramp, unit
from .geometry import SIDES, Part, carried, evenly, sheets, spline, tubes
from .makehuman import Human
from .palette import Paint
from .skin import Skin

_SPOKES = 48
_PUPIL_RADIUS = 2.6
_IRIS_RADIUS = 6.5


def eyeball(human: Human, skin: Skin, side: str) -> Part:
    radii = np.array([0.01, 1.2, _PUPIL_RADIUS, 3.4, 4.2, 5.0, _IRIS_RADIUS - 0.7, _IRIS_RADIUS])
    front = np.arcsin(radii / skin.eye_radius)
    polar = np.concatenate([front, np.linspace(front[-1], 2.2, 12)[1:]])[:, None]
    turn = np.linspace(0, 2 * np.pi, _SPOKES, endpoint=False)
    directions = np.stack(
        np.broadcast_arrays(np.sin(polar) * np.sin(turn), -np.cos(polar), np.sin(polar) * np.cos(turn)), axis=-1
    )
    paints = np.full((len(polar) - 1, _SPOKES), Paint.EYE_WHITE)
    paints[:2], paints[6] = Paint.PUPIL, Paint.IRIS_RIM
    streaks = np.random.default_rng(1).integers(1, 4, _SPOKES)
    paints[2:6] = np.where(np.arange(4)[:, None] < streaks, Paint.IRIS_LIGHT, Paint.IRIS)
    points = human.eye_centre(side) + skin.eye_radius * directions
    part = sheets(carried(points[None], human.points(f"helper-{side.lower()}-eye")), paints, closed=True)
    pinkness = ramp(np.repeat(polar, _SPOKES), 0.5, 1.3)
    return replace(part, weights={f"eye.{side}": np.ones(len(pinkness))}, tint=1 - np.outer(pinkness, (0.12, 0.3, 0.3)))


def lashes(human: Human, skin: Skin, side: str) -> list[Part]:
    upper, lower = skin.lids[side]
    return [
        _lash_line(human, skin, side, upper[1:]),
        _lash_row(human, skin, side, upper[2:], count=90, length=7.0, curl=1.0),
        _lash_row(human, skin, side, lower[4:], count=26, length=3.0, curl=-1.0),
    ]


def _lash_line(human: Human, skin: Skin, side: str, lid: Ints) -> Part:
    """The dark band at the lashes' roots, which draws the eye at sizes where single lashes vanish."""
    outward = np.linspace(0, 1, 24)
    places, roots = _along(skin, lid, outward)
    away = unit(roots - human.eye_centre(side))
    girth = spline([0.05, 0.45, 0.65, 0.75, 0.8, 0.8, 0.1], outward)
    band = tubes(roots + 0.5 * away + (0, 0, 0.2), away, girth, girth, 6)
    return _on_lid(sheets(band[:, None], Paint.LASHES, closed=True), skin, side, lid, places)


def _lash_row(human: Human, skin: Skin, side: str, lid: Ints, count: int, length: float, curl: float) -> Part:
    """Lashes that point away from the eyeball, and swing down as the lid closes."""
    random = np.random.default_rng(2)
    outward = np.linspace(0, 1, count)
    places, roots = _along(skin, lid, outward)
    away = roots - human.eye_centre(side) + (SIDES[side] * 2, -4, -3)
    away[..., 2] += 1.2 * (roots - roots[0])[..., 2]
    away = unit(away)
    bend: Floats = curl * unit(np.cross(away, (1, 0, 0)))
    bend = bend + random.normal(0, 0.14, (count, 3))
    lengths = length * spline([0.35, 0.75, 0.95, 1.05, 0.8], outward) * random.uniform(0.75, 1.1, count)
    t = np.linspace(0, 1, 4)[:, None]
    paths = roots[:, :, None] + lengths[:, None, None] * (away[:, :, None] * t + 0.6 * bend[:, :, None] * t**2)
    thickness = (0.012 + 0.036 * length * (1 - t[:, 0] ** 2))[None, None]
    part = sheets(tubes(paths, np.array([1.0, 0, 0]), thickness, thickness, 3), Paint.LASHES, closed=True)
    return _on_lid(part, skin, side, lid, places)


def _along(skin: Skin, lid: Ints, shares: Floats) -> tuple[Floats, Floats]:
    """Spline places at shares of a lid's length, and the points there in each shape."""
    places = evenly(skin.part.shapes[0, lid], shares)
    return places, spline(skin.part.shapes[:, lid].swapaxes(0, 1), places).swapaxes(0, 1)


def _on_lid(part: Part, skin: Skin, side: str, lid: Ints, places: Floats) -> Part:
    """The part with the lid's own weights; it has the same number of vertices for each place."""
    bone = f"eye.{side}"
    follows = spline(skin.part.weights[bone][lid], places).clip(0)
    return replace(part, weights={bone: np.repeat(follows, part.shapes.shape[1] // len(places))})
