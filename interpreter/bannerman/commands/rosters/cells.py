"""The cells and rows of a roster, and reading a cell as a name, a number or a yes or no."""

import re
from collections.abc import Iterable
from fractions import Fraction

from msgspec import Struct

from bannerman.engine.attributes import as_within
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Span
from bannerman.refusal import Refusal
from bannerman.text.characters import TO_PLAIN
from bannerman.text.names import fold
from bannerman.values.value import Number

COLUMNS = {
    **{name: name for name in ("army", "unit", "player", "family", "race", "level", "military", "deception")},
    **{name: name for name in ("age", "bonded", "veteran", "kills", "leader family")},
    **dict.fromkeys(("count", "men", "number"), "count"),
    **dict.fromkeys(("kind", "type", "class"), "kind"),
    **dict.fromkeys(("leader", "commander", "rider"), "leader"),
    **dict.fromkeys(("int", "intelligence"), "int"),
    **dict.fromkeys(("str", "strength"), "str"),
    "lvl": "level",
}
_NUMBER = re.compile(r"([+-]?) ?(\d{1,3}(?:[, ']\d{3})+|\d{1,12})(?:[.,](\d{1,20}))?(?:e\+?0?(\d))? ?(k?)", re.I)
_NEGATIVE_IN_BRACKETS = re.compile(r"^\((\d.*)\)$")
_ERROR = re.compile(r"#[^\sa-z#]++(?<=[!?])|#(?:NV|N/[BD]|Н/Д|GETTING_DATA)|#{3,}|Err:\d+|(?i:#?n/a)")
"""In any language: #REF!, #BEZUG!, #NAME?. A column that is too narrow is copied as ###."""
_YES, _NO = ("yes", "y", "true", "1", "x", "✓", "✔", "wahr", "vrai"), ("no", "n", "false", "0", "falsch", "faux")
_LOOKS_LIKE_A_SCORE = 8
_SURE_DIGITS = 12


class Cell(Struct, frozen=True):
    """A cell that has something in it."""

    text: str
    span: Span
    heading: str
    is_merged: bool = False
    """Whether it only repeats a merged cell that starts in a row above."""

    @property
    def place(self) -> str:
        return f'row {self.span.line}, column "{self.heading}"'

    def error(self, problem: str, hint: str = "") -> ScriptError:
        return ScriptError(f"{self.place}: {problem}", self.span, hint)

    @property
    def name(self) -> st.Name:
        return st.Name(self.span, self.text)

    def number(self) -> Number:
        """Read it as a number, which may be written like 3,000, 3k, 2.5, or (40) for minus 40."""
        if self.text.isdecimal() and len(self.text) <= _SURE_DIGITS:
            return int(self.text)
        found = _NUMBER.fullmatch(_NEGATIVE_IN_BRACKETS.sub(r"-\1", self.span.plain))
        if not found:
            raise self.error(f'"{self.text[:40]}" is not a number', "write it like 3000")
        sign, whole, decimals, exponent, thousands = found.groups("")
        if len(decimals) == 3 and len(whole) <= 3 and not (exponent or thousands):
            raise self.error(f'"{self.text}" can be read in more than one way', "write it with no separator, like 3000")
        value = Fraction(f"{sign}{re.sub('[^0-9]', '', whole)}.{decimals or 0}e{exponent or 0}")
        value *= 1000 if thousands else 1
        if decimals and len(whole + decimals) > _SURE_DIGITS + 2:
            # A formula leaves noise in the last digits: 700.0000000000001.
            value = Fraction(f"{float(value):.{_SURE_DIGITS}g}")
        return int(value) if value.denominator == 1 else value

    def number_within(self, what: str, least: int, most: int) -> int:
        try:
            return as_within(self.number(), what, least, most)
        except Refusal as refusal:
            raise self.error(refusal.message, refusal.hint) from None

    def modifier(self) -> Number:
        """Read it as a number, and refuse one that looks like an ability score."""
        if self.number() >= _LOOKS_LIKE_A_SCORE and not self.span.plain.startswith("+"):
            hint = "write the modifier, such as 2 for 14"
            raise self.error(f"{self.text} is probably a score, and not a modifier", hint)
        return self.number()

    def flag(self) -> bool:
        if fold(self.text) not in (*_YES, *_NO):
            raise self.error(f'"{self.text[:40]}" is neither yes nor no')
        return fold(self.text) in _YES


def is_an_error(text: str) -> bool:
    """Return whether a cell holds one of a spreadsheet's error marks."""
    return bool(_ERROR.fullmatch(text))


def is_blank(text: str) -> bool:
    return fold(text) in ("", "-", "none")


def looks_like_a_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text.translate(TO_PLAIN)))


class Row(dict[str, Cell]):
    """A row's cells, by our name for their column. Blank cells are left out."""

    def text(self, column: str) -> str:
        """Return the folded text in a column."""
        return fold(self[column].text) if column in self else ""

    def says_something(self, column: str) -> bool:
        """Return whether a cell holds more than the 0 or no that often fills a column which does not apply."""
        return column in self and fold(self[column].text) not in ("0", "no", "false")

    def refuse_any(self, columns: Iterable[str], problem: str) -> None:
        """Refuse the first cell in these columns that says something."""
        for column in filter(self.says_something, columns):
            raise self[column].error(problem)

    @property
    def own_columns(self) -> set[str]:
        """The columns that are filled in this row, and not by a merged cell above."""
        return {column for column, cell in self.items() if not cell.is_merged}

    @property
    def is_a_dragon(self) -> bool:
        return self.text("kind") in ("dragon", "dragons")

    @property
    def troop_words(self) -> str:
        return f"{self.text('race')} {self.text('kind')}".strip()
