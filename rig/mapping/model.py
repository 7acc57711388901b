"""A mapping as plain data. Presets and .blend files store these names."""

from dataclasses import dataclass

VERSION = 2  # 1 had no visemes, scales or objects, and no seal_lips, which it is read as having on
BONE_KINDS = ("rotation", "location", "scale")
KINDS = ("shape_key", *BONE_KINDS, "property")
CHARACTER_AXES = ("left", "up", "forward")  # the take's X, Y and Z
BONE_AXES = ("x", "y", "z")
ROLES = ("head", "neck", "left_eye", "right_eye")
OBJECT_ROLES = ("head_object", "left_eye_object", "right_eye_object")  # each is used where there is no such bone
NECK_SHARE = 0.35
MAX_GAIN = 1e6


@dataclass(frozen=True)
class Link:
    """Adds `gain` times its source to one value of the character."""

    source: str  # a channel, an ARKit shape or a viseme
    kind: str
    name: str = ""  # of the shape key or the custom property
    bone: str = ""  # that turns, moves or grows, or that holds the property
    axis: str = "left"
    gain: float = 1.0  # a rotation is in degrees, a location in the armature's units, and a scale is added to 1
    part: str = ""  # the one object whose key or property is meant; otherwise all that have it
    enabled: bool = True

    @property
    def target(self) -> str:
        return self.bone if self.kind in BONE_KINDS else self.name


@dataclass(frozen=True)
class Mapping:
    head: str = ""
    neck: str = ""
    left_eye: str = ""
    right_eye: str = ""
    head_object: str = ""
    left_eye_object: str = ""
    right_eye_object: str = ""
    neck_share: float = NECK_SHARE
    use_eye_bones: bool = True  # instead of the links from the eyeLook shapes
    seal_lips: bool = True
    origin: str = ""  # the families that were matched, or the preset's name
    links: tuple[Link, ...] = ()


def rounded(gain: float) -> float:
    """One that was measured, as a user would have typed it."""
    return float(f"{gain:.3g}")
