"""Keeping one account from holding up the others."""

import time
from collections import Counter, deque

from bannerman import limits


class Throttle:
    def __init__(self) -> None:
        self._admitted = deque[tuple[float, int]]()
        self._counts = Counter[int]()

    def admits(self, account: int) -> bool:
        now = time.monotonic()
        while self._admitted and self._admitted[0][0] <= now - 60:
            self._counts -= Counter([self._admitted.popleft()[1]])
        if self._counts[account] >= limits.BOT_COMMANDS_A_MINUTE:
            return False
        self._admitted.append((now, account))
        self._counts[account] += 1
        return True
