"""The names of the cameras that are present. A worker fetches them, since a system may be slow to tell."""

from contextlib import suppress

import bpy

from ..support.errors import PuppetError
from ..worker.client import Worker
from .feedback import TAB, redraw_panels
from .remembered import remembered
from .sources import source_kind

TICK_SECONDS, IDLE_SECONDS = 0.05, 0.5


class CameraList:
    def __init__(self) -> None:
        self.names: dict[int, str] = {}  # by number
        self.worker: Worker | None = None
        self.fresh = False  # whether it has been asked for since the cameras may have changed

    def watch(self) -> None:
        """Fetch them whenever they come into view, which spares users who never open the tab a process."""
        bpy.app.timers.register(tick, persistent=True)

    def refresh(self) -> None:
        self.fresh = True
        if self.worker is None:
            with suppress(PuppetError):  # Start will say why no worker runs
                self.worker = Worker("cameras")

    def advance(self) -> None:
        if not self.fresh and _is_in_view():
            self.refresh()
        for message in self.worker.receive() if self.worker else ():
            if message.kind == "cameras":
                self.names = dict(message.fields["names"])
                remembered.camera_numbers = {name: number for number, name in reversed(self.names.items())}
            else:
                self._close()
                redraw_panels(at_once=True)

    def shut_down(self) -> None:
        self._close()
        self.names, remembered.camera_numbers, self.fresh = {}, {}, False
        if bpy.app.timers.is_registered(tick):
            bpy.app.timers.unregister(tick)

    def _close(self) -> None:
        if self.worker:
            self.worker.close()
            self.worker = None


camera_list = CameraList()


def _is_in_view() -> bool:
    return any(
        region.type == "UI" and area.spaces.active.show_region_ui and region.active_panel_category == TAB
        for window in bpy.context.window_manager.windows
        if "camera" in source_kind(window.scene).fields
        for area in window.screen.areas
        if area.type == "VIEW_3D"
        for region in area.regions
    )


def tick() -> float:
    camera_list.advance()
    return TICK_SECONDS if camera_list.worker else IDLE_SECONDS
