"""What the names of bones and objects suggest that they are."""

import re
from functools import lru_cache

from .families import families
from .spelling import OTHER_BONES, Index, words

# A word that proposes a bone for a role wherever it stands in the name.
_ROLE_WORDS = {
    "head": {"head", "headbone", "skull", "kopf", "cabeza", "tete", "tête", "testa", "頭", "头"},
    "neck": {"neck", "neckbone", "hals", "cuello", "cou", "collo", "首"},
    "jaw": {"jaw", "jawbone", "lowerjaw", "mandible"},
    "eye": {"eye", "eyes", "eyeball", "eyebone", "目"},
}
_NEVER = OTHER_BONES | {"end", "nub", "tip", "look", "aim", "track"}
_BESIDE_EYE = re.compile("lid|brow|lash|blink|glass|socket|shadow|tear|occlusion|line|patch|highlight|master|bag")

_UPPER, _LOWER = r"(?:upper|up|top|upr|t|u)", r"(?:lower|low|bottom|bot|btm|down|lwr|b|d)"
_HALF = rf"(?:{_UPPER}|{_LOWER})?"
# The first that is found in a name's words gives its part of the face. Which lid or lip it is, its place tells.
_FACE_PARTS = {
    part: re.compile(pattern)
    for part, pattern in {
        "": r"\b(?:lash|lashes|eyelash\w*|teeth|tooth|tongue|hair|ear|target|ik|pole|fold)\b",
        "brow": r"\b(?:eye)?brows?\b|\boculi\b|眉",
        "lid": rf"\b{_HALF}(?:eye)?lids?{_HALF}\b|\bblink\b|\borbicularis\b|まぶた|瞼",
        "sneer": r"\b(?:caninus|nasolabial|nostril|sneer|levator)\b",
        "corner": r"(?=.*\b(?:mouth|lips?)).*(?:corner|smile|\bend\b|\bside\b)|\bcorner(?:lip|mouth)|口角",
        "lip": rf"\b{_HALF}lips?{_HALF}\b|\bmouth\b|\boris\b|唇",
        "cheek": r"\b(?:cheeks?|masseter|risorius)\b|頬",
        "chin": r"\bchin\b",
    }.items()
}


def family_bones(names: tuple[str, ...], role: str) -> list[str]:
    """Those that a family has for the role, the likeliest first."""
    index = Index.of(names, of_bones=True)
    spellings = [name for family in families() for name in family.bones.get(role, ())]
    hits = [
        (hit.trimmed, rank, len(hit.prefix), hit.name)
        for rank, each in enumerate(spellings)
        for hit in index.find(each)
    ]
    return [hit[-1] for hit in sorted(hits)]


@lru_cache(maxsize=256)
def named_bones(names: tuple[str, ...], role: str) -> tuple[str, ...]:
    """And after those, any with the role's word."""
    others = sorted((name for name in names if has_role(name, role)), key=lambda name: len(words(name)))
    return tuple(dict.fromkeys((*family_bones(names, role), *others)))


def has_role(name: str, role: str) -> bool:
    parts = set(words(name))
    side, _, kind = role.rpartition("_")
    if parts & {"left", "right"} != {side} - {""} or parts & _NEVER or face_part(name):
        return False
    return is_eyeball(name) if kind == "eye" else not parts.isdisjoint(_ROLE_WORDS.get(role, ()))


def is_eyeball(name: str) -> bool:
    return not _ROLE_WORDS["eye"].isdisjoint(words(name)) and not _BESIDE_EYE.search(name.lower())


@lru_cache(maxsize=4096)
def face_part(name: str) -> str:
    """Empty if it is none that shows an expression."""
    text = " ".join(words(name))
    return next((part for part, pattern in _FACE_PARTS.items() if pattern.search(text)), "")


def half_of(name: str) -> int:
    """1 for an upper lid or lip, -1 for a lower one, and 0 if the name does not say."""
    text = " ".join(words(name))
    upper, lower = (
        bool(re.search(rf"\b(?:(?:eye)?li[dp]s?)?{half}(?:(?:eye)?li[dp]s?)?\b", text)) for half in (_UPPER, _LOWER)
    )
    return (upper or "上" in text) - (lower or "下" in text)


def is_face_part(name: str) -> bool:
    """Rather than the head that holds it."""
    parts = {"face", "facial", "nose", *_ROLE_WORDS["jaw"], *_ROLE_WORDS["eye"]}
    return bool(face_part(name)) or not parts.isdisjoint(words(name))
