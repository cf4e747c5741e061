"""A count of troops as a script names them: `30 dwarf clerics level 6`."""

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
