"""Writing counts, lists and numbers in English."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction

MINUTES_IN = {"day": 24 * 60, "hour": 60, "minute": 1}


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def men(count: int) -> str:
    return counted(count, "man", "men")


def duration(minutes: int) -> str:
    """Write a length of time. Less than two days is given in hours."""
    parts = []
    for unit, length in MINUTES_IN.items():
        if minutes >= length * (2 if unit == "day" else 1):
            count, minutes = divmod(minutes, length)
            parts.append(counted(count, unit))
    return listed(parts)


def listed(items: Iterable[str], conjunction: str = "and", most: int | None = None) -> str:
    """Write a list like "a, b and c". Items after the first `most` are only counted."""
    words = list(items)
    if most is not None and len(words) > most:
        words[most:] = [f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def decimal(number: float | Fraction) -> str:
    """Write a whole number without a point, and any other to at most four places."""
    if isinstance(number, int):
        return str(number)
    whole, part = divmod(math.floor(abs(Fraction(number)) * 10_000 + Fraction(1, 2)), 10_000)
    digits = f"{whole}.{part:04}".rstrip("0").rstrip(".")
    return f"-{digits}" if number < 0 and digits != "0" else digits


def told_apart(numbers: Sequence[float]) -> list[str]:
    """Write numbers to two places, or to as many more as it takes to show that unequal ones differ."""
    places = 2
    while len({round(number, places) for number in numbers}) < len(set(numbers)):
        places += 1
    return [f"{number:,.{places}f}".rstrip("0").rstrip(".") for number in numbers]


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeio' else 'a'} {noun}"


def percent(chance: float) -> str:
    """Write a chance as a percentage, which is never rounded to 0% or 100%."""
    if 0 < chance < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= chance < 1 - 1e-12 else f"{100 * chance:.1f}%"
