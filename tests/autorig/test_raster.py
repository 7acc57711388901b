import numpy as np

from face_puppet.autorig.mesh import Mesh, welding
from face_puppet.autorig.raster import Grid, rasterise


def sheet(side=8):
    x, y = np.mgrid[:side, :side].reshape(2, -1) / (side - 1)
    corner = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()[:, None]
    triangles = np.vstack([corner + np.array([0, side, side + 1]), corner + np.array([0, side + 1, 1])])
    return np.column_stack([x, y, 0.5 * x - y]), triangles


def test_no_ray_slips_between_triangles_whose_edges_run_through_pixels():
    raster = rasterise(*sheet(), grid := Grid(1 / 14, 13 / 14, 1 / 14, 13, 13))
    assert np.allclose(raster.depth, 0.5 * grid.x - grid.y[:, None], atol=1e-5)


def test_the_nearest_triangle_is_seen_whichever_way_it_faces():
    points, triangles = sheet()
    both = np.vstack([points + np.array([0, 0, 1]), points]), np.vstack([triangles[:, ::-1], triangles + len(points)])
    raster = rasterise(*both, Grid.around(np.array([0.5, 0.5]), 2, 2, 20))
    assert raster.hit.sum() == 100
    assert raster.triangle.max() < len(triangles)


def test_a_mesh_of_loose_triangles_is_welded_into_one():
    points, triangles = sheet()
    loose = Mesh(points[triangles.ravel()], np.arange(triangles.size).reshape(-1, 3))
    welded = loose.welded(welding(loose.points, loose.triangles, 1e-4))
    assert len(welded.points) == len(points)
    assert not welded.islands.any()
