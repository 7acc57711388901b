"""The worker that runs the live job, which is started again if it dies, and all that the next one must be told."""

import math
import time
from collections.abc import Iterator
from typing import Any

import bpy

from ..support.errors import PuppetError
from ..takes.network.endpoints import Endpoint, refuse_loops
from ..takes.tuning.tuner import Tuning
from ..worker.client import CRASHED, Worker
from ..worker.messages import Message
from .feedback import Notice
from .sources import Description

PATIENCE = 300.0  # seconds without a picture, after which a camera that came back would be a surprise
RESTARTS, SETTLED_SECONDS = 3, 20.0  # so many in a row, of workers that each lived less than this


class Connection:
    def __init__(self, source: Description, tuning: Tuning, endpoints: list[Endpoint], payload: bytes = b"") -> None:
        self.listening: tuple[str, int] | None = None  # the address and the port to give a sender
        self.traffic: dict[str, Any] = {}  # the fields of the last such message
        self.output_troubles: dict[str, str] = {}
        self.tuning = tuning
        self.clock_offset = math.inf  # `perf_counter` less the source's timestamp, at any one moment
        self.keeps_calibration = False  # whether a worker that took over now would have it
        self.size = ""  # of the pictures
        self.trouble = ""  # what is wrong with the source now
        self.ending: Notice | None = None  # set when tracking cannot go on
        self.source, self._origin = source, time.perf_counter()
        self._outputs = self._outputs_to(endpoints)
        self._opened: str | None = None
        self.profile = payload  # what the tracker has learned, or else the take that is played
        self._restarts = 0
        self._heard_at = time.monotonic()
        self._start_worker()

    @property
    def reconnects(self) -> bool:
        """Whether the source is a device, and has worked."""
        return self._opened is not None

    @property
    def plays_clip(self) -> bool:
        return bool(self.source["kind"] == "clip")

    def rewind(self) -> None:
        """Play the clip from its start, with all that is known of the performer."""
        self.worker.close()
        self.ending, self._origin = None, time.perf_counter()
        self._start_worker()

    def retune(self, tuning: Tuning) -> None:
        """A take that is played keeps its own."""
        if self.source["kind"] != "take" and (fields := tuning.as_json()) != self.tuning.as_json():
            self.tuning = tuning
            self.worker.send("tuning", **fields)

    def send_to(self, endpoints: list[Endpoint]) -> None:
        if (outputs := self._outputs_to(endpoints)) != self._outputs:
            self._outputs, self.output_troubles = outputs, {}
            self.worker.send("outputs", **outputs)

    def _outputs_to(self, endpoints: list[Endpoint]) -> dict[str, Any]:
        if self.source["kind"] == "listener":
            refuse_loops(self.source["endpoint"], endpoints)
        return {"endpoints": endpoints, "online": bpy.app.online_access}

    def _hear_network(self, kind: str, fields: dict[str, Any]) -> None:
        if kind == "listening":
            self.listening, self._opened = (fields["host"], fields["port"]), ""
        elif kind == "traffic":
            self.traffic, self._heard_at = fields, time.monotonic()
        else:
            self.output_troubles[fields["to"]] = fields["trouble"]

    def receive(self) -> Iterator[Message]:
        """Samples, pictures, and `restarted` between those of one worker and the next."""
        for message in self.worker.receive():
            fields = message.fields
            if message.kind == "opened":
                self.size, self._opened = f"{fields['width']} x {fields['height']}", fields["name"]
            elif message.kind == "trouble":
                self.trouble = fields["message"]
            elif message.kind == "clock":
                self.clock_offset = fields["offset"]
            elif message.kind == "profile":
                self.profile, self.keeps_calibration = message.payload, fields["calibrated"]
            elif message.kind in {"listening", "traffic", "sending"}:
                self._hear_network(message.kind, fields)
            elif message.kind != "end":
                self._heard_at = time.monotonic()
                yield message
            elif fields.get("crashed") and self._restart():
                yield Message("restarted", {}, b"")
            else:
                self.ending = self.ending or Notice(fields["message"], fields["failed"])
        if time.monotonic() - self._heard_at > PATIENCE:
            self.give_up()

    def give_up(self) -> None:
        waited = f"No picture came for {PATIENCE / 60:.0f} minutes, so tracking has stopped"
        self.ending = self.ending or Notice(". ".join(filter(None, (waited, self.trouble))), failed=True)

    def _start_worker(self) -> None:
        handover = {"origin": self._origin, "opened": self._opened, "outputs": self._outputs}
        self.worker = Worker("live", self.profile, source=self.source, tuning=self.tuning.as_json(), **handover)
        self._started_at, self.trouble, self.clock_offset = time.monotonic(), "", math.inf

    def _restart(self) -> bool:
        self._restarts = 1 if time.monotonic() - self._started_at > SETTLED_SECONDS else self._restarts + 1
        if not self.reconnects or self._restarts > RESTARTS:
            return False
        self.worker.close()
        try:
            self._start_worker()
        except PuppetError as error:
            self.ending = Notice(f"{CRASHED}. {error}", failed=True)
            return False
        return True
