"""Nearness on a surface, which is not nearness in space: lips that touch are far apart."""

from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from ..support.arrays import Bools, Floats, Ints

SEAM = 1e-3  # in face space: rims that are nearer are one, even after a file has rounded them


def _links(first: Ints, second: Ints, values: Floats, count: int) -> sparse.csr_matrix:
    return sparse.csr_matrix((values, (first, second)), shape=(count, count))


def welding(points: Floats, triangles: Ints, tolerance: float) -> Ints:
    """(vertices,) numbers that are alike across a seam. Only rims are joined, and so closed lips are not."""
    uses = Mesh(points, triangles).edge_uses.tocoo()
    rims = np.unique(uses.row[uses.data == 1])
    # The few nearest, and not all pairs, of which a clump of vertices would have too many.
    distances, others = KDTree(points[rims]).query(points[rims], k=4, distance_upper_bound=tolerance)
    own, rank = np.nonzero(np.isfinite(distances))
    seams = _links(rims[own], rims[others[own, rank]], np.ones(len(own)), len(points))
    return np.asarray(connected_components(seams, directed=False)[1])


class Mesh:
    def __init__(self, points: Floats, triangles: Ints) -> None:
        self.points, self.triangles = points, triangles

    def welded(self, numbers: Ints) -> "Mesh":
        points = np.empty((numbers.max() + 1, 3))
        points[numbers] = self.points
        return Mesh(points, numbers[self.triangles])

    def part(self, vertices: Ints) -> "Mesh":
        """These vertices, in this order, and the triangles between them."""
        numbers = np.full(len(self.points), -1)
        numbers[vertices] = np.arange(len(vertices))
        triangles = numbers[self.triangles]
        return Mesh(self.points[vertices], triangles[triangles.min(axis=1) >= 0])

    def around(self, centre: Floats, radius: float) -> Ints:
        """The vertices of the triangles that reach into a ball."""
        inside = np.linalg.norm(self.points - centre, axis=1) < radius
        return np.flatnonzero(np.bincount(self.triangles[inside[self.triangles].any(axis=1)].ravel()))

    @cached_property
    def edge_uses(self) -> sparse.csr_matrix:
        """(vertices, vertices) how many triangles have each edge."""
        first, second = self.triangles.ravel(), self.triangles[:, [1, 2, 0]].ravel()
        uses = _links(first, second, np.ones(len(first)), len(self.points))
        return uses + uses.T

    @cached_property
    def edge_lengths(self) -> sparse.csr_matrix:
        edges = self.edge_uses.tocoo()
        lengths = np.linalg.norm(self.points[edges.row] - self.points[edges.col], axis=1)
        return _links(edges.row, edges.col, lengths + 1e-9, len(self.points))

    @cached_property
    def islands(self) -> Ints:
        """(vertices,) the number of the connected piece that each is in."""
        return np.asarray(connected_components(self.edge_uses, directed=False)[1])

    def nearest(self, sources: Ints) -> tuple[Floats, Ints]:
        """Along the edges: how far each vertex is from the sources, and the nearest one, which is negative if none."""
        distances, _, nearest = dijkstra(self.edge_lengths, indices=sources, min_only=True, return_predecessors=True)
        return distances, nearest

    def distances(self, places: Floats, corners: Ints) -> Floats:
        """Along the edges, from (n, 3) places in the triangles that have these (n, 3) corners."""
        count, starts = len(self.points), np.full(len(self.points), np.inf)
        np.minimum.at(starts, corners, np.linalg.norm(self.points[corners] - places[:, None], axis=2) + 1e-9)
        touched = np.flatnonzero(np.isfinite(starts))
        graph = sparse.block_diag([self.edge_lengths, [[0]]], "csr")
        graph += _links(np.full(len(touched), count), touched, starts[touched], count + 1)
        return np.asarray(dijkstra(graph, indices=count)[:count])

    @cached_property
    def _stiffness(self) -> tuple[sparse.csr_matrix, Floats]:
        """The cotangent Laplacian, held to positive weights so that nothing overshoots; and the vertices' areas."""
        corners = self.points[self.triangles]
        after, before = corners[:, [1, 2, 0]] - corners, corners[:, [2, 0, 1]] - corners
        areas = np.linalg.norm(np.cross(after[:, 0], before[:, 0]), axis=1) / 2 + 1e-14
        cotangents = (np.einsum("tck,tck->tc", after, before) / (4 * areas[:, None])).clip(0.01, 50)
        first, second, count = self.triangles[:, [1, 2, 0]], self.triangles[:, [2, 0, 1]], len(self.points)
        weights = _links(first.ravel(), second.ravel(), cotangents.ravel(), count)
        laplacian = sparse.csgraph.laplacian(weights + weights.T).tocsr()
        return laplacian, np.bincount(self.triangles.ravel(), np.repeat(areas / 3, 3), count) + 1e-14

    def smoothed(self, values: Floats, free: Bools, reach: float = 10.0) -> Floats:
        """(vertices,) values, of which the free ones are blurred over `reach`; a long one makes them harmonic."""
        laplacian, areas = self._stiffness
        result, chosen = values.astype(float), np.flatnonzero(free)
        if len(chosen):
            rows, hold = laplacian[chosen], areas[chosen] / reach**2
            system = (rows[:, chosen] + sparse.diags(hold)).tocsc()
            factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
            result[chosen] = factors.solve(hold * values[chosen] - rows @ np.where(free, 0, values))
        return result
