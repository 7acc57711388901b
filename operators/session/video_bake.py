"""One run of Bake Video."""

from pathlib import Path

import numpy as np

from ...tracking.channels import NAMES
from ...tracking.take import Take
from ...tracking.tuning import Tuning
from ...tracking.worker.client import Worker
from .choice import TrackerChoice
from .destination import Destination
from .notice import Notice


class VideoBake:
    def __init__(self, path: Path, choice: TrackerChoice, tuning: Tuning, destination: Destination) -> None:
        self.worker = Worker("clip", path=str(path), **choice)
        self.progress = 0.0
        self.take: Take | None = None
        self.ending: Notice | None = None  # set when the worker has finished
        self._name, self._tuning, self._destination = path.stem, tuning, destination

    def drain(self) -> None:
        for message in self.worker.receive():
            if message.kind == "progress":
                self.progress = message.fields["fraction"]
            elif message.kind == "take":
                table = np.frombuffer(message.payload).reshape(-1, 1 + len(NAMES))
                self.take = Take(table[:, 0], table[:, 1:])
            else:
                self.ending = Notice(message.fields["message"], message.fields["failed"])

    def write(self) -> Notice:
        """Key the take, if the worker ended with one."""
        assert self.ending
        if self.take is None:
            return self.ending
        written = self._destination.write(self.take, self._tuning, self._name)
        return written._replace(text=". ".join(filter(None, (written.text, self.ending.text))))
