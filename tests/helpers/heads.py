"""Heads with no face rig."""

import re
from contextlib import contextmanager

import bpy
import numpy as np

from face_puppet.autorig.generate import generate
from face_puppet.rig.anatomy.skin import RestShape, key_offsets
from face_puppet.rig.generation.job import apply_rig, figure_of
from face_puppet.rig.generation.subject import Subject, chosen_meshes
from face_puppet.rig.sample_head.makehuman import read_base_mesh

# X and Z of Suzanne's markers, as she is seen from the front.
SUZANNE = {
    "brow_inner.L": (0.16, 0.62),
    "brow_outer.L": (0.62, 0.46),
    "eye_inner.L": (0.2, 0.24),
    "eye_outer.L": (0.5, 0.25),
    "lid_upper.L": (0.35, 0.39),
    "lid_lower.L": (0.35, 0.1),
    "nose": (0, -0.2),
    "lip_upper": (0, -0.68),
    "lip_line": (0, -0.77),
    "lip_lower": (0, -0.86),
    "mouth_corner.L": (0.12, -0.76),
    "chin": (0, -0.94),
}
HUMAN_PARTS = {
    "Skin": "body",
    "Ball A": "helper-l-eye",
    "Ball B": "helper-r-eye",
    "Uppers": "helper-upper-teeth",
    "Lowers": "helper-lower-teeth",
    "Tongue": "helper-tongue",
    "Lashes": "helper-.-eyelashes-.",
    "Mane": "helper-hair",
}


def add_object(name, points, faces):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(points).tolist(), [], np.asarray(faces).tolist())
    bpy.context.collection.objects.link(part := bpy.data.objects.new(name, mesh))
    return part


def select(*parts):
    bpy.context.view_layer.update()
    for part in bpy.context.scene.objects:
        part.select_set(part in parts)
    bpy.context.view_layer.objects.active = parts[0]


def add_human(whole=False, names=tuple(HUMAN_PARTS)[:-1]):
    """MakeHuman's base mesh in metres, facing -Y, as loose objects. The point between its eyes is the origin."""
    vertices, groups = read_base_mesh()
    vertices = vertices[:, [0, 2, 1]] * (0.1, -0.1, 0.1)
    vertices -= vertices[np.unique([groups["helper-l-eye"], groups["helper-r-eye"]])].mean(axis=0)
    parts = {}
    for name in names:
        quads = np.vstack([each for group, each in groups.items() if re.fullmatch(HUMAN_PARTS[name], group)])
        quads = quads[(vertices[quads, 2].max(axis=1) > -0.22) | whole]
        parts[name] = add_object(name, vertices[np.unique(quads)], np.searchsorted(np.unique(quads), quads))
    select(*parts.values())
    return parts


def add_marked_suzanne():
    bpy.ops.mesh.primitive_monkey_add()
    suzanne = bpy.context.object
    bpy.ops.face_puppet.show_markers()
    for marker, (x, z) in SUZANNE.items():
        bpy.ops.face_puppet.move_marker(marker=marker, location=suzanne.ray_cast((x, -3, z), (0, 1, 0))[1])
    return suzanne


def generate_here(*parts):
    """As the button does, but without waiting for a worker to start."""
    select(*parts)
    subject = Subject(chosen_meshes(list(parts)))
    return apply_rig(bpy.context, subject, generate(figure_of(subject)))


@contextmanager
def editing(part):
    """Yields its mesh, and the operators on that."""
    import bmesh  # which only importing bpy provides

    mesh = bmesh.new()
    mesh.from_mesh(part.data)
    mesh.verts.ensure_lookup_table()
    yield mesh, bmesh.ops
    mesh.to_mesh(part.data)


def shown_points(part):
    bpy.context.view_layer.update()
    shown = part.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([shown.matrix_world @ vertex.co for vertex in shown.data.vertices])


def lengths(vectors):
    return np.linalg.norm(vectors, axis=-1)


def points_of(part):
    return RestShape.of(part, part.matrix_world).points


def offsets_of(part, shape):
    """In the world; zero if it has no such key."""
    key = part.data.shape_keys and part.data.shape_keys.key_blocks.get(shape)
    count = len(part.data.vertices)
    return key_offsets(key, count) @ np.array(part.matrix_world.to_3x3()).T if key else np.zeros((count, 3))
