"""Ties a take's values to one character, by the mapping that it has stored or else by matching it."""

from dataclasses import dataclass, replace

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...support.arrays import Floats
from ...support.errors import PuppetError
from ...takes.channels import ANGLES, NAMES
from ...takes.units import LOOK_SHAPES
from ...takes.visemes import VISEMES
from ..anatomy.facing import Face, features_of, find_face, to_world
from ..anatomy.survey import Survey, forget_measurements
from ..bones import Bone, is_bone
from ..character import Character, find_root
from ..mapping.matching import match
from ..mapping.model import BONE_KINDS, OBJECT_ROLES, ROLES, Link, Mapping
from ..mapping.sources import FACE_SHAPES, SHAPE_COUNT, SOURCE_INDEX, movements, shapes_shown_by
from ..mapping.stored import load_mapping
from ..properties import Owner, is_addressable
from ..rest_pose import character_space
from .bone_drives import BoneDrives
from .drives import Curves, Drive, signals_of
from .lip_measuring import assumed_lips, measure_lips
from .lip_seal import LipSeal
from .object_drives import ObjectDrives
from .obstacles import Obstacle, find_obstacles, sentences
from .value_drives import ValueDrives, value_drives


@dataclass(frozen=True)
class BindingReport:
    origin: str  # the families that were matched, or the preset
    matched: tuple[str, ...]  # movements, in words
    unmatched: tuple[str, ...]
    shapes: frozenset[str]  # the tracked ones that it can show, with the gaze's
    problems: tuple[str, ...]  # sentences
    clearable: bool  # whether `clear_obstacles` would mend any of them
    broken: frozenset[int]  # the links that name nothing on the character
    neck_held: bool  # whether the neck had to give up its share

    @property
    def coverage(self) -> str:
        return f"{len(self.shapes)} of the {SHAPE_COUNT} tracked shapes"


@dataclass(frozen=True)
class Binding:
    name: str  # the character's
    root: Owner
    report: BindingReport
    shapes: frozenset[str]  # the tracked ARKit shapes that it shows, without the gaze
    bones: tuple[str, ...]
    drives: tuple[Drive, ...]
    mirrored: bool
    stretch: Floats | None  # (3, 3) the object's uneven scale, in the take's axes
    sources: frozenset[str]  # of its links
    seal: LipSeal | None = None

    @property
    def shortfall(self) -> str:
        """What the character lacks for a whole performance, or what is in the way, in words; empty if nothing."""
        lacks = (
            [f"{self.name} shows {self.report.coverage}, and has no match for {', '.join(self.report.unmatched)}"]
            if self.report.unmatched
            else []
        )
        return ". ".join([*lacks, *self.report.problems])

    def curves(self, values: Floats) -> Curves:
        """Each property that it moves, given tuned values of shape (frames, channels)."""
        return self.driven_by(self.signals(values))

    def signals(self, values: Floats) -> Floats:
        signals = signals_of(values, self.mirrored, self.stretch, not self.sources.isdisjoint(VISEMES))
        return self.seal.apply(signals) if self.seal else signals

    def driven_by(self, signals: Floats) -> Curves:
        for drive in self.drives:
            yield from drive.curves(signals)


def bind(part: bpy.types.Object, follow_position: bool = False, measure_again: bool = True) -> Binding:
    """Bind the character that `part` belongs to. Where only its mapping has changed, it need not be measured again."""
    if measure_again:
        forget_measurements()
    plan = _Plan(part)
    binding = plan.binding(follow_position)
    if not (plan.weights or binding.bones or plan.head_object or plan.eyes):
        cause = ". ".join(binding.report.problems) or "no shape key, bone or property of it is mapped"
        raise PuppetError(f"{binding.name} has nothing to drive: {cause}")
    return replace(binding, seal=plan.seal())


def report(part: bpy.types.Object) -> BindingReport:
    """Also for a character that has nothing to drive."""
    return _Plan(part).report()


def mapping_of(character: Character) -> Mapping:
    return load_mapping(character) or match(character)


def clear_obstacles(part: bpy.types.Object) -> None:
    for obstacle in _Plan(part).obstacles:
        if obstacle.remedy and not obstacle.remedy[0].id_data.library:
            setattr(*obstacle.remedy)


def face_of(character: Character) -> Face:
    return _Plan(character.root).face


def face_in_world(part: bpy.types.Object) -> Face:
    """As the character stands now, and facing as its shoulders do."""
    plan = _Plan(part)
    root, head, face = plan.character.root, plan.head, plan.face
    shoulders = head and (plan.character.bone(plan.mapping.neck) or head).parent
    place, stance = (
        root.matrix_world @ bone.matrix @ bone.bone.matrix_local.inverted() if bone else character_space(root)
        for bone in (head, shoulders or head)
    )
    _, up, forward = ((stance.to_3x3() @ axis).normalized() for axis in face.axes.col)
    axes = Matrix((up.cross(forward), up, forward)).transposed()
    return Face(axes, np.array(place @ Vector(face.centre)), face.spacing * abs(place.median_scale))


class _Plan:
    """A mapping's names, looked up on the character."""

    def __init__(self, part: bpy.types.Object) -> None:
        self.character = Character(find_root(part))
        self.survey = survey = Survey(self.character)
        self.mapping = mapping = mapping_of(self.character)
        self.obstacles: list[Obstacle] = []
        self.head, neck, *eye_bones = (self._bone(getattr(mapping, role)) for role in ROLES)
        head_object, *eyeballs = (self._object(getattr(mapping, role)) for role in OBJECT_ROLES)
        eyes = [bone or ball for bone, ball in zip(eye_bones, eyeballs, strict=True) if bone or ball]
        self.face = find_face(survey, self.head, eyes, features_of(survey, mapping.links))
        self.bones, self.values, self.objects = (
            BoneDrives(self.face.axes),
            ValueDrives(),
            ObjectDrives(survey, self.face),
        )

        self.neck_turns = bool(self.head and self.bones.add_head(self.head, neck, mapping.neck_share))
        self.neck_held = bool(self.head and neck and mapping.neck_share and not self.neck_turns)
        self.eyes = eyes if mapping.use_eye_bones else []
        self.bones.add_eyes([eye for eye in self.eyes if is_bone(eye)], self.head)
        self.objects.add_eyes([eye for eye in self.eyes if not is_bone(eye)], self.bones, self.head)
        self.head_object = None if self.head else head_object
        if self.head_object:
            self.objects.add_head(self.head_object)

        used = [(number, link) for number, link in enumerate(mapping.links) if link.enabled and link.target]
        used = [(number, link) for number, link in used if not (self.eyes and link.source in LOOK_SHAPES)]
        self.broken = frozenset(number for number, link in used if not self._add(link))
        self.links = [link for number, link in used if number not in self.broken]
        self.weights = self.values.weights()
        self.obstacles += [*find_obstacles(self.character, self.weights, self.bones), *self.objects.obstacles()]

    def binding(self, follow_position: bool) -> Binding:
        root = self.character.root
        # The polar decomposition: a rotation, which may be a reflection too, after a stretch.
        after, scales, before = np.linalg.svd(np.array(to_world(root, self.head) @ self.face.axes))
        if follow_position:
            self.objects.add_position(after @ before)
        uneven = 0 < scales[2] < 0.999 * scales[0]
        report = self.report()
        return Binding(
            root.name,
            Owner("objects", root.session_uid),
            report,
            report.shapes.intersection(FACE_SHAPES),
            tuple(bone.name for bone in self.bones.turns | self.bones.moves | self.bones.scales),
            (*value_drives(self.weights), *self.bones.drives(), *self.objects.drives()),
            mirrored=bool(np.linalg.det(after @ before) < 0),
            stretch=before.T * scales @ before if uneven else None,
            sources=frozenset(link.source for link in self.links),
        )

    def seal(self) -> LipSeal | None:
        """Apart from `binding`, since a panel's report cannot wait for the lips to be found."""
        if not self.mapping.seal_lips:
            return None
        lips = measure_lips(self.survey, self.face.axes, self.values, self.bones)
        return LipSeal(lips or assumed_lips({link.source for link in self.links}))

    def report(self) -> BindingReport:
        """It counts only what really moves."""
        survey = self.survey
        moving = {link: survey.moves(link) for link in self.links}
        turning = {bone: survey.bone_moves(bone.name) for bone in (self.head, *self.eyes) if bone and is_bone(bone)}
        idle = [link.target for link in moving if not moving[link]] + [
            bone.name for bone in turning if not turning[bone]
        ]
        obstacles = self.obstacles + [Obstacle("Nothing on the character moves with {}", name) for name in idle]
        links = [link for link in moving if moving[link]]
        shapes = shapes_shown_by(links) | (
            set(LOOK_SHAPES) if any(turning.get(eye, True) for eye in self.eyes) else set()
        )
        made, lacking = movements(shapes)
        turns = bool(turning.get(self.head) or self.head_object or any(link.source in NAMES[ANGLES] for link in links))
        parts = {"head": turns, "gaze": not shapes.isdisjoint(LOOK_SHAPES)}
        matched = [name for name, found in (parts | {"neck": turns and self.neck_turns}).items() if found]
        return BindingReport(
            self.mapping.origin,
            (*matched, *made),
            (*(name for name, found in parts.items() if not found), *lacking),
            shapes,
            sentences(obstacles),
            any(obstacle.remedy for obstacle in obstacles),
            self.broken,
            self.neck_held,
        )

    def _bone(self, name: str) -> Bone | None:
        bone = self.character.bone(name)
        return bone if name and self._usable([bone] if bone else [], name) else None

    def _object(self, name: str) -> bpy.types.Object | None:
        part = self.character.part(name)
        return part if name and self._usable([part] if part else [], name) else None

    def _usable(self, holders: list[bpy.types.bpy_struct], name: str) -> bool:
        if not holders:
            self.obstacles.append(Obstacle("Missing from the character: {}", name))
        linked = [holder.id_data for holder in holders if not is_addressable(holder.id_data)]
        for block in linked:
            owner = block.user if isinstance(block, bpy.types.Key) else block
            self.obstacles.append(
                Obstacle("Linked data needs a library override: {}. Press Make Overrides", owner.name)
            )
        return len(linked) < len(holders)

    def _add(self, link: Link) -> bool:
        if link.source not in SOURCE_INDEX:
            self.obstacles.append(Obstacle("No channel is called {}", link.source))
            return False
        if link.kind in BONE_KINDS:
            if bone := self._bone(link.bone):
                self.bones.add_link(bone, link)
            return bone is not None
        values = self.character.values(link)
        for value in values:
            if is_addressable(value.holder.id_data):
                self.values.add_link(value, link)
        return self._usable([value.holder for value in values], link.name)
