"""What each bone, shape key and custom property passes its movement on to, by parenting, constraints and drivers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

from ..drivers import Value, value_at

BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]\.(\w+)')
_DRIVEN = ("objects", "shape_keys", "armatures", "meshes", "curves", "lattices", "node_groups")


class Node(NamedTuple):
    kind: str  # "bone", "key", "property", "object", or "other" for what shows but cannot be measured
    name: str = ""
    block: int = 0  # the session_uid of what holds it, unless it is a bone


OTHER = Node("other")
Graph = dict[Node, set[Node]]


def value_node(value: Value) -> Node:
    block = value.holder.id_data
    if not value.custom:
        return Node("key", value.holder.name, block.session_uid)
    return Node(
        "property", value.name if value.holder == block else f"{value.holder.name}: {value.name}", block.session_uid
    )


def object_node(part: bpy.types.Object) -> Node:
    return Node("object", "", part.session_uid)


def dependencies(root: bpy.types.Object) -> Graph:
    """The bones are the root's."""
    graph: defaultdict[Node, set[Node]] = defaultdict(set)
    for edges in (_among_bones(root), _to_objects(root), _by_drivers(root)):
        for source, follower in edges:
            graph[source].add(follower)
    return dict(graph)


def followers(graph: Graph, node: Node) -> set[Node]:
    """Itself too."""
    found, waiting = {node}, [node]
    while waiting:
        new = graph.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found


def _among_bones(root: bpy.types.Object) -> Iterator[tuple[Node, Node]]:
    for bone in root.pose.bones if root.pose else ():
        node, rest = Node("bone", bone.name), bone.bone
        leaders = filter(None, (rest.parent, rest.bbone_custom_handle_start, rest.bbone_custom_handle_end))
        yield from ((Node("bone", leader.name), node) for leader in leaders)
        yield from ((target, node) for target in _targets(bone, root))


def _to_objects(root: bpy.types.Object) -> Iterator[tuple[Node, Node]]:
    for part in bpy.data.objects:
        node = object_node(part)
        if part.parent:
            yield _end(part.parent, part.parent_bone if part.parent_type == "BONE" else "", root), node
        yield from ((target, node) for target in _targets(part, root))
        for modifier in part.modifiers:
            if (deformer := getattr(modifier, "object", None)) and modifier.type != "ARMATURE":
                yield _end(deformer, getattr(modifier, "subtarget", ""), root), OTHER
            elif deformer == root and (modifier.use_bone_envelopes or part.type != "MESH"):
                names = root.data.bones.keys() if modifier.use_bone_envelopes else part.vertex_groups.keys()
                yield from ((Node("bone", name), OTHER) for name in names)
        if part.type not in ("MESH", "EMPTY", "ARMATURE", "CAMERA"):
            yield node, OTHER


def _targets(owner: Any, root: bpy.types.Object) -> Iterator[Node]:
    for constraint in (each for each in owner.constraints if each.enabled):
        for each in getattr(constraint, "targets", [constraint]):
            if target := getattr(each, "target", None):
                yield _end(target, getattr(each, "subtarget", ""), root)


def _by_drivers(root: bpy.types.Object) -> Iterator[tuple[Node, Node]]:
    trees = (material.node_tree for material in bpy.data.materials if material.node_tree)
    for block in (*(block for name in _DRIVEN for block in getattr(bpy.data, name)), *trees):
        for curve in block.animation_data.drivers if block.animation_data else ():
            output = _at(block, curve.data_path, root)
            for variable in curve.driver.variables:
                for target in (each for each in variable.targets if each.id):
                    if variable.type == "SINGLE_PROP":
                        yield _at(target.id, target.data_path, root), output
                    else:
                        yield _end(target.id, target.bone_target, root), output


def _end(part: bpy.types.ID, bone: str, root: bpy.types.Object) -> Node:
    return Node("bone", bone) if bone and part == root else object_node(part)


def _at(block: bpy.types.ID, path: str, root: bpy.types.Object) -> Node:
    if value := value_at(block, path):
        return value_node(value)
    if bone := BONE_PATH.match(path):
        return _end(block, bpy.utils.unescape_identifier(bone[1]), root)
    return object_node(block) if isinstance(block, bpy.types.Object) else OTHER
