"""Collects how each bone is to turn and move, in the bone's own axes."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from mathutils import Matrix, Vector

from ...support.arrays import Floats
from ..bones import (
    Bone,
    aim_of,
    can_be_held,
    inherited_share,
    looking_at,
    overriding,
    own_axes,
    rest_axes,
    rotation_property,
    shoulders_on,
)
from ..mapping.model import BONE_AXES, CHARACTER_AXES, Link
from ..mapping.sources import SOURCE_INDEX
from ..properties import Property
from .drives import GAZE_TURN, HEAD_TURN, WIDTH, MoveDrive, Swing, TurnDrive


class BoneDrives:
    def __init__(self, axes: Matrix) -> None:
        self._axes = np.array(axes)
        self.turns: defaultdict[Bone, Floats] = defaultdict(lambda: np.zeros((3, WIDTH)))
        self.moves: defaultdict[Bone, Floats] = defaultdict(lambda: np.zeros((3, WIDTH)))
        self.scales: defaultdict[Bone, Floats] = defaultdict(lambda: np.zeros((3, WIDTH)))
        self.by_kind = {"rotation": self.turns, "location": self.moves, "scale": self.scales}
        self._swings: defaultdict[Bone, list[Swing]] = defaultdict(list)
        self._bases: dict[Bone, Matrix] = {}

    def add_link(self, bone: Bone, link: Link) -> None:
        frame = own_axes(bone, link.kind)
        if link.axis in BONE_AXES:
            direction = np.eye(3)[BONE_AXES.index(link.axis)]
        else:
            direction = frame.T @ self._axes[:, CHARACTER_AXES.index(link.axis)]
        gain = np.radians(link.gain) if link.kind == "rotation" else link.gain
        self.by_kind[link.kind][bone][:, SOURCE_INDEX[link.source]] += gain * direction ** (1 + (link.kind == "scale"))

    def add_head(self, head: Bone, neck: Bone | None, share: float) -> bool:
        """Returns whether the neck takes its share. It does not if it is constrained or would move the shoulders."""
        shoulders = shoulders_on(neck, head) if neck else []
        if not (neck and share and neck != head and not overriding(neck) and all(map(can_be_held, shoulders))):
            self._turn(head, HEAD_TURN)
            return False
        # Both shares are about one axis, so together they make the whole rotation exactly.
        self._turn(head, (1 - share * inherited_share(head, neck)) * HEAD_TURN)
        self._turn(neck, share * HEAD_TURN)
        for shoulder in shoulders:
            self._hold(shoulder, neck, share)
        return True

    def add_eyes(self, eyes: list[Bone], head: Bone | None) -> None:
        """An eye that looks at another bone is turned by moving that bone."""
        for eye in dict.fromkeys(aim_of(eye) or eye for eye in eyes):
            if not (lookers := looking_at(eye)):
                self._turn(eye, GAZE_TURN)
                continue
            self.add_aim(eye, sum((each.bone.head_local for each in lookers), Vector()) / len(lookers), head)

    def add_aim(self, target: Bone, pivot: Vector, head: Bone | None) -> None:
        """Eyes at the pivot look at this bone."""
        self._swing(target, GAZE_TURN, pivot)
        if head and not any(carrier == head or carrier.constraints for carrier in (target, *target.parent_recursive)):
            self._swing(target, HEAD_TURN, head.bone.head_local)

    def moved_by(self, signals: Floats) -> list[Bone]:
        return [bone for bone in self.turns | self.moves if np.any(self.motion(bone, signals))]

    def motion(self, bone: Bone, signals: Floats) -> tuple[Floats, Floats]:
        """The (frames, 3) rotation vectors and shifts that links give it, in the character's axes."""
        still = np.zeros((3, WIDTH))
        turn, move = (
            rest_axes(bone) @ self.turns.get(bone, still),
            own_axes(bone, "location") @ self.moves.get(bone, still),
        )
        return signals @ turn.T @ self._axes, signals @ move.T @ self._axes

    def drives(self) -> Iterator[TurnDrive | MoveDrive]:
        for bone, weights in self.turns.items():
            base = np.array(self._bases[bone].to_quaternion()) if bone in self._bases else None
            yield TurnDrive(Property.of(bone, rotation_property(bone)), bone.rotation_mode, weights, base)
        for bone, weights in self.moves.items():
            swings, start = tuple(self._swings[bone]), np.array(self._bases.get(bone, Matrix()).translation)
            yield MoveDrive(Property.of(bone, "location"), weights, swings, start)
        yield from (MoveDrive(Property.of(bone, "scale"), weights, base=1.0) for bone, weights in self.scales.items())

    def _turn(self, bone: Bone, weights: Floats) -> None:
        self.turns[bone] += rest_axes(bone).T @ self._axes @ weights

    def _swing(self, bone: Bone, weights: Floats, pivot: Vector, start: Vector | None = None) -> None:
        to_local = own_axes(bone, "location").T
        arm = to_local @ np.array((start or bone.bone.head_local) - pivot)
        self._swings[bone].append(Swing(to_local @ self._axes @ weights, arm))
        self.moves[bone] += 0

    def _hold(self, shoulder: Bone, neck: Bone, share: float) -> None:
        """Undo the neck's turn. Where the shoulder is held is the same whether or not a take is posing it now."""
        rest, neck_rest = shoulder.bone.matrix_local, neck.bone.matrix_local
        neck_turn = neck_rest @ neck.matrix_basis.to_quaternion().to_matrix().to_4x4() @ neck_rest.inverted()
        held = neck_turn @ rest @ shoulder.matrix_basis
        self._bases[shoulder] = rest.inverted() @ held
        self._turn(shoulder, -share * HEAD_TURN)
        self._swing(shoulder, -share * HEAD_TURN, neck.bone.head_local, held.translation)
