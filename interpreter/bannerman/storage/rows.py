"""Rows of bytes, each found by its kind and its key. Everything that a campaign holds is a row."""

from typing import Protocol, TypeAlias

RowKey: TypeAlias = tuple[str, str]
Rows: TypeAlias = dict[RowKey, bytes | None]
"""None stands for a row that is deleted."""


class Damaged(Exception):
    """A row is missing, or is not what its kind should hold."""


class RowSource(Protocol):
    def fetch(self, kind: str, key: str) -> bytes | None: ...

    def scan(self, kind: str) -> dict[str, bytes]:
        """Return every row of a kind, by its key."""


class Overlay:
    """Rows in memory, laid over another source or standing alone."""

    def __init__(self, base: RowSource | None = None, rows: Rows | None = None) -> None:
        self._base = base
        self._kinds: dict[str, dict[str, bytes | None]] = {}
        if rows:
            self.write(rows)

    def fetch(self, kind: str, key: str) -> bytes | None:
        own = self._kinds.get(kind)
        if own and key in own:
            return own[key]
        return self._base.fetch(kind, key) if self._base else None

    def scan(self, kind: str) -> dict[str, bytes]:
        rows = {**(self._base.scan(kind) if self._base else {}), **self._kinds.get(kind, {})}
        return {key: data for key, data in rows.items() if data is not None}

    def write(self, rows: Rows) -> None:
        for (kind, key), data in rows.items():
            if data is None and (not self._base or self._base.fetch(kind, key) is None):
                self._kinds.get(kind, {}).pop(key, None)
            else:
                self._kinds.setdefault(kind, {})[key] = data

    def own_rows(self) -> Rows:
        return {(kind, key): data for kind, rows in self._kinds.items() for key, data in rows.items()}
