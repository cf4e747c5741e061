"""Reading a roster's file into rows of cells, and grouping them by formation."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from bannerman.commands.rosters.cells import Cell, Row, is_an_error
from bannerman.commands.rosters.headings import Column, Headings
from bannerman.engine.troops import KINDS
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.field import SOLDIERS
from bannerman.language.source import Source, Span
from bannerman.refusal import Mistake
from bannerman.storage.sheets import NO_SAVED_VALUE, Sheet, read_sheets
from bannerman.text.names import fold, split_number

_DIVIDER = " | "
_TOTALS = ("total", "totals", "sum", "grand total", "subtotal")
_CODE_FENCE = "```"
_GUARD = re.compile(r"^'(?=[=+\-@'#])")


class FormationRows(Struct, dict=True):
    """The rows of an army's own troops, or of a unit. Its properties may be read once all are added."""

    army: Cell
    unit: Cell | None
    rows: list[Row] = []

    @property
    def cell(self) -> Cell:
        return self.unit or self.army

    @cached_property
    def key(self) -> tuple[str, str]:
        """The folded names of its army and its unit. A numbered sub unit has those of its formation."""
        army, unit = fold(self.army.span.text), fold(self.unit.span.text) if self.unit else ""
        if self.number:
            unit = split_number(unit)[0]
        return army, "" if self.number and unit == army else unit

    @property
    def number(self) -> int | None:
        """A row for a numbered sub unit, such as `Stark.2`, gives only its tracked values."""
        has_troops = any("count" in row or "kind" in row or "leader" in row or "player" in row for row in self.rows)
        return split_number(self.unit.span.text)[1] if self.unit and not has_troops else None

    @cached_property
    def is_a_dragon(self) -> bool:
        return any(row.is_a_dragon for row in self.rows)

    @property
    def families(self) -> list[Cell]:
        return list({row.text("family"): row["family"] for row in self.rows if "family" in row}.values())


def read_rows(context: Interpreter, path: Path, unread: list[str]) -> list[Row]:
    """Return the rows of every sheet that has a header. What is passed over is added to `unread`."""
    headings, rows = Headings(context), list[Row]()
    for name, sheet in read_sheets(path, headings.is_a_header).items():
        if sheet is None:
            unread.append(f'the hidden sheet "{name}"')
        elif any(map(headings.is_a_header, sheet)):
            rows += _rows(f"{path}[{name}]" if name else str(path), sheet, headings, unread)
        elif name and any(map(any, sheet)):
            unread.append(f'the sheet "{name}"')
    if not rows:
        hint = "it needs a header with the columns army and count, and a row below that, on a sheet that is not hidden"
        raise Mistake(f'no roster was found in "{path}"', hint)
    return rows


def _rows(name: str, sheet: Sheet, headings: Headings, unread: list[str]) -> Iterator[Row]:
    columns: list[Column] = []
    for number, texts in enumerate(sheet, 1):
        if headings.is_a_header(texts):
            columns = headings.read(texts)
        elif columns and "".join(texts).strip() != _CODE_FENCE:
            row, kinds = _row(Source(_DIVIDER.join(map(_tidied, texts)), name, number), texts, columns, unread)
            if _is_a_total(row):
                unread.append(f"the total in row {number}")
            elif kinds:
                yield from _one_for_each_kind(row, kinds)
            elif row:
                yield row


def _row(
    source: Source, texts: list[str], columns: list[Column], unread: list[str]
) -> tuple[Row, list[tuple[str, Cell]]]:
    """Return a row, and its cells in the columns that are each for one kind, after their headings."""
    row, kinds, offset = Row(), [], 0
    for place, written in enumerate(texts):
        column, text = columns[place] if place < len(columns) else Column(""), _tidied(written)
        name = f'column "{column.heading or place + 1}"'
        cell = Cell(Span(source, offset, offset + len(text)), f"row {source.first_line}, {name}")
        offset += len(text) + len(_DIVIDER)
        if not cell:
            continue
        if place >= len(columns):
            raise cell.wrong("this row has more cells than the header", 'a number with a comma needs quotes: "3,000"')
        if column.doubt:
            raise cell.wrong(*column.doubt)
        if not (column.holds or column.is_a_kind):
            unread.append(f"the {name}")
            continue
        _require_a_value(cell, written.strip())
        if column.holds in row:
            raise cell.wrong(f"the {column.holds} is given in two columns", "keep one")
        if column.holds:
            row[column.holds] = cell
        else:
            kinds.append((column.heading, cell))
    return row, kinds


def _require_a_value(cell: Cell, written: str) -> None:
    if written.startswith(NO_SAVED_VALUE):
        hint = "open the file in a spreadsheet program, and save it again"
        raise cell.wrong("this is a formula with no saved value", hint)
    if is_an_error(written):
        raise cell.wrong(f"{written} stands for an error or a missing value", "mend the cell, or empty it")


def _one_for_each_kind(row: Row, kinds: list[tuple[str, Cell]]) -> Iterator[Row]:
    """Yield the row, and then one for each of its counts in a kind's own column."""
    if "count" in row and "kind" not in row and _is_their_sum(row["count"], kinds):
        hint = "if it is their total, call its column total; if these are other men, call it soldiers"
        raise row["count"].wrong("this is the sum of the columns for each kind", hint)
    shared = {column: row[column] for column in ("army", "unit", "race", "level") if column in row}
    is_of_troops = "count" in row or "kind" in row
    yield Row({column: cell for column, cell in row.items() if is_of_troops or column not in ("race", "level")})
    for heading, cell in kinds:
        kind = Cell(Source(heading.strip(":*?. "), cell.span.source.name, cell.span.line).whole(), cell.place)
        yield Row(shared, count=cell, kind=kind)


def _is_their_sum(count: Cell, kinds: list[tuple[str, Cell]]) -> bool:
    """A sum of men may or may not count the mages and the scorpions."""
    soldiers = [cell for heading, cell in kinds if KINDS.get(fold(heading), SOLDIERS) == SOLDIERS]
    sums = {sum(cell.number.value for cell in cells) for cells in (soldiers, [cell for _, cell in kinds])}
    return count.number.value in sums - {0}


def _tidied(cell: str) -> str:
    """Spaces are kept inside a value that is written out."""
    text = Source(cell.strip("\0"), "").text.strip()
    return text if text.startswith(('"', "[")) and "\n" not in text else _GUARD.sub("", " ".join(text.split()))


def _is_a_total(row: Row) -> bool:
    is_labelled = row.text("army").rstrip(":") in _TOTALS or row.text("unit").rstrip(":") in _TOTALS
    return is_labelled and row.keys().isdisjoint(("kind", "race", "leader", "player", "family"))


def by_formation(rows: list[Row]) -> list[FormationRows]:
    """Each army comes before its units."""
    found: dict[tuple[str, str], FormationRows] = {}
    army: Cell | None = None
    for row in (each for each in rows if each and each.text("kind") != "commander"):
        if not (army := row.get("army", army)):
            raise next(iter(row.values())).wrong("this row has no army, and none stands above it")
        key = fold(army.span.text)
        found.setdefault((key, ""), FormationRows(army, None))
        found.setdefault((key, row.text("unit")), FormationRows(army, row.get("unit"))).rows.append(row)
    return list(found.values())


def by_leader(rows: list[Row]) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = {}
    for row in (each for each in rows if "leader" in each):
        found.setdefault(row.text("leader"), []).append(row)
    return found


def agreed(rows: list[Row], column: str) -> Cell | None:
    """Return the one value that several rows give."""
    cells = [row[column] for row in rows if column in row]
    for cell in cells:
        if fold(cell.span.text).lstrip("+") != fold(cells[0].span.text).lstrip("+"):
            raise cell.wrong(f'this differs from "{cells[0].span.text}" in {cells[0].place}', "give it once")
    return cells[0] if cells else None
