"""Counts of troops: reading `30 dwarf clerics level 6`, and cutting and sharing them so that they keep their kinds."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from bannerman import limits
from bannerman.events.field import SOLDIERS, Troops
from bannerman.refusal import Refusal
from bannerman.text.english import listed
from bannerman.text.spelling import closest

MAGES, CLERICS, PALADINS, SCORPIONS = "mages", "clerics", "paladins", "scorpions"
_SPELLINGS = {
    SOLDIERS: ("man", "men", "soldier", "troop", "fighter"),
    MAGES: ("mage", "wizard", "magic user", "magic-user"),
    CLERICS: ("cleric",),
    PALADINS: ("paladin", "ranger"),
    SCORPIONS: ("scorpion",),
}
_OTHER_NAMES = ("fighters", "wizards", "magic users")
"""Reports keep these as they were written. To scripts and to splits they are plain soldiers or mages."""
KINDS = {word + plural: kind for kind, words in _SPELLINGS.items() for word in words for plural in ("", "s")}
_PEOPLES = (
    "human",
    "elf",
    "dwarf",
    "halfling",
    "gnome",
    "orc",
    "goblin",
    "hobgoblin",
    "gnoll",
    "kobold",
    "troll",
    "ogre",
)


def read_words(count: int, words: str, level: int) -> Troops:
    parts = words.split()
    for length in (2, 1):
        if kind := KINDS.get(" ".join(parts[-length:])):
            name = " ".join(parts[-length:]).replace("-", " ").removesuffix("s") + "s"
            name = name if name in ("rangers", *_OTHER_NAMES) else ""
            return Troops(count, kind, " ".join(parts[:-length]), level, name)
    return Troops(count, "", words, level)


def read_named_kind(count: int, words: str, level: int, kinds: Mapping[str, str]) -> Troops | None:
    """Read troops of a kind that `kind` has declared, or return None. Any words before the kind are its race.

    `kinds` has the class that each fights as.
    """
    parts = words.replace("-", " ").split()
    by_singular = {_singular(name): name for name in kinds}
    for start in range(len(parts)):
        if name := by_singular.get(_singular(" ".join(parts[start:]))):
            return Troops(count, kinds[name], " ".join(parts[:start]), level, name)
    return None


def with_longer_names(troops: Troops, races: Iterable[str]) -> Iterator[Troops]:
    """Yield the troops as they are, and then with more and more words moved from their race to the name of their kind.

    So `elf heavy cavalry` may be elves that are called heavy cavalry. A word that looks like a race is never moved.
    """
    words, known = troops.race.split(), [*_PEOPLES, *(race.split()[-1] for race in races)]
    yield troops
    for start in reversed(range(len(words))):
        name = " ".join([*words[start:], troops.name or kind_of(troops)])
        if len(name) > limits.NAME_CHARACTERS or closest(_singular(re.sub("ve[sn]$", "f", words[start])), known, 0.8):
            return
        yield replace(troops, race=" ".join(words[:start]), name=name)


def _singular(name: str) -> str:
    return re.sub(r"men\b", "man", re.sub(r"ies$", "y", name.replace("-", " ")).removesuffix("s"))


def share_out(amount: int, weights: Sequence[int]) -> list[int]:
    """Share an amount in proportion to weights. What is left goes by largest remainder, and then to the first."""
    if len(weights) == 1:
        return [amount]
    whole = sum(weights)
    shares = [amount * weight // whole for weight in weights]
    by_remainder = sorted(range(len(weights)), key=lambda index: -(amount * weights[index] % whole))
    for index in by_remainder[: amount - sum(shares)]:
        shares[index] += 1
    return shares


def total(troops: Iterable[Troops]) -> int:
    return sum([each.count for each in troops])


def kind_of(troops: Troops) -> str:
    """Return what a script calls them: `cavalry`, `clerics`, or `men` for plain soldiers."""
    if troops.name and troops.name not in _OTHER_NAMES:
        return troops.name
    return "men" if troops.kind == SOLDIERS else troops.kind


def united(troops: Iterable[Troops]) -> list[Troops]:
    """Join the counts of troops that are alike."""
    counts: Counter[Troops] = Counter()
    for each in troops:
        counts[replace(each, count=0)] += each.count
    return [replace(each, count=count) for each, count in counts.items() if count]


def resized(troops: Sequence[Troops], men: int) -> list[Troops]:
    """Return so many men, in the same proportions."""
    counts = share_out(men, [each.count for each in troops]) if troops else []
    return [replace(each, count=count) for each, count in zip(troops, counts, strict=True) if count]


def without(troops: Iterable[Troops], taken: Iterable[Troops]) -> list[Troops]:
    return united([*troops, *(replace(each, count=-each.count) for each in taken)])


def cut(troops: Sequence[Troops], sizes: Iterable[int]) -> list[list[Troops]]:
    """Cut troops into parts of these sizes, in the order written."""
    waiting, parts = list(reversed(troops)), []
    for room in sizes:
        part = []
        while room:
            first = waiting.pop()
            part.append(replace(first, count=min(first.count, room)))
            if first.count > room:
                waiting.append(replace(first, count=first.count - room))
            room -= part[-1].count
        parts.append(united(part) if len(part) > 1 else part)
    return parts


def draw(name: str, line: list[list[Troops]], wanted: Sequence[Troops]) -> list[Troops]:
    """Take troops out of the sub units in `line`, from its end, and return them.

    A race, class or level that is not named may be any. So may a kind, if there are too few plain troops.
    """
    taken: list[Troops] = []
    for each in sorted(wanted, key=lambda each: not each.name):
        present = united(troops for part in line for troops in part)
        fitting = [troops for troops in present if _fits(each, troops)]
        plain = [troops for troops in fitting if each.kind and troops.name == each.name]
        if total(fitting) < each.count:
            has = listed(map(_described, present), most=8) or "none"
            what = kind_of(each) if each.kind and not (each.race or each.level) else "such troops"
            raise Refusal(f"{name} has only {total(fitting):,} {what} of its own, not {each.count:,}", f"it has {has}")
        taken += _take(line, plain if total(plain) >= each.count else fitting, each.count)
    return united(taken)


def _fits(wanted: Troops, troops: Troops) -> bool:
    is_of_the_class = wanted.kind in ("", troops.kind) and wanted.name in ("", troops.name, *_OTHER_NAMES)
    return is_of_the_class and wanted.race in ("", troops.race) and wanted.level in (0, troops.level)


def _described(troops: Troops) -> str:
    if troops.race:
        return f"{troops.count:,} {troops.race} {troops.name or troops.kind} of level {troops.level}"
    return f"{troops.count:,} {troops.name or kind_of(troops)}"


def _take(line: list[list[Troops]], sorts: list[Troops], men: int) -> list[Troops]:
    wanted, taken = {replace(each, count=0) for each in sorts}, []
    for part in reversed(line):
        if not men:
            break
        fitting = [each for each in part if replace(each, count=0) in wanted]
        drawn = resized(fitting, min(men, total(fitting)))
        part[:] = without(part, drawn)
        taken += drawn
        men -= total(drawn)
    return taken
