"""Generate Face Rig against rigs that are known: strip a character's keys, generate them, and compare.

python benchmarks/generation.py DATA_FOLDER [--speed] [--seeds FIRST END]
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from scipy.spatial.transform import Rotation

import face_puppet
from face_puppet.rig.anatomy.skin import RestShape, Weights, key_offsets, triangles_of
from face_puppet.rig.character_files import CHARACTER_SUFFIXES, open_file
from face_puppet.rig.rest_pose import rest_world
from face_puppet.support.arrays import Bools, Floats, Ints
from face_puppet.takes.channels import SHAPES

AVATARS = {"Rocketbox": "Female_Adult_01_facial.fbx", "Ready Player Me": "readyplayerme.glb"}
BLINKS = ("eyeBlinkLeft", "eyeBlinkRight")
NO_LID = ("opacity", "Glasses", "Hair")  # materials that could hide an eye, and must not count
EYE_PIXELS = 80


class Known(NamedTuple):
    """All in the world, with the meshes' vertices end to end."""

    parts: list[bpy.types.Object]
    is_eye: Bools
    forward: Floats
    across: Floats


class Score(NamedTuple):
    cosines: dict[str, float]  # 0 for a shape that was not made
    hidden: float  # of the eye that a blink hides the less
    seconds: float


def avatar(path: Path) -> Known:
    open_file(path, CHARACTER_SUFFIXES)
    parts = [part for part in bpy.context.scene.objects if part.type == "MESH" and part.parent]
    eyes = ("LeftEye", "RightEye", "Bip01 LEye", "Bip01 REye")
    is_eye = np.concatenate([Weights.of(part).total(eyes) > 0.9 for part in parts])
    return Known(parts, is_eye, np.array([0, -1.0, 0]), np.array([1.0, 0, 0]))


def identity(path: Path, seed: int, cuts: int = 0) -> Known:
    """A random person, turned and scaled at random. It has no eyeballs, so its sockets stand for them."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    head, random = np.load(path), np.random.default_rng(seed)
    turn, scale = Rotation.random(random_state=random).as_matrix(), 10 ** random.uniform(-2, 1)
    neutral = head["neutral"] + np.tensordot(random.normal(size=len(head["identities"])), head["identities"], 1)
    mesh = bpy.data.meshes.new("Head")
    mesh.from_pydata((scale * neutral @ turn).tolist(), [], head["triangles"].tolist())
    bpy.context.collection.objects.link(part := bpy.data.objects.new("Head", mesh))
    if cuts:
        bpy.context.view_layer.objects.active = part
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.mesh.subdivide(number_cuts=cuts)
        bpy.ops.object.mode_set(mode="OBJECT")
    else:
        for name, offsets in {"Basis": 0, **dict(zip(head["shape_names"], head["shapes"], strict=True))}.items():
            key = part.shape_key_add(name=str(name), from_mix=False)
            key.points.foreach_set("co", (scale * (neutral + offsets) @ turn).astype(np.float32).ravel())
    return Known([part], np.digitize(np.arange(len(mesh.vertices)), head["part_ends"]) == 2, turn[2], turn[0])


def shapes_of(parts: list[bpy.types.Object]) -> dict[str, Floats]:
    """(vertices, 3) for each ARKit shape that moves anything."""

    def offsets(part: bpy.types.Object, shape: str) -> Floats:
        keys, count = part.data.shape_keys.key_blocks if part.data.shape_keys else (), len(part.data.vertices)
        key = next((key for key in keys if key.name.rpartition("_")[2].lower() == shape.lower()), None)
        return key_offsets(key, count) @ np.array(rest_world(part).to_3x3()).T if key else np.zeros((count, 3))

    shapes = {shape: np.concatenate([offsets(part, shape) for part in parts]) for shape in SHAPES}
    return {shape: moves for shape, moves in shapes.items() if moves.any()}


def _solid_triangles(parts: list[bpy.types.Object]) -> Ints:
    triangles, start = [], 0
    for part in parts:
        names = [slot.name for slot in part.material_slots] or [""]
        kept = [not any(word in names[each.material_index] for word in NO_LID) for each in part.data.loop_triangles]
        triangles.append(triangles_of(part)[kept] + start)
        start += len(part.data.vertices)
    return np.concatenate(triangles)


def hidden_share(known: Known, blink: Floats, side: int) -> float:
    """Of the pixels that show an eye from the front, by Blender's own ray casting."""
    points = np.concatenate([RestShape.of(part, rest_world(part)).points for part in known.parts])
    triangles, eyes = _solid_triangles(known.parts), points[known.is_eye]
    eye = eyes[side * (eyes - eyes.mean(axis=0)) @ known.across > 0]
    size, up = np.ptp(eye @ known.across), np.cross(known.forward, known.across)
    steps = np.linspace(-0.6, 0.6, EYE_PIXELS) * size
    origins = [eye.mean(axis=0) + 3 * size * known.forward + x * known.across + y * up for x in steps for y in steps]

    def pixels(places: Floats) -> int:
        tree = BVHTree.FromPolygons(places.tolist(), triangles.tolist())
        hits = (tree.ray_cast(Vector(origin), Vector(-known.forward))[2] for origin in origins)
        return sum(bool(known.is_eye[triangles[hit]].all()) for hit in hits if hit is not None)

    return 1 - pixels(points + blink) / pixels(points)


def timed_generation(parts: list[bpy.types.Object]) -> float:
    """As the button does it, through the worker."""
    for part in bpy.context.scene.objects:
        part.select_set(part in parts)
    began = time.perf_counter()
    bpy.ops.face_puppet.generate_face_rig()
    return time.perf_counter() - began


def score(known: Known) -> Score:
    true = shapes_of(known.parts)
    for part in known.parts:
        part.shape_key_clear()
    seconds, made = timed_generation(known.parts), shapes_of(known.parts)
    cosines = {
        name: float(np.vdot(made[name], moves) / np.linalg.norm(made[name]) / np.linalg.norm(moves))
        if name in made
        else 0
        for name, moves in true.items()
    }
    hidden = min(hidden_share(known, made[name], side) for name, side in zip(BLINKS, (1, -1), strict=True))
    return Score(cosines, hidden, seconds)


def characters(data: Path, seeds: range = range(1, 6)) -> dict[str, Callable[[], Known]]:
    head = data / "head_model" / "ict_head.npz"
    avatars = {name: partial(avatar, data / "avatars" / file) for name, file in AVATARS.items()}
    return avatars | {f"ICT {seed}": partial(identity, head, seed) for seed in seeds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="with avatars/ and head_model/")
    parser.add_argument("--speed", action="store_true", help="time one head at three densities instead")
    parser.add_argument("--seeds", type=int, nargs=2, default=(1, 6), metavar=("FIRST", "END"), help="of the people")
    arguments = parser.parse_args()
    face_puppet.register()
    rows = []
    if arguments.speed:
        rows.append("| Vertices | Seconds |")
        for cuts in (0, 2, 5):
            (part,) = identity(arguments.data / "head_model" / "ict_head.npz", 1, cuts).parts
            part.shape_key_clear()
            rows.append(f"| {len(part.data.vertices):,} | {timed_generation([part]):.1f} |")
    else:
        rows.append("| Character | Mean cosine | jawOpen | Blinks | Eye hidden | Worst shape | Seconds |")
        for name, opened in characters(arguments.data, range(*arguments.seeds)).items():
            cosines, hidden, seconds = score(opened())
            worst, blink = min(cosines, key=cosines.__getitem__), min(cosines[each] for each in BLINKS)
            figures = f"{np.mean([*cosines.values()]):.2f} | {cosines['jawOpen']:.2f} | {blink:.2f} | {hidden:.1%}"
            rows.append(f"| {name} | {figures} | {worst} {cosines[worst]:.2f} | {seconds:.1f} |")
    print(*rows, sep="\n")
    face_puppet.unregister()


if __name__ == "__main__":
    main()
