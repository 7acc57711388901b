"""Build assets/face_template.npz, whose shapes Generate Face Rig carries over to any head.

python tools/make_face_template.py ict_head.npz

It is the mean of the sample head and ICT-FaceKit's, each shape as large as ICT's, which is what a weight of 1 means.
"""

import argparse
from pathlib import Path

import bpy
import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from face_puppet.autorig.finding import find_markers
from face_puppet.autorig.head import Head
from face_puppet.autorig.jaw import BITE
from face_puppet.autorig.model import Figure
from face_puppet.autorig.teeth import find_mouth_parts
from face_puppet.autorig.template import Template, influence
from face_puppet.rig.anatomy.skin import RestShape, key_offsets, triangles_of
from face_puppet.rig.generation.paintwork import read_paintwork
from face_puppet.rig.sample_head import add_sample_head
from face_puppet.support.arrays import Floats, Ints
from face_puppet.support.assets import FACE_TEMPLATE
from face_puppet.support.geometry import MIRROR
from face_puppet.support.npz import packed
from face_puppet.takes.channels import CHANNELS, INDEX, SHAPES

NAMES = tuple(name for name in SHAPES if name != "tongueOut" and not name.startswith("eyeBlink"))
TWINS = [NAMES.index(CHANNELS[INDEX[name]].twin or name) for name in NAMES]
HALF = 420  # points on the left of the face
LIP_LINING = 0.25  # how far into the mouth the template goes
FEATURES = np.array([[0, -1.07, 0.35], [0.3, -1.07, 0.25], [0.5, 0, 0.05]])  # near which its points are closer
LIDS_FOLLOW_GAZE = 0.5
FLIP = np.array([-1, 1, 1, 1])


class Donor:
    def __init__(self, figure: Figure, shapes: dict[str, Floats]) -> None:
        self.head = head = Head(figure, find_markers(figure, lambda _: None))
        self.offsets = np.zeros((len(head.mesh.points), len(NAMES), 3))
        self.offsets[head.numbers] = np.stack([shapes[name] for name in NAMES], 1) @ head.space.axes.T / head.space.unit
        places = head.skin_on_template
        in_socket = (np.hypot(np.abs(places[:, 0]) - 0.5, places[:, 1]) < 0.35) & (places[:, 2] < -0.15)
        self.outer = np.flatnonzero((head.mouth.inwardness < LIP_LINING) & ~in_socket)
        self.places = places[self.outer]

    def at(self, places: Floats) -> Floats:
        """(places, shapes, 3), alike on both sides."""

        def nearby(sought: Floats) -> Floats:
            distances, found = KDTree(self.places).query(sought, k=4)
            weights = 1 / (distances + 0.005) ** 2
            offsets = self.offsets[self.head.skin_vertices[self.outer[found]]]
            return np.asarray(np.einsum("pn,pnsk->psk", weights / weights.sum(axis=1, keepdims=True), offsets))

        return np.asarray((nearby(places) + nearby(places * FLIP)[:, TWINS] * MIRROR) / 2)

    def jaw(self) -> tuple[Floats, Floats]:
        """How its lower teeth shift and turn."""
        head = self.head
        parts = find_mouth_parts(head, ~head.is_skin)
        teeth = parts.vertices[(parts.lowness == 1) & (head.pieces.sizes < 0.5)[head.pieces.of[parts.vertices]]]
        points, bite = head.mesh.points[teeth], head.mouth.opening.lower.middle - (0, 0, BITE)
        shifts, turns = np.zeros((2, len(NAMES), 3))
        for number in (number for number, name in enumerate(NAMES) if name.startswith("jaw")):
            moved = points + self.offsets[teeth, number]
            turn = Rotation.align_vectors(moved - moved.mean(axis=0), points - points.mean(axis=0))[0]
            shifts[number] = moved.mean(axis=0) + turn.apply(bite - points.mean(axis=0)) - bite
            turns[number] = turn.as_rotvec()
        return (shifts + shifts[TWINS] * MIRROR) / 2, (turns - turns[TWINS] * MIRROR) / 2


def spread_over(places: Floats) -> Floats:
    """By farthest-point sampling of the left side, and mirrored."""
    places = places[(places[:, 0] > -0.005) & (influence(places) > 0)]
    spacing = 0.15 + KDTree(FEATURES).query(places[:, :3])[0]
    distances, chosen = np.full(len(places), np.inf), []
    for _ in range(HALF):
        chosen.append(places[(distances / spacing).argmax()])
        distances = np.minimum(distances, np.linalg.norm(places - chosen[-1], axis=1))
    left = np.array(chosen)
    central = left[:, 0] < 0.015
    left[central, 0] = 0
    return np.vstack([left, left[~central] * FLIP])


def sample_head() -> Donor:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    face = next(part for part in add_sample_head(bpy.context).children if part.data.shape_keys)
    points = RestShape.of(face, face.matrix_world).points
    shapes = {key.name: key_offsets(key, len(points)) for key in face.data.shape_keys.key_blocks}
    return Donor(Figure(points, triangles_of(face), None, read_paintwork([face])), shapes)


def make_template(head_model: Path) -> Template:
    data = np.load(head_model)
    triangles: Ints = data["triangles"]
    scanned = Donor(Figure(data["neutral"], triangles), dict(zip(data["shape_names"], data["shapes"], strict=True)))
    places = spread_over(scanned.places)
    modelled = sample_head()
    first, second = scanned.at(places), modelled.at(places)

    def sizes(offsets: Floats) -> Floats:
        return np.asarray(np.sqrt((offsets**2).sum(axis=(0, 2), keepdims=True)) + 1e-9)

    mean = first / sizes(first) + second / sizes(second)
    offsets = mean * sizes(first) / sizes(mean)
    # A weight for the blink already says how far a lid has followed the gaze down.
    offsets[:, [name.startswith("eyeLook") for name in NAMES]] *= LIDS_FOLLOW_GAZE
    gain = (sizes(first) / sizes(second))[0]
    jaw = ((own + gain * other) / 2 for own, other in zip(scanned.jaw(), modelled.jaw(), strict=True))
    return Template(NAMES, places.astype(np.float32), offsets.astype(np.float16), *jaw)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("head_model", type=Path)
    FACE_TEMPLATE.write_bytes(packed(make_template(parser.parse_args().head_model)))
