"""Keying a character with its takes and its fixes."""

import zlib
from collections.abc import Sequence
from contextlib import suppress

import bpy
import numpy as np

from ...support.errors import PuppetError
from ...takes.channels import NAMES
from ...takes.composing import Composite, Span, TunedTake, compose
from ...takes.tuning import tune
from ..binding.binding import Binding, bind
from ..binding.influence import Influence
from ..character import Character
from ..properties import Owner
from ..scene_settings import key_tolerance, scene_rate
from .actions import LAST_FRAME, stack_of
from .composition import Composition
from .fixes import fixed_frames, fixes_checksum, with_fixes
from .hand_edits import keep_hand_edits
from .keys import KeyPlanner, Keys, Plan
from .stored_takes import KEY, NOTES, PlacedTake, Record, load
from .tracks import users_paths, write_plan

_tuned: dict[object, TunedTake] = {}  # those of the last composition, since most do not change


def keyed_frames(placed: PlacedTake, rate: float, name: str) -> range:
    seconds, start = placed.take.seconds, placed.start
    end = start + round(seconds * rate)
    if end > LAST_FRAME or start < -LAST_FRAME:
        raise PuppetError(f"{name}: lasts {seconds:.0f} seconds, and would pass Blender's last frame, {LAST_FRAME:,}")
    if placed.trim:
        start, end = (start + round(min(max(point, 0), seconds) * rate) for point in placed.trim)
    first, last = placed.scope.frames or (start, end)
    if not (frames := range(max(first, start), min(last, end) + 1)):
        raise PuppetError(f"{name}: covers frames {start} to {end}, and none from {first} to {last}")
    return frames


def tuned_take(placed: PlacedTake, rate: float, name: str) -> TunedTake:
    frames = keyed_frames(placed, rate, name)
    values = tune(placed.take, placed.whole_tuning, rate)[frames.start - placed.start : frames.stop - placed.start]
    channels = placed.wanted_channels & (placed.take.measured | values.any(axis=0))
    return TunedTake(frames, values, channels, blends_inside=placed.scope.frames is not None)


def composite_of(composition: Composition, records: Sequence[Record]) -> Composite | None:
    """Of these takes, each on top of those before it, and of the fixes. None if there is neither."""
    takes, fixed = tuned_takes(records, rate := scene_rate(composition.scene)), list(fixed_frames(composition.fixes))
    return with_fixes(compose(takes, rate, fixed), composition.fixes) if takes or fixed else None


def tuned_takes(records: Sequence[Record], rate: float) -> list[TunedTake]:
    takes, known = [], dict(_tuned)
    _tuned.clear()
    for record in records:
        fields = {name: value for name, value in record[KEY].to_dict().items() if name not in NOTES}
        state = (
            rate,
            repr({name: zlib.crc32(each) if isinstance(each, bytes) else each for name, each in fields.items()}),
        )
        _tuned[state] = known.get(state) or tuned_take(load(record), rate, record.name)
        takes.append(_tuned[state])
    return takes


def in_use(composition: Composition) -> list[Record]:
    return [record for record in composition.takes if record[KEY].get("in_use", True)]


def binding_for(composition: Composition) -> Binding:
    follows = any(record[KEY].get("follows") for record in composition.takes)
    assert composition.character
    return bind(composition.character, follows, measure_again=False)


def keep_edits(composition: Composition) -> list[str]:
    """Call it before changing any of its takes. Returns the names of the actions that now hold the user's edits."""
    composition.check_version()

    def written() -> Plan:
        with suppress(PuppetError):
            if composition.character and (composite := composite_of(composition, in_use(composition))):
                return _plan(composition, composite, binding_for(composition))[0]
        return {}

    return keep_hand_edits(composition, written)


def rekey(composition: Composition, binding: Binding | None = None, on_top: bool = False) -> None:
    """Write its face animation again. If that is refused, nothing has changed."""
    root, plan, span = composition.character, Plan(), Span(0, 0)
    if root and (composite := composite_of(composition, in_use(composition))):
        plan, span = _plan(composition, composite, binding or binding_for(composition))
    write_plan(composition, plan, span, root.name if root else "", on_top)
    note_fixes(composition)


def note_fixes(composition: Composition) -> None:
    composition.fields.update(
        {"fixes_checksum": fixes_checksum(composition.fixes), "fixes_action": _fixes_action(composition)}
    )


def fixes_were_swapped(composition: Composition) -> bool:
    """Whether the controls have another action than before, or none. An exporter does that while it works."""
    return bool(
        composition.fixes and composition.fields.get("fixes_action") not in {None, "", _fixes_action(composition)}
    )


def _fixes_action(composition: Composition) -> str:
    animation = composition.fixes and composition.fixes.animation_data
    return animation.action.name if animation and animation.action else ""


def has_new_fixes(composition: Composition) -> bool:
    return bool(composition.fields.get("fixes_checksum", "") != fixes_checksum(composition.fixes))


def blocks_of(root: bpy.types.Object) -> set[bpy.types.ID]:
    parts = (root, *Character(root).meshes)
    return {block for part in parts for block in (part, part.data, getattr(part.data, "shape_keys", None)) if block}


def _plan(composition: Composition, composite: Composite, binding: Binding) -> tuple[Plan, Span]:
    owners = {target.owner for target, _ in binding.curves(np.zeros((1, len(NAMES))))}
    animated = {owner: users_paths(owner.find(), composition) for owner in owners}
    planner = KeyPlanner(composite, binding, key_tolerance(composition.scene), animated)
    _stand_in_for_fbx(plan := planner.plan(), composition, planner.span)
    return plan, planner.span


def _stand_in_for_fbx(plan: Plan, composition: Composition, span: Span) -> None:
    """The FBX exporter writes shape keys only along with an object's action, so a bare mesh gets two idle keys."""
    owners = [owner for owners in plan.values() for owner in owners]
    if any(owner.collection == "objects" for owner in owners):
        return
    blocks, ours = [owner.find() for owner in owners], composition.actions.values()
    mesh = next(
        (part for part in composition.scene.objects if part.type == "MESH" and part.data.shape_keys in blocks), None
    )
    if mesh and not mesh.library and all(layer.action in ours for layer in stack_of(mesh)):
        scale, ends = np.array(mesh.delta_scale), sorted({span.first, span.last})
        components = tuple(np.array([(end, each) for end in ends], np.float32) for each in scale)
        keys = Keys(components, Influence(scale, np.zeros(len(NAMES), bool), 0))
        plan.setdefault((), {})[Owner("objects", mesh.session_uid)] = {"delta_scale": keys}
