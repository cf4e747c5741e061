"""A roll as it is reported: the formula as written, with what each term threw."""

from collections.abc import Iterator

from msgspec import Struct

from bannerman.dice.source import Throw
from bannerman.text.english import decimal
from bannerman.values.value import show

_SIGNS = {"exploded": "!", "success": "✓", "failure": "✗"}
_SET_ASIDE = ("dropped", "rerolled")


class Shown(Struct, frozen=True, omit_defaults=True):
    """A die, the total of a member of a group, or the value of a reference."""

    value: int | float
    die: Throw | None = None
    natural: int | None = None
    """What the die itself showed, where a modifier changed it."""
    marks: tuple[str, ...] = ()

    @property
    def counts(self) -> bool:
        return not any(mark in _SET_ASIDE for mark in self.marks)

    def __str__(self) -> str:
        text = decimal(self.value if self.natural is None else self.natural)
        text += "*" if self.die and self.die.entered else ""
        text += "".join(_SIGNS.get(mark, "") for mark in self.marks)
        text += "" if self.natural is None else f"→{decimal(self.value)}"
        words = [mark for mark in self.marks if mark in (*_SET_ASIDE, "compounded", "critical")]
        return " ".join([text, *words])


class Term(Struct, frozen=True):
    end: int
    """Where the term ends in the formula."""
    faces: list[Shown]


class Working(Struct, frozen=True, omit_defaults=True):
    """A formula, the faces of each of its terms, and its total."""

    formula: str
    terms: list[Term]
    total: int | float | bool | str
    dialects: tuple[str, ...] = ()
    """Whose notation was used, where the dialects differ."""

    @property
    def result(self) -> str:
        return decimal(self.total) if isinstance(self.total, float) else show(self.total)

    def pieces(self) -> Iterator[str | Shown]:
        """Yield the formula with each term's faces after it: `4d6kh3 [6, 5, 3, 1 dropped] + 2`."""
        position = 0
        for term in sorted(self.terms, key=lambda term: term.end):
            yield self.formula[position : term.end] + " ["
            for index, face in enumerate(term.faces):
                yield from (", ", face) if index else (face,)
            yield "]"
            position = term.end
        yield self.formula[position:]
