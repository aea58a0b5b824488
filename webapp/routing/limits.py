"""How often one address may ask."""

import math
import time
from collections.abc import Callable

from cachetools import LRUCache

MOST_ADDRESSES = 10_000


class RateLimiter:
    """A minute's requests may come at once; they are given back evenly. For one thread."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.per_minute = per_minute
        self._clock = clock
        self._paid_up: LRUCache[str, float] = LRUCache(MOST_ADDRESSES)  # when all is given back

    def wait(self, address: str) -> int:
        """Counts a request and returns 0, or else the seconds until one is allowed."""
        now = self._clock()
        debt = max(self._paid_up.get(address, now) - now, 0) + 60 / self.per_minute
        if debt > 60:
            return math.ceil(debt - 60)
        self._paid_up[address] = now + debt
        return 0

    def refund(self, address: str) -> None:
        """Takes back a request that `wait` counted."""
        if address in self._paid_up:
            self._paid_up[address] -= 60 / self.per_minute
