"""Piecewise affine warps, whose triangles and barycentric coordinates are worked out once."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Barycentric:
    """Where each pixel of a texture lies among a mesh's vertices."""

    corners: Ints  # (3, pixels)
    shares: Floats  # (3, pixels)

    @classmethod
    def of(cls, places: Floats, vertices: Floats, triangles: Ints) -> "Barycentric":
        """For (n, 2) places and vertices. A place outside the mesh goes by the nearest triangle."""
        to_shares = np.linalg.inv(np.insert(vertices[triangles], 2, 1, axis=2))
        shares = to_shares.transpose(2, 0, 1).astype(np.float32) @ np.insert(places, 2, 1, 1).T.astype(np.float32)
        triangle = shares.min(axis=0).argmax(axis=0)
        corners = np.ascontiguousarray(triangles[triangle].T, np.intp)
        return cls(corners, np.ascontiguousarray(shares[:, triangle, np.arange(len(triangle))]))

    def inside(self) -> Bools:
        return np.asarray(self.shares.min(axis=0) > -1e-4)

    def interpolate(self, values: Floats) -> Floats:
        """(..., vertices, n) values at the (..., pixels, n) pixels."""
        rows = np.swapaxes(values, -1, -2).astype(np.float32)
        return np.swapaxes((np.take(rows, self.corners, axis=-1) * self.shares).sum(axis=-2), -1, -2)
