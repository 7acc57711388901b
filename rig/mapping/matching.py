"""Making a character's mapping. What its file states comes first; then names propose, and geometry decides."""

from collections import Counter
from functools import partial

import numpy as np

from ...takes.channels import INDEX
from ...takes.lips import GAP
from ...takes.units import LOOK_SHAPES
from ...takes.visemes import VISEMES, VOWELS
from ..anatomy.facing import FACE_REACH, HEAD_SIZE, Eye, Face, eye_centre, features_of, find_face, region_centre
from ..anatomy.loose_parts import find_eyeballs, find_head_object
from ..anatomy.skeleton import find_skeleton
from ..anatomy.survey import Survey, remembered
from ..bones import Bone, is_bone, is_free, limb
from ..character import Character
from .bone_links import face_bone_links, jaw_links
from .expressions import Mirror
from .model import BONE_KINDS, OBJECT_ROLES, ROLES, Link, Mapping
from .named_values import FoundLinks, Matcher, value_links
from .poses import action_links
from .sides import on_true_sides
from .sources import FACE_SHAPES, PLACES, shapes_shown_by
from .speech import ENOUGH_VOWELS, with_sounds, with_stand_ins
from .vrm import eye_links, tables_of

# These are in distances between the eyes.
SKIN_ONLY = 0.08  # a jaw key that moves the chin less leaves the rest to its bone
SAME_PLACE = 0.25

PARTING = 1.5  # millimetres: vowels already show what a shape that does more to the lips' gap would


def match(character: Character) -> Mapping:
    return _match(Survey(character))


@remembered
def _match(survey: Survey) -> Mapping:
    return _Matching(survey).mapping()


class _Matching:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.tables = survey, tables_of(survey.character)
        proposed = value_links(survey, self.tables, with_sounds, survey.moves)
        # Keys and properties of which none moves anything are there to carry curves to another program.
        self.carries_curves = not proposed
        self.features = features_of(survey, proposed)
        self.skeleton = find_skeleton(survey, self.features, self.tables.bones)
        self.eyes: list[Eye] = [eye for eye in (self.skeleton.left_eye, self.skeleton.right_eye) if eye]
        self.eyes = self.eyes or find_eyeballs(survey, self.features)
        self.face: Face = find_face(survey, self.skeleton.head, self.eyes, self.features)
        if len(self.eyes) == 2:
            self.eyes.sort(key=lambda eye: -self.face.place(eye_centre(survey, eye))[0])

    def mapping(self) -> Mapping:
        survey, skeleton = self.survey, self.skeleton
        found, jaw = self._with_mouth()
        found = on_true_sides(survey, self.face, found)
        links, family = face_bone_links(survey, self.face, skeleton, self._lacking(found, jaw), jaw)
        found |= dict.fromkeys(links, family)

        pair = self.eyes if len(self.eyes) == 2 else [skeleton.left_eye, skeleton.right_eye]
        are_bones, looks = (
            all(is_bone(eye) for eye in self.eyes),
            [link for link in found if link.source in LOOK_SHAPES],
        )
        sound = len(self.eyes) == 2 and (not are_bones or all(map(is_free, self.eyes)))
        turned = sound or not looks
        if self.tables.eye_ranges and not self.tables.eyes_are_bones and looks:
            turned = False
        elif self.tables.eye_ranges and sound and are_bones:
            found = {link: family for link, family in found.items() if link not in looks}
            found |= dict.fromkeys(eye_links(self.tables, *(eye.name for eye in self.eyes)), "VRM")
            turned = False

        head = None if survey.character.bones else find_head_object(survey, self.features, self.eyes, self.face)
        bones = (skeleton.head, skeleton.neck, *(pair if are_bones else (None, None)))
        objects = (head, *((None, None) if are_bones else pair))
        counts = Counter(family for family in found.values() if family)
        return Mapping(
            **{role: each.name for role, each in zip(ROLES + OBJECT_ROLES, bones + objects, strict=True) if each},
            use_eye_bones=turned,
            origin=", ".join(name for name, _ in counts.most_common()),
            links=tuple(sorted(found, key=_order)),
        )

    def _named(self, matcher: Matcher) -> FoundLinks:
        """Keys and properties, and then actions for the shapes that those lack."""
        survey = self.survey
        found = value_links(survey, self.tables, matcher, self._is_in_place)
        covered = shapes_shown_by(found)
        posed = action_links(survey, Mirror(survey, self.face), self.face.spacing, matcher, self._is_on_face)
        found |= {link: family for link, family in posed.items() if covered.isdisjoint(shapes_shown_by([link]))}
        return found or (value_links(survey, self.tables, matcher, lambda _: True) if self.carries_curves else {})

    def _is_in_place(self, link: Link) -> bool:
        """Whether it moves the part of the face that its name says."""
        if (movement := self.survey.movement(link)) is None:
            return self.survey.moves(link)
        place, head = self.face.place(movement.centre), self.skeleton.head
        shares = self.survey.carriers(movement)
        on_head = (self.survey.following_bones(bone.name) for bone in (head, self.skeleton.neck) if bone)
        if head and shares and np.linalg.norm(place) > HEAD_SIZE and all(map(shares.keys().isdisjoint, on_head)):
            return False
        eyes, mouth = region_centre(self.features, "eyes"), region_centre(self.features, "mouth")
        if eyes is None or mouth is None:
            return True
        own, other = (
            self.face.place(each) for each in ((mouth, eyes) if PLACES[link.source] == "mouth" else (eyes, mouth))
        )
        from_own, from_other = (float(np.linalg.norm((place - each)[1:])) for each in (own, other))
        misplaced = (
            from_other < SAME_PLACE and from_own > 2 * SAME_PLACE and not link.source.startswith(("cheek", "nose"))
        )
        return bool(np.linalg.norm(place - own) < FACE_REACH or shares) and not misplaced

    def _is_on_face(self, target: Link) -> bool:
        """An action that is named Smile may also wave and nod."""
        survey, head = self.survey, self.skeleton.head
        if target.kind in BONE_KINDS and head and head.name in survey.following_bones(target.bone):
            return False
        if (movement := survey.movement(target)) is None:
            return survey.moves(target) and (
                target.kind not in BONE_KINDS or not head or target.bone in survey.following_bones(head.name)
            )
        if target.kind in BONE_KINDS and head and not movement.peak[0]:
            return not survey.following_bones(head.name).isdisjoint(survey.following_bones(target.bone))
        return bool(np.linalg.norm(self.face.place(movement.centre)) < FACE_REACH)

    def _with_mouth(self) -> tuple[FoundLinks, Bone | None]:
        """And the jaw bone, if it alone opens the mouth. A jaw key is best, then a set of vowels, then that bone."""
        jaw, found = self._jaw(), self._named(with_sounds)
        has_key = any(link.source == "jawOpen" for link in found)
        vowels = {link.target for link in found if link.source in VOWELS}
        if has_key or (jaw and len(vowels) < ENOUGH_VOWELS):
            found = self._named(partial(with_stand_ins, jaw_is_bone=not has_key))
        openers = [link for link in found if link.source in ("jawOpen", "viseme_aa")]
        if jaw is None or (openers and not (is_free(jaw) and self._leave_chin(openers, jaw))):
            return found, None
        for shape, link in jaw_links(jaw, self.face).items():
            if self._leave_chin([each for each in found if each.source == shape], jaw):
                found[link] = ""
        return found, None if openers else jaw

    def _jaw(self) -> Bone | None:
        """Unity, and so many a VRM, takes a lock of hair for the jaw."""
        jaw = self.skeleton.jaw
        if jaw is None or len(self.eyes) < 2 or (movement := self.survey.bone_movement(jaw.name)) is None:
            return jaw
        left, up, _ = self.face.place(movement.centre)
        return jaw if abs(left) < SAME_PLACE and up < -SAME_PLACE else None

    def _leave_chin(self, links: list[Link], jaw: Bone) -> bool:
        """Whether these only shape the skin, as Character Creator's keys do, so that the bone must turn as well."""
        survey, on_jaw = self.survey, {each.name for each in limb(jaw)}
        if any(link.kind != "shape_key" for link in links):
            return False
        moves = []
        for part in survey.character.meshes if links else ():
            if (shares := survey.shares(part).total(on_jaw)).max(initial=0) > 0.5:
                keys = (value.holder for link in links for value in survey.character.values(link))
                offsets = [survey.offsets(part, key) for key in keys if key.id_data == part.data.shape_keys]
                chin = sum(offsets, np.zeros((len(shares), 3)))[shares > 0.9 * shares.max()]
                moves.append(np.quantile(np.linalg.norm(chin, axis=1), 0.6))
        # A drawn face speaks its vowels with a still chin, and then its teeth move with those.
        if links and links[0].source in VISEMES and (len(moves) < 2 or min(moves)):
            return False
        return not links or max(moves, default=np.inf) < SKIN_ONLY * self.face.spacing

    def _lacking(self, found: FoundLinks, jaw: Bone | None) -> set[str]:
        """The shapes that are left to the face's bones."""
        lacking = set(FACE_SHAPES) - shapes_shown_by(found)
        if any(link.source == "viseme_aa" for link in found):
            return {shape for shape in lacking if abs(GAP[INDEX[shape]]) < PARTING and not shape.startswith("jaw")}
        # Lips can undo only a jaw whose reach is known.
        return lacking | {"jawOpen"} if jaw else lacking if "jawOpen" in lacking else lacking - {"mouthClose"}


def _order(link: Link) -> tuple[bool, bool, str]:
    """What the tracker moves comes first."""
    return link.source not in (*FACE_SHAPES, *VISEMES, "jaw_drop"), link.source not in LOOK_SHAPES, link.source
