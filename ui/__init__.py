"""Properties, panels and what is drawn in the viewport, and the registration of the whole add-on."""

import bpy

from .. import operators
from ..rig.mapping import stored
from ..session import handlers
from . import (
    character,
    fixes,
    generation,
    initialization,
    mapping,
    preferences,
    recording,
    recovery,
    review,
    settings,
    shortcuts,
    streaming,
    take_properties,
    takes,
    training,
    transport,
    tuning,
    viewport,
)

# Blender shows the panels in this order. A class that adds a property or a menu entry does so in its own `register`.
PANELS = (
    transport,
    recovery,
    character,
    mapping,
    initialization,
    recording,
    takes,
    fixes,
    tuning,
    streaming,
    training,
    review,
)
CLASSES = tuple(cls for part in (settings, stored, preferences, operators, generation, *PANELS) for cls in part.CLASSES)


def register() -> None:
    for cls in CLASSES:
        bpy.utils.register_class(cls)
    take_properties.register()
    shortcuts.register()
    viewport.register()
    handlers.register()


def unregister() -> None:
    handlers.unregister()
    viewport.unregister()
    shortcuts.unregister()
    take_properties.unregister()
    for cls in reversed(CLASSES):
        bpy.utils.unregister_class(cls)
