"""A take's choices, as properties of its text data-block. Changing one keys the character again."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ..operators.takes import change
from ..rig.animation.composition import composition_with
from ..rig.animation.layers import is_heard, layers_of, mute_layers, rename_layers
from ..rig.animation.stored_takes import KEY, PlacedTake, Record, is_take, load
from ..session import session
from ..session.feedback import Notice
from ..support.errors import PuppetError


def is_layered(record: Record) -> bool:
    """Whether its keys are still as release 0.2.0 made them."""
    return not composition_with(record) and bool(layers_of(record))


def _field(record: Record, name: str) -> int:
    value = record[KEY].get(name) if is_take(record) else 0
    return value if isinstance(value, int) else int(name == "in_use")


def _edit(record: Record, edited: Callable[[PlacedTake], PlacedTake]) -> None:
    """A property cannot raise an error, so the panel says it."""
    try:
        if is_layered(record):
            raise PuppetError(f"{record.name} is from Face Puppet 0.2.0. Press Convert Old Takes first")
        change(record, edited(load(record)), bpy.context.scene)
        if ". " not in session.keys_notice.text.removeprefix(record.name):  # the list shows the frames
            session.keys_notice = Notice()
    except PuppetError as error:
        session.keys_notice = Notice(str(error), failed=True)


def _set_mirror(record: Record, mirror: bool) -> None:
    if is_layered(record):
        record[KEY]["mirror"] = mirror  # for the next Bake Again
    else:
        _edit(record, lambda placed: replace(placed, mirror=mirror))


def _set_in_use(record: Record, in_use: bool) -> None:
    if is_layered(record):
        mute_layers(record, not in_use)
    else:
        _edit(record, lambda placed: replace(placed, in_use=in_use))


def _properties() -> dict[str, Any]:
    return {
        "face_puppet_name": StringProperty(
            name="Name", description="The take's name", get=lambda record: record.name, set=rename_layers, options=set()
        ),
        "face_puppet_mirror": BoolProperty(
            name="This Take",
            description="Swap left and right in the selected take",
            get=lambda record: bool(_field(record, "mirror")),
            set=_set_mirror,
            options=set(),
        ),
        "face_puppet_in_use": BoolProperty(
            name="In Use",
            description="Whether the take is part of its character's animation. One that is not is still kept",
            get=lambda record: is_heard(record) if is_layered(record) else bool(_field(record, "in_use")),
            set=_set_in_use,
            options=set(),
        ),
        "face_puppet_start": IntProperty(
            name="Start",
            description="The frame of the take's first sample. Its sound and its clip move with it",
            get=lambda record: _field(record, "start"),
            set=lambda record, start: _edit(record, lambda placed: placed.moved_by(start - placed.start)),
            options=set(),
        ),
        "face_puppet_sound": BoolProperty(
            name="Sound",
            description="Keep the clip's sound on the timeline, in step with the take",
            get=lambda record: bool(_field(record, "has_sound")),
            set=lambda record, heard: _edit(record, lambda placed: replace(placed, has_sound=heard)),
            options=set(),
        ),
    }


def register() -> None:
    for name, definition in _properties().items():
        setattr(bpy.types.Text, name, definition)


def unregister() -> None:
    for name in _properties():
        delattr(bpy.types.Text, name)
