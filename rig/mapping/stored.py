"""The mapping that a character's root object keeps in the .blend. Its names and enum numbers may never change.

A library override cannot be trusted with one: Blender drops links that were added to it, and all of it if the file is
saved without the add-on. So its mapping is on a text data-block, which is local and points to the root.
"""

# Blender declares properties by calls in annotations, and bpy has no type information.
# mypy: disable-error-code="valid-type", disallow-subclassing-any=False

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...support.errors import PuppetError
from ..character import Character
from .matching import match
from .model import MAX_GAIN, NECK_SHARE, OBJECT_ROLES, ROLES, VERSION, Link, Mapping
from .renaming import follow_renaming, roll_call
from .sources import SOURCES, describe_source

USUAL_GAINS = {"shape_key": 1.0, "rotation": 20.0, "location": 0.01, "scale": 0.5, "property": 1.0}
_OVERRIDABLE = {"LIBRARY_OVERRIDABLE"}
_INSERTABLE = _OVERRIDABLE | {"USE_INSERTION"}
NOTE = "This data-block holds the Face Puppet mapping of a linked character. Edit it in the Character panel.\n"
_SETTINGS = (*ROLES, "use_eye_bones", "seal_lips", "origin")


def mark_edited(self: Any, _: object = None) -> None:
    stored = self.id_data.face_puppet_mapping
    stored.edited = True
    stored.revision += 1
    if stored.version:  # the edit may be one that an older release would misread
        stored.version = max(stored.version, VERSION)


def _kind_changed(self: Any, _: object) -> None:
    self.gain = USUAL_GAINS[self.kind]


def _sources(_link: object, _context: object, _text: str) -> list[tuple[str, str]]:
    return [(source, describe_source(source)) for source in SOURCES]


def _names(self: Any, _context: object, _text: str) -> list[str]:
    character = Character(root_of(self.id_data.face_puppet_mapping))
    if self.kind == "shape_key":
        return list(dict.fromkeys(name for names in character.key_names.values() for name in names))
    return list(dict.fromkeys(name for _, name in character.properties(self.bone)))


_EDITABLE: dict[str, Any] = {"options": set(), "override": _OVERRIDABLE, "update": mark_edited}


def _object(name: str, description: str) -> Any:
    return PointerProperty(name=name, description=description, type=bpy.types.Object, **_EDITABLE)


class StoredLink(bpy.types.PropertyGroup):
    source: StringProperty(
        name="Channel", description="A channel, ARKit shape or viseme", default="jawOpen", search=_sources, **_EDITABLE
    )
    kind: EnumProperty(
        name="Drives",
        items=(
            ("shape_key", "Shape Key", "A shape key, on every mesh that has it", "SHAPEKEY_DATA", 0),
            ("rotation", "Bone Rotation", "Turn a bone from its rest pose", "DRIVER_ROTATIONAL_DIFFERENCE", 1),
            ("location", "Bone Location", "Move a bone from its rest pose", "DRIVER_DISTANCE", 2),
            ("scale", "Bone Scale", "Stretch or squash a bone from its rest pose", "FULLSCREEN_ENTER", 4),
            ("property", "Custom Property", "A custom property of an object, the armature or a bone", "PROPERTIES", 3),
        ),
        **_EDITABLE | {"update": _kind_changed},
    )
    # Not `name`, by which Blender would take two links to one key for the same item.
    key: StringProperty(name="Name", description="The shape key or custom property", search=_names, **_EDITABLE)
    bone: StringProperty(name="Bone", description="The bone to drive, or that has the property", **_EDITABLE)
    axis: EnumProperty(
        name="Axis",
        items=(
            ("left", "Left", "The character's left. A positive turn nods down, or opens a jaw", 0),
            ("up", "Up", "The character's up. A positive turn is to its left", 1),
            ("forward", "Forward", "The way the character faces. A positive turn leans to its right", 2),
            ("x", "Bone X", "The bone's own X axis", 3),
            ("y", "Bone Y", "The bone's own Y axis", 4),
            ("z", "Bone Z", "The bone's own Z axis", 5),
        ),
        **_EDITABLE,
    )
    gain: FloatProperty(
        name="Amount",
        description="What a full shape, or one degree or centimetre, adds: a value, degrees, or the armature's units",
        default=1,
        min=-MAX_GAIN,
        max=MAX_GAIN,
        precision=3,
        **_EDITABLE,
    )
    part: PointerProperty(
        name="Only On", description="The one object to drive. Empty for all", type=bpy.types.Object, **_EDITABLE
    )
    enabled: BoolProperty(name="Enabled", description="Use this link", default=True, **_EDITABLE)


class StoredMapping(bpy.types.PropertyGroup):
    version: IntProperty(override=_OVERRIDABLE)  # 0 until the character is bound
    revision: IntProperty(override=_OVERRIDABLE)  # tells a live puppet to bind again
    edited: BoolProperty(override=_OVERRIDABLE)
    roll_call: StringProperty(override=_OVERRIDABLE)
    origin: StringProperty(override=_OVERRIDABLE)
    head: StringProperty(name="Head", description="The bone that turns as the performer's head does", **_EDITABLE)
    neck: StringProperty(name="Neck", description="The bone that takes a share of the head's turn", **_EDITABLE)
    left_eye: StringProperty(name="Left Eye", description="The eye's bone, or the one that it looks at", **_EDITABLE)
    right_eye: StringProperty(name="Right Eye", description="The eye's bone, or the one that it looks at", **_EDITABLE)
    head_object: _object("Head Object", "The object that turns as the performer's head does, where no bone is chosen")
    left_eye_object: _object("Left Eyeball", "The eyeball's object, where no bone is chosen")
    right_eye_object: _object("Right Eyeball", "The eyeball's object, where no bone is chosen")
    neck_share: FloatProperty(
        name="Neck Share",
        description="How much of the head's turn the neck makes",
        default=NECK_SHARE,
        min=0,
        max=1,
        subtype="FACTOR",
        **_EDITABLE,
    )
    use_eye_bones: BoolProperty(
        name="Turn Eyes",
        description="Turn the eyes by their bones or objects, not by the links from the eyeLook shapes",
        default=True,
        **_EDITABLE,
    )
    seal_lips: BoolProperty(
        name="Seal Lips",
        description="Correct the jaw and lips, so that they are shut when the performer's are, and never cross",
        default=True,
        **_EDITABLE,
    )
    links: CollectionProperty(type=StoredLink, override=_INSERTABLE)
    active: IntProperty(name="Link", min=0, options=set(), override=_OVERRIDABLE)
    character: PointerProperty(type=bpy.types.Object)  # only on a text

    @classmethod
    def register(cls) -> None:
        _attach(cls)

    @classmethod
    def unregister(cls) -> None:
        _detach()


CLASSES = (StoredLink, StoredMapping)


def _attach(group: type) -> None:
    bpy.types.Object.face_puppet_mapping = PointerProperty(type=group, override=_OVERRIDABLE)
    bpy.types.Text.face_puppet_mapping = PointerProperty(type=group)


def _detach() -> None:
    del bpy.types.Text.face_puppet_mapping
    del bpy.types.Object.face_puppet_mapping


@contextmanager
def mappings_readable() -> Iterator[None]:
    """For the command line, where the add-on is not registered."""
    link = _registered_copy(StoredLink)
    mapping = _registered_copy(StoredMapping, links=CollectionProperty(type=link, override=_INSERTABLE))
    _attach(mapping)
    try:
        yield
    finally:
        _detach()
        bpy.utils.unregister_class(mapping)
        bpy.utils.unregister_class(link)


def _registered_copy(group: type, **replaced: Any) -> type:
    """It has no callbacks: once any property has had one, the bpy 4.2 module crashes on exit."""
    fields = {
        name: field.function(**{key: value for key, value in field.keywords.items() if key not in ("update", "search")})
        for name, field in group.__annotations__.items()
    }
    copy = type(group.__name__, (bpy.types.PropertyGroup,), {"__annotations__": fields | replaced})
    bpy.utils.register_class(copy)
    return copy


def stored_for(root: bpy.types.Object) -> Any:
    """The mapping in use. None where the add-on is not registered."""
    if not hasattr(root, "face_puppet_mapping"):
        return None
    texts = (text for text in bpy.data.texts if text.is_property_set("face_puppet_mapping") and not text.library)
    held = (text.face_puppet_mapping for text in texts)
    return next((stored for stored in held if stored.character == root), root.face_puppet_mapping)


def root_of(stored: Any) -> bpy.types.Object:
    return stored.character or stored.id_data


def is_editable(stored: Any) -> bool:
    """Whether it is bound, and an edit would be saved."""
    return 0 < stored.version <= VERSION and not (stored.id_data.library or stored.id_data.override_library)


def revision(root: bpy.types.Object) -> int:
    stored = stored_for(root)
    return int(stored.revision) if stored else 0


def load_mapping(character: Character) -> Mapping | None:
    root = character.root
    stored = stored_for(root)
    if not stored or not stored.version:
        return None
    if stored.version > VERSION:
        raise PuppetError(f"{root.name}'s mapping has format version {stored.version}, from a newer Face Puppet")
    links = tuple(
        Link(row.source, row.kind, row.key, row.bone, row.axis, _tidy(row.gain), _name(row.part), row.enabled)
        for row in stored.links
    )
    settings: dict[str, Any] = {key: getattr(stored, key) for key in _SETTINGS}
    settings |= {role: _name(getattr(stored, role)) for role in OBJECT_ROLES}
    mapping = Mapping(**settings, neck_share=_tidy(stored.neck_share), links=links)
    mapping = follow_renaming(mapping, character, stored.roll_call)
    override = stored.id_data.override_library
    if override and not override.reference.face_puppet_mapping.links:
        # Version 0.2.0 stored it on the override, and only its first two links outlived the saving.
        kept = {link.source for link in mapping.links}
        lost = (link for link in match(character).links if link.source not in kept)
        mapping = replace(mapping, links=(*mapping.links, *lost))
    return mapping


def store_mapping(character: Character, mapping: Mapping, edited: bool) -> None:
    root = character.root
    if root.library:
        raise PuppetError(f"{root.name} is linked from another file; press Make Overrides first")
    stored = stored_for(root)
    if stored.id_data.override_library:
        stored = _new_holder(root)
    for key in (*_SETTINGS, "neck_share"):
        setattr(stored, key, getattr(mapping, key))
    for role in OBJECT_ROLES:
        setattr(stored, role, character.part(getattr(mapping, role)))
    for index in reversed(range(len(mapping.links), len(stored.links))):
        stored.links.remove(index)
    for index, link in enumerate(mapping.links):
        row = stored.links[index] if index < len(stored.links) else stored.links.add()
        row.source, row.kind, row.key, row.bone = link.source, link.kind, link.name, link.bone
        row.axis, row.gain, row.part, row.enabled = link.axis, link.gain, character.part(link.part), link.enabled
    stored.roll_call = roll_call(character)
    stored.version, stored.active, stored.edited = VERSION, 0, edited


def remove_link(stored: Any, index: int) -> None:
    stored.links.remove(index)
    mark_edited(stored)


def _new_holder(root: bpy.types.Object) -> Any:
    text = bpy.data.texts.new(f"{root.name} mapping")
    text.use_fake_user = True
    text.write(NOTE)
    text.face_puppet_mapping.character, text.face_puppet_mapping.revision = root, root.face_puppet_mapping.revision
    return text.face_puppet_mapping


def _name(part: bpy.types.Object | None) -> str:
    return part.name if part else ""


def _tidy(value: float) -> float:
    """Blender's single precision would show 0.35 as 0.3499999940395355."""
    return float(f"{value:.6g}")
