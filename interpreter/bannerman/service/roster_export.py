"""Writing the armies as a roster that can be imported again."""

import csv
import io
import re
from collections.abc import Iterator
from typing import TypeAlias

from bannerman.commands.rosters.values import TrackedColumns, as_cell, tracked_columns
from bannerman.engine import names, tracked
from bannerman.engine.state import Commander, Formation
from bannerman.evaluator.interpreter import Interpreter
from bannerman.text.characters import printable

_FIRST_COLUMNS = ["army", "unit", "player", "count", "kind", "race", "level", "leader", "int", "str", "deception"]
_LATER_COLUMNS = ["military", "leader family", "family", "age", "bonded", "veteran", "kills"]

Row: TypeAlias = dict[str, str | int]


def as_csv(view: Interpreter) -> str:
    """Return the armies and commanders that the speaker knows as CSV, without morale, marks or fatigue."""
    game, values = view.game, tracked_columns(view.draft)
    armies = [each for each in names.all_armies(game) if view.draft.knows_muster_of(each.id)]
    formations = [game.formations[number] for army in armies for number in (army.id, *army.attached)]
    living = [
        each
        for each in formations
        if each.kind == "army" or any(game.units[member].status not in ("dead", "destroyed") for member in each.members)
    ]
    rows = [row for formation in living for row in _rows(view, formation, values)]
    leaders = {each.leader for each in living}
    rows += (
        {"kind": "commander", **_leader_cells(each), **_tracked_cells(view, each, values)}
        for each in names.all_commanders(game)
        if each.id not in leaders and view.speaker.role == "game master"
    )
    used = {"army", "count"}.union(*rows)
    output = io.StringIO()
    writer = csv.DictWriter(output, [each for each in (*_FIRST_COLUMNS, *_LATER_COLUMNS, *values) if each in used])
    writer.writeheader()
    writer.writerows(
        {column: _escaped(cell, may_be_negative=column in values) for column, cell in row.items()} for row in rows
    )
    return output.getvalue()


def _rows(view: Interpreter, formation: Formation, values: TrackedColumns) -> Iterator[Row]:
    """Return the rows for an army's own troops, or for one unit."""
    game = view.game
    # In a battle with its namesake, it goes by its full name.
    name = names.entry_of(game, formation).name
    rows: list[Row] = [
        {"count": each.count, "kind": each.name or each.kind, "race": each.race, "level": each.level}
        for each in game.book.troops_of(game, formation)
    ]
    first, *rest = [*rows, *game.book.roster_cells(game, formation)] or [{}]
    first["player"] = formation.player
    if leader := game.commanders.get(formation.leader):
        first |= _leader_cells(leader) | _tracked_cells(view, leader, values)
    if formation.kind == "army":
        first |= _tracked_cells(view, formation, values)
    of_sub_units = [_tracked_cells(view, game.units[member], values) for member in formation.numbered.values()]
    if all(cells == of_sub_units[0] for cells in of_sub_units):
        first |= of_sub_units[0] if of_sub_units else {}
    else:
        rest += ({"unit": f"{name}.{place}", **cells} for place, cells in enumerate(of_sub_units, 1))
    whose: Row = {"army": game.formations[formation.army].name, "unit": "" if formation.kind == "army" else name}
    return ({column: cell for column, cell in (whose | row).items() if cell} for row in (first, *rest))


def _tracked_cells(view: Interpreter, holder: tracked.Holder, values: TrackedColumns) -> Row:
    """Return its tracked values, by heading."""
    cells: Row = {}
    for heading, (holders, name) in values.items():
        if holders == tracked.holders_like(holder) and (start := tracked.start_of(view.draft, holders, name)):
            cells[heading] = as_cell(tracked.value_of(view.draft, holder, name), start.slot.value)
    return cells


def _leader_cells(commander: Commander) -> Row:
    modifiers = {"int": commander.intelligence, "str": commander.strength, "deception": commander.deception}
    row: Row = {"leader": commander.name, "leader family": commander.family, "military": "yes" * commander.military}
    # A large modifier keeps its sign, or it would be taken for a score.
    row |= {name: value if value < 8 else f"+{value}" for name, value in modifiers.items()}
    return {column: cell for column, cell in row.items() if cell}


def _escaped(cell: str | int, *, may_be_negative: bool) -> str | int:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if isinstance(cell, int) or (may_be_negative and re.fullmatch(r"-[0-9.]+", cell)):
        return cell
    return printable(re.sub(r"^(?=[=+\-@'#])", "'", cell))
