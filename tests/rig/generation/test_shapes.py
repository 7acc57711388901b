"""What the generated shapes do to each part of a head."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix
from mathutils.bvhtree import BVHTree
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist

from face_puppet.takes.channels import SHAPES
from helpers.heads import (
    HUMAN_PARTS,
    add_human,
    add_marked_suzanne,
    add_object,
    editing,
    generate_here,
    lengths,
    offsets_of,
    points_of,
)

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("add_on")]
MM = 0.001
EYE = 0.031  # the X of the left one
LIPS = -0.067  # the Z of their line


def surface(parts, shape=""):
    """A tree for each, with the shape at its fullest."""
    faces = ([face.vertices[:] for face in part.data.polygons] for part in parts)
    places = ((points_of(part) + offsets_of(part, shape)).tolist() for part in parts)
    return [BVHTree.FromPolygons(*each) for each in zip(places, faces, strict=True)]


def first_seen(trees, x, z):
    """The tree's number and the face's."""
    hits = [
        (hit[3], number, hit[2])
        for number, tree in enumerate(trees)
        if (hit := tree.ray_cast((x, -9, z), (0, 1, 0)))[0]
    ]
    return min(hits, default=(0, -1, -1))[1:]


def moves_at(skin, shape, x, z):
    _, face = first_seen(surface([skin]), x, z)
    return offsets_of(skin, shape)[list(skin.data.polygons[face].vertices)].mean(axis=0)


def eye_pixels(skin, ball, shape):
    trees, steps = surface([skin, ball], shape), np.linspace(-0.02, 0.02, 60)
    return sum(first_seen(trees, EYE + x, z)[0] == 1 for x in steps for z in steps)


def lip_gap(skin, *shapes):
    """Between the two vertices of the lips that are nearest each other in the middle."""
    points, (tree,) = points_of(skin), surface([skin])
    upper, lower = (KDTree(points).query(tree.ray_cast((0, -9, LIPS + z), (0, 1, 0))[0])[1] for z in (0.003, -0.003))
    return sum(offsets_of(skin, shape)[upper, 2] - offsets_of(skin, shape)[lower, 2] for shape in shapes)


def add_card(name, skin, x, z, towards):
    """A strip of hair that grows from the skin."""
    (tree,) = surface([skin])
    roots = np.array([tree.ray_cast((x + side, -9, z), (0, 1, 0))[0] for side in (-0.002, 0.002)])
    return add_object(
        name, np.vstack([roots + step * np.array(towards) for step in (0, 0.5, 1)]), [(0, 1, 3, 2), (2, 3, 5, 4)]
    )


def test_a_whole_body_in_loose_parts_gets_all_52_and_each_part_moves_as_it_should():
    parts = add_human(whole=True, names=HUMAN_PARTS)
    skin, ball = parts["Skin"], parts["Ball A"]
    brow = add_card("A", skin, 0.02, 0.017, (0.005, -0.002, 0.001))
    beard = add_card("B", skin, 0, -0.1, (0, -0.01, -0.06))
    moustache = add_card("C", skin, 0.006, LIPS + 0.013, (0, -0.004, -0.02))
    fringe = add_card("D", skin, -0.02, 0.06, (0, -0.02, -0.04))
    assert generate_here(*bpy.data.objects).remarks == []
    assert {key.name for keys in bpy.data.shape_keys for key in keys.key_blocks} == {"Basis", *SHAPES}

    assert eye_pixels(skin, ball, "eyeBlinkLeft") < 0.02 * eye_pixels(skin, ball, "")
    assert eye_pixels(skin, ball, "eyeBlinkRight") == eye_pixels(skin, ball, "") > 200
    assert lengths(moves_at(skin, "eyeBlinkLeft", EYE, -0.008)) < 0.1 * MM  # the lower lid
    assert not offsets_of(ball, "eyeBlinkLeft").any()
    lashes, drops = points_of(parts["Lashes"]), offsets_of(parts["Lashes"], "eyeBlinkLeft")[:, 2]
    middle = abs(lashes[:, 0] - EYE) < 0.004
    assert drops[middle & (lashes[:, 2] > 0)].max() < -5 * MM
    assert not drops[middle & (lashes[:, 2] < -0.003)].any()

    assert abs(moves_at(skin, "jawOpen", 0, LIPS + 0.004)[2]) < 3 * MM
    assert moves_at(skin, "jawOpen", 0, LIPS - 0.004)[2] < -20 * MM
    assert abs(lip_gap(skin, "jawOpen", "mouthClose")) < 3 * MM
    assert max(offsets_of(part, "jawOpen")[:, 2].mean() for part in (parts["Lowers"], parts["Tongue"], beard)) < -8 * MM
    assert lengths(offsets_of(moustache, "jawOpen")).max() < 5 * MM  # though it hangs before the lower lip
    assert offsets_of(brow, "browInnerUp")[:, 2].min() > 2 * MM
    tip = (points_of(parts["Tongue"]) + offsets_of(parts["Tongue"], "tongueOut"))[:, 1].min()
    assert tip < points_of(skin)[abs(points_of(skin)[:, 2] - LIPS) < 0.005, 1].min() - 5 * MM

    assert not any(part.data.shape_keys for part in (parts["Uppers"], parts["Mane"], fringe))
    for shape in SHAPES:
        assert not offsets_of(skin, shape)[points_of(skin)[:, 2] < -0.19].any()
        for rigid in (ball, parts["Lowers"]):
            stretch = pdist(points_of(rigid) + offsets_of(rigid, shape)) - pdist(points_of(rigid))
            assert abs(stretch).max() < 0.01 * MM, shape
    assert offsets_of(ball, "eyeLookOutLeft")[points_of(ball)[:, 1].argmin(), 0] > 5 * MM


def test_split_seams_do_not_tear_and_any_turn_or_scale_gives_the_same_shapes():
    plain = add_human(names=["Skin"])["Skin"]
    split = add_human(names=["Skin"])["Skin"]
    with editing(split) as (mesh, operators):
        operators.split_edges(mesh, edges=mesh.edges)
    twins = KDTree(points_of(plain)).query(points_of(split))[1]
    placement = Matrix.LocRotScale((300, 20, -70), Euler((2.2, -0.6, 1.9)), (80, 80, 80))
    split.data.transform(placement)
    generate_here(plain)
    generate_here(split)
    for shape in ("jawOpen", "eyeBlinkLeft", "mouthSmileRight", "browInnerUp"):
        expected, found = offsets_of(plain, shape)[twins] @ np.array(placement.to_3x3()).T, offsets_of(split, shape)
        assert np.vdot(expected, found) > 0.95 * np.linalg.norm(expected) * np.linalg.norm(found)
        assert len(np.unique(np.column_stack([twins, found]), axis=0)) == len(plain.data.vertices)


def add_scan(parts, shape=""):
    """One surface, as a scanner sees the head from the front."""
    trees, columns = surface(parts, shape), 91
    places = [(x, z) for z in np.linspace(-0.13, 0.09, 147) for x in np.linspace(-0.0675, 0.0675, columns)]
    depths = [
        min((hit.y for tree in trees if (hit := tree.ray_cast((x, -9, z), (0, 1, 0))[0])), default=9) for x, z in places
    ]
    grid = np.reshape(depths, (-1, columns))
    grid[1:-1] = np.minimum(grid[1:-1], np.maximum(grid[2:], grid[:-2]) + MM)  # it cannot see into a slit
    points = np.insert(places, 1, grid.ravel(), axis=1)
    corners = np.arange(len(points)).reshape(-1, columns)[:-1, :-1].ravel()[:, None] + (0, 1, columns + 1, columns)
    for part in list(bpy.data.objects):
        bpy.data.objects.remove(part)
    kept = corners[(points[corners, 1] < 0.07).all(axis=1)]
    return add_object("Scan", points[np.unique(kept)], np.searchsorted(np.unique(kept), kept))


def test_a_closed_scan_is_told_what_it_lacks_and_speaks_once_its_lips_are_cut():
    scan = add_scan(list(add_human(names=["Skin", "Ball A", "Ball B", "Uppers"]).values()))
    outcome = generate_here(scan)
    eyes, lips = outcome.remarks
    assert eyes.startswith("The eyes are one surface with their lids, so there is no eyeLook")
    assert lips.startswith("The lips are one surface and cannot part, so there is no mouthClose, tongueOut")
    assert len(scan.data.shape_keys.key_blocks) == 1 + 52 - 8 - 2
    assert moves_at(scan, "jawOpen", 0, -0.1)[2] < -15 * MM
    assert lip_gap(scan, "jawOpen") < 5 * MM
    assert moves_at(scan, "eyeBlinkLeft", EYE, 0.005)[2] < -5 * MM

    line = points_of(scan)[abs(points_of(scan)[:, 2] - LIPS).argmin(), 2]
    with editing(scan) as (mesh, operators):
        cut = [
            edge
            for edge in mesh.edges
            if all(abs(end.co.z - line) < 1e-5 and abs(end.co.x) < 0.023 for end in edge.verts)
        ]
        operators.split_edges(mesh, edges=cut)
    assert "sculpted" not in generate_here(scan).summary
    assert lip_gap(scan, "jawOpen") > 20 * MM


def test_a_scan_with_its_eyes_shut_gets_no_blink():
    parts = add_human(names=["Skin", "Ball A", "Ball B", "Uppers"])
    generate_here(skin := parts["Skin"])
    keys = skin.data.shape_keys.key_blocks
    keys["eyeBlinkLeft"].points.foreach_set(
        "co", (points_of(skin) + offsets_of(skin, "eyeBlinkLeft") + offsets_of(skin, "eyeBlinkRight")).ravel()
    )
    scan = add_scan(list(parts.values()), "eyeBlinkLeft")
    assert generate_here(scan).remarks[0].startswith("The lids are modelled shut, so there is no eye")
    assert "eyeBlinkLeft" not in scan.data.shape_keys.key_blocks


def test_suzanne_blinks_and_opens_her_mouth_from_twelve_markers():
    generate_here(suzanne := add_marked_suzanne())
    is_eye = np.arange(len(suzanne.data.polygons)) < 64  # Blender makes them first
    steps = np.linspace(-0.2, 0.2, 40)

    def pixels(shape):
        trees = surface([suzanne], shape)
        return sum(is_eye[first_seen(trees, 0.35 + x, 0.24 + z)[1]] for x in steps for z in steps)

    assert pixels("eyeBlinkLeft") < 0.05 * pixels("") > 20
    assert moves_at(suzanne, "jawOpen", 0, -0.9)[2] < -0.15 < -0.06 < moves_at(suzanne, "jawOpen", 0, -0.7)[2]
    assert not offsets_of(suzanne, "jawOpen")[abs(points_of(suzanne)[:, 0]) > 1.1].any()  # her ears


def test_a_toons_outline_follows_the_skin_that_it_doubles():
    skin, outline = (add_human(names=["Skin"])["Skin"] for _ in range(2))
    normals = np.array([vertex.normal for vertex in skin.data.vertices])
    outline.data.vertices.foreach_set("co", (points_of(skin) + 0.3 * MM * normals).ravel())
    generate_here(skin, outline)
    for place, shape in (((0, -0.1), "jawOpen"), ((0.02, 0.02), "browInnerUp")):
        assert lengths(moves_at(skin, shape, *place)) > 2 * MM
        assert moves_at(outline, shape, *place) == pytest.approx(moves_at(skin, shape, *place), abs=MM)
