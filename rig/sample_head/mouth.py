"""Teeth, gums and tongue. MakeHuman's teeth are plain blocks, so they only place ours and carry them with the jaw."""

import numpy as np

from ...support.arrays import Floats
from ...support.geometry import MIRROR, ramp, unit
from .geometry import Part, carried, distances_along, sheets, spline, tubes
from .makehuman import Human
from .palette import Paint
from .topology import Subdivision

# Half of the upper arch, as x and the distance behind the front teeth.
_ARCH = ((0, 0), (8.5, 1.3), (16, 6), (21, 14), (24, 23), (26, 33), (27, 44))
# Width, height and thickness of each tooth, from the middle back.
_UPPER = ((8.2, 10.2, 3.6), (6.5, 9.2, 3.6), (7, 9.8, 5), (6.5, 8.6, 7), (6.5, 8, 7.5), (9, 7.5, 9), (9, 7, 9))
_LOWER = ((5.3, 8.6, 3.4), (5.7, 8.6, 3.4), (6.4, 9, 4.6), (6.6, 8.4, 6.5), (6.8, 8, 7), (9.5, 8, 9), (9, 8, 9))


def teeth(human: Human) -> list[Part]:
    block = human.points("helper-upper-teeth")[0]
    middle = block[abs(block[:, 0]) < 0.5]
    edge = middle[middle[:, 2].argmin()]
    return [
        *_row(np.array(_UPPER), np.add(edge, (0, -1.8, 7.2)), 1.0, -1, human.points("helper-upper-teeth")[:1]),
        *_row(np.array(_LOWER), np.add(edge, (0, 1.6, -10.4)), 0.92, 1, human.points("helper-lower-teeth")),
    ]


def tongue(human: Human) -> Part:
    quads = human.groups["helper-tongue"]
    subdivision = Subdivision(np.searchsorted(np.unique(quads), quads))
    shapes = subdivision.refine(human.points("helper-tongue").swapaxes(0, 1)).swapaxes(0, 1)
    depth = shapes[0, :, 1] - shapes[0, :, 1].min()
    # As modelled it arches up to the palate and fills an open mouth.
    groove = ramp(abs(shapes[0, :, 0]), 6, 0) * ramp(depth, 3, 15)
    shapes[..., 2] -= 9 * ramp(depth, 5, 45) + 1.2 * groove
    face_depth = depth[subdivision.quads].mean(axis=1)
    paints = np.select([face_depth < 22, face_depth < 42], [Paint.TONGUE, Paint.BACK_OF_TONGUE], Paint.MOUTH)
    return Part(shapes, subdivision.quads, paints)


def _row(sizes: Floats, front: Floats, scale: float, growth: int, jaw: Floats) -> list[Part]:
    """One jaw's teeth, growing up (1) or down (-1) from a gum line that passes through `front`."""
    ends = np.cumsum(sizes[:, 0])
    middles = ends - sizes[:, 0] / 2
    centres, along = _on_arch(np.concatenate([-middles[::-1], middles]), scale)
    width, height, thickness = np.concatenate([sizes[::-1], sizes]).T[:, :, None, None, None]
    inward = np.cross((0, 0, 1), along)[:, None, None]
    # A crown's rings from the root to the biting edge: how far up, how wide, how thick.
    crown = [(-0.2, 0.7, 0.9), (0.15, 0.9, 1), (0.5, 1.03, 1), (0.85, 1.02, 0.8), (0.97, 0.9, 0.6), (1, 0.6, 0.3)]
    rise, wide, thick = np.array([*crown, (1, 0.01, 0.01)]).T[:, :, None, None]
    turn = growth * np.linspace(0, 2 * np.pi, 12, endpoint=False)[:, None]
    square_x, square_y = (np.sign(wave) * abs(wave) ** 0.6 for wave in (np.cos(turn), np.sin(turn)))
    points = (
        (front + centres)[:, None, None]
        + along[:, None, None] * width * wide * square_x / 2
        + inward * thickness * (thick * square_y + 1) / 2
        + np.array([0, 0, growth]) * height * rise
    )
    paints = np.where(thickness[..., 0] > 7, Paint.BACK_TEETH, Paint.TEETH)

    path, along = _on_arch(np.linspace(-ends[-1], ends[-1], 41), scale)
    girth = np.interp(abs(np.linspace(-ends[-1], ends[-1], 41)), middles, sizes[:, 2]) / 2
    path = front + path + np.cross((0, 0, 1), along) * girth[:, None] - (0, 0, growth * 3.0)
    gums = tubes(path[None], np.array([0, 0, 1.0]), girth + 1.3, np.array([6.0]), 10)
    return [sheets(carried(points, jaw), paints, closed=True), sheets(carried(gums, jaw), Paint.GUMS, closed=True)]


def _on_arch(distances: Floats, scale: float) -> tuple[Floats, Floats]:
    """Points and directions at signed distances along the arch from its middle."""
    half = np.pad(np.array(_ARCH) * scale, ((0, 0), (0, 1)))
    curve = spline(np.concatenate([half[:0:-1] * MIRROR, half]), np.linspace(0, 1, 101))
    lengths = distances_along(curve)
    places = np.interp(distances, lengths - lengths[50], np.linspace(0, 1, 101))
    return spline(curve, places), unit(spline(np.gradient(curve, axis=0), places))
