"""The armies as a roster that can be imported again."""

import csv
import io
import re
from collections.abc import Iterator
from typing import TypeAlias

from bannerman.engine import names
from bannerman.engine.state import Commander, Formation
from bannerman.evaluator.interpreter import Interpreter
from bannerman.text.characters import printable
from bannerman.values.value import show

_ORDER = ["army", "unit", "player", "count", "kind", "race", "level", "leader", "int", "str", "deception", "military"]
_LATER = ["leader family", "family", "age", "bonded", "veteran", "kills"]

Row: TypeAlias = dict[str, str | int]


def as_csv(view: Interpreter) -> str:
    """It holds the muster as it stands, without morale, marks or fatigue."""
    game, tracked = view.game, view.scope.tracked_names()
    armies = [
        each for each in names.all_formations(game) if each.kind == "army" and view.draft.knows_muster_of(each.id)
    ]
    formations = [game.formations[number] for army in armies for number in (army.id, *army.attached)]
    living = [
        each
        for each in formations
        if each.kind == "army" or any(game.units[member].status not in ("dead", "destroyed") for member in each.members)
    ]
    rows = [row for formation in living for row in _rows(view, formation)]
    leaders = {each.leader for each in living}
    rows += (
        {"kind": "commander", **_leader(each)}
        for _, each in sorted(game.commanders.items())
        if each.id not in leaders and view.speaker.role == "game master"
    )
    columns = [
        each for each in (*_ORDER, *_LATER, *tracked) if each in ("army", "count") or any(each in row for row in rows)
    ]
    output = io.StringIO()
    writer = csv.DictWriter(output, columns)
    writer.writeheader()
    writer.writerows(
        {column: cell if column in tracked else _as_text(cell) for column, cell in row.items()} for row in rows
    )
    return output.getvalue()


def _rows(view: Interpreter, formation: Formation) -> Iterator[Row]:
    game = view.game
    rows: list[Row] = [
        {"count": each.count, "kind": each.name or each.kind, "race": each.race, "level": each.level}
        for each in game.book.troops_of(game, formation)
    ]
    first, *rest = [*rows, *game.book.roster_cells(game, formation)] or [{}]
    first |= {"player": formation.player, **(_leader(game.commanders[formation.leader]) if formation.leader else {})}
    if formation.kind == "army":
        first |= {name: show(view.scope.read(game.select(formation), name)) for name in view.scope.tracked_names()}
    whose: Row = {
        "army": game.formations[formation.army].name,
        "unit": "" if formation.kind == "army" else formation.name,
    }
    return ({column: cell for column, cell in (whose | row).items() if cell} for row in (first, *rest))


def _leader(commander: Commander) -> Row:
    modifiers = {"int": commander.intelligence, "str": commander.strength, "deception": commander.deception}
    row: Row = {"leader": commander.name, "leader family": commander.family, "military": "yes" * commander.military}
    # A large modifier keeps its sign, or it would be taken for a score.
    row |= {name: value if value < 8 else f"+{value}" for name, value in modifiers.items()}
    return {column: cell for column, cell in row.items() if cell}


def _as_text(cell: str | int) -> str | int:
    """A spreadsheet would take text that starts with one of these for a formula."""
    return printable(re.sub(r"^(?=[=+\-@'])", "'", cell)) if isinstance(cell, str) else cell
