"""Putting each link on the side of the face that it really moves."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..anatomy.facing import ASIDE, Face
from ..anatomy.survey import Survey, combined
from .families import PAIRS
from .model import Link
from .named_values import FoundLinks
from .sources import DIRECTED_PAIRS, SIDED_PAIRS

SIDEWAYS = 0.3  # the share of a movement that must go the wrong way
_LOOKS = tuple(zip(PAIRS["eyeLookLeft"], PAIRS["eyeLookRight"], strict=True))


def on_true_sides(survey: Survey, face: Face, found: FoundLinks) -> FoundLinks:
    for swaps in (_misplaced, _misdirected):
        swapped = dict(swaps(survey, face, list(found)))
        found = {replace(link, source=swapped.get(link, link.source)): family for link, family in found.items()}
    return found


def _misplaced(survey: Survey, face: Face, links: list[Link]) -> Iterator[tuple[Link, str]]:
    named = [{link.target for link in links if link.source in side} for side in zip(*SIDED_PAIRS, strict=True)]
    links = [link for link in links if link.target not in named[0] & named[1]]  # one key for both sides has none
    for pair in SIDED_PAIRS:
        moved = [{link: survey.movement(link) for link in links if link.source == source} for source in pair]
        sides = [combined(each.values()) for each in moved]
        middle = np.mean([face.place(each.centre)[0] for each in sides if each]) if all(sides) else 0
        for sign, own, twin in zip((1, -1), moved, pair[::-1], strict=True):
            for link, movement in own.items():
                if movement and sign * (face.place(movement.centre)[0] - middle) < -ASIDE:
                    yield link, twin


def _misdirected(survey: Survey, face: Face, links: list[Link]) -> Iterator[tuple[Link, str]]:
    for pair in (*DIRECTED_PAIRS, *_LOOKS):
        for sign, source, twin in ((1, *pair), (-1, *pair[::-1])):
            for link in (link for link in links if link.source == source):
                if sign * np.sign(link.gain) * _leftward(survey, face, link) < -SIDEWAYS:
                    yield link, twin


def _leftward(survey: Survey, face: Face, link: Link) -> float:
    """From -1 to 1. The back of an eyeball goes the other way, so only the front of what a key moves counts."""
    left, _, forward = np.array(face.axes).T
    if (movement := survey.movement(link)) is None:
        return 0.0
    part = survey.character.part(movement.peak[0])
    if link.kind != "shape_key" or part is None or link.name not in survey.character.key_names[part]:
        return float(movement.direction @ left) * link.source.startswith(("mouth", "jaw"))
    in_front = survey.skin(part).points @ forward >= movement.centre @ forward - ASIDE * face.spacing
    offsets = survey.offsets(part, part.data.shape_keys.key_blocks[link.name])[in_front]
    return float((offsets @ left).sum() / (np.linalg.norm(offsets, axis=1).sum() or 1))
