"""Rows in memory that can be read as they were at any earlier step."""

from bisect import bisect_right
from collections import defaultdict
from operator import itemgetter

from bannerman.storage.rows import RowKey, Rows
from bannerman.storage.store import Memory


class VersionedMemory(Memory):
    def __init__(self) -> None:
        self.step = 0
        """What is read is as this step left it, and what is committed belongs to it."""
        self._versions = defaultdict[str, dict[str, list[tuple[int, bytes | None]]]](dict)
        self._written: list[tuple[int, list[RowKey]]] = []

    def fetch(self, kind: str, key: str) -> bytes | None:
        versions = self._versions[kind].get(key, [])
        count = bisect_right(versions, self.step, key=itemgetter(0))
        return versions[count - 1][1] if count else None

    def scan(self, kind: str) -> dict[str, bytes]:
        return {key: data for key in self._versions[kind] if (data := self.fetch(kind, key)) is not None}

    def commit(self, rows: Rows) -> None:
        self._written.append((self.step, list(rows)))
        for (kind, key), data in rows.items():
            self._versions[kind].setdefault(key, []).append((self.step, data))

    def forget_after(self, step: int) -> None:
        while self._written and self._written[-1][0] > step:
            for kind, key in self._written.pop()[1]:
                self._versions[kind][key].pop()
                if not self._versions[kind][key]:
                    del self._versions[kind][key]
