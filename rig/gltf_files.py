"""Importing glTF with what Blender's own importer leaves out: a VRM's tables, and key names that stand on primitives.

Blender renames what it imports, so a copy of the file is imported in which each node and mesh bears its number.
"""

import json
import struct
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from .mapping.vrm import (
    DAMAGE,
    ROLES,
    USUAL_RANGE,
    VRM0_PRESETS,
    WAYS,
    Bind,
    VrmTables,
    checked_tables,
    keep_tables,
    preset,
)

HEADER = struct.Struct("<4sIII4s")  # of a binary file and its first chunk
NUMBER = "face_puppet_number"  # an extra, which becomes a custom property

Document = dict[str, Any]


def import_gltf(path: Path) -> None:
    with path.open("rb") as file:
        document = _document(file)
        if document is None or not _add_marks(document):
            bpy.ops.import_scene.gltf(filepath=str(path))
            return
        text, rest = json.dumps(document).encode(), file.read()
    text += b" " * (-len(text) % 4)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_bytes(HEADER.pack(b"glTF", 2, HEADER.size + len(text) + len(rest), len(text), b"JSON") + text + rest)
        bpy.ops.import_scene.gltf(filepath=str(copy))
    _keep_vrm_tables(document)


def _document(file: Any) -> Document | None:
    """None unless it is a binary file that is whole in itself. Blender will say what is wrong with a damaged one."""
    with suppress(struct.error, RecursionError, *DAMAGE):
        magic, _, _, length, kind = HEADER.unpack(file.read(HEADER.size))
        if (magic, kind) == (b"glTF", b"JSON"):
            document: Document = json.loads(file.read(length))
            files = (*document.get("buffers", ()), *document.get("images", ()))
            return document if all(each.get("uri", "data:").startswith("data:") for each in files) else None
    return None


def _add_marks(document: Document) -> bool:
    """Returns whether there is anything to gain by it."""
    with suppress(*DAMAGE):
        named = False
        for kind in ("nodes", "meshes"):
            for number, each in enumerate(document.get(kind, ())):
                each["extras"] = (each["extras"] if isinstance(each.get("extras"), dict) else {}) | {NUMBER: number}
        for mesh in (mesh for mesh in document.get("meshes", ()) if "targetNames" not in mesh["extras"]):
            if names := (mesh["primitives"][0].get("extras") or {}).get("targetNames"):
                mesh["extras"]["targetNames"], named = names, True
        return named or not {"VRM", "VRMC_vrm"}.isdisjoint(document.get("extensions", ()))
    return False


def _keep_vrm_tables(document: Document) -> None:
    objects = bpy.data.objects
    posed = (bone for part in objects if part.pose for bone in part.pose.bones)
    # Which of the two gets a node's extras depends on Blender's version.
    bones = {number: bone for bone in posed for number in (bone.pop(NUMBER, None), bone.bone.pop(NUMBER, None))}
    meshes = {mesh: mesh.pop(NUMBER, None) for mesh in bpy.data.meshes}
    for part in objects:
        part.pop(NUMBER, None)

    def binds(mesh: int, target: int, weight: float) -> Iterator[Bind]:
        """Blender makes no key of a target that moves no vertex."""
        primitives = [each["targets"] for each in document["meshes"][mesh]["primitives"] if each.get("targets")]
        keyed = [
            place
            for place, _ in enumerate(next(iter(primitives), ()))
            if any("POSITION" in each[place] for each in primitives)
        ]
        for part in (part for part in objects if meshes.get(part.data) == mesh and target in keyed):
            yield Bind(part.name, part.data.shape_keys.key_blocks[1 + keyed.index(target)].name, weight)

    with suppress(*DAMAGE):
        extensions = document["extensions"]
        roles, expressions, ranges, by_bones = _vrm1(document) if "VRMC_vrm" in extensions else _vrm0(extensions["VRM"])
        found = {ROLES[name]: bones[node] for name, node in roles.items() if name in ROLES and node in bones}
        keys = {
            name: [bind for row in rows if row[0] in range(len(document["meshes"])) for bind in binds(*row)]
            for name, rows in expressions.items()
        }
        tables: VrmTables = checked_tables({role: bone.name for role, bone in found.items()}, keys, ranges, by_bones)
        keep_tables(found["head"].id_data if "head" in found else next(iter(bones.values())).id_data, tables)


# A node for each human bone; each expression's meshes, targets and weights; the eyes' ranges; whether those are bones.
Stated = tuple[dict[str, int], dict[str, list[tuple[Any, int, float]]], list[float], bool]


def _vrm0(vrm: Document) -> Stated:
    presets, eyes = dict(VRM0_PRESETS.values()), vrm.get("firstPerson", {})
    expressions = {}
    for group in vrm.get("blendShapeMaster", {}).get("blendShapeGroups", ()):
        if (name := (group.get("presetName") or "unknown").lower()) in (*presets, "unknown"):
            rows = [(row.get("mesh"), row.get("index"), row.get("weight", 100) / 100) for row in group.get("binds", ())]
            expressions[preset(presets[name]) if name in presets else group.get("name", "")] = rows
    return (
        {row.get("bone"): row.get("node", -1) for row in vrm.get("humanoid", {}).get("humanBones", ())},
        expressions,
        [eyes.get(f"lookAt{_camel(way)}", {}).get("yRange", USUAL_RANGE) for way in WAYS],
        eyes.get("lookAtTypeName") != "BlendShape",
    )


def _vrm1(document: Document) -> Stated:
    vrm = document["extensions"]["VRMC_vrm"]
    table, eyes = vrm.get("expressions", {}), vrm.get("lookAt", {})
    meshes = {number: node.get("mesh") for number, node in enumerate(document["nodes"])}
    named = {preset(name): each for name, each in table.get("preset", {}).items()} | table.get("custom", {})
    return (
        {name: row.get("node", -1) for name, row in vrm.get("humanoid", {}).get("humanBones", {}).items()},
        {
            name: [
                (meshes.get(row.get("node")), row.get("index"), row.get("weight", 1))
                for row in each.get("morphTargetBinds", ())
            ]
            for name, each in named.items()
        },
        [eyes.get(f"rangeMap{_camel(way)}", {}).get("outputScale", USUAL_RANGE) for way in WAYS],
        eyes.get("type") != "expression",
    )


def _camel(way: str) -> str:
    return way.title().replace("_", "")
