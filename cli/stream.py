"""`face-puppet stream`: a live source to other programs and to a take, by the worker that Blender uses."""

import math
import signal
import time
from argparse import Namespace
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..support.errors import PuppetError
from ..support.files import check_writable
from ..takes.formats.take_csv import TAKE_CSV, read_take, write_take
from ..takes.network.endpoints import Endpoint, dropped_in_words, is_endpoint, parse_endpoint, refuse_loops
from ..takes.take import MAX_SAMPLES, MAX_SECONDS, Sample, TakeBuilder
from ..worker.client import Worker, samples_in, take_as_payload
from ..worker.messages import Message
from .terminal import say, tell
from .trackers import profile_or_defaults, tracker_arguments

POLL_SECONDS = 0.02


def run(arguments: Namespace) -> int:
    endpoints = [parse_endpoint(each)._replace(vowels=arguments.vowels) for each in arguments.to]
    if not (endpoints or arguments.record):
        raise PuppetError("there is nothing to do: give --to, --record or both")
    if arguments.face:
        raise PuppetError("--face is for track and bake; stream follows the largest face")
    if arguments.record:
        check_writable(arguments.record, TAKE_CSV)
    source, payload = _source(arguments, endpoints)
    tuning = replace(profile_or_defaults(arguments).tuning, mirror=arguments.mirror).as_json()
    job = {"source": source, "tuning": tuning, "outputs": {"endpoints": endpoints, "online": True}}
    broadcast = Broadcast(arguments.seconds or math.inf, records=bool(arguments.record))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a recording outlasts that too
    with closing(Worker("live", payload, origin=time.perf_counter(), **job)) as worker, suppress(KeyboardInterrupt):
        while not broadcast.over:
            time.sleep(POLL_SECONDS)
            for message in worker.receive():
                broadcast.hear(message)
    if broadcast.dropped:
        tell(f"packets were dropped: {dropped_in_words(broadcast.dropped)}")
    if arguments.record and (take := broadcast.samples.take()):
        write_take(take, arguments.record)
        say(f"{arguments.record}: a face in {take.tracked.sum()} of {len(take.times)} frames")
    elif arguments.record and not broadcast.failed:
        raise PuppetError(f"{arguments.record}: no face was seen, so nothing was recorded")
    return int(broadcast.failed)


def _source(arguments: Namespace, endpoints: list[Endpoint]) -> tuple[dict[str, Any], bytes]:
    """Its description, and the job's payload."""
    text: str = arguments.source
    if is_endpoint(text):
        refuse_loops(listener := parse_endpoint(text), endpoints)
        return {"kind": "listener", "endpoint": listener, "online": True}, b""
    if "://" in text:
        return {"kind": "stream", "address": text, "tracker": tracker_arguments(arguments)}, b""
    if text.lower().endswith(".csv"):
        return {"kind": "take"}, take_as_payload(read_take(Path(text), tell))
    feed = {"kind": "webcam", "number": int(text)} if text.isdecimal() else {"kind": "clip", "path": text}
    return feed | {"tracker": tracker_arguments(arguments)}, b""


class Broadcast:
    """Its seconds count from the first sample. A listener that gets none ends after as many."""

    def __init__(self, seconds: float, records: bool) -> None:
        self.samples, self.failed = TakeBuilder(), False
        self.dropped: dict[str, int] = {}
        self._seconds, self._records = seconds, records
        self._ends_at, self._first, self._sender = math.inf, math.inf, ""

    @property
    def over(self) -> bool:
        return time.monotonic() > self._ends_at

    def hear(self, message: Message) -> None:
        fields = message.fields
        if message.kind == "sample":
            self._hear_sample(samples_in(message)[0])
        elif message.kind == "listening":
            self._ends_at = time.monotonic() + self._seconds
            say(f"Listening at {fields['host']}, port {fields['port']}")
        elif message.kind == "traffic":
            if fields["sender"] != self._sender:
                say(f"Receiving from {fields['sender']}")
            self._sender, self.dropped = fields["sender"], fields["dropped"]
        elif message.kind == "sending" and fields["trouble"]:
            self.failed = True
            tell(f"{fields['to']} {fields['trouble']}")
        elif message.kind == "trouble" and fields["message"]:
            tell(fields["message"])
        elif message.kind == "end":
            self._ends_at, self.failed = -math.inf, self.failed or fields["failed"]
            (tell if fields["failed"] else say)(fields["message"])

    def _hear_sample(self, sample: Sample) -> None:
        if self._first == math.inf:
            self._first, self._ends_at = sample.time, time.monotonic() + self._seconds
        if self._records and sample.time - self._first <= self._seconds:
            if sample.time - self._first < MAX_SECONDS and len(self.samples.times) < MAX_SAMPLES:
                self.samples.add(sample)
            else:
                self._records = False
                tell("the recording has reached the limit for a take, and ends here")
