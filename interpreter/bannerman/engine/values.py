"""Keeping values in a campaign."""

from fractions import Fraction

from bannerman.dice.values import Value
from bannerman.engine.state import StoredValue

_SECRET = "secret "


def stored(value: Value, *, secret: bool = False) -> StoredValue:
    kind = "truth" if isinstance(value, bool) else "text" if isinstance(value, str) else "number"
    return _SECRET + kind if secret else kind, str(value)


def is_secret(value: StoredValue) -> bool:
    return value[0].startswith(_SECRET)


def restored(value: StoredValue) -> Value:
    kind, text = value[0].removeprefix(_SECRET), value[1]
    if kind == "number":
        return Fraction(text) if "/" in text else int(text)
    return text == "True" if kind == "truth" else text
