"""Finding the totals and the copies in a roster, by which men would be counted twice."""

import re

from bannerman.commands.rosters.cells import COLUMNS, Cell, Row, looks_like_a_number
from bannerman.engine.troops import KINDS
from bannerman.events.field import SOLDIERS
from bannerman.text.names import fold
from bannerman.values.value import Number

_TOTAL = re.compile(r"(?:sum|(?:.* )?(?:sub-?)?totals?)\W*(?:\(.*)?|sub-?totals?\b.*|totals?(?::| for | of ).*")


def is_a_total(row: Row) -> bool:
    labels = {column for column in ("army", "unit", "kind") if _TOTAL.fullmatch(row.text(column)[:200])}
    return bool(labels) and row.own_columns.isdisjoint({"kind", "race", "leader", "player", "family"} - labels)


def refuse_unmarked_totals(rows: list[Row]) -> None:
    """Refuse a row with only a count, if that is the sum of the several rows above it in its army or its sheet."""
    of_all, of_the_army, army = list[Number](), list[Number](), ""
    for row in rows:
        if row.text("army") not in ("", army):
            of_the_army, army = [], row.text("army")
        if "count" in row and looks_like_a_number(row["count"].text):
            count = row["count"].number()
            is_bare = row.own_columns.isdisjoint({*COLUMNS.values()} - {"count"})
            if is_bare and of_the_army and any(sums[1:] and sums[-1] == count > 0 for sums in (of_all, of_the_army)):
                hint = "if it is their total, write total beside it; if these are more men, name their army or kind"
                raise row["count"].error("this is the sum of the rows above it", hint)
            for sums in (of_all, of_the_army):
                sums.append(count + sum(sums[-1:]))


def refuse_troops_on_two_sheets(sheets: list[list[Row]]) -> None:
    """Refuse troops that two sheets both count, as one is probably an older copy of the other."""
    seen: dict[tuple[str, str, str], Cell] = {}
    for rows in sheets:
        army = ""
        for row in rows:
            army = row.text("army") or army
            if count := row.get("count"):
                first = seen.setdefault((army, row.text("unit"), row.troop_words), count)
                if first.span.source.name != count.span.source.name:
                    problem = f"these troops are also counted in {first.span.source.name}, {first.place}"
                    raise count.error(problem, "hide the sheet that is out of date, or put both rows on one sheet")


def is_their_sum(count: Cell, kinds: list[Cell]) -> bool:
    """Return whether a count is the sum of the columns for each kind, with or without the mages and scorpions."""
    soldiers = [cell for cell in kinds if KINDS.get(fold(cell.heading), SOLDIERS) == SOLDIERS]
    sums = {sum(cell.number() for cell in cells) for cells in (soldiers, kinds)}
    return count.number() in sums - {0}
