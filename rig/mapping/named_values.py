"""Links to the shape keys and custom properties that are named for shapes, and that do move the face."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace

import bpy

from ..anatomy.survey import Survey
from ..bones import is_mechanism
from ..drivers import Value, driver_on
from .families import NameMatch
from .model import Link
from .vrm import VrmTables, aliases

FoundLinks = dict[Link, str]  # with the name of the family that each is of
Matcher = Callable[[tuple[str, ...]], Iterable[NameMatch]]
Test = Callable[[Link], bool]


def value_links(survey: Survey, tables: VrmTables, matcher: Matcher, is_fit: Test) -> FoundLinks:
    """A name whose link is not fit is passed over, so that the next best has its turn."""
    found = _properties(survey, matcher, is_fit)
    found |= _keys(survey, tables, matcher, is_fit, {link.source for link in found})
    character = survey.character
    # A signed control shows its other half only if its slider goes below zero.
    return {link: family for link, family in found.items() if link.gain > 0 or character.values(link)[0].limits[0] < 0}


def fitting(names: tuple[str, ...], matcher: Matcher, is_fit: Callable[[NameMatch], bool]) -> list[NameMatch]:
    while unfit := {each.name for each in matcher(names) if not is_fit(each)}:
        names = tuple(name for name in names if name not in unfit)
    return list(matcher(names))


def _properties(survey: Survey, matcher: Matcher, is_fit: Test) -> FoundLinks:
    character, found = survey.character, FoundLinks()
    for bone in ("", *(bone.name for bone in character.bones.values() if bone.keys() and not is_mechanism(bone))):

        def link(match: NameMatch, bone: str = bone) -> Link:
            return Link(match.shape, "property", match.name, bone, gain=match.gain)

        names = tuple(name for holder, name in character.properties(bone) if not driver_on(Value(holder, name, True)))
        taken = {each.source for each in found}
        matches = fitting(names, matcher, lambda each: is_fit(link(each)))
        found |= {link(each): each.family.name for each in matches if each.shape not in taken}
    return found


def _keys(survey: Survey, tables: VrmTables, matcher: Matcher, is_fit: Test, by_property: set[str]) -> FoundLinks:
    """A link is limited to one mesh only if the meshes that have its key disagree about it."""
    key_names = survey.character.key_names
    users: defaultdict[Link, dict[bpy.types.Object, str]] = defaultdict(dict)
    for part, names in key_names.items():
        stated, keys = aliases(tables, survey.character, part), part.data.shape_keys.key_blocks

        def links(match: NameMatch, stated: dict[str, list] = stated) -> list[Link]:  # type: ignore[type-arg]
            binds = [(bind.key, bind.weight) for bind in stated.get(match.name, ())] or [(match.name, 1)]
            return [Link(match.shape, "shape_key", key, gain=round(match.gain * weight, 4)) for key, weight in binds]

        for each in fitting(
            tuple(dict.fromkeys((*stated, *names))), matcher, lambda each: any(map(is_fit, links(each)))
        ):
            for link in links(each):
                if not (link.source in by_property and driver_on(Value(keys[link.name], "value", False))):
                    users[link][part] = each.family.name

    found = FoundLinks()
    for link, chosen in users.items():
        if len(chosen) == sum(link.name in names for names in key_names.values()):
            found[link] = chosen[max(chosen, key=lambda part: len(key_names[part]))]
        else:
            found |= {
                replace(link, part=part.name): chosen[part] for part in {each.data: each for each in chosen}.values()
            }
    return found
