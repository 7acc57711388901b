"""The live job: a source's samples are tuned and given to each output, however busy Blender is."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..takes.take import GAP_SECONDS, GAP_STEP, NO_FACE, Output, Sample
from ..takes.tuning.tuner import Tuner, Tuning
from .feed import Handover
from .host import Host
from .sending import senders
from .sources import SOURCES


class BlenderOutput:
    def __init__(self, host: Host) -> None:
        self._host = host

    def receive(self, raw: Sample, tuned: Sample) -> None:
        self._host.send("sample", np.array([raw.values, tuned.values], np.float64).tobytes(), time=raw.time)


def live(
    host: Host,
    source: dict[str, Any],
    tuning: dict[str, Any],
    origin: float,
    opened: str | None = None,
    outputs: dict[str, Any] | None = None,
) -> str:
    chosen = SOURCES[source.pop("kind")](host, Handover(origin, opened, host.job.payload), **source)
    tuner, sending = Tuner(Tuning.from_json(tuning)), senders(host, **outputs or {})
    return chosen.run(lambda samples: relay(host, samples, chosen.may_drop, tuner, sending))


def relay(host: Host, samples: Iterator[Sample], may_drop: bool, tuner: Tuner, sending: Sequence[Output]) -> None:
    last, blender = -math.inf, BlenderOutput(host)
    for raw in samples:
        for request in host.pending_requests():
            if request.kind == "outputs":
                sending = senders(host, **request.fields)
            else:
                tuner.tuning = Tuning.from_json(request.fields)
        if may_drop and raw.time - last > GAP_SECONDS:  # so that it comes back as a face that was lost does
            tuner.step(Sample(raw.time - GAP_STEP, NO_FACE))
        last, tuned = raw.time, tuner.step(raw)
        for output in (*sending, blender):
            output.receive(raw, tuned)
