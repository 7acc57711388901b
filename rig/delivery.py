"""Exporting a character as glTF or FBX, with one animation that plays as the scene does."""

from pathlib import Path

import bpy

from ..support.errors import PuppetError
from ..support.files import FileKind, replacing
from .blend_files import BLEND, importers_cause, save_blend
from .character import Character, lineage

KINDS = {
    ".glb": FileKind.beginning("a glTF file", b"glTF"),
    ".fbx": FileKind.beginning("an FBX file", b"Kaydara FBX|; FBX"),
}
OUTPUT_KINDS = {".blend": BLEND, **KINDS}


def write_character(root: bpy.types.Object, path: Path, scene: bpy.types.Scene, as_played: bool = True) -> None:
    if path.suffix.lower() == ".blend":
        save_blend(path)
    else:
        export_character(root, path, scene, as_played)


def export_character(root: bpy.types.Object, path: Path, scene: bpy.types.Scene, as_played: bool = True) -> None:
    """Over the scene's frames; or else, as the exporters do by default, with an animation for each action."""
    if (suffix := path.suffix.lower()) not in KINDS:
        raise PuppetError(f"{path}: must end in .glb or .fbx")
    meshes = [part for part in Character(root).meshes if part.data.vertices]
    parts = dict.fromkeys(each for part in (root, *meshes) for each in lineage(part))
    collection, frame = bpy.data.collections.new(root.name), scene.frame_current
    scene.collection.children.link(collection)
    try:
        for part in parts:
            collection.objects.link(part)
        with replacing(path, KINDS[suffix]) as scratch:
            (_as_gltf if suffix == ".glb" else _as_fbx)(str(scratch.absolute()), collection.name, as_played)
    except RuntimeError as error:
        raise PuppetError(f"{path}: Blender's exporter failed: {importers_cause(str(error))}") from error
    finally:
        bpy.data.collections.remove(collection)
        scene.frame_set(frame)


def _as_gltf(path: str, collection: str, as_played: bool) -> None:
    bpy.ops.export_scene.gltf(
        filepath=path,
        collection=collection,
        export_format="GLB",
        export_animation_mode="SCENE" if as_played else "ACTIONS",
        export_anim_scene_split_object=False,
        export_anim_slide_to_zero=as_played,
        export_frame_range=as_played,
    )


def _as_fbx(path: str, collection: str, as_played: bool) -> None:
    bpy.ops.export_scene.fbx(
        filepath=path,
        collection=collection,
        bake_anim_use_nla_strips=False,
        bake_anim_use_all_actions=not as_played,
        bake_anim_simplify_factor=0,
        add_leaf_bones=False,
        use_mesh_modifiers=False,  # which would drop the shape keys
        path_mode="COPY",
        embed_textures=True,
    )
