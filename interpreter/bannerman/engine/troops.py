"""A count of troops as a script names them: `30 dwarf clerics level 6`."""

import re
from collections.abc import Mapping, Sequence

from bannerman.events.field import SOLDIERS, Troops

MAGES, CLERICS, PALADINS, SCORPIONS = "mages", "clerics", "paladins", "scorpions"
_SPELLINGS = {
    SOLDIERS: ("man", "men", "soldier", "troop", "fighter"),
    MAGES: ("mage", "wizard", "magic user", "magic-user"),
    CLERICS: ("cleric",),
    PALADINS: ("paladin", "ranger"),
    SCORPIONS: ("scorpion",),
}
KINDS = {word + plural: kind for kind, words in _SPELLINGS.items() for word in words for plural in ("", "s")}


def read_words(count: int, words: str, level: int) -> Troops:
    parts = words.split()
    for length in (2, 1):
        if kind := KINDS.get(" ".join(parts[-length:])):
            return Troops(count, kind, " ".join(parts[:-length]), level)
    return Troops(count, "", words, level)


def read_named_kind(count: int, words: str, level: int, kinds: Mapping[str, str]) -> Troops | None:
    """`kinds` has the class that each fights as. Any words before the kind are its race."""
    parts = words.replace("-", " ").split()
    by_singular = {_singular(name): name for name in kinds}
    for start in range(len(parts)):
        if name := by_singular.get(_singular(" ".join(parts[start:]))):
            return Troops(count, kinds[name], " ".join(parts[:start]), level, name)
    return None


def _singular(name: str) -> str:
    return re.sub(r"men\b", "man", re.sub(r"ies$", "y", name.replace("-", " ")).removesuffix("s"))


def share_out(total: int, weights: Sequence[int]) -> list[int]:
    """In proportion, by largest remainder, and the first among equals."""
    if len(weights) == 1:
        return [total]
    whole = sum(weights)
    shares = [total * weight // whole for weight in weights]
    by_remainder = sorted(range(len(weights)), key=lambda index: -(total * weights[index] % whole))
    for index in by_remainder[: total - sum(shares)]:
        shares[index] += 1
    return shares
