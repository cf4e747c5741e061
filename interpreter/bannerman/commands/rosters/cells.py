"""The columns of a roster, and reading one cell."""

import re
from fractions import Fraction

from msgspec import Struct

from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Span
from bannerman.text.names import fold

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
_NOTHING = ("", "-", "none")
_ERROR = re.compile(r"#[^\sa-z#]++(?<=[!?])|#(?:NV|N/[BD]|Н/Д|GETTING_DATA)|#{3,}|Err:\d+|(?i:#?n/a)")
"""In any language: #REF!, #BEZUG!, #NAME?. A column that is too narrow is copied as ###."""
_YES, _NO = ("yes", "y", "true", "1", "x", "✓", "✔", "wahr", "vrai"), ("no", "n", "false", "0", "falsch", "faux")
_LOOKS_LIKE_A_SCORE = 8
_SURE_DIGITS = 12


class Cell(Struct, frozen=True):
    span: Span
    place: str
    """Its row and column, in words."""

    def __bool__(self) -> bool:
        return fold(self.span.text) not in _NOTHING

    def wrong(self, problem: str, hint: str = "") -> ScriptError:
        return ScriptError(f"{self.place}: {problem}", self.span, hint)

    @property
    def name(self) -> st.Name:
        return st.Name(self.span, self.span.text)

    @property
    def number(self) -> ast.Number:
        found = _NUMBER.fullmatch(self.span.plain)
        if not found:
            raise self.wrong(f'"{self.span.text[:40]}" is not a number', "write it like 3000")
        sign, whole, decimals, exponent, thousands = found.groups()
        if len(decimals or "") == 3 and len(whole) <= 3 and not (exponent or thousands):
            raise self.wrong(
                f'"{self.span.text}" can be read in more than one way', "write it with no separator, like 3000"
            )
        value = (
            Fraction(f"{sign}{re.sub('[^0-9]', '', whole)}.{decimals or 0}")
            * 10 ** int(exponent or 0)
            * (1000 if thousands else 1)
        )
        if decimals and len(whole + decimals) > _SURE_DIGITS + 2:
            # A formula leaves noise in the last digits: 700.0000000000001.
            value = Fraction(f"{float(value):.{_SURE_DIGITS}g}")
        return ast.Number(self.span, int(value) if value.denominator == 1 else value)

    @property
    def modifier(self) -> ast.Number:
        if self.number.value >= _LOOKS_LIKE_A_SCORE and not self.span.plain.startswith("+"):
            raise self.wrong(
                f"{self.span.text} is probably a score, and not a modifier", "write the modifier, such as 2 for 14"
            )
        return self.number

    @property
    def flag(self) -> bool:
        if self and fold(self.span.text) not in (*_YES, *_NO):
            raise self.wrong(f'"{self.span.text[:40]}" is neither yes nor no')
        return fold(self.span.text) in _YES


def is_an_error(text: str) -> bool:
    return bool(_ERROR.fullmatch(text))


def looks_like_a_number(cell: Cell) -> bool:
    return bool(_NUMBER.fullmatch(cell.span.plain))


class Row(dict[str, Cell]):
    """By column. It holds only the cells that have something in them."""

    def text(self, column: str) -> str:
        return fold(self[column].span.text) if column in self else ""

    def says_something(self, column: str) -> bool:
        """Spreadsheets often fill a column that does not apply with 0 or no."""
        return self.text(column) not in ("", "0", "no", "false")

    @property
    def is_a_dragon(self) -> bool:
        return self.text("kind") in ("dragon", "dragons")

    @property
    def troop_words(self) -> str:
        return f"{self.text('race')} {self.text('kind')}".strip()
