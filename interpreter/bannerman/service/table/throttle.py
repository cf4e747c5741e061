"""A rate limit, which keeps one account from holding up the others."""

import time
from collections import Counter, deque
from collections.abc import Hashable


class Throttle:
    def __init__(self, most_in_a_minute: int) -> None:
        self._most = most_in_a_minute
        self._admitted = deque[tuple[float, Hashable]]()
        self._counts = Counter[Hashable]()

    def admits(self, account: Hashable) -> bool:
        """Count a request and return True, unless the account has had its share of the last minute."""
        now = time.monotonic()
        while self._admitted and self._admitted[0][0] <= now - 60:
            self._counts -= Counter([self._admitted.popleft()[1]])
        if self._counts[account] >= self._most:
            return False
        self._admitted.append((now, account))
        self._counts[account] += 1
        return True
