"""Keeping values in a campaign."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

from bannerman.dice.values import Value
from bannerman.engine.state import StoredValue


def stored(value: Value) -> StoredValue:
    return "truth" if isinstance(value, bool) else "text" if isinstance(value, str) else "number", str(value)


@lru_cache(maxsize=1024)
def restored(value: StoredValue) -> Value:
    kind, text = value
    if kind == "number":
        return Fraction(text) if "/" in text else int(text)
    return text == "True" if kind == "truth" else text


def variable_from_pair(pair: list[str]) -> dict[str, object]:
    """Upgrade version 1 of a variable, which marked a secret in its type."""
    return {"value": [pair[0].removeprefix("secret "), pair[1]], "secret": pair[0].startswith("secret ")}


def macro_with_sharing(macro: dict[str, Any]) -> dict[str, Any]:
    """Upgrade version 1 of a macro, in which only its origin showed that it came from the library."""
    return macro | {"sharing": "library" if macro["origin"].startswith("stdlib/") else ""}
