"""Tables that load each row when it is first used, and can say afterwards which rows changed."""

from functools import cache
from typing import Any, Protocol, TypeVar

from msgspec import MsgspecError, json

from bannerman.storage.campaign_file import CampaignError, RowKey, Rows

Key = TypeVar("Key", int, str)
Row = TypeVar("Row")


class RowSource(Protocol):
    def fetch(self, shelf: str, key: str) -> bytes | None: ...
    def shelf(self, shelf: str) -> dict[str, bytes]: ...
    def everything(self) -> dict[RowKey, bytes | None]: ...
    def damaged(self) -> CampaignError: ...


class Overlay:
    """Rows laid over another source, or standing alone: a copy of the game to experiment on."""

    def __init__(self, rows: Rows, base: RowSource | None = None) -> None:
        self._rows = rows
        self._base = base

    def fetch(self, shelf: str, key: str) -> bytes | None:
        if (shelf, key) in self._rows or not self._base:
            return self._rows.get((shelf, key))
        return self._base.fetch(shelf, key)

    def shelf(self, shelf: str) -> dict[str, bytes]:
        own = {key: value for (name, key), value in self._rows.items() if name == shelf}
        rows = (self._base.shelf(shelf) if self._base else {}) | own
        return {key: value for key, value in rows.items() if value is not None}

    def everything(self) -> dict[RowKey, bytes | None]:
        return {**(self._base.everything() if self._base else {}), **self._rows}

    def damaged(self) -> CampaignError:
        return self._base.damaged() if self._base else CampaignError("the campaign is damaged")


@cache
def _decoder(row_type: Any) -> json.Decoder[Any]:
    return json.Decoder(row_type)


def decode(source: RowSource, data: bytes | None, row_type: Any) -> Any:
    try:
        return _decoder(row_type).decode(data or b"")
    except (MsgspecError, TypeError, UnicodeDecodeError):
        raise source.damaged() from None


class Shelf(dict[Key, Row]):
    """A table that fetches each row when it is first asked for, and remembers it as it was."""

    def __init__(self, source: RowSource, name: str, key_type: type[Key], row_type: Any) -> None:
        self._source = source
        self._name = name
        self._key_type: type[Key] = key_type
        self._row_type = row_type
        self._as_found: dict[Key, bytes | None] = {}

    def __missing__(self, key: Key) -> Row:
        row = self.find(key)
        if row is None:
            raise self._source.damaged()
        return row

    def find(self, key: Key) -> Row | None:
        if key not in self and key not in self._as_found:
            self._admit(key, self._source.fetch(self._name, str(key)))
        return self.get(key)

    def load_all(self) -> "Shelf[Key, Row]":
        for text, data in self._source.shelf(self._name).items():
            key = self._key_type(text)
            if key not in self and key not in self._as_found:
                self._admit(key, data)
        return self

    def _admit(self, key: Key, data: bytes | None) -> None:
        self._as_found[key] = data
        if data is not None:
            self[key] = decode(self._source, data, self._row_type)

    def changes(self) -> dict[RowKey, bytes | None]:
        now: dict[Key, bytes | None] = {key: json.encode(row) for key, row in self.items()}
        now |= dict.fromkeys(self._as_found.keys() - now.keys())
        return {(self._name, str(key)): data for key, data in now.items() if data != self._as_found.get(key, b"")}


def shelf(table: dict[Key, Row]) -> Shelf[Key, Row]:
    """The rules see plain tables; the runtime knows better."""
    assert isinstance(table, Shelf)
    return table
