"""Shape keys and custom properties, and the drivers between them."""

import re
from typing import Any, NamedTuple

import bpy

from .properties import Property, is_addressable

_CUSTOM = re.compile(r'(.*)\["((?:[^"\\]|\\.)*)"\]')


class Value(NamedTuple):
    holder: Any
    name: str  # "value" for a shape key
    custom: bool

    @property
    def address(self) -> Property:
        return Property.of(*self)

    @property
    def label(self) -> str:
        return self.name if self.custom else str(self.holder.name)

    @property
    def limits(self) -> tuple[float, float]:
        if not self.custom:
            return self.holder.slider_min, self.holder.slider_max
        settings = self.holder.id_properties_ui(self.name).as_dict()
        return settings["min"], settings["max"]


def drivers_on(block: bpy.types.ID, data_path: str) -> list[bpy.types.FCurve]:
    curves = block.animation_data.drivers if block.animation_data else None
    found = (curves.find(data_path, index=index) for index in range(4)) if curves else ()
    return [curve for curve in found if curve and not curve.mute and curve.driver.is_valid]


def driver_on(value: Value) -> bpy.types.FCurve | None:
    return next(iter(drivers_on(value.holder.id_data, value.address.data_path)), None)


def inputs_of(curve: bpy.types.FCurve) -> list[Value]:
    """The shape keys and custom properties that a driver reads."""
    targets = (variable.targets[0] for variable in curve.driver.variables if variable.type == "SINGLE_PROP")
    return [value for target in targets if target.id and (value := value_at(target.id, target.data_path))]


def value_at(block: bpy.types.ID, path: str) -> Value | None:
    custom = _CUSTOM.fullmatch(path)
    holder_path = custom[1] if custom else path.removesuffix(".value")
    try:
        holder = block.path_resolve(holder_path) if holder_path else block
        is_decimal = isinstance(block.path_resolve(path), float)
    except ValueError:
        return None
    if not is_decimal or not is_addressable(getattr(holder, "id_data", None)):
        return None
    if custom:
        return Value(holder, bpy.utils.unescape_identifier(custom[2]), True)
    return Value(holder, "value", False) if isinstance(holder, bpy.types.ShapeKey) else None
