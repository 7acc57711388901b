"""The user poses the character by hand, and the difference from how it stood becomes an expression."""

from contextlib import suppress
from dataclasses import replace

import bpy
import numpy as np

from ..rig.anatomy.survey import Survey, forget_measurements
from ..rig.animation.actions import played_curves
from ..rig.binding.binding import bind, face_of, mapping_of
from ..rig.binding.influence import influences
from ..rig.character import Character
from ..rig.mapping.expressions import EXPRESSIONS, Mirror, with_expression
from ..rig.mapping.poses import State, pose_between, state_of, unposed
from ..rig.mapping.stored import store_mapping
from ..rig.properties import Owner
from ..support.errors import PuppetError
from ..takes.channels import POSE
from ..takes.units import LOOK_SHAPES


class ExpressionPosing:
    def __init__(self, character: Character, name: str, scene: bpy.types.Scene) -> None:
        self.expression, self._root = EXPRESSIONS[name], Owner("objects", character.root.session_uid)
        self._frame, self._own = scene.frame_current, state_of(character)
        with suppress(PuppetError):  # nothing is mapped yet
            moved = influences(bind(character.root)).items()
            faces = {target: each for target, each in moved if target in self._own and not each.channels[POSE].any()}
            _write({target: (self._own[target][0], np.squeeze(each.rest).tolist()) for target, each in faces.items()})
        self._neutral = state_of(character)

    def store(self, scene: bpy.types.Scene, mirrored: bool) -> list[str]:
        """Returns the controls that could not be mirrored. If it is refused, the pose stays."""
        if (root := self._root.find()) is None:
            raise PuppetError("The character that was being posed is gone; press Cancel")
        blocks = (owner.find() for owner in {address.owner for address in self._own})
        if scene.frame_current != self._frame and any(block and played_curves(block) for block in blocks):
            raise PuppetError(f"Go back to frame {self._frame} and pose it there, or its animation would be stored too")
        forget_measurements()
        character = Character(root)
        face, mapping = face_of(character), mapping_of(character)
        if not (pose := pose_between(self._neutral, state_of(character), character, face.spacing)):
            raise PuppetError(f"Nothing on {root.name} has changed yet. Move its bones, shape keys or properties")
        mirror = Mirror(Survey(character), face)
        links = mirror.expression_links(self.expression, pose, mirrored)
        neutral = pose_between(unposed(self._neutral), self._neutral, character, face.spacing)
        turned = mapping.use_eye_bones and not any(link.source in LOOK_SHAPES for link in links)
        store_mapping(
            character,
            replace(mapping, links=with_expression(mapping.links, links, neutral), use_eye_bones=turned),
            edited=True,
        )
        return list(dict.fromkeys(mirror.unpaired))

    def put_back(self) -> None:
        _write(self._own)


def _write(state: State) -> None:
    blocks = {owner: owner.find() for owner in {address.owner for address in state}}
    for address, (_, value) in state.items():
        holder = address.find_holder(block) if (block := blocks[address.owner]) else None
        if (
            holder is not None
            and (not address.custom or address.name in holder)
            and not np.array_equal(address.read(holder), value)
        ):
            address.write(holder, value)
