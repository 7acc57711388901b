"""Parts of the bust as plain arrays, and the few surfaces that they are made of."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ...support.arrays import Floats, Ints
from ...support.geometry import unit

SIDES = {"L": 1, "R": -1}  # the sign of X


@dataclass(frozen=True)
class Part:
    shapes: Floats  # (1 + units, vertices, 3): neutral, then each face unit; (1, vertices, 3) if no unit moves it
    quads: Ints  # (faces, 4)
    paints: Ints  # (faces,) values of palette.Paint
    weights: dict[str, Floats] = field(default_factory=dict)  # bone -> (vertices,); the head bone takes the rest
    tint: Floats | None = None  # (vertices, 3) multiplies the paint in renders


def sheets(points: Floats, paints: ArrayLike, *, closed: bool = False) -> Part:
    """Grids of quads through points of (shapes, sheets, rows, columns, 3); closed joins the last column to the first.

    The paints are broadcast over (sheets, rows of faces, columns of faces).
    """
    index = np.arange(points[0].size // 3).reshape(points.shape[1:4])
    if closed:
        index = np.concatenate([index, index[:, :, :1]], axis=2)
    quads = np.stack([index[:, :-1, :-1], index[:, :-1, 1:], index[:, 1:, 1:], index[:, 1:, :-1]], axis=-1)
    face_paints = np.broadcast_to(np.asarray(paints, dtype=int), quads.shape[:3]).ravel()
    return Part(points.reshape(len(points), -1, 3), quads.reshape(-1, 4), face_paints)


def tubes(paths: Floats, up: Floats, width: Floats, depth: Floats, sides: int) -> Floats:
    """Elliptical rings (..., steps, sides, 3) around paths of (..., steps, 3), with the depth along up."""
    along = unit(np.gradient(paths, axis=-2))
    across = unit(np.cross(up, along))
    turn = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    wide = (across * width[..., None])[..., None, :]
    deep = (np.cross(along, across) * depth[..., None])[..., None, :]
    return np.asarray(paths[..., None, :] + wide * np.cos(turn) + deep * np.sin(turn))


def spline(controls: ArrayLike, at: Floats) -> Floats:
    """The Catmull-Rom curve through the rows of controls, which it passes evenly as `at` goes from 0 to 1."""
    points = np.asarray(controls, dtype=float)
    slopes = np.gradient(points, axis=0)
    position = np.clip(at, 0, 1) * (len(points) - 1)
    start = np.minimum(position.astype(int), len(points) - 2)
    t = (position - start).reshape(position.shape + (1,) * (points.ndim - 1))
    chord = points[start] + (points[start + 1] - points[start]) * t * t * (3 - 2 * t)
    return np.asarray(chord + t * (1 - t) * (slopes[start] * (1 - t) - slopes[start + 1] * t))


def distances_along(points: Floats) -> Floats:
    return np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])


def evenly(controls: Floats, shares: Floats) -> Floats:
    """Where to take a spline to be the given shares of the way along its length."""
    at = np.linspace(0, 1, 200)
    distances = distances_along(spline(controls, at))
    return np.asarray(np.interp(shares * distances[-1], distances, at))


def carried(points: Floats, markers: Floats) -> Floats:
    """Points of (..., 3) in each shape, moved rigidly as the markers of (shapes, markers, 3) move."""
    centres = markers.mean(axis=1, keepdims=True)
    spread = markers - centres
    left, _, right = np.linalg.svd(spread[0].T @ spread)
    moved = (points.reshape(-1, 3) - centres[0]) @ (left @ right) + centres
    return np.asarray(moved.reshape(len(markers), *points.shape))


def joined(parts: Sequence[Part]) -> Part:
    shape_count = max(len(part.shapes) for part in parts)
    sizes = [part.shapes.shape[1] for part in parts]
    sized = list(zip(parts, sizes, strict=True))
    bones = sorted({bone for part in parts for bone in part.weights})
    return Part(
        np.concatenate([np.broadcast_to(part.shapes, (shape_count, size, 3)) for part, size in sized], axis=1),
        np.concatenate([part.quads + sum(sizes[:index]) for index, part in enumerate(parts)]),
        np.concatenate([part.paints for part in parts]),
        {bone: np.concatenate([part.weights.get(bone, np.zeros(size)) for part, size in sized]) for bone in bones},
        np.concatenate([np.ones((size, 3)) if part.tint is None else part.tint for part, size in sized]),
    )
