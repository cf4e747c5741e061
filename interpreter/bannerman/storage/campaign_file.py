"""The campaign file: opening it safely, its transactions, its migration and its backups."""

import filecmp
import os
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from operator import itemgetter
from pathlib import Path
from typing import Any

from bannerman.storage import format1, format2
from bannerman.storage.files import temporary_beside
from bannerman.storage.records import Record
from bannerman.storage.rows import Damaged, Overlay, Rows
from bannerman.storage.sql_rows import SCHEMA, SqlRows
from bannerman.storage.store import FORMAT_VERSION, REVISION, CampaignError, ReadOnly

_APPLICATION_ID = int.from_bytes(b"BNRM")
_SECONDS_TO_WAIT = 10
_SCHEMAS = {1: format1.SCHEMA, 2: SCHEMA, FORMAT_VERSION: SCHEMA}
_WRITERS, _MOST_WRITERS = ("file", "writers"), 16
"""The row that has, for each of the latest connections to write, a random name and the revision that it wrote."""
_REVISIONS = Record(dict[str, int])
_FILE_ERRORS = (sqlite3.Error, OSError, ValueError)
_CAUSES = {
    "SQLITE_NOTADB": ("is not a Bannerman campaign", "a script is given to run, and its campaign with --campaign"),
    "SQLITE_CORRUPT": ("is damaged", "restore it from a copy"),
    "SQLITE_FULL": ("cannot be saved: the disk is full", "free some space and try again"),
    "SQLITE_IOERR": ("cannot be saved: the disk is full or failing", "free some space, or copy the file elsewhere"),
    "SQLITE_READONLY": ("is read-only, or its folder is", "make it writable, or work on a copy"),
    "SQLITE_CANTOPEN": ("cannot be opened", "check that its folder exists, and that you may write there"),
    "SQLITE_BUSY": ("is in use by another program", "try again when that has finished"),
}
# SQLite overwrites or deletes a file whose name is the campaign's with one of these endings. Its own start like this.
_JOURNAL_HEADERS = {"-journal": (bytes.fromhex("d9d505f920a163d7"), bytes(8)), "-wal": (bytes.fromhex("377f06"),)}


class CampaignFile:
    """The backend of a game that is kept in an SQLite file.

    A file of an older format is read as if it had been migrated, and is migrated with the first commit.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.old_copy: Path | None = None
        self._migrated: Overlay | None = None
        self._migrated_from = -1
        self._latest_revision = self._written_revision = 0
        self._name = os.urandom(6).hex()
        with self._explaining_errors():
            self._real_path = Path(os.path.realpath(path))
            self._made_the_file = not self._real_path.exists()
            self._refuse_to_overwrite_neighbours()
            self._db = sqlite3.connect(
                self._real_path, timeout=_SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
            )
        self._rows = SqlRows(self._db)
        # A session that is dropped need not be closed by hand.
        weakref.finalize(self, self._db.close)
        try:
            with self._explaining_errors():
                self._inode = self._real_path.stat().st_ino
                self._db.execute("PRAGMA trusted_schema = OFF")
                # The cache lasts for one transaction, and a larger one makes a server grow with its log.
                self._db.execute("PRAGMA cache_size = -512")
                self._require_a_campaign()
        except BaseException:
            self._db.close()
            raise

    def _require_a_campaign(self) -> None:
        """Refuse anything but an empty file or a sound campaign."""
        self._db.execute("BEGIN")
        schema = {sql for (sql,) in self._db.execute("SELECT sql FROM sqlite_master")}
        application, self._version = self._pragma("application_id"), self._pragma("user_version")
        # The checksums cannot show a row that the index has lost, and quick_check does not look for one.
        sound = self._pragma("integrity_check(1)") == "ok"
        # SQLite takes a file of one byte for an empty database.
        empty = not (schema or application or self.path.stat().st_size)
        self._db.execute("COMMIT")
        if empty:
            return
        if application != _APPLICATION_ID:
            raise self._error("SQLITE_NOTADB")
        self._refuse_newer_format()
        # The exact schema is required, so that a file cannot bring triggers or views of its own.
        if schema != set(_SCHEMAS.get(self._version, [""])) or not sound:
            raise self.damaged()

    def _refuse_newer_format(self) -> None:
        if self._version > FORMAT_VERSION:
            formats = f"its format is {self._version}, and this one reads {FORMAT_VERSION}"
            problem = f'the campaign file "{self.path}" is from a newer version of Bannerman: {formats}'
            raise CampaignError(problem, "upgrade Bannerman to open it; the file has not been changed")

    def _refuse_to_overwrite_neighbours(self) -> None:
        for ending, headers in _JOURNAL_HEADERS.items():
            neighbour = Path(f"{self._real_path}{ending}")
            with suppress(OSError), neighbour.open("rb") as file:
                if (start := file.read(8)) and not start.startswith(headers):
                    problem = f'the campaign file "{self.path}" needs the name "{neighbour.name}" while it saves'
                    raise CampaignError(problem, f'rename "{neighbour}"; neither file has been changed')

    def _refuse_if_moved(self) -> None:
        """Refuse to go on if the file was moved or replaced, as SQLite would keep writing to the old one."""
        if not self._real_path.exists():
            raise self._moved_error("was deleted, moved or renamed")
        if self._real_path.stat().st_ino != self._inode:
            raise self._moved_error("was replaced by another file")

    def _moved_error(self, what_happened: str) -> CampaignError:
        return CampaignError(
            f'the campaign file "{self.path}" {what_happened} while it was open, so nothing more can be saved',
            "a sync program such as Dropbox or OneDrive may have done it: move the newest copy to a folder"
            " that is not synced, start Bannerman again, and check the log for what is missing",
        )

    def _pragma(self, name: str) -> Any:
        return self._db.execute(f"PRAGMA {name}").fetchone()[0]

    def _error(self, code: str, message: str = "") -> CampaignError:
        problem, hint = _CAUSES.get(
            code, (f"cannot be used: {message}", "try a copy of it on this computer's own disk")
        )
        kind = ReadOnly if code == "SQLITE_READONLY" else CampaignError
        return kind(f'the campaign file "{self.path}" {problem}', f"{hint}; the file has not been changed")

    def damaged(self) -> CampaignError:
        return self._error("SQLITE_CORRUPT")

    def _explained(self, error: Exception) -> CampaignError:
        """Turn an error of SQLite or of the system into one that says what to do."""
        if not isinstance(error, sqlite3.Error | UnicodeDecodeError):
            problem = f'the campaign file "{self.path}" cannot be opened: {getattr(error, "strerror", error)}'
            return CampaignError(problem, "check its name, and the folder you are in")
        # An error with no code is Python's own, for text in the file that is not UTF-8.
        code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
        if code == "SQLITE_READONLY_DBMOVED":
            return self._moved_error("was moved or replaced")
        return self._error("_".join(code.split("_")[:2]), str(error))

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except _FILE_ERRORS as error:
            raise self._explained(error) from error

    def begin(self, *, writing: bool) -> None:
        with suppress(ReadOnly), self._explaining_errors():
            self._refuse_to_overwrite_neighbours()
            # A file that has gone can still be read, so that `save` can rescue the game.
            if writing:
                self._refuse_if_moved()
            # SQLite would trust its cached pages after a copy with as many commits was written over the file.
            self._db.execute("PRAGMA shrink_memory")
            self._db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        with self._explaining_errors():
            # A file that is read-only can still be looked at. It is the commit that will be refused.
            if not self._db.in_transaction:
                self._db.execute("BEGIN")
            self._version = self._pragma("user_version")
            self._refuse_newer_format()
            if self._version == FORMAT_VERSION:
                self._migrated = None
            elif self._migrated_from != (changes := self._pragma("data_version")):
                self._migrated, self._migrated_from = self._migrate(), changes
        revision = int(self.fetch(*REVISION) or 0)
        if revision < self._latest_revision:
            raise self._moved_error("was overwritten by an older copy")
        self._latest_revision = revision
        if self._written_revision and (writers := self._writers()).get(self._name) != self._written_revision:
            is_crowded_out = len(writers) == _MOST_WRITERS and min(writers.values()) > self._written_revision
            if not is_crowded_out:
                raise self._moved_error("was overwritten by a different copy")

    def _writers(self) -> dict[str, int]:
        return _REVISIONS.decode(self.fetch(*_WRITERS) or _REVISIONS.encode({}))

    def _migrate(self) -> Overlay:
        """Return the rows as the present format would have them, without changing the file."""
        if not self._version:
            return Overlay()
        old = Overlay(self._rows) if self._version == 2 else Overlay(rows=format1.migrate(self._db))
        old.write(format2.migrate(old))
        return old

    def fetch(self, kind: str, key: str) -> bytes | None:
        # A context manager would cost more than the fetch.
        try:
            return (self._migrated or self._rows).fetch(kind, key)
        except _FILE_ERRORS as error:
            raise self._explained(error) from error

    def scan(self, kind: str) -> dict[str, bytes]:
        with self._explaining_errors():
            return (self._migrated or self._rows).scan(kind)

    def commit(self, rows: Rows) -> None:
        with self._explaining_errors():
            if self._migrated:
                # Every old row is written again, so that it is compressed.
                rows = (self._rows.everything() if self._version == 2 else {}) | self._migrated.own_rows() | rows
                self._change_format()
            revision = int(rows.get(REVISION) or 0)
            writers = sorted((self._writers() | {self._name: revision}).items(), key=itemgetter(1))
            self._rows.write(rows | {_WRITERS: _REVISIONS.encode(dict(writers[-_MOST_WRITERS:]))})
            self._db.execute("COMMIT")
            self._latest_revision = self._written_revision = revision
            self._refuse_if_moved()
        if self._migrated and self._version:
            # The campaign is saved by now. If its free pages cannot be given back, later rows will fill them.
            with suppress(sqlite3.OperationalError):
                self._db.execute("VACUUM")

    def _change_format(self) -> None:
        # This fails on a read-only file, before a copy of it has been made. The copy does not see it.
        self._db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        if self._version:
            self._keep_old_copy()
        for table in format1.TABLES if self._version == 1 else ():
            self._db.execute(f"DROP TABLE {table}")
        for statement in SCHEMA if self._version < 2 else ():
            self._db.execute(statement)
        self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _keep_old_copy(self) -> None:
        """Copy the file before it is migrated. The copy appears whole or not at all, and overwrites no other file."""
        names = (f"{self.path.name}.format-{self._version}{f'.{n}' * (n > 1)}" for n in count(1))
        try:
            with self._copy_beside(self.path) as copy:
                free = (
                    path
                    for path in map(self.path.with_name, names)
                    if not os.path.lexists(path) or (path.is_file() and filecmp.cmp(path, copy, False))
                )
                self.old_copy = copy.replace(next(free))
        except OSError as error:
            problem = f'the campaign file "{self.path}" must be copied before it is upgraded: {error.strerror}'
            raise CampaignError(
                problem, "make room in its folder, or work on a copy; the file has not been changed"
            ) from None

    @contextmanager
    def _copy_beside(self, path: Path) -> Iterator[Path]:
        with temporary_beside(path, self._real_path.stat().st_mode & 0o777) as copy:
            with (
                closing(sqlite3.connect(self._real_path, timeout=_SECONDS_TO_WAIT)) as old,
                closing(sqlite3.connect(copy.absolute())) as new,
            ):
                # A copy that fails is deleted, and must not leave a journal behind.
                new.execute("PRAGMA journal_mode = OFF")
                old.backup(new)
            yield copy

    def back_up(self, path: Path) -> None:
        """Copy the campaign, even while others play. A damaged one is refused, as its copy would look sound."""
        if os.path.lexists(path):
            raise CampaignError(f'"{path}" already exists', "choose another name for the copy")
        try:
            with self._explaining_errors():
                if self._version >= 2:
                    self._rows.everything()
            with self._copy_beside(path) as copy:
                copy.replace(path)
        except Damaged:
            raise self.damaged() from None
        except (OSError, sqlite3.Error) as error:
            problem = f'cannot write "{path}": {getattr(error, "strerror", error)}'
            raise CampaignError(problem, "choose another place") from None

    def end(self) -> None:
        # SQLite has already rolled back after some errors, such as a full disk.
        with self._explaining_errors():
            if self._db.in_transaction:
                self._db.execute("ROLLBACK")

    def close(self) -> None:
        self._db.close()
        with suppress(OSError):
            if self._made_the_file and not self._real_path.stat().st_size:
                self._real_path.unlink()
