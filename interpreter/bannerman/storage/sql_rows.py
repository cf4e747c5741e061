"""The one SQLite table of a campaign file, in which each row is compressed and has a checksum."""

import sqlite3
import zlib

from bannerman.storage.compression import pack, unpack
from bannerman.storage.rows import Damaged, Rows

SCHEMA = (
    "CREATE TABLE records (kind TEXT NOT NULL, key TEXT NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL)",
    "CREATE UNIQUE INDEX records_by_key ON records (kind, key)",
)


class SqlRows:
    """The rows as the file has them, before any migration. Reading one with a wrong checksum raises `Damaged`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._db = database

    def fetch(self, kind: str, key: str) -> bytes | None:
        try:
            found = self._db.execute("SELECT * FROM records WHERE kind = ? AND key = ?", (kind, key)).fetchone()
        except UnicodeEncodeError:
            # No key holds half a character, which is what Python makes of a byte that is not UTF-8.
            return None
        return _verified(*found) if found else None

    def scan(self, kind: str) -> dict[str, bytes]:
        found = self._db.execute("SELECT * FROM records WHERE kind = ?", (kind,)).fetchall()
        return {row[1]: _verified(*row) for row in found}

    def everything(self) -> Rows:
        return {row[:2]: _verified(*row) for row in self._db.execute("SELECT * FROM records").fetchall()}

    def write(self, rows: Rows) -> None:
        packed = ((kind, key, pack(data)) for (kind, key), data in rows.items() if data is not None)
        kept = ((kind, key, _checksum(kind, key, data), data) for kind, key, data in packed)
        self._db.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", kept)
        gone = (key for key, data in rows.items() if data is None)
        self._db.executemany("DELETE FROM records WHERE kind = ? AND key = ?", gone)


def _verified(kind: str, key: str, checksum: int, data: object) -> bytes:
    if not isinstance(data, bytes) or checksum != _checksum(kind, key, data):
        raise Damaged
    return unpack(data)


def _checksum(kind: str, key: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(f"{kind}\n{key}".encode()))
