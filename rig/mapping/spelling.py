"""Recognising a name however an exporter has spelled it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

SIDES = {"l": "left", "r": "right", "left": "left", "right": "right", "左": "left", "右": "right"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[左右]|[^\W\d_A-Za-z左右]+")
_NAMESPACE = re.compile(r".*(?:[:|]|__|\.(?![LR]\b|\d+$))(?=.)", re.IGNORECASE)
_KEY_SUFFIX = re.compile(r"(\.\d{3}|[_. ]?(div2|mesh|shape)|(?<=.{4})(?-i:_[hmc]))$", re.IGNORECASE)
_BONE_SUFFIX = re.compile(r"[_. ]?\d+$|[_. ](jnt|joint|jt|bone|bind|bn|def|ctrl|ctl|fk|[mcx])$", re.IGNORECASE)
_SHORT_WORD = 6  # letters
_CORRECTIVES = {"cbs", "corrective", "correction", "fix"}
OTHER_BONES = {"upper", "top", "ik", "hair", "target", "pole", "twist"}


class Found(NamedTuple):
    name: str
    prefix: tuple[str, ...]  # the words before what was sought, without numbers
    trimmed: bool  # whether a suffix had to be passed over


@lru_cache(maxsize=16384)
def words(name: str) -> tuple[str, ...]:
    found = (word.lower() for word in _WORD.findall(unicodedata.normalize("NFKC", name)))
    return tuple(SIDES.get(word, word) for word in found)


def other_side(parts: tuple[str, ...]) -> tuple[str, ...]:
    return tuple({"left": "right", "right": "left"}.get(word, word) for word in parts)


def stem(parts: tuple[str, ...]) -> str:
    """The same for eyeBlinkLeft, Eye_Blink_L and leftEyeBlink."""
    sides = [word for word in parts if word in SIDES]
    return "".join([*(word for word in parts if word not in SIDES), *sides] if len(sides) == 1 else parts)


def bare(name: str) -> str:
    """The same for mixamorig:Head and mixamorig1:Head."""
    return name.rpartition(":")[2]


class Index:
    """Finds names by how they end."""

    def __init__(self, names: Iterable[str], of_bones: bool = False) -> None:
        self._found: defaultdict[str, list[Found]] = defaultdict(list)
        for name in names:
            for ending, found in _endings(name, of_bones):
                self._found[ending].append(found)

    @staticmethod
    @lru_cache(maxsize=64)
    def of(names: tuple[str, ...], of_bones: bool = False) -> "Index":
        return Index(names, of_bones)

    def find(self, name: str) -> list[Found]:
        return self._found.get(_sought(name), [])


@lru_cache(maxsize=4096)
def _sought(name: str) -> str:
    return stem(words(name))


@lru_cache(maxsize=16384)
def _endings(name: str, of_bones: bool) -> tuple[tuple[str, Found], ...]:
    endings: dict[str, Found] = {}
    suffix = _BONE_SUFFIX if of_bones else _KEY_SUFFIX
    for spelling in dict.fromkeys((name, shorter := suffix.sub("", name), suffix.sub("", shorter))):
        parts = words(spelling)
        namespace = len(parts) - len(words(_NAMESPACE.sub("", spelling, count=1)))
        for start in range(len(parts)):
            prefix, ending = parts[:start], parts[start:]
            own = prefix[namespace:] if start >= namespace else prefix
            if _may_precede(own, ending, of_bones):
                found = Found(name, tuple(word for word in prefix if not word.isdigit()), spelling != name)
                endings.setdefault(stem(ending), found)
    return tuple(endings.items())


def _may_precede(prefix: tuple[str, ...], ending: tuple[str, ...], of_bones: bool) -> bool:
    if not prefix:
        return True
    if prefix[-1] in SIDES:
        return False
    if of_bones:
        return OTHER_BONES.isdisjoint(prefix)
    # One short word after any prefix would find a mouth in Pose_A, and a blink in Half_Blink.
    body = [word for word in ending if word not in SIDES]
    distinct = len(body) > 1 or len("".join(body)) > _SHORT_WORD or body in (["jaw"], ["mouth"])
    return _CORRECTIVES.isdisjoint(prefix) and (distinct or prefix[-1].isdigit())
