"""Keeping a copy of each row that a piece of work uses, so that the work can be taken back."""

from collections.abc import Callable, Collection, Iterator
from copy import copy
from functools import cache
from typing import Any, TypeAlias

from msgspec import Struct, inspect

from bannerman.storage.records import Table

TableOf: TypeAlias = Callable[[str], Table[Any, Any]]

_NEVER_CHANGED_IN_PLACE = inspect.BoolType | inspect.IntType | inspect.StrType | inspect.BytesType | inspect.LiteralType


class Journal:
    """A copy of each row as it was first used. Its cost follows the rows that are used while it is open.

    It covers the tables of these `kinds`, or all, except for the row `but`. A field that is named in `long_fields` is
    not copied until `copy_long_fields` is called, and must not be changed in place before that.
    """

    def __init__(
        self, kinds: Collection[str] | None = None, *, but: object = None, long_fields: Collection[str] = ()
    ) -> None:
        self._kinds, self._left_out, self._long_fields = kinds, but, long_fields
        self._not_yet_copied: list[tuple[Struct, str]] = []
        self.before: dict[tuple[str, Any], Any] = {}
        """Each row as it was, by its kind and key. None is for a row that did not exist."""

    def note(self, kind: str, key: object, row: object) -> None:
        """Keep a row that is being used for the first time."""
        if (self._kinds is None or kind in self._kinds) and (row is None or row is not self._left_out):
            self.before[kind, key] = self.duplicate(row)

    def duplicate(self, row: Any) -> Any:
        """Copy a row so that no change to it reaches the copy. The items of a list or a dict are of one type."""
        kind: type = type(row)
        if (fields := _fields_to_copy(kind)) is None:
            return row
        if kind is tuple:
            return tuple(map(self.duplicate, row))
        if kind is list:
            return list(map(self.duplicate, row)) if row and _may_change(row[0]) else row.copy()
        if kind is dict:
            is_deep = row and _may_change(next(iter(row.values())))
            return {key: self.duplicate(each) for key, each in row.items()} if is_deep else row.copy()
        copied = copy(row)
        for name in fields:
            if name in self._long_fields:
                self._not_yet_copied.append((copied, name))
            elif (part := getattr(row, name)) != ():
                setattr(copied, name, self.duplicate(part))
        return copied

    def copy_long_fields(self) -> None:
        for holder, name in self._not_yet_copied:
            setattr(holder, name, self.duplicate(getattr(holder, name)))
        self._long_fields, self._not_yet_copied = (), []

    def roll_back(self, table_of: TableOf) -> None:
        for (kind, key), row in list(self.before.items()):
            table_of(kind).put_back(key, row)

    def changes(self, table_of: TableOf) -> Iterator[tuple[str, str, bytes | None, bytes | None]]:
        """Yield the kind and the key of each row that has changed, and how it is stored before and after."""
        for (kind, key), old in list(self.before.items()):
            table = table_of(kind)
            # Values that are equal may still be written differently, as 1 and true are.
            if kind in ("variables", "tracked") or old != table.get(key):
                before, after = None if old is None else table.record.encode(old), table.dump(key)
                if before != after:
                    yield kind, str(key), before, after


def _may_change(item: object) -> bool:
    kind: type = type(item)
    return _fields_to_copy(kind) is not None


@cache
def _fields_to_copy(kind: type) -> list[str] | None:
    """Name the fields that may be changed in place. It is None if nothing of this type ever is."""
    if not issubclass(kind, Struct):
        return None if issubclass(kind, int | str | bytes | type(None)) else []
    shape = inspect.type_info(kind)
    assert isinstance(shape, inspect.StructType)
    fields = [each.name for each in shape.fields if not isinstance(each.type, _NEVER_CHANGED_IN_PLACE)]
    return None if kind.__struct_config__.frozen else fields
