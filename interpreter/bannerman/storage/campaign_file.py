"""The campaign file: one SQLite database. A session with no file keeps the same database in memory."""

import sqlite3
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"BNRM")
_SECONDS_TO_WAIT = 10
_SCHEMA = (
    "CREATE TABLE state (shelf TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL,"
    " PRIMARY KEY (shelf, key)) WITHOUT ROWID",
    "CREATE TABLE journal (id INTEGER PRIMARY KEY, script TEXT NOT NULL, secret INTEGER NOT NULL,"
    " battle INTEGER NOT NULL, standing TEXT, other_side BLOB)",
    "CREATE INDEX journal_by_standing ON journal (standing, id) WHERE standing IS NOT NULL",
    "CREATE TABLE events (id INTEGER PRIMARY KEY, battle INTEGER NOT NULL, json BLOB NOT NULL)",
    "CREATE INDEX events_by_battle ON events (battle, id)",
)
_CAUSES = {
    "SQLITE_NOTADB": ("is not a Bannerman campaign", "a script is given to run, and its campaign with --campaign"),
    "SQLITE_CORRUPT": ("is damaged", "restore it from a copy"),
    "SQLITE_FULL": ("cannot be saved: the disk is full", "free some space and try again"),
    "SQLITE_IOERR": ("cannot be saved: the disk is full or failing", "free some space, or copy the file elsewhere"),
    "SQLITE_READONLY": ("is read-only, or its folder is", "make it writable, or work on a copy"),
    "SQLITE_CANTOPEN": ("cannot be opened", "check that its folder exists, and that you may write there"),
    "SQLITE_BUSY": ("is in use by another program", "try again when that has finished"),
}

RowKey: TypeAlias = tuple[str, str]
Rows: TypeAlias = Mapping[RowKey, bytes | None]


class CampaignError(Exception):
    """The campaign file cannot be used. It has been left as it was."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"error: {self.message}" + (f"\n  = {self.hint}" if self.hint else "")


class Store:
    def __init__(self, path: Path | None, first_rows: Callable[[], Rows]) -> None:
        """A new campaign starts with `first_rows`, and is written only with its first statement."""
        self.path = path
        self._first_rows = first_rows
        self._made_the_file = path is not None and not path.exists()
        with self._explained():
            address = path.absolute().as_uri() if path else ":memory:"
            self._db = sqlite3.connect(
                address, timeout=_SECONDS_TO_WAIT, isolation_level=None, uri=True, check_same_thread=False
            )
            # A session in memory need not be closed by hand.
            weakref.finalize(self, self._db.close)
            try:
                self._db.execute("PRAGMA trusted_schema = OFF")
                self.is_new = self._inspect()
            except BaseException:
                self._db.close()
                raise

    def _inspect(self) -> bool:
        """Whether the file is still empty. Anything but a sound campaign is refused."""
        self._db.execute("BEGIN")
        schema = {sql for (sql,) in self._db.execute("SELECT sql FROM sqlite_schema")}
        application, version = self._pragma("application_id"), self._pragma("user_version")
        sound = self._pragma("quick_check(1)") == "ok"
        self._db.execute("COMMIT")
        # SQLite takes a file of one byte for an empty database.
        if not (schema or application or (self.path and self.path.stat().st_size)):
            return True
        if application != _APPLICATION_ID:
            raise self.error(*_CAUSES["SQLITE_NOTADB"])
        if version > FORMAT_VERSION:
            problem = (
                f"is from a newer version of Bannerman: its format is {version}, and this one reads {FORMAT_VERSION}"
            )
            raise self.error(problem, "upgrade Bannerman to open it")
        # The exact schema is required, so that a file cannot bring triggers or views of its own.
        if schema != set(_SCHEMA) or version != FORMAT_VERSION or not sound:
            raise self.damaged()
        return False

    def _pragma(self, name: str) -> Any:
        return self._db.execute(f"PRAGMA {name}").fetchone()[0]

    def close(self) -> None:
        self._db.close()
        with suppress(OSError):
            if self.path and self._made_the_file and not self.path.stat().st_size:
                self.path.unlink()

    def error(self, problem: str, hint: str) -> CampaignError:
        return CampaignError(f'the campaign file "{self.path}" {problem}', f"{hint}; the file has not been changed")

    def damaged(self) -> CampaignError:
        return self.error(*_CAUSES["SQLITE_CORRUPT"])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            code = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
            raise self.error(*_CAUSES.get(code, _CAUSES["SQLITE_CORRUPT"])) from error

    @contextmanager
    def transaction(self, *, keep: bool = True) -> Iterator[None]:
        """All or nothing; transactions may nest. Without `keep` it only looks, and needs no right to write."""
        outermost = not self._db.in_transaction
        with self._explained():
            try:
                self._db.execute("SAVEPOINT inner" if not outermost else "BEGIN IMMEDIATE" if keep else "BEGIN")
                if outermost and self.is_new and not self._pragma("user_version"):
                    self._create()
                yield
            except BaseException:
                self._roll_back(outermost)
                raise
            if not keep:
                self._roll_back(outermost)
                return
            try:
                self._db.execute("COMMIT" if outermost else "RELEASE inner")
            except sqlite3.Error:
                self._roll_back(outermost)
                raise

    def _roll_back(self, outermost: bool) -> None:
        # SQLite has already rolled back after some errors, such as a full disk.
        if self._db.in_transaction:
            for command in ["ROLLBACK"] if outermost else ["ROLLBACK TO inner", "RELEASE inner"]:
                self._db.execute(command)

    def _create(self) -> None:
        for statement in _SCHEMA:
            self._db.execute(statement)
        self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self.write(self._first_rows())

    def query(self, sql: str, *parameters: object) -> list[Any]:
        return self._db.execute(sql, parameters).fetchall()

    def fetch(self, shelf: str, key: str) -> bytes | None:
        row = self._db.execute("SELECT value FROM state WHERE shelf = ? AND key = ?", (shelf, key)).fetchone()
        return row[0] if row else None

    def shelf(self, shelf: str) -> dict[str, bytes]:
        return dict(self.query("SELECT key, value FROM state WHERE shelf = ?", shelf))

    def everything(self) -> dict[RowKey, bytes | None]:
        return {(shelf, key): value for shelf, key, value in self.query("SELECT shelf, key, value FROM state")}

    def write(self, rows: Rows) -> None:
        """A row whose value is None is deleted."""
        kept = [(*key, value) for key, value in rows.items() if value is not None]
        self._db.executemany("INSERT OR REPLACE INTO state VALUES (?, ?, ?)", kept)
        if len(kept) < len(rows):
            gone = [key for key, value in rows.items() if value is None]
            self._db.executemany("DELETE FROM state WHERE shelf = ? AND key = ?", gone)
