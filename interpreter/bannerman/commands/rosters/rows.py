"""Reading a roster's file into rows of cells, and grouping them by formation."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from msgspec import Struct

from bannerman.commands.rosters.cells import Cell, Row, is_an_error, is_blank
from bannerman.commands.rosters.headings import Column, Headings
from bannerman.commands.rosters.totals import (
    is_a_total,
    is_their_sum,
    refuse_troops_on_two_sheets,
    refuse_unmarked_totals,
)
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language.source import Source, Span
from bannerman.refusal import Mistake
from bannerman.storage.sheets import NO_SAVED_VALUE, MergedText, Sheet, read_sheets
from bannerman.text.names import fold, split_number

_DIVIDER = " | "
_CODE_FENCE = "```"
_GUARD = re.compile(r"^'(?=[=+\-@'#])")

Key: TypeAlias = tuple[str, str]
"""The folded names of an army and its unit. An army's is (army, ""), and a commander's is ("", commander)."""


class FormationRows(Struct):
    """The rows of an army's own troops, of a unit, or of a numbered sub unit."""

    army: Cell
    unit: Cell | None
    key: Key
    """A numbered sub unit has the key of its formation."""
    rows: list[Row] = []
    number: int | None = None
    """Set for a numbered sub unit, such as `Stark.2`, whose rows give only its tracked values."""
    is_a_dragon: bool = False

    @property
    def cell(self) -> Cell:
        """The cell that names it."""
        return self.unit or self.army

    @property
    def families(self) -> list[Cell]:
        return list({row.text("family"): row["family"] for row in self.rows if "family" in row}.values())


def read_rows(context: Interpreter, path: Path, unread: list[str]) -> list[Row]:
    """Return the rows of every sheet that has a header. What is passed over is added to `unread`."""
    headings, sheets = Headings(context), list[list[Row]]()
    for name, sheet in read_sheets(path, headings.is_a_header).items():
        if sheet is None:
            unread.append(f'the hidden sheet "{name}"')
        elif any(map(headings.is_a_header, sheet)):
            sheets.append(list(_rows(f"{path}[{name}]" if name else str(path), sheet, headings, unread)))
            refuse_unmarked_totals(sheets[-1])
        elif name and any(map(any, sheet)):
            unread.append(f'the sheet "{name}"')
    refuse_troops_on_two_sheets(sheets)
    if not (rows := list(chain(*sheets))):
        hint = "it needs a header with the columns army and count, and a row below that, on a sheet that is not hidden"
        raise Mistake(f'no roster was found in "{path}"', hint)
    return rows


def _rows(name: str, sheet: Sheet, headings: Headings, unread: list[str]) -> Iterator[Row]:
    columns: list[Column] = []
    for number, texts in enumerate(sheet, 1):
        if headings.is_a_header(texts):
            columns = headings.read(texts)
        elif columns and "".join(texts).strip() != _CODE_FENCE:
            row, kinds = _row(name, number, texts, columns, unread)
            if is_a_total(row):
                unread.append(f"the total in row {number}")
            elif kinds:
                yield from _one_for_each_kind(row, kinds)
            elif row:
                yield row


def _row(sheet: str, number: int, texts: list[str], columns: list[Column], unread: list[str]) -> tuple[Row, list[Cell]]:
    """Return a row, and apart from it the counts in columns whose heading is a kind of troops."""
    row, kinds, offset, tidy_texts = Row(), [], 0, list(map(_tidied, texts))
    # An error shows the row as one line.
    source = Source(_DIVIDER.join(tidy_texts), sheet, number)
    for place, text in enumerate(tidy_texts):
        start, offset = offset, offset + len(text) + len(_DIVIDER)
        if is_blank(text):
            continue
        column = columns[place] if place < len(columns) else Column("")
        span, is_merged = Span(source, start, start + len(text)), isinstance(texts[place], MergedText)
        cell = Cell(text, span, column.heading or str(place + 1), is_merged)
        if place >= len(columns):
            raise cell.error("this row has more cells than the header", 'a number with a comma needs quotes: "3,000"')
        if column.doubt:
            raise cell.error(*column.doubt)
        if not (column.holds or column.is_a_kind):
            unread.append(f'the column "{cell.heading}"')
            continue
        _require_a_value(cell, texts[place].strip())
        if column.holds in row:
            raise cell.error(f"the {column.holds} is given in two columns", "keep one")
        if column.holds:
            row[column.holds] = cell
        else:
            kinds.append(cell)
    return row, kinds


def _require_a_value(cell: Cell, written: str) -> None:
    if written.startswith(NO_SAVED_VALUE):
        hint = "open the file in a spreadsheet program, and save it again"
        raise cell.error("this is a formula with no saved value", hint)
    if is_an_error(written):
        raise cell.error(f"{written} stands for an error or a missing value", "mend the cell, or empty it")


def _one_for_each_kind(row: Row, kinds: list[Cell]) -> Iterator[Row]:
    """Yield the row, and then one for each of its counts in a kind's own column."""
    if "count" in row and "kind" not in row and is_their_sum(row["count"], kinds):
        hint = "if it is their total, call its column total; if these are other men, call it soldiers"
        raise row["count"].error("this is the sum of the columns for each kind", hint)
    shared = {column: row[column] for column in ("army", "unit", "race", "level") if column in row}
    is_of_troops = "count" in row or "kind" in row
    yield Row({column: cell for column, cell in row.items() if is_of_troops or column not in ("race", "level")})
    for cell in kinds:
        kind = Source(cell.heading.strip(":*?. "), cell.span.source.name, cell.span.line)
        yield Row(shared, count=cell, kind=Cell(kind.text, kind.whole(), cell.heading))


@lru_cache(maxsize=4096)
def _tidied(cell: str) -> str:
    """Return a cell's text without invisible characters or extra spaces. A quoted text or a list keeps its spaces."""
    text = Source(cell.strip("\0"), "").text.strip()
    return text if text.startswith(('"', "[")) and "\n" not in text else _GUARD.sub("", " ".join(text.split()))


def by_formation(rows: list[Row]) -> list[FormationRows]:
    """Group the rows by army and unit. Each army comes before its units, even if it has no row of its own."""
    found: dict[Key, FormationRows] = {}
    army: Cell | None = None
    for row in (each for each in rows if each and each.text("kind") != "commander"):
        if not (army := row.get("army", army)):
            raise next(iter(row.values())).error("this row has no army, and none stands above it")
        name, unit = fold(army.text), row.text("unit")
        found.setdefault((name, ""), FormationRows(army, None, (name, "")))
        formation = found.setdefault((name, unit), FormationRows(army, row.get("unit"), (name, unit)))
        formation.rows.append(row)
        formation.is_a_dragon |= row.is_a_dragon
    for (name, unit), formation in found.items():
        if "." in unit and all(row.keys().isdisjoint(("count", "kind", "leader", "player")) for row in formation.rows):
            stem, number = split_number(unit)
            if number:
                formation.key, formation.number = (name, "" if stem == name else stem), number
    _refuse_stray_punctuation(each.army for each in found.values() if not each.unit)
    return list(found.values())


def _refuse_stray_punctuation(names: Iterable[Cell]) -> None:
    """Refuse `Stark.` beside `Stark`, which would otherwise be taken for somebody else."""
    seen: dict[str, Cell] = {}
    for cell in names:
        if (first := seen.setdefault(fold(cell.text).strip(".,;:!?*_ "), cell)) is not cell:
            problem = f'"{cell.text}" differs only in punctuation from "{first.text}" in {first.place}'
            raise cell.error(problem, "spell them alike, or give one another name")


def by_leader(rows: list[Row]) -> dict[str, list[Row]]:
    """Group the rows that name a leader by the leader's folded name."""
    found: dict[str, list[Row]] = {}
    for row in (each for each in rows if "leader" in each):
        found.setdefault(row.text("leader"), []).append(row)
    _refuse_stray_punctuation(own[0]["leader"] for own in found.values())
    return found


def agreed(rows: list[Row], column: str) -> Cell | None:
    """Return the cell that these rows have in a column, and refuse rows that disagree."""
    cells = [row[column] for row in rows if column in row]
    for cell in cells[1:]:
        if fold(cell.text).lstrip("+") != fold(cells[0].text).lstrip("+"):
            raise cell.error(f'this differs from "{cells[0].text}" in {cells[0].place}', "give it once")
    return cells[0] if cells else None
