"""Mustering armies from a spreadsheet. Its rows become the statements that a script would have."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from bannerman.commands.roster_cells import COLUMNS, Cell, Row
from bannerman.commands.roster_errors import with_other_errors
from bannerman.commands.roster_values import column_of, read_cell, tracked_columns
from bannerman.commands.tracked import set_to
from bannerman.engine import names, tracked
from bannerman.engine.game import Force
from bannerman.engine.state import Commander
from bannerman.evaluator.interpreter import Interpreter, check_rulebook
from bannerman.events.players import Advisory
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source, Span
from bannerman.refusal import Mistake
from bannerman.storage.sheets import Sheet, read_sheets
from bannerman.text.english import listed
from bannerman.text.names import fold, split_number

_DIVIDER = " | "
_OF_A_LEADER = ("int", "str", "deception", "military", "leader family")
_OF_A_DRAGON = ("age", "bonded", "kills", "veteran")
_TOTALS = ("total", "totals", "sum", "grand total", "subtotal")
_CODE_FENCE = "```"
_GUARD = re.compile(r"^'(?=[=+\-@'])")


class _Formation(Struct):
    army: Cell
    unit: Cell | None
    rows: list[Row] = []

    @property
    def cell(self) -> Cell:
        return self.unit or self.army

    @property
    def number(self) -> int | None:
        """A row for a numbered sub unit, such as `Stark.2`, gives only its tracked values."""
        has_troops = any("count" in row or "kind" in row or "leader" in row or "player" in row for row in self.rows)
        return split_number(self.unit.span.text)[1] if self.unit and not has_troops else None


def import_roster(context: Interpreter, path: Path) -> None:
    values = tracked_columns(context.whole)
    columns = {text: heading for heading, each in values.items() for text in (heading, column_of(*each))} | COLUMNS
    rows, unread = list[Row](), list[str]()
    for name, sheet in read_sheets(path, _is_a_header).items():
        if any(map(_is_a_header, sheet)):
            rows += _rows(f"{path}[{name}]" if name else str(path), sheet, columns, unread)
        elif name and any(map(any, sheet)):
            unread.append(f'the sheet "{name}"')
    if not rows:
        hint = "it needs a header with the columns army and count, and a row below that"
        raise Mistake(f'no roster was found in "{path}"', hint)
    formations = _formations(rows)
    whole = [each for each in formations if not each.number]
    try:
        for statement in (*_commanders(context, rows), *_musters(context, whole), *_players(whole)):
            check_rulebook(context.catalog.verbs[statement.verb], statement, context.game.book.name)
            context.execute_block((statement,))
        for heading, (holders, name) in values.items():
            for thing, cell in _holders(context, holders, heading, formations, rows, unread):
                set_to(context, thing, holders, name, read_cell(context, cell, holders, name), "the roster")
    except ScriptError as error:
        raise with_other_errors(context, error, rows) from None
    if unread:
        context.report(Advisory(f"Not read from the roster: {listed(dict.fromkeys(unread), most=20)}."))


def _heading(text: str) -> str:
    return fold(text.replace("\ufeff", "")).strip(":*")


def _is_a_header(cells: list[str]) -> bool:
    found = {COLUMNS.get(_heading(cell)) for cell in cells} - {None}
    return "army" in found and len(found) > 1


def _rows(name: str, sheet: Sheet, columns: dict[str, str], unread: list[str]) -> Iterator[Row]:
    start = next(place for place, cells in enumerate(sheet) if _is_a_header(cells))
    header = sheet[start]
    for number, cells in enumerate(sheet[start + 1 :], start + 2):
        if _is_a_header(cells):
            header = cells
            continue
        if "".join(cells).strip() == _CODE_FENCE:
            continue
        texts = [_tidied(cell) for cell in cells]
        source, row, offset = Source(_DIVIDER.join(texts), name, number), Row(), 0
        for place, text in enumerate(texts):
            heading = header[place].strip() if place < len(header) else ""
            cell = Cell(Span(source, offset, offset + len(text)), f'row {number}, column "{heading or place + 1}"')
            offset += len(text) + len(_DIVIDER)
            column = columns.get(_heading(heading))
            if cell and place >= len(header):
                raise cell.wrong(
                    "this row has more cells than the header", 'a number with a comma needs quotes: "3,000"'
                )
            if cell and column in row:
                raise cell.wrong(f"the {column} is given in two columns", "keep one")
            if cell and column:
                row[column] = cell
            elif cell:
                unread.append(f'the column "{heading or place + 1}"')
        if _is_a_total(row):
            unread.append(f"the total in row {number}")
        elif row:
            yield row


def _tidied(cell: str) -> str:
    """Spaces are kept inside a value that is written out."""
    text = Source(cell.strip("\0"), "").text.strip()
    return text if text.startswith(('"', "[")) and "\n" not in text else _GUARD.sub("", " ".join(text.split()))


def _is_a_total(row: Row) -> bool:
    is_labelled = row.text("army").rstrip(":") in _TOTALS or row.text("unit").rstrip(":") in _TOTALS
    return is_labelled and row.keys().isdisjoint(("kind", "race", "leader", "player", "family"))


def _formations(rows: list[Row]) -> list[_Formation]:
    """Each army comes before its units."""
    found: dict[tuple[str, str], _Formation] = {}
    army: Cell | None = None
    for row in (each for each in rows if each.text("kind") != "commander"):
        if not (army := row.get("army", army)):
            raise next(iter(row.values())).wrong("this row has no army, and none stands above it")
        key = fold(army.span.text)
        found.setdefault((key, ""), _Formation(army, None))
        found.setdefault((key, row.text("unit")), _Formation(army, row.get("unit"))).rows.append(row)
    return list(found.values())


def _agreed(rows: list[Row], column: str) -> Cell | None:
    """The one value that several rows give."""
    cells = [row[column] for row in rows if column in row]
    for cell in cells:
        if fold(cell.span.text).lstrip("+") != fold(cells[0].span.text).lstrip("+"):
            raise cell.wrong(f'this differs from "{cells[0].span.text}" in {cells[0].place}', "give it once")
    return cells[0] if cells else None


def _commanders(context: Interpreter, rows: list[Row]) -> Iterator[st.Statement]:
    by_leader: dict[str, list[Row]] = {}
    for row in rows:
        if "leader" in row:
            by_leader.setdefault(row.text("leader"), []).append(row)
        elif stray := next((row[each] for each in _OF_A_LEADER if row.says_something(each)), None):
            raise stray.wrong("this belongs to a leader, and the row has none")
    for own in by_leader.values():
        leader, items = own[0]["leader"], list[st.Item]()
        for column, cell in ((each, cell) for each in _OF_A_LEADER if (cell := _agreed(own, each))):
            if column == "military":
                items += [st.Item(cell.span, column)] if cell.flag else []
            else:
                items.append(st.Item(cell.span, column.split()[-1], cell.name if " " in column else cell.modifier))
        if items or not names.find(context.game, leader.span.text):
            yield st.Declaration(leader.span, "commander", leader.name, None, tuple(items))


def _musters(context: Interpreter, formations: list[_Formation]) -> Iterator[st.Statement]:
    for each in formations:
        cell, leader = each.cell, _agreed(each.rows, "leader")
        if any(row.is_a_dragon for row in each.rows):
            yield _dragon(each, leader)
            continue
        items: list[st.Item | st.Troops] = [troops for row in each.rows for troops in _troops(row)]
        items += [st.Leader(leader.span, "led", leader.name)] if leader else []
        families = {row.text("family"): row["family"] for row in each.rows if "family" in row}
        items += (st.Item(family.span, "family", family.name) for family in families.values())
        if each.unit:
            yield st.Declaration(cell.span, "unit", cell.name, each.army.name, tuple(items))
        elif items or not names.find(context.game, cell.span.text):
            yield st.Declaration(cell.span, "army", cell.name, None, tuple(items))


def _troops(row: Row) -> Iterator[st.Troops]:
    if stray := next((row[each] for each in _OF_A_DRAGON if row.says_something(each)), None):
        raise stray.wrong("this belongs to a dragon, and the row is not one")
    described = [row[each] for each in ("kind", "race", "level") if each in row]
    if "count" in row:
        level = row["level"].number if "level" in row else None
        yield st.Troops((described[0] if described else row["count"]).span, row["count"].number, row.troop_words, level)
    elif described:
        raise described[0].wrong("these troops have no count")


def _dragon(formation: _Formation, rider: Cell | None) -> st.Statement:
    row, *more = formation.rows
    kind = next(each["kind"] for each in formation.rows if each.is_a_dragon)
    if not formation.unit or more or ("count" in row and row["count"].number.value != 1):
        raise kind.wrong("each dragon needs one row of its own, with its name under unit")
    if stray := next((row[each] for each in ("race", "level", "family") if each in row), None):
        raise stray.wrong("a dragon has no such thing", "a rider's family goes in a column called leader family")
    items = [st.Item(row[each].span, each, row[each].number) for each in ("age", "bonded", "kills") if each in row]
    items += [st.Item(row["veteran"].span, "veteran")] if "veteran" in row and row["veteran"].flag else []
    items += [st.Leader(rider.span, "rider", rider.name)] if rider else []
    return st.Declaration(formation.unit.span, "dragon", formation.unit.name, formation.army.name, tuple(items))


def _players(formations: list[_Formation]) -> Iterator[st.Statement]:
    for each in formations:
        if player := _agreed(each.rows, "player"):
            yield st.Order(player.span, "player", (player.name, each.cell.name))


def _holders(
    context: Interpreter,
    holders: tracked.Holders,
    column: str,
    formations: list[_Formation],
    rows: list[Row],
    unread: list[str],
) -> Iterator[tuple[Force | Commander, Cell]]:
    """Yield each army, commander or sub unit that has a cell in a tracked value's column."""
    if holders == "units":
        for each in sorted(formations, key=lambda each: each.number or 0):
            if cell := _agreed(each.rows, column):
                units = _own_sub_units(context, each)
                unread += [] if units else [f"{cell.place}, as there is no such sub unit"]
                yield from ((unit, cell) for unit in units)
        return
    if holders == "armies":
        owned = [(each.army, row) for each in formations for row in each.rows if column in row]
    elif stray := next((row[column] for row in rows if row.says_something(column) and "leader" not in row), None):
        raise stray.wrong("this belongs to a leader, and the row has none")
    else:
        owned = [(row["leader"], row) for row in rows if column in row and "leader" in row]
    by_owner: dict[str, tuple[Cell, list[Row]]] = {}
    for owner, row in owned:
        by_owner.setdefault(fold(owner.span.text), (owner, []))[1].append(row)
    for owner, own_rows in by_owner.values():
        if cell := _agreed(own_rows, column):
            yield context.scope.thing(owner.name), cell


def _own_sub_units(context: Interpreter, row: _Formation) -> list[Force]:
    game, text = context.game, row.cell.span.text
    force = context.scope.formation(st.Name(row.cell.span, split_number(text)[0] if row.number else text))
    members = (member for number, member in force.formation.numbered.items() if row.number in (None, number))
    return [names.single_unit(game, game.units[member]) for member in members]
