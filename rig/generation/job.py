"""Generating a character's face rig: what to ask the generator, and what to do with its answer."""

from dataclasses import replace
from typing import NamedTuple

import bpy

from ...autorig.model import FaceRig, Figure, Shape
from ...support.errors import PuppetError
from ...support.geometry import transformed
from ...takes.channels import SHAPES
from ..anatomy.survey import forget_measurements
from ..character import Character
from ..mapping.matching import match
from ..mapping.model import ROLES, Link, Mapping
from ..mapping.stored import load_mapping, store_mapping, stored_for
from .armature import add_bones
from .shape_keys import part_of, users_shapes, write_keys
from .stored_markers import forget_markers, placed_markers, store_markers
from .subject import Subject, mirrors_of


class Outcome(NamedTuple):
    root: bpy.types.Object
    summary: str
    remarks: list[str]  # sentences about what it lacks


def figure_of(subject: Subject) -> Figure:
    subject.check()
    markers = placed_markers(subject.marker_holder)
    return subject.figure(None if markers is None else transformed(subject.to_world.inverted(), markers))


def apply_rig(context: bpy.types.Context, subject: Subject, rig: FaceRig) -> Outcome:
    """Add the keys and the bones, and bind the character. Whatever is refused is refused before any change."""
    forget_measurements()
    own, sculpted = users_shapes(subject)
    shapes = {name: shape for name, shape in zip(rig.names, rig.shapes, strict=True) if name not in own | sculpted}
    moving = _moving_parts(subject, shapes)
    if mirrored := [part.name for part in moving if mirrors_of(part)]:
        raise PuppetError(f"Apply the Mirror modifier of {', '.join(mirrored)} first, or both sides would move alike")
    before = subject.root
    edited = load_mapping(Character(before)) if stored_for(before).edited else None
    placed = placed_markers(subject.marker_holder) is not None

    write_keys(subject, shapes, own | sculpted)
    root = add_bones(context, subject, rig)
    forget_markers(subject.marker_holder)
    store_markers(root, transformed(subject.to_world, rig.markers), placed)
    forget_measurements()
    mapping = match(character := Character(root))
    store_mapping(character, _extended(edited, mapping, shapes) if edited else mapping, bool(edited))
    context.scene.face_puppet.target = root

    remarks = _remarks(rig, own | sculpted, [part.name for part in moving if part in subject.sharing])
    if not (mapping.head or (edited and edited.head)):
        remarks.append("Its armature has no head bone and was left as it is, so choose one under Mapping")
    kept = [f"its own {len(own)}"] * bool(own) + [f"the sculpted {_listed(sculpted)}"] * bool(sculpted)
    summary = f"Gave {subject.name} {len(shapes) or 'no new'} shape keys"
    summary += " and neck, head and eye bones" * (root != before) + f", and kept {' and '.join(kept)}" * bool(kept)
    return Outcome(root, summary, remarks)


def _moving_parts(subject: Subject, shapes: dict[str, Shape]) -> list[bpy.types.Object]:
    return [part for part, span, _ in subject.spans() if any(len(part_of(each, span)[0]) for each in shapes.values())]


def _extended(edited: Mapping, matched: Mapping, shapes: dict[str, Shape]) -> Mapping:
    """The user's choices, with the new keys and bones wherever those have none."""
    linked = {link.source for link in edited.links}
    links = (*edited.links, *(Link(name, "shape_key", name) for name in shapes if name not in linked))
    return replace(edited, links=links, **{role: getattr(edited, role) or getattr(matched, role) for role in ROLES})


def _remarks(rig: FaceRig, kept: set[str], sharing: list[str]) -> list[str]:
    reasons = {name: reason for name, reason in zip(rig.lacking, rig.reasons, strict=True) if name not in kept}
    remarks = [
        f"{reason}, so there is no {_listed({name for name in reasons if reasons[name] == reason})}"
        for reason in dict.fromkeys(reasons.values())
    ]
    if sharing:
        remarks.append(f"{', '.join(sharing)} got no keys, since they share a mesh. Make them single users for that")
    return remarks


def _listed(shapes: set[str]) -> str:
    return ", ".join(name for name in SHAPES if name in shapes)
