"""The output that sends the tuned face to other programs."""

import socket
from collections.abc import Sequence
from threading import Thread
from typing import Any

from ..takes.network.endpoints import Endpoint, is_on_internet
from ..takes.network.live_link_packets import LiveLinkWriter
from ..takes.network.vmc_writer import VmcWriter
from ..takes.take import Sample
from .host import Host

LOOKUP_WAIT = 0.05  # seconds; a name that takes longer is looked up while tracking goes on


class Sender:
    def __init__(self, host: Host, endpoint: Endpoint, online: bool) -> None:
        self._host, self._endpoint, self._online = host, endpoint, online
        self._writer = VmcWriter(endpoint.vowels) if endpoint.protocol == "vmc" else LiveLinkWriter()
        self._route: tuple[socket.socket, Any] | None = None
        self._trouble = ""
        (lookup := Thread(target=self._look_up, daemon=True)).start()
        lookup.join(LOOKUP_WAIT)

    def receive(self, _raw: Sample, tuned: Sample, /) -> None:
        if self._route:
            try:
                self._route[0].sendto(self._writer.packet(tuned), self._route[1])
            except OSError as error:
                self._tell(f"cannot be reached: {error.strerror}")
            else:
                self._tell("")

    def _look_up(self) -> None:
        """IPv4 comes first, since most receivers listen only there."""
        try:
            found = socket.getaddrinfo(self._endpoint.host, self._endpoint.port, type=socket.SOCK_DGRAM)
            family, kind, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
            if not self._online and is_on_internet(str(address[0])):
                self._tell("is on the internet. Turn on Allow Online Access in Preferences > System")
                return
            (sending := socket.socket(family, kind)).setblocking(False)
            self._route = sending, address
        except (OSError, UnicodeError):
            self._tell("cannot be found. Check the computer's name or address")

    def _tell(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._trouble = trouble
            self._host.send("sending", to=str(self._endpoint), trouble=trouble)


def senders(host: Host, endpoints: Sequence[Sequence[Any]] = (), online: bool = False) -> list[Sender]:
    return [Sender(host, Endpoint(*endpoint), online) for endpoint in endpoints]
