"""What a VRM says of its own bones, expressions and eyes, as the VRM add-on or our command line left it in Blender."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import bpy

from ...takes.channels import FULL_GAZE
from ..character import Character
from .model import Link
from .spelling import words

KEY = "_face_puppet_vrm_1"  # on the armature; the underscore hides it, and the number is the format's version
ADD_ON = "vrm_addon_extension"
ROLES = {"head": "head", "neck": "neck", "jaw": "jaw", "leftEye": "left_eye", "rightEye": "right_eye"}
WAYS = ("horizontal_inner", "horizontal_outer", "vertical_down", "vertical_up")
USUAL_RANGE = 10.0  # degrees, where a file gives none
# VRM 0's names for the presets that are used, in the order of the add-on's numbers for them, and VRM 1's.
VRM0_PRESETS = {
    2: ("a", "aa"),
    3: ("i", "ih"),
    4: ("u", "ou"),
    5: ("e", "ee"),
    6: ("o", "oh"),
    7: ("blink", "blink"),
    12: ("lookup", "lookUp"),
    13: ("lookdown", "lookDown"),
    14: ("lookleft", "lookLeft"),
    15: ("lookright", "lookRight"),
    16: ("blink_l", "blinkLeft"),
    17: ("blink_r", "blinkRight"),
}
DAMAGE = (AttributeError, LookupError, TypeError, ValueError)  # a table that is not laid out as VRM's is passed over


class Bind(NamedTuple):
    part: str  # the mesh's object
    key: str
    weight: float


@dataclass(frozen=True)
class VrmTables:
    bones: dict[str, str] = field(default_factory=dict)  # by role
    expressions: dict[str, list[Bind]] = field(default_factory=dict)  # a preset's name is that of `preset`
    eye_ranges: tuple[float, ...] = ()  # for the WAYS: degrees, or the look expressions' weights
    eyes_are_bones: bool = True


def preset(name: str) -> str:
    """The name under which assets/families/vrm_presets.toml has it."""
    return " ".join(("VRM preset", *words(name)))


def keep_tables(armature: bpy.types.Object, tables: VrmTables) -> None:
    armature.data[KEY] = json.dumps(asdict(tables))


def tables_of(character: Character) -> VrmTables:
    """Empty for a character that is no VRM."""
    with suppress(*DAMAGE):
        armature = character.root.data
        if KEY in armature:
            return checked_tables(**json.loads(armature[KEY]))
        if settings := _add_on_settings(armature):
            return _from_add_on(settings.to_dict(), armature)
    return VrmTables()


def checked_tables(bones: Any, expressions: Any, eye_ranges: Any, eyes_are_bones: Any) -> VrmTables:
    return VrmTables(
        {str(role): str(name) for role, name in bones.items() if name},
        {
            name: [Bind(str(part), str(key), float(weight)) for part, key, weight in rows]
            for name, rows in expressions.items()
            if rows
        },
        tuple(abs(float(degrees)) for degrees, _ in zip(eye_ranges, WAYS, strict=bool(eye_ranges))),
        bool(eyes_are_bones),
    )


def _add_on_settings(holder: Any) -> Any:
    """As they are stored, which can be read where the add-on is not installed. Blender 5 keeps them apart."""
    stored = holder.bl_system_properties_get() if hasattr(holder, "bl_system_properties_get") else holder
    return stored.get(ADD_ON) if stored is not None else None


def _from_add_on(settings: dict[str, Any], armature: bpy.types.Armature) -> VrmTables:
    """It stores nothing that is at its default."""
    names = {own.get("uuid"): bone.name for bone in armature.bones if (own := _add_on_settings(bone))}

    def bone(row: dict[str, Any]) -> str:
        node = row.get("node", {})
        return str(names.get(node.get("bone_uuid") or "", node.get("bone_name", "")))

    if settings.get("spec_version") == 0:
        vrm = settings.get("vrm0", {})
        rows = {row.get("bone"): row for row in vrm.get("humanoid", {}).get("human_bones", ())}
        bones = {role: bone(rows.get(name, {})) for name, role in ROLES.items()}
        expressions = {
            preset(VRM0_PRESETS[number][1]) if number else group.get("name", ""): _binds(group.get("binds", ()), "mesh")
            for group in vrm.get("blend_shape_master", {}).get("blend_shape_groups", ())
            if (number := group.get("preset_name", 0)) in (0, *VRM0_PRESETS)
        }
        eyes = vrm.get("first_person", {})
        ranges = [eyes.get(f"look_at_{way}", {}).get("y_range", USUAL_RANGE) for way in WAYS]
        kind = eyes.get("look_at_type_name")
    else:
        vrm = settings.get("vrm1", {})
        rows, table = vrm.get("humanoid", {}).get("human_bones", {}), vrm.get("expressions", {})
        bones = {role: bone(rows.get(role, {})) for role in ROLES.values()}
        named = {preset(name): row for name, row in table.get("preset", {}).items()}
        named |= {row.get("custom_name", ""): row for row in table.get("custom", ())}
        expressions = {name: _binds(row.get("morph_target_binds", ()), "node") for name, row in named.items()}
        eyes = vrm.get("look_at", {})
        ranges = [eyes.get(f"range_map_{way}", {}).get("output_scale", USUAL_RANGE) for way in WAYS]
        kind = eyes.get("type")
    # With the add-on enabled, every armature gets these settings, and not only a VRM's.
    is_vrm = bool(eyes or any(expressions.values()))
    return checked_tables(bones, expressions, ranges, not kind) if is_vrm else VrmTables()


def _binds(rows: Iterable[dict[str, Any]], field_name: str) -> list[Bind]:
    parts = ((row, row.get(field_name, {})) for row in rows)
    return [
        Bind(
            part["bpy_object"].name if part.get("bpy_object") else part.get("mesh_object_name", ""),
            row.get("index", ""),
            row.get("weight", 1),
        )
        for row, part in parts
    ]


def aliases(tables: VrmTables, character: Character, part: bpy.types.Object) -> dict[str, list[Bind]]:
    """The expressions that move this mesh's keys. Where the eyes have a range, a look is held within it."""
    found: dict[str, list[Bind]] = {}
    ranges = () if tables.eyes_are_bones else tables.eye_ranges
    limits = dict(
        zip(map(preset, ("lookRight", "lookLeft", "lookDown", "lookUp")), (*ranges[1:2], *ranges[1:]), strict=False)
    )
    ours = {name: character.part(name) in (part, None) for rows in tables.expressions.values() for name, _, _ in rows}
    for name, rows in tables.expressions.items():
        own = (row for row in rows if ours[row.part] and row.key in character.key_names[part] and row.weight > 0)
        if binds := [row._replace(weight=min(row.weight, 1) * min(limits.get(name, 1), 1)) for row in own]:
            found[name] = binds
    return found


def eye_links(tables: VrmTables, left: str, right: str) -> Iterator[Link]:
    """A full look turns each eye as far as the file allows. A painted iris that turns further leaves the face."""
    inner, outer, down, up = (min(degrees, FULL_GAZE) for degrees in tables.eye_ranges)
    for side, bone, sign in (("Left", left, 1), ("Right", right, -1)):
        turns = {"In": ("up", -sign * inner), "Out": ("up", sign * outer), "Down": ("left", down), "Up": ("left", -up)}
        for way, (axis, degrees) in turns.items():
            yield Link(f"eyeLook{way}{side}", "rotation", bone=bone, axis=axis, gain=round(degrees, 3))
