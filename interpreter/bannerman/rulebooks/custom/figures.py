"""The figures of a custom rulebook. Their defaults are in figures.war."""

import re
from typing import Annotated

from bannerman import limits
from bannerman.engine.figures import Cell, SharedFigures, one_of, whole
from bannerman.engine.tactics import spelling_of
from bannerman.text.names import fold

_MOST_TACTICS = 30
_MEN = whole("", 1, limits.MEN_IN_AN_ARMY)


def _title(text: str) -> str:
    if not 0 < len(text) <= limits.NAME_CHARACTERS:
        raise ValueError
    return text


def _tactics(text: str) -> tuple[str, ...]:
    inside = text.removeprefix("[").removesuffix("]").strip().removesuffix(",")
    tactics = tuple(fold(each.strip().strip('"')) for each in inside.split(",")) if inside not in ("", "none") else ()
    are_words = all(re.fullmatch(r"[^\W\d][\w' -]{0,39}", each) for each in tactics)
    are_different = len({*map(spelling_of, tactics), "none"}) > len(tactics)
    if not (are_words and are_different and len(tactics) <= _MOST_TACTICS):
        raise ValueError
    return tactics


_TITLE = Cell("Its name in reports", f"text of up to {limits.NAME_CHARACTERS} characters", _title, keeps_capitals=True)
_SUB_UNIT = Cell(
    "Men in a sub unit; with none, troops stay whole",
    f"{_MEN.allowed}, or none",
    lambda text: 0 if text == "none" else _MEN.parse(text),
)
_TACTICS = Cell(
    "What tactic may choose", f"a list of up to {_MOST_TACTICS} different names, like [charge, brace]", _tactics
)


class Figures(SharedFigures, frozen=True, eq=False):
    title: Annotated[str, _TITLE]
    sub_unit: Annotated[int, _SUB_UNIT]
    morale: Annotated[int, whole("The most morale that a sub unit has", 1, 1_000_000)]
    recovery: Annotated[int, whole("Morale regained in a week", 0, 1_000_000)]
    rounds: Annotated[int, whole("Rounds in a battle; after the last, the higher score wins", 1, limits.ROUNDS)]
    score: Annotated[str, one_of("What decides a battle that lasts to the end", "morale", "men")]
    tactics: Annotated[tuple[str, ...], _TACTICS]
