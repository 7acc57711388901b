"""The rig families in assets/families, and the choice among them for one mesh's names."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from ...support.assets import ASSETS
from ...takes.channels import SHAPES
from .spelling import Found, Index

# Movements that one key may make on both sides.
PAIRS = {
    stem: (f"{stem}Left", f"{stem}Right")
    for shape in SHAPES
    if (stem := shape.removesuffix("Left")) not in (shape, "jaw", "mouth", "eyeLookIn", "eyeLookOut")
} | {"eyeLookLeft": ("eyeLookOutLeft", "eyeLookInRight"), "eyeLookRight": ("eyeLookInLeft", "eyeLookOutRight")}
_SINGLES = [shape for shape in SHAPES if not any(shape in pair for pair in PAIRS.values())]


class Control(NamedTuple):
    part: str  # of the face
    follows: dict[str, float]  # the share that it takes of other controls' movements


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    rank: int
    bones: dict[str, list[str]] = field(default_factory=dict)
    shapes: dict[str, list[str]] = field(default_factory=dict)
    visemes: dict[str, list[str]] = field(default_factory=dict)
    controls: dict[str, Control] = field(default_factory=dict)
    stands_in: bool = False
    stated: bool = False


class NameMatch(NamedTuple):
    shape: str
    name: str
    gain: float
    family: Family


@cache
def families() -> tuple[Family, ...]:
    loaded = []
    for path in (ASSETS / "families").glob("[!.]*.toml"):
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        table["controls"] = {
            name.format(side): Control(
                row["part"], {other.format(side): share for other, share in row.get("follows", {}).items()}
            )
            for name, row in table.get("controls", {}).items()
            for side in "LR"
        }
        loaded.append(Family(**table))
    return tuple(sorted(loaded, key=lambda family: (family.rank, family.name)))


@lru_cache(maxsize=64)
def match_shapes(names: tuple[str, ...]) -> tuple[NameMatch, ...]:
    """The names to drive for each ARKit shape. The family that has most leads, and the others only fill its gaps."""
    index = Index.of(names)
    offers = {family: _offer(family.shapes, index) for family in families()}
    order = sorted(offers, key=lambda family: (not family.stated, family.stands_in, -len(offers[family])))

    def first(*shapes: str) -> Family | None:
        return next((family for family in order if all(shape in offers[family] for shape in shapes)), None)

    def each(shapes: Iterable[str], family: Family | None = None) -> Iterator[NameMatch]:
        for shape in shapes:
            if chosen := family or first(shape):
                yield from (NameMatch(shape, name, sign, chosen) for name, sign in offers[chosen][shape])

    matches = list(each(_SINGLES))
    for both, sides in PAIRS.items():
        sided, joint = first(*sides), first(both)
        if joint and not sided:
            matches += [NameMatch(side, name, sign / 2, joint) for name, sign in offers[joint][both] for side in sides]
        else:
            matches += each(sides, sided)
    return tuple(matches)


@lru_cache(maxsize=64)
def match_visemes(names: tuple[str, ...]) -> tuple[NameMatch, ...]:
    """Those of the family that has most, since two families' vowels would not blend."""
    index = Index.of(names)
    offers = {family: _offer(family.visemes, index) for family in families()}
    best = max(offers, key=lambda family: (family.stated and bool(offers[family]), len(offers[family])))
    return tuple(NameMatch(f"viseme_{sound}", *key, best) for sound, keys in offers[best].items() for key in keys)


def _offer(table: dict[str, list[str]], index: Index) -> dict[str, list[tuple[str, float]]]:
    """Each shape's names, with their signs.

    Where a mesh has a name twice, as AK_25_JawOpen and SR_21_Jaw_Open, the commoner prefix marks the whole set.
    """
    found: dict[str, list[list[Found]]] = {}
    signs: dict[str, float] = {}
    for shape, spellings in table.items():
        for spelling in spellings:
            if together := [hits for name in spelling.split(" + ") if (hits := index.find(name))]:
                found[shape], signs[shape] = together, -1.0 if spelling.startswith("-") else 1.0
                break
    prefixes = Counter(prefix for together in found.values() for prefix in {hit.prefix for hit in together[0]})

    def rank(hit: Found) -> tuple[int, int, bool]:
        return -prefixes[hit.prefix], len(hit.prefix), hit.trimmed

    return {shape: [(min(hits, key=rank).name, signs[shape]) for hits in together] for shape, together in found.items()}
