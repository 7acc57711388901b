"""Collects how each object is to turn and slide. It moves by its deltas, which add to its own animation."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from mathutils import Matrix, Vector

from ...support.arrays import Floats
from ...takes.channels import POSITION
from ..anatomy.facing import Face
from ..anatomy.loose_parts import eye_pivot, head_pivot, riders
from ..anatomy.survey import Survey
from ..bones import AIMING, Bone, overriding, rotation_property
from ..character import Part, lineage
from ..properties import Property
from ..rest_pose import character_space, own_delta, own_delta_rotation, parent_frame, rest_basis, unscaled
from .bone_drives import BoneDrives
from .drives import GAZE_TURN, HEAD_TURN, WIDTH, ObjectDrive
from .obstacles import Obstacle


class ObjectDrives:
    def __init__(self, survey: Survey, face: Face) -> None:
        self._survey, self._face = survey, face
        self._turns: defaultdict[Part, list[tuple[Floats, Floats]]] = defaultdict(list)  # the innermost first
        self._slides: dict[Part, Floats] = {}
        self._aims: list[Part] = []  # what eyes look at

    def add_eyes(self, eyes: list[Part], bones: BoneDrives, head: Bone | None) -> None:
        """Call it before `add_head`. An eye that looks at something is turned by moving that."""
        root, lookers = self._survey.character.root, defaultdict(list)
        for eye in eyes:
            pivot = eye_pivot(self._survey, eye)
            aims = [(each.target, each.subtarget) for each in overriding(eye) if each.type in AIMING]
            if aims and (not aims[0][1] or aims[0][0] == root):
                lookers[aims[0]].append(pivot)
                continue
            for part in (eye, *riders(self._survey, eye)):
                if part == eye or not (part in eyes or part.data.shape_keys):  # lids and lashes have keys
                    self._turns[part].append((GAZE_TURN, pivot))
        for (target, bone), pivots in lookers.items():
            if aimed := self._survey.character.bone(bone):
                bones.add_aim(aimed, Vector(np.mean(pivots, axis=0)), head)
            else:
                self._aims.append(target)
                self._turns[target].append((GAZE_TURN, np.mean(pivots, axis=0)))
                if head and not self._survey.character.holding_bone(target):
                    self._turns[target].append((HEAD_TURN, np.array(head.bone.head_local)))

    def add_head(self, head: Part) -> None:
        pivot, turned = head_pivot(self._survey, head, self._face), {head, *riders(self._survey, head)}
        for part in (*turned, *(aim for aim in self._aims if turned.isdisjoint(lineage(aim)))):
            self._turns[part].append((HEAD_TURN, pivot))

    def add_position(self, to_world_axes: Floats) -> None:
        """Slides the whole character, which stretches no neck."""
        character = self._survey.character
        own = () if character.bones else (*character.key_names, *self._turns)
        loose = (part for part in own if not (part.parent or part.constraints))
        for part in dict.fromkeys((character.root, *loose)):
            parent = part.parent.matrix_world @ part.matrix_parent_inverse if part.parent else Matrix()
            self._slides[part] = np.zeros((3, WIDTH))
            self._slides[part][:, POSITION] = np.array(parent.to_3x3().inverted_safe()) @ to_world_axes / 100

    def obstacles(self) -> Iterator[Obstacle]:
        for part in self._turns:
            if part.library:
                yield Obstacle("Linked data needs a library override: {}. Press Make Overrides", part.name)
            if part.rotation_mode == "AXIS_ANGLE" and part not in self._aims:
                yield Obstacle(
                    "An object in Axis Angle mode cannot be turned: {}",
                    part.name,
                    (part, "rotation_mode", "QUATERNION"),
                )
            for constraint in overriding(part, "location" if part in self._aims else "rotation"):
                yield Obstacle("A constraint overrides {}", part.name, (constraint, "mute", True))

    def drives(self) -> Iterator[ObjectDrive]:
        for part in sorted(self._turns | self._slides, key=lambda part: part.name):
            if not part.library:
                yield self._drive(part)

    def _drive(self, part: Part) -> ObjectDrive:
        to_own = parent_frame(part).inverted_safe() @ character_space(self._survey.character.root)
        axes, origin = unscaled(to_own), rest_basis(part).translation
        axes = np.linalg.det(axes) * axes @ np.array(self._face.axes)  # a mirror turns a rotation's axis round
        near = 1e-4 * self._face.spacing * abs(to_own.median_scale)
        turns = tuple(
            (axes @ weights, np.array(to_own @ Vector(pivot) - origin)) for weights, pivot in self._turns.get(part, ())
        )
        rotates = turns and part.rotation_mode != "AXIS_ANGLE" and part not in self._aims
        swings = (rotates or part in self._aims) and any(abs(pivot).max() > near for _, pivot in turns)
        return ObjectDrive(
            Property.of(part, f"delta_{rotation_property(part)}") if rotates else None,
            Property.of(part, "delta_location") if swings or part in self._slides else None,
            part.rotation_mode,
            turns if rotates or swings else (),
            self._slides.get(part, np.zeros((3, WIDTH))),
            np.array(own_delta_rotation(part)),
            np.array(own_delta(part, "delta_location")),
        )
