"""What a link may take as its source, and the movements that a whole performance has."""

from collections.abc import Collection
from itertools import groupby

from ...takes.channels import CHANNELS, INDEX, SHAPES
from ...takes.columns import COLUMNS
from ...takes.units import LOOK_SHAPES, UNITS
from ...takes.visemes import VISEMES
from .model import Link

ALWAYS = "always"  # is 1, for a control that does not rest at zero
SOURCES = (*COLUMNS, *VISEMES, ALWAYS)
SOURCE_INDEX = {name: index for index, name in enumerate(SOURCES)}
_FACE = [channel for channel in CHANNELS if channel.tracked and channel.name in set(SHAPES) - set(LOOK_SHAPES)]
FACE_SHAPES = tuple(channel.name for channel in _FACE)  # those that the tracker measures, besides the gaze's
IMPORTED_ONLY = frozenset(channel.name for channel in CHANNELS if not channel.tracked)
_STRETCH = UNITS["mouth_stretch"].shapes
_SHOWN_BY_VISEME = {
    "viseme_aa": ("jawOpen",),
    "viseme_ih": _STRETCH,
    "viseme_ou": ("mouthPucker",),
    "viseme_ee": _STRETCH,
    "viseme_oh": ("mouthFunnel",),
    "viseme_PP": ("mouthPressLeft", "mouthPressRight"),
    "viseme_FF": ("mouthRollLower",),
}
PLACES = {channel.name: channel.region for channel in CHANNELS if channel.name in SHAPES} | dict.fromkeys(
    VISEMES, "mouth"
)
# A movement toward the left and its twin, and a movement on the left and its twin. The eyes' come first.
DIRECTED_PAIRS = (("mouthLeft", "mouthRight"), ("jawLeft", "jawRight"))
_PAIRS = [(channel.name, channel.twin) for channel in CHANNELS if channel.side == "left"]
SIDED_PAIRS = tuple(
    sorted((pair for pair in _PAIRS if pair not in DIRECTED_PAIRS), key=lambda pair: "Blink" not in pair[0])
)
SHAPE_COUNT = len(FACE_SHAPES) + len(LOOK_SHAPES)


def caption_of(source: str) -> str:
    if source not in INDEX:
        return source[:1].upper() + source[1:].replace("_", " ")
    channel = CHANNELS[INDEX[source]]
    return f"{channel.label}, Its {channel.side.title()}" if channel.side else channel.label


def describe_source(source: str) -> str:
    if source == ALWAYS:
        return "1, to give a value at rest"
    if source in IMPORTED_ONLY:
        return "Imported takes only"
    if source in VISEMES:
        return "0 to 1, from the lips"
    if source in SHAPES:
        return "0 to 1"
    return CHANNELS[INDEX[source]].measure if source in INDEX else f"From {', '.join(shapes_of(source))}"


def shapes_of(source: str) -> tuple[str, ...]:
    return UNITS[source].both_ways if source in UNITS else _SHOWN_BY_VISEME.get(source, (source,))


def shapes_shown_by(links: Collection[Link]) -> frozenset[str]:
    """The tracked shapes that these links make visible. A vowel that only borrows another's key shows none."""
    spoken = sorted((link for link in links if link.source in VISEMES), key=lambda link: link.gain)
    owners = {(link.target, link.axis): link.source for link in spoken}
    sources = {link.source for link in links if link.source not in VISEMES}.union(owners.values())
    return frozenset(shape for source in sources for shape in shapes_of(source)) & {*FACE_SHAPES, *LOOK_SHAPES}


def movements(shapes: frozenset[str]) -> tuple[list[str], list[str]]:
    """In the words of the panel: those that the shapes make, and those that they do not."""
    made, lacking = list[str](), list[str]()
    needed = (channel for channel in _FACE if channel.name != "mouthClose")  # without it, the jaw shuts the lips
    for label, group in groupby(needed, lambda channel: channel.label.lower()):
        shown = {channel.side: channel.name in shapes for channel in group}
        if len(set(shown.values())) == 1:
            (made if all(shown.values()) else lacking).append(label)
        else:
            for side, is_shown in shown.items():
                (made if is_shown else lacking).append(f"{side} {label}")
    return made, lacking
