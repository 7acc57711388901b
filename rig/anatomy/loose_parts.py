"""Finding a head and eyeballs that are objects, and not bones."""

from itertools import combinations

import numpy as np

from ...support.arrays import Floats
from ..character import Part, lineage
from ..mapping.bone_names import has_role, is_eyeball
from ..mapping.spelling import words
from .facing import HEAD_REACH, Face, Features
from .skin import triangles_of
from .survey import Survey, remembered

# These are in distances between the eyes.
NECK_JOINT = np.array([0, -1.0, -1.2])  # left, up and forward of the eyes
NEAR_NECK = 2.0  # an origin that is no further from that joint was put there to turn about

BUST = 0.3  # the least share of its surface that is head; a whole figure has about a tenth
ALIKE = 0.15  # how much two eyeballs' sizes may differ
FLAT = 0.3  # an eyeball that is thinner, for its width, is a disc


def find_eyeballs(survey: Survey, features: Features) -> list[Part]:
    """Two like objects, with what is named left first; or none. Each is the highest that holds only its own eye."""
    lids = [features[name].centre for name in ("eyeBlinkLeft", "eyeBlinkRight") if name in features]
    looks = {movement.peak[0] for source, movement in features.items() if source.startswith("eyeLook")}
    balls = [part for part in survey.character.meshes if _may_be_eyeball(survey, part, lids)]
    for pair in sorted(combinations(balls[:20], 2), key=lambda pair: -_size(survey, pair[0])):
        if _are_pair(survey, *pair):
            if not looks.isdisjoint(part.name for part in pair):  # their own keys turn them
                return []
            eyes = [_holder(survey, part) for part in pair]
            return sorted(eyes, key=lambda eye: ("left" not in words(eye.name), "right" in words(eye.name)))
    return []


def _may_be_eyeball(survey: Survey, part: Part, lids: list[Floats]) -> bool:
    box, size = survey.box(part), _size(survey, part)
    centre = box.mean(axis=0)
    named = is_eyeball(part.name) or bool(part.parent and is_eyeball(part.parent.name))
    if not size or not (named or any(np.linalg.norm(lid - centre) < size for lid in lids)):
        return False
    if np.ptp(box, axis=0).min() > (FLAT if named else 0.8) * size:
        return True
    return named and 0.2 * size < float(np.linalg.norm(survey.origin(part) - centre)) < 2 * size  # a disc that swings


def _are_pair(survey: Survey, first: Part, second: Part) -> bool:
    sizes = _size(survey, first), _size(survey, second)
    distance = np.linalg.norm(survey.box(first).mean(axis=0) - survey.box(second).mean(axis=0))
    return bool(abs(sizes[0] - sizes[1]) < ALIKE * max(sizes) and 0.7 < distance / max(sizes) < 12)


def _holder(survey: Survey, eye: Part) -> Part:
    box = survey.box(eye)
    while (above := eye.parent) and above != survey.character.root and above.type != "ARMATURE" and not eye.constraints:
        if not all(_lies_in(survey, part, box) for part in survey.character.meshes_of(above)):
            break
        eye = above
    return eye


def find_head_object(survey: Survey, features: Features, eyes: list[Part], face: Face) -> Part | None:
    """The highest object that holds the face and no body."""
    character = survey.character
    keyed = {movement.peak[0] for movement in features.values()}
    named = [
        part for part in character.meshes if any(has_role(each.name, "head") for each in (part, part.parent) if each)
    ]
    around = [part for part in character.meshes if eyes and _holds(survey.box(part), face.centre, face.spacing)]
    faces = [part for part in character.meshes if part.name in keyed] or named or around
    head = max(faces, key=lambda part: _size(survey, part), default=None)
    if head is None or _share_of_head(survey, head, tuple(face.centre), face.spacing) < BUST:
        return None
    parts = {part for top in (head, *riders(survey, head)) for part in character.meshes_of(top)}
    while head != character.root and head.parent and parts.issuperset(character.meshes_of(head.parent)):
        head = head.parent
    return head


@remembered
def _share_of_head(survey: Survey, part: Part, centre: tuple[float, ...], spacing: float) -> float:
    """Of the surface of the object and of those that hang from it."""
    near = whole = 0.0
    for mesh in survey.character.meshes_of(part):
        first, second, third = survey.skin(mesh).points[triangles_of(mesh).T]
        areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
        near += areas[np.linalg.norm(first - centre, axis=1) < HEAD_REACH * spacing].sum()
        whole += areas.sum()
    return near / whole if whole else 0.0


def riders(survey: Survey, part: Part) -> list[Part]:
    """The objects that lie in or on it without hanging from it, and so must be turned with it."""
    character = survey.character
    own = character.meshes_of(part)
    box = survey.whole_box(part)
    inside = [mesh for mesh in character.meshes if mesh not in own and _lies_in(survey, mesh, box)]
    inside = [mesh for mesh in inside if mesh not in lineage(part) and not _is_held(mesh)]
    return [mesh for mesh in inside if set(inside).isdisjoint(lineage(mesh)[1:])]


def _is_held(part: Part) -> bool:
    return any(each.type in ("CHILD_OF", "COPY_TRANSFORMS") for each in part.constraints)


def eye_pivot(survey: Survey, eye: Part) -> Floats:
    """Its origin, unless that was left far away. A disc's lies behind it."""
    box, own = survey.whole_box(eye), survey.origin(eye)
    sizes = np.ptp(box, axis=0)
    reach = sizes.max() * (0.5 if sizes.min() > FLAT * sizes.max() else 2)
    return own if np.linalg.norm(own - box.mean(axis=0)) < reach else box.mean(axis=0)


def head_pivot(survey: Survey, head: Part, face: Face) -> Floats:
    own = survey.origin(head)
    joint: Floats = face.centre + face.spacing * np.array(face.axes) @ NECK_JOINT
    return own if np.linalg.norm(own - joint) < NEAR_NECK * face.spacing else joint


def _size(survey: Survey, part: Part) -> float:
    return float(np.ptp(survey.box(part), axis=0).max())


def _holds(box: Floats, point: Floats, margin: float) -> bool:
    return bool(((box[0] - margin <= point) & (point <= box[1] + margin)).all())


def _lies_in(survey: Survey, part: Part, box: Floats) -> bool:
    """Hair, a hat and a cornea reach somewhat beyond."""
    size = float(np.ptp(box, axis=0).max())
    return 0 < _size(survey, part) < 2 * size and _holds(box, survey.box(part).mean(axis=0), 0.1 * size)
