"""Links for a face that is made of bones. Each moves its skin as that part of the reference head moves.

Places and movements are left, up and forward of the point between the eyes, in distances between them.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ...support.arrays import Floats
from ...support.assets import FACE_MOVEMENTS
from ...takes.channels import CHANNELS, INDEX
from ...takes.lips import GAP
from ..anatomy.face_bones import FaceBone, find_face_bones
from ..anatomy.facing import Face
from ..anatomy.skeleton import Skeleton
from ..anatomy.survey import Survey
from ..bones import Bone, can_slide, limb
from .families import Family
from .lids import blink_links
from .model import CHARACTER_AXES, Link, rounded
from .sources import DIRECTED_PAIRS, FACE_SHAPES

JAW_DEGREES = 15.0  # for a full jaw_drop
JAW_SIDEWAYS, JAW_FORWARD = 4.5, 0.1  # degrees, and distances between the eyes, for those shapes at full
ORIGIN = "Face bones"
LEAST, LEAST_SHARE = 0.012, 0.2  # a bone that a shape would move less, or by less of the most, is left out of it
DAMPING = 0.03  # keeps bones that carry little skin, or the same, from going far to move it
BACKWARD = 0.4  # of a movement into the head, or teeth would come through skin that cannot slide over them
SHORTEST_LEVER = 0.15  # a bone that is nearer to its skin is not turned the further for it
_JAW_SHAPES = ("jawOpen", "jawLeft", "jawRight", "jawForward")
_ROWS = ("brow", "upper_lid", "lower_lid", "upper_lip", "lower_lip", "corner")  # in which only the side tells the place


@cache
def _reference() -> tuple[list[str], dict[str, Floats]]:
    """The shapes, and each part's (points, 1 + shapes, 3) places and movements."""
    with np.load(FACE_MOVEMENTS) as file:
        return file["shapes"].tolist(), {name: file[name].astype(float) for name in file if name != "shapes"}


def jaw_links(jaw: Bone, face: Face) -> dict[str, Link]:
    """By the shape that each shows."""
    links = {
        "jawOpen": Link("jaw_drop", "rotation", bone=jaw.name, gain=JAW_DEGREES),
        "jawLeft": Link("jawLeft", "rotation", bone=jaw.name, axis="up", gain=JAW_SIDEWAYS),
        "jawRight": Link("jawRight", "rotation", bone=jaw.name, axis="up", gain=-JAW_SIDEWAYS),
    }
    if can_slide(jaw):
        links["jawForward"] = Link(
            "jawForward", "location", bone=jaw.name, axis="forward", gain=rounded(JAW_FORWARD * face.spacing)
        )
    return links


def face_bone_links(
    survey: Survey, face: Face, skeleton: Skeleton, wanted: set[str], jaw: Bone | None
) -> tuple[list[Link], str]:
    """For the `wanted` shapes, and the name of the family. `jaw` is the bone that opens the mouth, if one does."""
    found, family = find_face_bones(survey, face, skeleton) if wanted else ([], None)
    if not found:
        return [], ""
    shapes, targets = _reference()[0], _reference_movements(found)
    _open_with_jaw(survey, face, found, targets, jaw, is_control_rig=family is not None)
    carried = _followed(found, family) if family else survey.overlaps([each.limb for each in found])
    normal = carried.T @ carried + DAMPING * np.eye(len(found)) * (family is None)
    moves = np.linalg.solve(normal, carried.T @ targets.reshape(len(found), -1)).reshape(targets.shape)
    links: list[Link] = []
    for shape in (shape for shape in FACE_SHAPES if shape in wanted):
        if CHANNELS[INDEX[shape]].blink:
            links += blink_links(shape, found, face)
            continue
        sizes = np.linalg.norm(targets[:, shapes.index(shape)], axis=1)
        if _has_its_part(shape, found, sizes):
            for each, size, move in zip(found, sizes, moves[:, shapes.index(shape)], strict=True):
                links += _links(shape, each, move, face) if size > max(LEAST, LEAST_SHARE * sizes.max()) else []
    return links, family.name if family else ORIGIN


def _has_its_part(shape: str, found: list[FaceBone], sizes: Floats) -> bool:
    """A cheek rises a little in a squint, but does not make one."""
    region = CHANNELS[INDEX[shape]].region
    needed = {"eye": ("upper_lid", "lower_lid"), "brow": ("brow",), "cheek": ("cheek",), "nose": ("sneer", "upper_lip")}
    parts = next(
        (parts for stem, parts in needed.items() if shape.startswith(stem)), ("upper_lip", "lower_lip", "corner")
    )
    least = LEAST if region != "mouth" or shape.startswith("mouthPress") else 2 * LEAST
    return any(each.part in parts and size > least for each, size in zip(found, sizes, strict=True))


def _reference_movements(found: list[FaceBone]) -> Floats:
    """(bones, shapes, 3) those of the nearest place on each one's part, for a mouth of this width and height."""
    shapes, parts = _reference()
    corners = [abs(each.anchor) for each in found if each.part == "corner" and each.side]
    width, drop, _ = (np.mean(corners, axis=0) / abs(parts["corner"][0, 0])).clip(0.3, 1.6) if corners else np.ones(3)
    sides = np.array([{"left": 1, "right": -1, "": 0}[CHANNELS[INDEX[shape]].side] for shape in shapes])
    sides *= ~np.isin(shapes, DIRECTED_PAIRS)
    of_eyes = np.array([CHANNELS[INDEX[shape]].region != "mouth" for shape in shapes])
    movements = []
    for each in found:
        is_mouth = each.part in ("upper_lip", "lower_lip", "corner", "chin")
        offsets = parts[each.part][:, 0, :2] * (width if is_mouth else 1, drop) - each.anchor[:2]
        distances = abs(offsets[:, 0]) if each.part in _ROWS else np.linalg.norm(offsets, axis=1)
        nearest = parts[each.part][distances < distances.min() + 0.02, 1:].mean(axis=0)  # both brows, for one between
        # What the skin passes on from one side or region to another is the weights' business.
        own = (sides * each.side >= 0) & (of_eyes if each.part in _ROWS[:3] else ~of_eyes)
        own |= (sides * each.side >= 0) & np.char.startswith(
            shapes, ("noseSneer" if each.part == "brow" else "cheekSquint")
        )
        nearest[:, 2] *= np.where((nearest[:, 2] < 0) & ~np.isin(shapes, _JAW_SHAPES), BACKWARD, 1)
        movements.append(nearest * own[:, None] * (width if is_mouth else 1))
    return np.array(movements)


def _open_with_jaw(
    survey: Survey, face: Face, found: list[FaceBone], targets: Floats, jaw: Bone | None, is_control_rig: bool
) -> None:
    """Where a jaw bone opens the mouth, the others make up only for what it does not carry."""
    if jaw is None:
        return
    shapes, parts = _reference()
    opening, closing = shapes.index("jawOpen"), shapes.index("mouthClose")
    lip = parts["lower_lip"][len(parts["lower_lip"]) // 2]
    lever = next((each.anchor for each in found if each.part == "lower_lip"), lip[0]) - face.place(jaw.bone.head_local)
    swing = np.cross((np.radians(JAW_DEGREES), 0, 0), lever)
    share = targets[:, opening, 1] / lip[1 + opening, 1]
    targets[:, closing] = (
        targets[:, closing, 1:2] / lip[1 + closing, 1] * swing * GAP[INDEX["mouthClose"]] / GAP[INDEX["jawOpen"]]
    )
    on_jaw = {each.name for each in limb(jaw)}
    for row, each in enumerate(found):
        carried = is_control_rig or each.bone.name in on_jaw or each.part not in ("lower_lip", "corner", "chin")
        own = 1 if carried else survey.overlaps([each.limb, on_jaw])[0, 1]
        for column in map(shapes.index, _JAW_SHAPES):
            targets[row, column] = swing * max(share[row] - own, 0) * (column == opening and share[row] - own > 0.15)


def _followed(found: list[FaceBone], family: Family) -> Floats:
    return np.array(
        [
            [float(each is other) or family.controls[each.bone.name].follows.get(other.bone.name, 0) for other in found]
            for each in found
        ]
    )


def _links(shape: str, each: FaceBone, move: Floats, face: Face) -> Iterator[Link]:
    lever = each.anchor - each.joint
    if can_slide(each.bone) and not each.pivots:
        kind, amounts = "location", move * face.spacing
    else:
        kind, amounts = "rotation", np.degrees(np.cross(lever, move) / max(lever @ lever, SHORTEST_LEVER**2))
    for axis, amount in zip(CHARACTER_AXES, amounts, strict=True):
        if abs(amount) > LEAST_SHARE * abs(amounts).max():
            yield Link(shape, kind, bone=each.bone.name, axis=axis, gain=rounded(amount))
