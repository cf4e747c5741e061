"""Storing the language's values as JSON, and upgrading the records that earlier versions stored."""

import json
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self, TypeAlias

from bannerman.values.value import Container, ListValue, RecordValue, Value

StoredValue: TypeAlias = tuple[str, str]
"""A value as its kind and its text, which keeps fractions and huge numbers exact in JSON."""


def stored(value: Value) -> StoredValue:
    if isinstance(value, Container):
        return "items", json.dumps(value, default=_as_json, ensure_ascii=False, separators=(",", ":"))
    return "truth" if isinstance(value, bool) else "text" if isinstance(value, str) else "number", str(value)


def _as_json(value: ListValue | RecordValue | Fraction) -> object:
    if isinstance(value, Fraction):
        return {"fraction": str(value)}
    return value.items if isinstance(value, ListValue) else {"record": list(value.entries())}


def restored(value: StoredValue) -> Value:
    kind, text = value
    if kind == "number":
        return Fraction(text) if "/" in text else int(text)
    if kind == "items":
        return _container(text)
    return text == "True" if kind == "truth" else text


@lru_cache(maxsize=16)
def _container(text: str) -> Value:
    """Return a stored list or record. It is frozen, so each statement that reads it can have the same one."""
    return _from_json(json.loads(text))


def _from_json(data: Any) -> Value:
    match data:
        case int() | str():
            return data
        case list():
            return ListValue(map(_from_json, data))
        case {"fraction": text}:
            return restored(("number", text))
    return RecordValue((key, _from_json(item)) for key, item in data["record"])


class Slot:
    """Holds a variable's value. It is turned into text only when its row is saved, and not at each change."""

    __slots__ = ("_as_read", "value")

    def __init__(self, value: Value, text: StoredValue | None = None) -> None:
        self.value = value
        self._as_read = text and (value, text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Slot) and self.value == other.value

    def to_json(self) -> StoredValue:
        return self._as_read[1] if self._as_read and self._as_read[0] is self.value else stored(self.value)

    @classmethod
    def from_json(cls, data: list[str]) -> Self:
        kind, text = data
        return cls(restored((kind, text)), (kind, text))


def variable_from_pair(pair: list[str]) -> dict[str, object]:
    """Upgrade version 1 of a variable, which marked a secret in its type."""
    return {"value": [pair[0].removeprefix("secret "), pair[1]], "secret": pair[0].startswith("secret ")}


def macro_with_sharing(macro: dict[str, Any]) -> dict[str, Any]:
    """Upgrade version 1 of a macro, in which only its origin showed that it came from the library."""
    return macro | {"sharing": "library" if macro["origin"].startswith("stdlib/") else ""}


def checkpoint_without_outside_changes(checkpoint: dict[str, Any]) -> dict[str, Any]:
    """Upgrade version 1 of a checkpoint, which did not note what recurring events did to its troops."""
    return checkpoint | {"misses_outside_changes": True}
