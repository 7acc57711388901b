"""From datagrams to samples: one sender's, and only those that are good and not too many."""

import math
from collections import Counter
from collections.abc import Iterator

from ...support.errors import printable
from ..take import GAP_SECONDS, Sample
from .endpoints import is_on_internet
from .live_link_packets import LiveLinkReader
from .ordering import Ordering
from .packets import BadPacketError
from .vmc_reader import VmcReader

READERS: dict[str, type[LiveLinkReader | VmcReader]] = {"livelink": LiveLinkReader, "vmc": VmcReader}
BYTES_A_SECOND, LEAST_COST = 2_000_000, 100  # the second is what a datagram counts for at least
FRAMES_A_SECOND, FRAMES_AT_ONCE = 250, 600  # the second allows for what a network has held back
LONGEST_NAME = 40

Origin = tuple[str, int]  # an address and a port


class _Allowance:
    def __init__(self, rate: float, most: float) -> None:
        self._rate, self._most, self._left, self._then = rate, most, most, -math.inf

    def spend(self, amount: float, now: float) -> bool:
        self._left, self._then = min(self._left + (now - self._then) * self._rate, self._most), now
        if enough := amount <= self._left:
            self._left -= amount
        return enough


class Reception:
    def __init__(self, protocol: str, online: bool) -> None:
        """Unless `online`, a sender on the internet is never taken."""
        self.packets = 0  # that were good
        self._dropped = Counter[str]()
        self._reader, self._ordering, self._online = READERS[protocol](), Ordering(), online
        self._origin: Origin | None = None
        self._heard_at = -math.inf
        self._bytes, self._frames = (
            _Allowance(BYTES_A_SECOND, BYTES_A_SECOND),
            _Allowance(FRAMES_A_SECOND, FRAMES_AT_ONCE),
        )

    @property
    def sender(self) -> str:
        name = printable(self._reader.name[:LONGEST_NAME])
        return "" if self._origin is None else f"{name} at {self._origin[0]}" if name else self._origin[0]

    @property
    def dropped(self) -> dict[str, int]:
        """How many, by the reason."""
        return dict(+(self._dropped + Counter({"late or repeated": self._ordering.stale})))

    def hear(self, packet: bytes, origin: Origin, now: float) -> Iterator[Sample]:
        if not self._is_welcome(origin, now):
            self._dropped["from another sender"] += 1
            return
        if not self._bytes.spend(max(len(packet), LEAST_COST), now):
            self._dropped["too many"] += 1
            return
        try:
            frames = self._reader.read(packet)
        except BadPacketError:
            self._dropped["malformed"] += 1
            return
        self._origin, self._heard_at, self.packets = origin, now, self.packets + 1
        for frame in frames:
            if self._frames.spend(1, now):
                yield from self._ordering.add(frame, now)
            else:
                self._dropped["too many"] += 1

    def advance(self, now: float) -> Iterator[Sample]:
        return self._ordering.advance(now)

    def _is_welcome(self, origin: Origin, now: float) -> bool:
        """The first sender comes back from another port if its app is started again."""
        if self._origin is None:
            return self._online or not is_on_internet(origin[0])
        return origin == self._origin or (origin[0] == self._origin[0] and now - self._heard_at > GAP_SECONDS)
