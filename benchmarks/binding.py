"""Time Bind on a large character: 100,000 vertices, each on four bones, and 300 shape keys.

python benchmarks/binding.py
"""

import sys
import time
from collections.abc import Callable

import bpy
import numpy as np

import face_puppet
from face_puppet.rig.binding.binding import bind, report
from face_puppet.rig.character import Character
from face_puppet.rig.sample_head import add_sample_head

VERTICES, KEYS, BODY_BONES = 100_000, 300, 150
TARGET_SECONDS = 2.0


def large_character() -> bpy.types.Object:
    """The sample head's face, divided until it is dense enough, with more bones and with keys that move all of it."""
    armature, random = add_sample_head(bpy.context), np.random.default_rng(0)
    face = max(Character(armature).key_names, key=lambda part: len(part.data.vertices))
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for number in range(BODY_BONES):
        bone = armature.data.edit_bones.new(f"extra {number}")
        bone.head, bone.tail, bone.parent = (0, 0, 0), (0, 0, 0.1), armature.data.edit_bones["head"]
    bpy.ops.object.mode_set(mode="OBJECT")
    bpy.context.view_layer.objects.active = face
    bpy.ops.object.select_all(action="DESELECT")
    while len(face.data.vertices) < VERTICES:
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.mesh.subdivide(number_cuts=max(int(np.sqrt(VERTICES / len(face.data.vertices))), 1))
        bpy.ops.object.mode_set(mode="OBJECT")
    count, blocks = len(face.data.vertices), face.data.shape_keys.key_blocks
    groups = [face.vertex_groups.new(name=f"extra {number}") for number in range(BODY_BONES)]
    for layer in np.array_split(np.arange(BODY_BONES), 3):
        for number, vertices in zip(layer, np.array_split(random.permutation(count), len(layer)), strict=True):
            groups[number].add(vertices.tolist(), 0.1, "REPLACE")
    rest = np.empty(3 * count, np.float32)
    blocks[0].points.foreach_get("co", rest)
    while len(blocks) <= KEYS:
        key = face.shape_key_add(from_mix=False)
        key.value = 0
        key.points.foreach_set("co", rest + 0.001 * random.random(3 * count, np.float32))
    print(f"{count} vertices, {len(blocks) - 1} keys, {len(armature.data.bones)} bones")
    return armature


def timed(label: str, work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    print(f"{label}: {(seconds := time.perf_counter() - start):.3f} s")
    return seconds


def main() -> int:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    face_puppet.register()
    bpy.context.scene.face_puppet.target = armature = large_character()
    bpy.context.view_layer.update()
    unbound = timed("matching it and measuring its lips, as the command line does", lambda: bind(armature))
    button = timed("the Bind button", bpy.ops.face_puppet.bind)
    timed("the panel's report", lambda: report(armature))
    timed("binding it again, as Start and each bake do", lambda: bind(armature))
    print(f"it shows {report(armature).coverage}")
    face_puppet.unregister()
    return max(unbound, button) >= TARGET_SECONDS


if __name__ == "__main__":
    sys.exit(main())
