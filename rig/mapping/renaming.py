"""Following bones and shape keys that were renamed. Blender gives them no identity, but keeps them in their order."""

import json
from collections.abc import Sequence
from dataclasses import replace

from ..character import Character
from .model import ROLES, Mapping


def roll_call(character: Character) -> str:
    """The names as they are now, to keep with the mapping."""
    return json.dumps({"bones": list(character.bones.keys()), "keys": list(character.key_names.values())})


def follow_renaming(mapping: Mapping, character: Character, earlier_roll_call: str) -> Mapping:
    earlier = json.loads(earlier_roll_call or "{}")
    bones = _renamed([earlier.get("bones", [])], [list(character.bones.keys())])
    keys = _renamed(earlier.get("keys", []), list(character.key_names.values()))
    if not (bones or keys):
        return mapping
    links = tuple(
        replace(link, bone=bones.get(link.bone, [link.bone])[0], name=name)
        for link in mapping.links
        for name in (keys.get(link.name, [link.name]) if link.kind == "shape_key" else [link.name])
    )
    roles = {role: bones[name][0] for role in ROLES if (name := getattr(mapping, role)) in bones}
    return replace(mapping, links=links, **roles)  # type: ignore[arg-type]


def _renamed(before: Sequence[Sequence[str]], now: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    """For each old name that has changed, all that it is now: a key may have been renamed on one mesh of several."""
    known, present = ({name for names in lists for name in names} for lists in (before, now))
    found: dict[str, dict[str, None]] = {}
    gone = [names for names in before if tuple(names) not in map(tuple, now)]
    for names in now:
        fitting = [old for old in gone if _is_renaming(old, names, known)]
        for old_name, name in zip(fitting[0], names, strict=True) if len(set(map(tuple, fitting))) == 1 else ():
            if old_name != name:
                found.setdefault(old_name, {old_name: None} if old_name in present else {})[name] = None
    return {old_name: list(names) for old_name, names in found.items()}


def _is_renaming(old: Sequence[str], new: Sequence[str], known: set[str]) -> bool:
    return len(old) == len(new) and all(was == now or now not in known for was, now in zip(old, new, strict=True))
