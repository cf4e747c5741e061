"""Transactions on a campaign, from any thread or process. There is one writer at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

from bannerman.storage.rows import Damaged, Overlay, Rows, RowSource

FORMAT_VERSION = 3

REVISION = ("file", "revision")
"""The row that counts the commits."""


class CampaignError(Exception):
    """The campaign file cannot be used. It has been left as it was."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"error: {self.message}" + (f"\n  = {self.hint}" if self.hint else "")


class ReadOnly(CampaignError):
    """The campaign can be looked at, but not changed."""


class Conflict(Exception):
    """Somebody else changed the campaign while a transaction had let go of it, so it must start again."""


class Backend(RowSource, Protocol):
    old_copy: Path | None
    """Where the file was copied, if it has been migrated."""

    def begin(self, *, writing: bool) -> None: ...

    def commit(self, rows: Rows) -> None: ...

    def end(self) -> None: ...

    def close(self) -> None: ...

    def damaged(self) -> CampaignError: ...


class Memory(Overlay):
    """The backend of a game that has no file."""

    old_copy: Path | None = None

    def begin(self, *, writing: bool) -> None:
        pass

    def commit(self, rows: Rows) -> None:
        self.write(rows)

    def end(self) -> None:
        pass

    close = end

    def damaged(self) -> CampaignError:
        return CampaignError("the game is damaged")


class Store:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.lock = threading.Lock()

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator["Transaction"]:
        """Nothing is saved unless the transaction is committed."""
        transaction = Transaction(self, writing)
        try:
            transaction.acquire()
            yield transaction
        except Damaged:
            raise self.backend.damaged() from None
        finally:
            transaction.release()

    def close(self) -> None:
        with self.lock:
            self.backend.close()


class _ReadOnce:
    """Remembers the rows that have been fetched. Nobody else can change them while the campaign is held."""

    def __init__(self, source: RowSource) -> None:
        self._source = source
        self._rows = Rows()
        self.forget = self._rows.clear

    def fetch(self, kind: str, key: str) -> bytes | None:
        if (kind, key) not in self._rows:
            self._rows[kind, key] = self._source.fetch(kind, key)
        return self._rows[kind, key]

    def scan(self, kind: str) -> dict[str, bytes]:
        return self._source.scan(kind)


class Transaction(Overlay):
    """What is written stays in memory until `commit`, so the campaign can be let go during long work."""

    def __init__(self, store: Store, writing: bool, parent: "Transaction | None" = None) -> None:
        self._read = _ReadOnce(store.backend)
        super().__init__(parent or self._read)
        self._store = store
        self._writing = writing
        self._parent = parent
        self._held = False

    def fork(self) -> "Transaction":
        """Return a transaction on top of this one. What is written to it stays apart until it is committed."""
        return Transaction(self._store, self._writing, self)

    def acquire(self) -> None:
        self._store.lock.acquire()
        self._held = True
        self._read.forget()
        self._store.backend.begin(writing=self._writing)

    def release(self) -> None:
        if self._held:
            self._held = False
            try:
                self._store.backend.end()
            finally:
                self._store.lock.release()

    @contextmanager
    def released(self, *, must_not_change: bool) -> Iterator[None]:
        """Let others use the campaign meanwhile. Raises `Conflict` if they changed what this one has built on."""
        if self._parent:
            with self._parent.released(must_not_change=must_not_change or bool(self.own_rows())):
                yield
            return
        revision = self.fetch(*REVISION)
        self.release()
        try:
            yield
        finally:
            self.acquire()
        if self.fetch(*REVISION) != revision and (must_not_change or self.own_rows()):
            raise Conflict

    @property
    def revision(self) -> bytes | None:
        """It is different after each commit."""
        return self.fetch(*REVISION)

    @property
    def is_first(self) -> bool:
        """Whether nothing has ever been committed."""
        return self.fetch(*REVISION) is None

    def commit(self) -> None:
        if self._parent:
            self._parent.write(self.own_rows())
        elif rows := self.own_rows():
            revision = int(self.fetch(*REVISION) or 0) + 1
            self._store.backend.commit(rows | {REVISION: b"%d" % revision})
