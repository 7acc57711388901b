"""Adding a character to drive."""

import math

import bpy
from mathutils import Euler

from ..rig.character import Character
from ..rig.mapping.matching import match
from ..rig.mapping.stored import store_mapping
from ..rig.sample_head import add_sample_head
from .base import PuppetOperator
from .session import session

VIEW_DISTANCE = 0.65  # metres


class FACE_PUPPET_OT_add_sample_head(PuppetOperator):
    """Add a rigged bust with the ARKit shape keys, and make it the target"""

    bl_idname = "face_puppet.add_sample_head"
    bl_label = "Add Sample Head"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "Stop recording first" if session.recording else ""

    def run(self, context: bpy.types.Context) -> None:
        armature = add_sample_head(context)
        character = Character(armature)
        store_mapping(character, match(character), edited=False)
        context.scene.face_puppet.target = armature
        if cube := _start_up_cube(context):
            cube.hide_set(True)
            cube.hide_render = True
            self.report({"INFO"}, "The start-up cube was hidden, because the head is inside it")
        if context.area and context.area.type == "VIEW_3D":
            view = context.space_data.region_3d
            view.view_perspective = "PERSP"
            view.view_rotation = Euler((math.pi / 2, 0, 0)).to_quaternion()
            view.view_location = armature.matrix_world @ armature.data.bones["head"].head_local
            view.view_distance = VIEW_DISTANCE


def _start_up_cube(context: bpy.types.Context) -> bpy.types.Object | None:
    cube = context.view_layer.objects.get("Cube")
    untouched = cube and cube.type == "MESH" and len(cube.data.vertices) == 8 and cube.matrix_world.is_identity
    return cube if untouched and not bpy.data.filepath else None
