"""Where a face is sent to, or listened for."""

import ipaddress
import re
from collections.abc import Iterable
from typing import NamedTuple

from ...support.errors import PuppetError

LABELS = {"vmc": "VMC", "livelink": "Live Link Face"}
THIS_COMPUTER, EVERY_NETWORK = "127.0.0.1", "0.0.0.0"
_ADDRESS = re.compile(r"(vmc|livelink)://(\[[\w:.%]+\]|[\w.-]+):([0-9]{1,5})/?", re.IGNORECASE)


class Endpoint(NamedTuple):
    protocol: str  # a key of LABELS
    host: str
    port: int
    vowels: bool = False  # VMC then carries VRM's vowels and blinks, in place of the 52 shapes

    @property
    def place(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        return f"{LABELS[self.protocol]} at {self.place}"

    def feeds(self, listener: "Endpoint") -> bool:
        """Whether what is sent here would come back in."""
        here = self.host in {"localhost", EVERY_NETWORK, "::1", listener.host} or self.host.startswith("127.")
        return here and self.port == listener.port


def is_endpoint(text: str) -> bool:
    return text.partition("://")[0].lower() in LABELS and "://" in text


def parse_endpoint(text: str) -> Endpoint:
    if not ((match := _ADDRESS.fullmatch(text.strip())) and 0 < int(match[3]) < 1 << 16):
        raise PuppetError(
            f"{text.rpartition('@')[2]}: must be vmc://HOST:PORT or livelink://HOST:PORT, with a port from 1 to 65535"
        )
    return Endpoint(match[1].lower(), match[2].strip("[]"), int(match[3]))


def refuse_loops(listener: Endpoint, outputs: Iterable[Endpoint]) -> None:
    if looping := next((each for each in outputs if each.feeds(listener)), None):
        raise PuppetError(f"{looping} is the port that Face Puppet listens on. Choose another for one of them")


def dropped_in_words(dropped: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in dropped.items())


def is_on_internet(number: str) -> bool:
    address = ipaddress.ip_address(number.partition("%")[0])
    return address.is_global and not address.is_multicast
