"""Run in a real Blender window: binds an imported character, tries it without a camera, and poses an expression.

Arguments after `--`: the zip, a Rocketbox character's .glb, and a folder for `report.json`.
"""

import sys
from importlib import import_module
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

sys.path.append(str(Path(__file__).parent))
from mouse import area, click, find, install_and_open_the_tab, press, sidebar, window
from stepping import MODULE, pause, report, run, screenshot, until

ZIP, AVATAR, FOLDER = sys.argv[sys.argv.index("--") + 1 :]


def eyes_in_view(armature):
    """As shares of the viewport's width and height."""
    region = next(region for region in area.regions if region.type == "WINDOW")
    eyes = (armature.matrix_world @ armature.pose.bones[f"Bip01 {side}Eye"].head for side in "LR")
    places = (location_3d_to_region_2d(region, area.spaces.active.region_3d, eye) for eye in eyes)
    return [(x / region.width, y / region.height) for x, y in places]


def press_at(depth):
    yield from pause()
    window.event_simulate("MOUSEMOVE", "NOTHING", x=sidebar.x + 80, y=sidebar.y + sidebar.height - depth)
    yield from pause()
    yield from press(sidebar.x + 80, sidebar.y + sidebar.height - depth)
    yield from pause()


def script():
    yield from install_and_open_the_tab(ZIP)
    session = import_module(f"{MODULE}.session").session
    with bpy.context.temp_override(window=window):
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.import_scene.gltf(filepath=AVATAR)
    armature = bpy.data.objects["Bip01"]
    armature.hide_set(True)
    bpy.context.view_layer.objects.active = armature.children[0]
    area.spaces.active.shading.color_type = "TEXTURE"
    yield from press_at(14)  # folds the first one away
    bind = yield from click("bind", across=0.25)
    yield from until(lambda: bpy.context.scene.face_puppet.target)
    yield from screenshot("bound")
    report["eyes"] = eyes_in_view(armature)

    head = armature.pose.bones["Bip01 Head"]
    own = head.rotation_quaternion.copy()
    test = yield from click("test_character", bind)
    yield from until(lambda: head.rotation_quaternion.rotation_difference(own).angle > 0.2)
    yield from until(lambda: session.preview.label.startswith("Blink"))
    yield from screenshot("testing")
    yield from click("stop_test", test - 16)
    yield from until(lambda: not session.preview)
    report["head put back"] = head.rotation_quaternion == own

    bpy.ops.face_puppet.pose_expression(expression="browOuterUp")
    armature.pose.bones["Bip01 LOuterEyebrow"].scale = (2, 2, 2)
    sidebar.tag_redraw()
    yield from screenshot("posing")
    yield from click("store_expression", test, across=0.25)
    yield from until(lambda: not session.posing)
    links = armature.face_puppet_mapping.links
    report["stored"] = sorted({(link.source, link.bone) for link in links if link.kind == "scale"})

    mapping = bpy.types.FACE_PUPPET_PT_mapping
    bpy.utils.unregister_class(mapping)
    mapping.bl_idname, mapping.bl_options = "FACE_PUPPET_PT_opened", set()
    bpy.utils.register_class(mapping)
    yield from pause()
    yield from press_at((yield from find("add_link", test, sidebar.x + sidebar.width // 4)) - 70)
    yield from until(lambda: session.preview)
    report["clicked"] = links[armature.face_puppet_mapping.active].source, session.preview.steps[0].source
    report["row"] = armature.face_puppet_mapping.active
    yield from screenshot("link")


run(script())
