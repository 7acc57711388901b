"""Build assets/face_movements.npz, by which a face of bones moves, from ICT-FaceKit's shapes.

python tools/make_face_movements.py ict_head.npz
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.spatial import KDTree

from face_puppet.support.arrays import Floats
from face_puppet.support.assets import FACE_MOVEMENTS

# The head's own 68 points, from its right to its left. A lip is the mean of its outer and its inner edge.
EDGES: dict[str, list[Sequence[int]]] = {
    "brow": [range(17, 27)],
    "upper_lid": [[37, 38, 43, 44]],
    "lower_lid": [[41, 40, 47, 46]],
    "upper_lip": [range(48, 55), range(60, 65)],
    "lower_lip": [[48, 59, 58, 57, 56, 55, 54], [60, 67, 66, 65, 64]],
}
POINTS = 21  # along each
# Left and up of the point between the eyes, in distances between them. Each has a twin on the right.
PATCHES = {
    "cheek": [(0.55, -0.4), (0.75, -0.45), (0.6, -0.7), (0.8, -0.8), (0.7, -1.05)],
    "sneer": [(0.2, -0.35), (0.3, -0.6), (0.45, -0.8)],
    "chin": [(0, -1.5), (0.3, -1.5), (0, -1.75)],
}
CORNERS = [48, 54]


def along(marks: Floats, edges: list[Sequence[int]]) -> Floats:
    """(points, 1 + shapes, 3) from the (68, 1 + shapes, 3) places and movements."""
    runs = []
    for edge in map(list, edges):
        across = marks[edge, 0, 0]
        runs.append(PchipInterpolator(across, marks[edge])(np.linspace(across[0], across[-1], POINTS)))
    return np.asarray(np.mean(runs, axis=0))


def patch(skin: Floats, places: list[tuple[float, float]]) -> Floats:
    front = skin[skin[:, 0, 2] > -0.5]
    sought = [(side * left, up) for left, up in places for side in (1, -1)]
    nearest = front[KDTree(front[:, 0, :2]).query(sought, k=12)[1]]
    return np.asarray(nearest[np.arange(len(sought)), nearest[:, :, 0, 2].argmax(axis=1)])  # not the mouth's lining


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("head_model", type=Path)
    head = np.load(parser.parse_args().head_model)
    skin = np.concatenate([head["neutral"][None], head["shapes"]]).astype(float).swapaxes(0, 1)
    right, left = skin[head["landmarks"][36:48], 0].reshape(2, 6, 3).mean(axis=1)
    skin[:, 0] -= (left + right) / 2
    skin /= np.linalg.norm(left - right)
    marks = skin[head["landmarks"]]
    parts = {name: along(marks, edges) for name, edges in EDGES.items()}
    parts |= {name: patch(skin[: head["part_ends"][0]], places) for name, places in PATCHES.items()}
    parts["corner"] = marks[CORNERS]
    arrays = {name: part.astype(np.float16) for name, part in parts.items()}
    np.savez_compressed(FACE_MOVEMENTS, shapes=head["shape_names"], **arrays)


if __name__ == "__main__":
    main()
