"""The source that listens for a phone or another program."""

import errno
import logging
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from time import perf_counter
from typing import Any

from ..support.errors import PuppetError
from ..takes.network.endpoints import EVERY_NETWORK, Endpoint
from ..takes.network.reception import Reception
from ..takes.take import Sample
from .feed import Handover
from .host import Host

POLL_SECONDS, REPORT_SECONDS = 0.02, 0.5
BUFFER_BYTES, LARGEST_DATAGRAM = 1 << 21, 1 << 16
ELSEWHERE = ("192.0.2.1", 9)  # an address that is kept for examples; asking for the route to it sends nothing


class Listener:
    may_drop = False  # it tells of its own silences

    def __init__(self, host: Host, handover: Handover, endpoint: list[Any], online: bool) -> None:
        self._host, self._origin, self._endpoint = host, handover.origin, Endpoint(*endpoint)
        self._reception, self._socket = Reception(self._endpoint.protocol, online), _bound(self._endpoint)
        logging.disable(logging.WARNING)  # the OSC library would print a line for each odd message

    def run(self, consume: Callable[[Iterator[Sample]], None]) -> str:
        shown = self._endpoint._replace(host=_own_address()) if self._endpoint.host == EVERY_NETWORK else self._endpoint
        self._host.send("listening", host=shown.host, port=shown.port)
        self._host.send("clock", offset=self._origin)
        consume(self._samples())
        return ""

    def _samples(self) -> Iterator[Sample]:
        reception, reported_at, packets = self._reception, perf_counter() - self._origin, 0
        while True:
            try:
                packet, origin = self._socket.recvfrom(LARGEST_DATAGRAM)
            except OSError:  # usually the timeout
                pass
            else:
                yield from reception.hear(packet, origin[:2], perf_counter() - self._origin)
            yield from reception.advance(now := perf_counter() - self._origin)
            if now - reported_at > REPORT_SECONDS:
                rate, reported_at, packets = (reception.packets - packets) / (now - reported_at), now, reception.packets
                self._host.send("traffic", sender=reception.sender, rate=rate, dropped=reception.dropped)


def _bound(endpoint: Endpoint) -> socket.socket:
    try:
        listening = socket.socket(socket.AF_INET6 if ":" in endpoint.host else socket.AF_INET, socket.SOCK_DGRAM)
        if sys.platform == "win32":  # where another program could otherwise share the port
            listening.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        listening.bind((endpoint.host, endpoint.port))
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            advice = "Close the program that listens there, or choose another port here and in the sender"
            raise PuppetError(f"Port {endpoint.port} is in use. {advice}") from error
        raise PuppetError(f"Cannot listen at {endpoint.place}: {getattr(error, 'strerror', error)}") from error
    with suppress(OSError):  # macOS refuses more than its limit
        listening.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
    listening.settimeout(POLL_SECONDS)
    return listening


def _own_address() -> str:
    """On the network that this computer usually speaks on."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(ELSEWHERE)
        return str(probe.getsockname()[0])
    return "this computer's address"
