"""Turning a pose of the character into the links of an expression, with the other side mirrored."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...support.arrays import Floats
from ...takes.channels import CHANNELS, INDEX, TRACKED
from ...takes.units import LOOK_SHAPES, UNITS
from ...takes.visemes import VISEMES
from ..anatomy.facing import ASIDE, Face
from ..anatomy.survey import Movement, Survey
from ..bones import Bone, is_mechanism, own_axes
from .families import PAIRS
from .model import BONE_AXES, BONE_KINDS, Link
from .sources import ALWAYS, DIRECTED_PAIRS, caption_of
from .spelling import other_side, words

TWIN_REACH = 0.12  # of the distance between the eyes: how far a twin may be from where a mirror would show it
SLIGHT = 0.01  # of a control's largest change

Pose = dict[Link, Floats]  # how each control differs from rest, in its own axes. The links have only their targets


class Expression(NamedTuple):
    label: str
    sources: tuple[str, ...]  # of the left side, of the way to the left, or of the whole
    twins: tuple[str, ...] = ()  # those that its mirror image has, if others
    sided: bool = False  # whether each half of the face makes its own


def _expressions() -> Iterator[tuple[str, Expression]]:
    for channel in (CHANNELS[INDEX[name]] for name, tracked in zip(INDEX, TRACKED, strict=True) if tracked):
        if channel.measure != "weight" or channel.name in LOOK_SHAPES or channel.side == "right":
            continue
        if (channel.name, channel.twin) in DIRECTED_PAIRS:
            yield channel.name, Expression(f"{channel.label}, to Its Left", (channel.name,), (channel.twin,))
        else:
            twins = (channel.twin,) if channel.twin else ()
            yield channel.name.removesuffix("Left"), Expression(channel.label, (channel.name,), twins, bool(twins))
    for way in ("Up", "Down"):
        yield f"eyeLook{way}", Expression(f"Look {way}", (f"eyeLook{way}Left",), (f"eyeLook{way}Right",), True)
    yield "eyeLookLeft", Expression("Look to Its Left", PAIRS["eyeLookLeft"], PAIRS["eyeLookRight"])
    yield from ((name, Expression(caption_of(name), (name,))) for name in VISEMES)


EXPRESSIONS = dict(_expressions())


def links_of(pose: Pose, source: str, share: float = 1) -> Iterator[Link]:
    for target, change in pose.items():
        for axis, amount in zip(BONE_AXES if target.kind in BONE_KINDS else [target.axis], change, strict=True):
            if abs(amount) > SLIGHT * abs(change).max():
                yield replace(target, source=source, axis=axis, gain=float(f"{share * amount:.5g}"))


class Mirror:
    def __init__(self, survey: Survey, face: Face) -> None:
        self._survey, self._face, self._character = survey, face, survey.character
        left = np.array(face.axes)[:, 0]
        self._reflection = np.eye(3) - 2 * np.outer(left, left)
        self.unpaired: list[str] = []  # the controls on one side for which none was found on the other

    def expression_links(self, expression: Expression, pose: Pose, mirrored: bool = True) -> list[Link]:
        """What was posed on both sides is taken as it is."""
        left, middle, right = ({each: pose[each] for each in pose if self.side(each) == side} for side in (1, 0, -1))
        if expression.twins and not expression.sided:
            poses = [pose, self.image(pose) if mirrored else {}]
        elif not expression.sided:
            poses = [(self.image(left or right) if mirrored and not (left and right) else {}) | pose, {}]
        elif bool(left) == bool(right):
            halves = {target: change / 2 for target, change in middle.items()}
            poses = [left | halves, right | halves]
        else:
            # Both sides add to what lies between them, so each has half of its even part.
            images = self.image(middle)
            own = (left or right) | {
                each: middle[each] - (middle[each] + images[each]) / 4 * mirrored for each in middle
            }
            poses = [own, self.image(own) if mirrored else {}][:: 1 if left else -1]
        groups = zip(poses, (expression.sources, expression.twins), strict=True)
        return [
            link for each, sources in groups for source in sources for link in links_of(each, source, 1 / len(sources))
        ]

    def side(self, target: Link) -> int:
        """1 for its left, -1 for its right, and 0 for the middle or both."""
        if (across := self._across(target)) is not None:
            return int(np.sign(across)) * int(abs(across) > ASIDE)
        return ("left" in words(target.target)) - ("right" in words(target.target))

    def image(self, pose: Pose) -> Pose:
        found = Pose()
        for target, change in pose.items():
            if (twin := self._twin(target)) is None:
                self.unpaired.append(target.target)
            elif target.kind in BONE_KINDS:
                found[twin] = self._reflected(
                    change, target.kind, *(self._character.bones[each.bone] for each in (target, twin))
                )
            else:
                found[twin] = change
        return found

    def _across(self, target: Link) -> float | None:
        """A control may stand on a board beside the head, so what it moves tells more than where it is."""
        if movement := self._survey.movement(target):
            return float(self._face.place(movement.centre)[0])
        return float(self._face.place(self._joint(target.bone))[0]) if target.kind in BONE_KINDS else None

    def _joint(self, bone: str) -> Floats:
        return np.array(self._character.bones[bone].bone.head_local)

    def _twin(self, target: Link) -> Link | None:
        field, rivals = "bone" if target.kind in BONE_KINDS else "name", self._rivals(target)
        wanted = other_side(words(target.bone)), other_side(words(target.name))
        named = next(
            (each for each in rivals if (words(each.bone), words(each.name)) == wanted and each != target), None
        )
        if named and self.side(named) == -self.side(target):
            return named
        if not self.side(target):
            return target
        if (movement := self._survey.movement(target)) is None:
            return None
        misfits = {
            each: self._misfit(target, movement, each)
            for each in rivals
            if getattr(each, field) != getattr(target, field)
        }
        best = min(misfits, key=lambda each: misfits[each], default=None)
        return best if best and misfits[best] < TWIN_REACH else None

    def _rivals(self, target: Link) -> list[Link]:
        character = self._character
        if target.kind in BONE_KINDS:
            return [replace(target, bone=bone.name) for bone in character.bones.values() if not is_mechanism(bone)]
        if target.kind == "shape_key":
            names = dict.fromkeys(name for names in character.key_names.values() for name in names)
            return [Link("", "shape_key", name) for name in names]
        holders = character.bones.keys() if target.bone else [""]
        return [Link("", "property", name, bone) for bone in holders for _, name in character.properties(bone)]

    def _misfit(self, target: Link, movement: Movement, rival: Link) -> float:
        """In distances between the eyes, between the rival and the target's mirror image."""
        if (other := self._survey.movement(rival)) is None:
            return np.inf
        misfit = self._mirror_distance(movement.centre, other.centre)
        misfit += 0.2 * abs(np.log(other.amount / movement.amount))
        misfit += 0.3 * np.linalg.norm(self._reflection @ movement.direction - other.direction)
        if target.kind in BONE_KINDS:
            misfit += 0.1 * min(self._mirror_distance(self._joint(target.bone), self._joint(rival.bone)), 0.5)
        return float(misfit)

    def _mirror_distance(self, first: Floats, second: Floats) -> float:
        return float(np.linalg.norm(self._face.place(first) * (-1, 1, 1) - self._face.place(second)))

    def _reflected(self, change: Floats, kind: str, bone: Bone, twin: Bone) -> Floats:
        if twin != bone and self._mirror_distance(self._joint(bone.name), self._joint(twin.name)) > 2 * TWIN_REACH:
            return change  # sliders on a board, which go alike
        between = own_axes(twin, kind).T @ self._reflection @ own_axes(bone, kind)
        reflected: Floats = {"location": between, "rotation": -between, "scale": between**2}[kind] @ change
        return reflected


def with_expression(links: Iterable[Link], new: list[Link], neutral: Pose) -> tuple[Link, ...]:
    """The new links take the place of those that showed the same shapes. Their controls rest as in `neutral`."""
    sources = {link.source for link in new}
    sources |= {name for name, unit in UNITS.items() if sources.issuperset(unit.both_ways)}
    kept = [link for link in links if link.source not in sources]
    unset = {_target(link) for link in new} - {_target(link) for link in kept}
    return (*kept, *new, *links_of({target: neutral[target] for target in neutral if target in unset}, ALWAYS))


def _target(link: Link) -> Link:
    return Link("", link.kind, link.name, link.bone)
