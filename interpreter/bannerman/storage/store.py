"""Transactions on a campaign, from any thread or process. There is one writer at a time."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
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
    """Where the rows are kept. One that has nothing to lock or to close need only add `commit`."""

    old_copy: Path | None = None
    """Where the file was copied, if it has been migrated."""

    def commit(self, rows: Rows) -> None: ...

    def begin(self, *, writing: bool) -> None:
        return

    def end(self) -> None:
        return

    def close(self) -> None:
        return

    def damaged(self) -> CampaignError:
        return CampaignError("the game is damaged")


class Memory(Overlay, Backend):
    """The backend of a game that has no file."""

    def commit(self, rows: Rows) -> None:
        self.write(rows)


class Store:
    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.lock = threading.Lock()

    @contextmanager
    def transaction(self, *, writing: bool) -> Iterator["Transaction"]:
        """Hold the campaign, and yield a transaction on it. Nothing is saved unless that is committed."""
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
    """A source that remembers the rows it has read. Nobody else can change them while the campaign is held."""

    def __init__(self, source: RowSource) -> None:
        self.fetch, self.scan = cache(source.fetch), cache(source.scan)


class Transaction(Overlay):
    """A set of changes that stay in memory until `commit`, so that the campaign can be let go during long work."""

    def __init__(self, store: Store, writing: bool, parent: "Transaction | None" = None) -> None:
        self._read: _ReadOnce = parent._read if parent else _ReadOnce(store.backend)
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
        self._read.fetch.cache_clear()
        self._read.scan.cache_clear()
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
        revision = self.revision
        self.release()
        try:
            yield
        finally:
            self.acquire()
        if self.revision != revision and (must_not_change or self.own_rows()):
            raise Conflict

    @property
    def revision(self) -> bytes | None:
        """The count of commits, as it is stored."""
        return self.fetch(*REVISION)

    @property
    def is_first(self) -> bool:
        """Whether nothing has ever been committed."""
        return self.revision is None

    def commit(self) -> None:
        if self._parent:
            self._parent.write(self.own_rows())
        elif rows := self.own_rows():
            revision = int(self.revision or 0) + 1
            self._store.backend.commit(rows | {REVISION: b"%d" % revision})
