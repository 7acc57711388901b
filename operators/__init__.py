"""The verbs under bpy.ops.face_puppet, and the session that they start and stop."""

from importlib import import_module
from pkgutil import iter_modules

CLASSES = tuple(
    dict.fromkeys(
        cls
        for module in iter_modules(__path__)
        for name, cls in vars(import_module(f".{module.name}", __name__)).items()
        if name.startswith("FACE_PUPPET_OT_")
    )
)
