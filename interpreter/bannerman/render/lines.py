"""A report before it has a format: lines of styled text. No markup is ever part of the text."""

from collections.abc import Iterable
from functools import partial
from typing import Literal, TypeAlias

from msgspec import Struct

Style: TypeAlias = Literal["", "strong", "good", "bad", "dim", "struck"]
Kind: TypeAlias = Literal["title", "heading", "text", "muster", "roll", "outcome", "ruling", "row", "card", "note"]


class Run(Struct, frozen=True):
    """A piece of text in one style."""

    text: str
    style: Style = ""


Phrase: TypeAlias = "str | Run | Iterable[Phrase]"


class Line(Struct):
    """One line of a report, as cells of styled text.

    A `roll` takes the `outcome` that follows it as a second cell. Rows and cards line up in columns.
    A `muster` line starts with Army, Unit, Commander or Dragon and a strong name, by which a paste knows it.
    """

    cells: list[list[Run]]
    depth: int
    kind: Kind


def runs(phrase: Phrase) -> list[Run]:
    """Flatten a phrase, and join neighbours of one style."""
    if isinstance(phrase, str):
        return [Run(phrase)] if phrase else []
    if isinstance(phrase, Run):
        return [phrase] if phrase.text else []
    joined: list[Run] = []
    for part in phrase:
        for run in runs(part):
            if joined and joined[-1].style == run.style:
                run = Run(joined.pop().text + run.text, run.style)
            joined.append(run)
    return joined


def line(*phrase: Phrase, depth: int = 0, kind: Kind = "text") -> Line:
    return Line([runs(phrase)], depth, kind)


def row(*cells: Phrase, depth: int = 1, kind: Kind = "row") -> Line:
    return Line([runs(cell) for cell in cells], depth, kind)


strong = partial(Run, style="strong")
good = partial(Run, style="good")
bad = partial(Run, style="bad")
dim = partial(Run, style="dim")
