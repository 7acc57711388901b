"""Working the sidebar of a real Blender window with the mouse, in the steps of `stepping`."""

import bpy
from stepping import pause

window = bpy.context.window_manager.windows[0]
area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
sidebar = next(region for region in area.regions if region.type == "UI")


def hovered_operator():
    """Blender tells a script nothing of its layout, but copies the command of the button under the pointer."""
    with bpy.context.temp_override(window=window, area=area, region=sidebar):
        if not bpy.ops.ui.copy_python_command_button.poll():
            return ""
        bpy.ops.ui.copy_python_command_button()
    return bpy.context.window_manager.clipboard


def press(x, y):
    for value in ("PRESS", "RELEASE"):
        window.event_simulate("LEFTMOUSE", value, x=x, y=y)
        yield


def find(operator, start, x):
    """Move down the sidebar from `start` until the pointer is on the button. Returns how far down it is."""
    window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=sidebar.y + sidebar.height - start)
    yield from pause()
    for depth in range(start, sidebar.height, 16):
        for _ in range(2 if hovered_operator() else 1):  # leaving a button uses up one movement
            window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=sidebar.y + sidebar.height - depth)
            yield
        if f"face_puppet.{operator}(" in hovered_operator():
            return depth
    raise AssertionError(f"no button for {operator} is in view")


def click(operator, start=0, across=0.5):
    x = sidebar.x + int(sidebar.width * across)
    depth = yield from find(operator, start, x)
    yield from press(x, sidebar.y + sidebar.height - depth)
    return depth


def confirm_file():
    """In a file browser that fills the window."""
    yield from pause(10)
    confirm = next(region for each in window.screen.areas for region in each.regions if region.type == "EXECUTE")
    x, y = confirm.x + confirm.width - 40, confirm.y + confirm.height // 2
    window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
    yield from pause()
    yield from press(x, y)


def scroll(direction, pages=2):
    with bpy.context.temp_override(window=window, area=area, region=sidebar):
        for _ in range(pages):
            getattr(bpy.ops.view2d, f"scroll_{direction}")(page=True)
    sidebar.tag_redraw()
    yield from pause()


def install_and_open_the_tab(archive):
    window.event_simulate("ESC", "PRESS")  # the splash screen
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    area.spaces.active.show_region_ui = True
    yield from pause(10)
    sidebar.active_panel_category = "Face Puppet"
    sidebar.tag_redraw()
