"""Tracking several clips at once, each core in a worker of its own. Nothing here waits or loads OpenCV."""

import os
from dataclasses import asdict
from typing import Any

import numpy as np

from ..support.errors import PuppetError
from ..takes.clip import Clip, TrackedClip
from .client import Worker, picture_in, take_as_payload, take_in_payload
from .messages import Message

MAX_WORKERS = 4

Order = dict[str, Any]  # the arguments of `tracking.clip_files.track_file`


def packed(tracked: TrackedClip) -> tuple[bytes, dict[str, Any]]:
    """A `take` message's payload and fields."""
    centre, clip = None if tracked.centre is None else tracked.centre.tolist(), tracked.clip and asdict(tracked.clip)
    return take_as_payload(tracked.take), {"centre": centre, "clip": clip, "warning": tracked.warning}


def _unpacked(message: Message) -> TrackedClip:
    fields = message.fields
    take, centre = take_in_payload(message.payload), fields["centre"]
    clip = Clip(**fields["clip"]) if fields["clip"] else None
    return TrackedClip(take, np.array(centre) if centre else None, clip, fields["warning"])


class ClipPool:
    def __init__(self, orders: list[Order]) -> None:
        self.results: dict[int, TrackedClip | PuppetError] = {}  # by the order's place
        self.workers: dict[Worker, int] = {}  # and the order that each is at
        self._orders, self._next = orders, 0
        self._fractions = [0.0] * len(orders)
        for _ in range(min(len(orders), os.cpu_count() or 1, MAX_WORKERS)):
            self._give_next(Worker("clips"))

    @property
    def progress(self) -> float:
        return sum(self._fractions) / len(self._fractions)

    @property
    def done(self) -> bool:
        return not self.workers

    def drain(self) -> None:
        for worker, number in list(self.workers.items()):
            for message in worker.receive():
                if message.kind == "progress":
                    self._fractions[number] = message.fields["fraction"]
                elif message.kind == "take":
                    self.results[number] = _unpacked(message)
                elif message.kind == "picture" and isinstance(tracked := self.results[number], TrackedClip):
                    self.results[number] = tracked._replace(portraits=picture_in(message))
                else:
                    self._finish(worker, number, message)
                    break

    def close(self) -> None:
        while self.workers:
            self.workers.popitem()[0].close()

    def _finish(self, worker: Worker, number: int, message: Message) -> None:
        """A worker that a clip has killed is replaced."""
        del self.workers[worker]
        self._fractions[number], cause = 1.0, message.fields["message"]
        if message.kind == "end":
            worker.close()
        if message.fields.get("crashed"):
            cause = f"{self._orders[number]['path']}: {cause}"
        if cause:
            self.results[number] = PuppetError(cause)
        if self._next == len(self._orders):
            worker.close()
        else:
            self._give_next(Worker("clips") if message.kind == "end" else worker)

    def _give_next(self, worker: Worker) -> None:
        worker.send("clip", **self._orders[self._next])
        self.workers[worker], self._next = self._next, self._next + 1
