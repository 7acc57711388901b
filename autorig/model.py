"""What Blender gives the generator, and what it gets back. All is in the space of the figure's own points."""

from dataclasses import dataclass

from ..support.arrays import Floats, Image, Ints
from ..support.errors import PuppetError

MAX_VERTICES = 1_000_000
BONES = {"root": "", "neck": "root", "head": "neck", "eye.L": "head", "eye.R": "head"}  # each with its parent


class NoFaceError(PuppetError):
    """Markers may still say where it is."""


@dataclass(frozen=True)
class Paintwork:
    colours: Image  # (triangles, 3 corners, 4) RGBA, for those without a texture
    uvs: Floats  # (triangles, 3 corners, 2)
    texture_of: Ints  # (triangles,) or -1
    textures: Image  # (textures, side, side, 4) RGBA, the bottom row first


@dataclass(frozen=True)
class Figure:
    """All of a character's meshes as one."""

    points: Floats  # (vertices, 3)
    triangles: Ints  # (triangles, 3)
    markers: Floats | None = None  # (markers, 3) if they are known
    paintwork: Paintwork | None = None  # which helps to find them
    head_box: Floats | None = None  # (2, 3) around what a head bone carries, where they are sought first


@dataclass(frozen=True)
class Shape:
    vertices: Ints  # those that move, in rising order
    offsets: Floats  # (moving vertices, 3)


@dataclass(frozen=True)
class FaceRig:
    markers: Floats
    names: tuple[str, ...]  # of the shapes that the mesh can show
    shapes: tuple[Shape, ...]
    lacking: tuple[str, ...]  # the others
    reasons: tuple[str, ...]  # for each of those
    joints: Floats  # (bones, 2, 3) the head and the tail of each of BONES
    weights: Floats  # (bones, vertices)
    forward: Floats  # (3,) where the face looks
