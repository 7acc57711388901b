"""Where a character's face is and which way it looks, read from its rest pose."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...support.arrays import Floats
from ..bones import Bone, is_bone, looking_at
from ..mapping.bone_names import face_part
from ..mapping.model import BONE_KINDS, Link
from ..mapping.sources import PLACES, SIDED_PAIRS
from ..mapping.spelling import other_side, words
from ..rest_pose import character_space
from .skin import box_of
from .survey import Movement, Survey, combined, remembered

AXES = [sign * axis for axis in Matrix.Identity(3) for sign in (1, -1)]
UPRIGHT = 0.35  # the weight of the armature's Z and the world's against the spine, which is level in an animal
# These are in distances between the eyes.
PLAINLY = 0.25  # a face that is so far behind the head's middle has its sides misnamed
HEAD_SIZE = 3.0  # the mean of a head's width, height and depth
HEAD_REACH = 4.0  # from the eyes, within which a head lies
FACE_REACH = 6.0  # from the eyes, which takes in a horse's mouth and a toon's
ASIDE = 0.06  # what is nearer to the middle of the face has no side

Features = dict[str, Movement]  # what each source moves
Eye: TypeAlias = Bone | bpy.types.Object


class Face(NamedTuple):
    """In the character's space."""

    axes: Matrix  # its left, up and forward, as columns. They are the take's X, Y and Z
    centre: Floats  # between the eyes, as nearly as can be told
    spacing: float  # the distance between them

    def place(self, points: Floats | Vector) -> Floats:
        """(..., 3) how far left, up and forward of the centre, in distances between the eyes."""
        placed: Floats = (np.array(points) - self.centre) @ np.array(self.axes) / self.spacing
        return placed


def features_of(survey: Survey, links: Iterable[Link]) -> Features:
    """Only keys and properties count, since the axes of links to bones depend on the face that is found."""
    by_source = defaultdict(list)
    for link in links:
        if link.enabled and link.kind not in BONE_KINDS and link.source in PLACES:
            by_source[link.source].append(survey.movement(link))
    return {source: movement for source, each in by_source.items() if (movement := combined(each))}


def eye_centre(survey: Survey, eye: Eye) -> Floats:
    if is_bone(eye):
        return _mean([each.bone.head_local for each in looking_at(eye) or [eye]])
    return _mean(list(survey.whole_box(eye)))


def _mean(points: Sequence[Floats | Vector]) -> Floats:
    return np.array(np.mean(points, axis=0))


def find_face(survey: Survey, head: Bone | None, eyes: Sequence[Eye], features: Features) -> Face:
    """`eyes` has the left one first, as far as is known."""
    centres = [eye_centre(survey, eye) for eye in eyes]
    pairs = [centres] if len(centres) == 2 else []
    pairs += [[features[side].centre for side in pair] for pair in SIDED_PAIRS if features.keys() >= set(pair)]
    pairs += (bone_pairs := _bone_pairs(survey, head.name if head else ""))
    guess = _guessed_spacing(survey, head, features)
    # Two keys that move the same skin, or all of it, say nothing of sides.
    spans = (float(np.linalg.norm(left - right)) for left, right in pairs)
    longest = max(spans, default=0)
    pairs = [pair for pair in pairs if np.linalg.norm(pair[0] - pair[1]) > max(0.3 * longest, 0.01 * guess)]
    spacing = float(np.linalg.norm(pairs[0][0] - pairs[0][1])) if pairs else guess

    skins = [found.centre for eye in eyes if is_bone(eye) and (found := survey.bone_skins().get(eye.name))]
    marks = [*(skins or centres), *(each.centre for each in features.values()), *map(_mean, bone_pairs)]
    middle = _middle_of_head(survey, head, features, marks, spacing)
    # Every animal has its mouth at the front of its head, and its eyes before the joint but perhaps not the middle.
    mouth = region_centre(features, "mouth")
    behind = np.array(head.bone.head_local) if head and mouth is None else middle
    ahead = Vector(((_mean(marks) if mouth is None else mouth) - behind) / spacing) if marks else Vector()
    axes = _axes(survey, head, _sides(survey, pairs, len(centres) == 2), ahead, _rise(features))
    if (head or mouth is not None) and ahead.dot(axes.col[2]) < -PLAINLY:
        axes @= Matrix.Diagonal((-1, 1, -1))

    if pairs:
        return Face(axes, _mean(pairs[0]), spacing)
    centre, left = (
        _mean(marks) if marks else _guessed_centre(survey, head, axes, spacing),
        np.array(axes)[:, 0],
    )
    return Face(axes, centre - left * ((centre - middle) @ left), spacing)


@remembered
def _bone_pairs(survey: Survey, head: str) -> list[list[Floats]]:
    """The middles of the left and the right lids, brows and corners of the mouth, where those are bones."""
    bones, skins, pairs = survey.character.bones, survey.bone_skins(), []
    names = sorted(survey.following_bones(head)) if head else bones.keys()
    places = {
        name: skins[name].centre if name in skins else bones[name].bone.head_local
        for name in names
        if name in skins or not skins
    }
    for part in ("lid", "brow", "corner"):
        sides = [
            [places[name] for name in places if face_part(name) == part and side in words(name)]
            for side in ("left", "right")
        ]
        pairs += [list(map(_mean, sides))] if all(sides) else []
    return pairs


def _axes(survey: Survey, head: Bone | None, sides: Iterator[Vector], ahead: Vector, rise: Vector) -> Matrix:
    from_world = to_world(survey.character.root, head).inverted_safe()
    spine = Vector()
    if head:
        spine = (head.bone.head_local - (head.parent_recursive or [head])[-1].bone.head_local).normalized()
        spine = spine if spine.length else UPRIGHT * head.bone.matrix_local.col[1].xyz
    upward = spine + rise + UPRIGHT * (1.01 * (from_world @ Vector((0, 0, 1))).normalized() + Vector((0, 0, 1)))

    left = next((side.normalized() for side in sides if side.length > 1e-6), None)
    if left is None:
        up = max(AXES, key=upward.dot)
        front = max((axis for axis in AXES if not axis.dot(up)), key=ahead.dot)
        guesses = (Vector((1, 0, 0)), (from_world @ Vector((1, 0, 0))).normalized(), Vector((0, 1, 0)))
        left = next(guess for guess in guesses if guess.cross(up).length > 0.5)
        left = up.cross(front) if ahead.dot(front) > PLAINLY else left
    else:
        across = [axis for axis in AXES if abs(axis.dot(left)) < 0.7]
        looking = ahead.normalized() if head and not rise.length else Vector()
        up = max(across, key=lambda axis: upward.dot(axis) - (left.cross(axis).dot(looking) < -0.2))
        if abs(up.dot(left)) > 0.1 and spine.cross(left).length > 0.5:  # it stands aslant in its armature
            up = spine
    forward = left.cross(up).normalized()
    return Matrix((up.cross(forward).normalized(), forward.cross(up.cross(forward)).normalized(), forward)).transposed()


def to_world(root: bpy.types.Object, head: Bone | None) -> Matrix:
    """From the rest pose's directions. An importer may leave the body standing quite otherwise than it rests."""
    if root.type != "ARMATURE":
        return character_space(root).to_3x3()
    body = head.parent.parent if head and head.parent else None
    stance = (body.matrix @ body.bone.matrix_local.inverted()).to_quaternion().to_matrix() if body else None
    return root.matrix_world.to_3x3() @ stance if stance else root.matrix_world.to_3x3()


def _sides(survey: Survey, pairs: list[list[Floats]], has_eyes: bool) -> Iterator[Vector]:
    """Vectors from what is named its right to what is named its left, the best evidence first."""
    lines = [Vector(left - right) for left, right in pairs]
    yield from lines[:has_eyes]
    joints = {words(bone.name): bone.bone.head_local for bone in survey.character.bones.values()}
    twins = (name for name in joints if "left" in name and other_side(name) in joints)
    yield _snapped(sum(((joints[name] - joints[other_side(name)]).normalized() for name in twins), Vector()))
    signs = [1 if line.dot(lines[0]) > 0 else -1 for line in lines]  # some pairs may be named the wrong way round
    line = sum((sign * line for sign, line in zip(signs, lines, strict=True)), Vector())
    yield _snapped(line if sum(signs) >= 0 else -line)


def _snapped(direction: Vector) -> Vector:
    """No body or face is quite symmetrical."""
    axis = max(AXES, key=direction.dot)
    return axis if direction.normalized().dot(axis) > 0.98 else direction


def region_centre(features: Features, *regions: str) -> Floats | None:
    """The median, which a key that is falsely named does not pull aside."""
    centres = [movement.centre for source, movement in features.items() if PLACES[source] in regions]
    return np.median(centres, axis=0) if centres else None


def _rise(features: Features) -> Vector:
    """The direction from the mouth to the eyes, if both are known."""
    eyes, mouth = region_centre(features, "eyes", "brows"), region_centre(features, "mouth")
    return Vector() if eyes is None or mouth is None else Vector(eyes - mouth).normalized()


def _face_meshes(survey: Survey, features: Features) -> list[bpy.types.Object]:
    names, meshes = {movement.peak[0] for movement in features.values()}, survey.character.meshes
    return [part for part in meshes if part.name in names] or meshes


def _middle_of_head(
    survey: Survey, head: Bone | None, features: Features, marks: list[Floats], spacing: float
) -> Floats:
    """The head's joint or the middle of the mesh around the face, or halfway between them."""
    middles = [np.array(head.bone.head_local)] if head else []
    points = np.vstack(
        [np.zeros((0, 3), np.float32), *(survey.skin(part).points for part in _face_meshes(survey, features))]
    )
    if marks:
        offsets = points - _mean(marks)
        points = points[np.einsum("ij,ij->i", offsets, offsets) < (HEAD_REACH * spacing) ** 2]
    if len(points) > 3 and (marks or not head):
        middles.append(box_of(points).mean(axis=0))
    return _mean(middles or marks or [np.zeros(3)])


def _guessed_spacing(survey: Survey, head: Bone | None, features: Features) -> float:
    """For a face with no pair of anything."""
    eyes, mouth = region_centre(features, "eyes"), region_centre(features, "mouth")
    if eyes is not None and mouth is not None and (distance := float(np.linalg.norm(eyes - mouth))):
        return distance
    corners = [survey.box(part) for part in _face_meshes(survey, features)]
    box = _head_box(survey, head.name) if head else box_of(np.vstack([*corners, np.zeros((0, 3))]))
    return float(np.ptp(box, axis=0).mean() / HEAD_SIZE) or (head.bone.length / HEAD_SIZE if head else 1.0)


@remembered
def _head_box(survey: Survey, head: str) -> Floats:
    points, shares = survey.carried(survey.following_bones(head))
    return box_of(points[shares > 0.5])


def _guessed_centre(survey: Survey, head: Bone | None, axes: Matrix, spacing: float) -> Floats:
    if head is None:
        return _middle_of_head(survey, None, {}, [], spacing)
    box = _head_box(survey, head.name)
    middle: Floats = box.mean(axis=0) if box.any() else np.array(head.bone.head_local + spacing * axes.col[1])
    return np.array(middle + spacing * np.array(axes.col[2]))
