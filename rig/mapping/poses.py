"""Reading poses: the one that a character is in, and those that actions and pose assets hold."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Quaternion

from ...support.arrays import Floats
from ..anatomy.dependencies import BONE_PATH
from ..anatomy.survey import Survey
from ..animation.actions import action_curves
from ..animation.curves import REST
from ..bones import is_mechanism, rotation_property
from ..character import Character
from ..drivers import Value, driver_on, value_at
from ..properties import Property, is_addressable
from .expressions import EXPRESSIONS, Mirror, Pose, links_of
from .model import BONE_KINDS, Link
from .named_values import FoundLinks, Matcher, fitting

# Less is no change: degrees, distances between the eyes, and plain values.
UNCHANGED = {"rotation": 0.05, "location": 1e-3, "scale": 1e-3, "shape_key": 1e-3, "property": 1e-4}
ORIGIN = "Poses"
_AT_REST = {
    "location": (0, 0, 0),
    "scale": (1, 1, 1),
    "rotation_euler": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
}

State = dict[Property, tuple[Link, Any]]  # each control's target, and its value as Blender has it


def state_of(character: Character) -> State:
    """Of all that a user can pose."""
    state = State()
    for bone in (bone for bone in character.bones.values() if not is_mechanism(bone)):
        for kind in BONE_KINDS:
            address = Property.of(bone, rotation_property(bone) if kind == "rotation" else kind)
            state[address] = Link("", kind, bone=bone.name), address.read(bone)[:]
    values = [
        (Value(*each, True), bone) for bone in ("", *character.bones.keys()) for each in character.properties(bone)
    ]
    for part in character.key_names:
        values += [(Value(key, "value", False), "") for key in part.data.shape_keys.key_blocks[1:]]
    for value, bone in values:
        if is_addressable(value.holder.id_data) and not driver_on(value):
            target = Link("", "property" if value.custom else "shape_key", value.label, bone)
            state[value.address] = target, value.address.read(value.holder)
    return state


def pose_between(before: State, after: State, character: Character, spacing: float) -> Pose:
    """A key that was posed on one mesh is taken for all that have it, as teeth and lashes do."""
    pose = Pose()
    for address, (target, value) in after.items():
        if address in before and value != before[address][1]:
            change = _change(character, target, address.name, before[address][1], value)
            pose |= {target: change} if _is_change(target, change, spacing) else {}
    return pose


def unposed(state: State) -> State:
    """The same controls where links start from."""
    return {
        address: (target, _AT_REST[address.name] if target.kind in BONE_KINDS else 0)
        for address, (target, _) in state.items()
    }


def _change(character: Character, target: Link, name: str, before: Any, after: Any) -> Floats:
    """Links add up as rotation vectors, and so it is those that differ."""
    if target.kind == "rotation":
        turns = (_quaternion(name, value, character.bones[target.bone].rotation_mode) for value in (before, after))
        before, after = (np.degrees((turn if turn.w >= 0 else -turn).to_exponential_map()) for turn in turns)
    return np.array(np.subtract(after, before), float, ndmin=1)


def _quaternion(name: str, value: Any, mode: str) -> Quaternion:
    if name == "rotation_euler":
        return Euler(value, mode if len(mode) == 3 else "XYZ").to_quaternion()
    return Quaternion(value[1:], value[0]) if name == "rotation_axis_angle" else Quaternion(value).normalized()


def _is_change(target: Link, change: Floats, spacing: float) -> bool:
    return bool(abs(change).max() > UNCHANGED[target.kind] * (spacing if target.kind == "location" else 1))


def action_links(
    survey: Survey, mirror: Mirror, spacing: float, matcher: Matcher, is_fit: Callable[[Link], bool]
) -> FoundLinks:
    """From the actions, and the markers in them, that are named for shapes. Only the targets that are fit count."""
    named: dict[str, tuple[bpy.types.Action, float | None]] = {}
    for action in (action for action in bpy.data.actions if REST not in action):
        named |= {marker.name: (action, marker.frame) for marker in action.pose_markers} | {action.name: (action, None)}
    poses: dict[str, Pose] = {}

    def pose_of(name: str) -> Pose:
        if name not in poses:
            whole = _held_in(*named[name], survey.character, spacing)
            poses[name] = {target: change for target, change in whole.items() if is_fit(target)}
        return poses[name]

    matches = fitting(tuple(named), matcher, lambda each: bool(pose_of(each.name)))
    names = defaultdict(list)
    for each in matches:
        names[each.shape].append(each.name)
    links = [link for each in matches for link in links_of(pose_of(each.name), each.shape, each.gain)]
    for expression in (each for each in EXPRESSIONS.values() if each.twins):
        sources = (*expression.sources, *expression.twins)
        # One pose for both sides is shared out between them, and one for a single side is mirrored.
        if len(only := {name for source in sources for name in names[source]}) == 1:
            way = (
                expression
                if names[sources[0]] or expression.sided
                else expression._replace(sources=expression.twins, twins=expression.sources)
            )
            links = [link for link in links if link.source not in sources]
            links += mirror.expression_links(way, pose_of(only.pop()))
    return dict.fromkeys(links, ORIGIN)


def _held_in(action: bpy.types.Action, frame: float | None, character: Character, spacing: float) -> Pose:
    """A still pose is measured from rest. A movement is taken from its start to its furthest."""
    curves: defaultdict[str, list[bpy.types.FCurve]] = defaultdict(list)
    for curve in action_curves(action):
        curves[curve.data_path].append(curve)
    targets = {path: found for path in curves for found in _targets(path, character)}

    def values(path: str, at: float | None) -> Any:
        value = list(_AT_REST.get(targets[path][1], (0,)))
        for curve in curves[path] if at is not None else ():
            value[curve.array_index % len(value)] = curve.evaluate(at)
        return value

    def pose(start: float | None, end: float) -> Pose:
        changes = {
            target: _change(character, target, name, values(path, start), values(path, end))
            for path, (target, name) in targets.items()
        }
        return {target: change for target, change in changes.items() if _is_change(target, change, spacing)}

    frames = sorted({point.co.x for path in targets for curve in curves[path] for point in curve.keyframe_points})
    if frame is not None or len(frames) < 2:
        return pose(None, frame if frame is not None else next(iter(frames), 0))
    moves = [pose(frames[0], each) for each in frames[1 :: len(frames) // 60 + 1] + frames[-1:]]
    furthest = max(
        moves,
        key=lambda each: sum(
            abs(change).max() / UNCHANGED[target.kind] / (spacing if target.kind == "location" else 1)
            for target, change in each.items()
        ),
    )
    return furthest or pose(None, frames[0])


def _targets(path: str, character: Character) -> Iterator[tuple[Link, str]]:
    """What the path names on this character, if anything, with the name of Blender's property."""
    if (found := BONE_PATH.fullmatch(path)) and found[2] in _AT_REST:
        if bone := character.bones.get(bpy.utils.unescape_identifier(found[1])):
            kind = found[2].partition("_")[0]
            if kind != "rotation" or found[2] == rotation_property(bone):
                yield Link("", kind, bone=bone.name), found[2]
        return
    root = character.root
    blocks = (root, root.data, *(part.data.shape_keys for part in character.key_names))
    if value := next(filter(None, (value_at(block, path) for block in blocks if block)), None):
        if value.custom and value.holder.id_properties_ui(value.name).as_dict()["default"]:
            return  # a switch of the rig's, which a pose asset holds along with its bone
        target = Link("", "property" if value.custom else "shape_key", value.label)
        yield replace(target, bone=value.holder.name if isinstance(value.holder, bpy.types.PoseBone) else ""), ""
