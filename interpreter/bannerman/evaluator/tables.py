"""Checking and rolling on tables, which are saved and called as macros are."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from operator import itemgetter

from bannerman import limits
from bannerman.dice.notation import read_roll
from bannerman.dice.roller import Roller
from bannerman.dice.scope import TICKS_IN_A_STEP
from bannerman.evaluator.blocks import Jump
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.players import Advisory
from bannerman.events.referee import TableRolled
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, formula_at, pointing_at
from bannerman.language.formula import Formula
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed
from bannerman.values.value import Number, show

_WORK_OF_A_TABLE = 12


def _numbered(table: st.RollTable) -> list[tuple[int, int | None, st.Row]]:
    """Return each row after its lowest and highest number. Rows with no numbers count from 1."""
    return [(*(row.bounds or (place, place)), row) for place, row in enumerate(table.rows, 1)]


def _formula(context: Interpreter, table: st.RollTable) -> Formula:
    if not table.formula:
        sides = max(high or low for low, high, _ in _numbered(table))
        return read_roll(f"1d{max(1, sides)}", context.dialect)
    with formula_at(table.formula):
        return read_roll(table.formula.text, context.dialect)


def _rows_for(table: st.RollTable, total: Number) -> list[st.Row]:
    """Return the rows that hold a total, in the order written."""
    return [row for low, high, row in _numbered(table) if low <= total and (high is None or total <= high)]


@contextmanager
def _in_own_dialect(context: Interpreter, table: st.RollTable) -> Iterator[None]:
    """Read the block's dice as Foundry does, if the table is marked `as foundry`."""
    if not table.as_foundry:
        yield
        return
    preferences, message = context.options.preferences, context.options.message
    outer = preferences.dialect, message.own_dialect
    preferences.dialect, message.own_dialect = "foundry", ""
    try:
        yield
    finally:
        preferences.dialect, message.own_dialect = outer


def check(context: Interpreter, table: st.RollTable) -> None:
    """Refuse a table with a mistake in its numbers, and warn of rows that can never be rolled."""
    if not table.rows:
        raise Mistake("a table needs some rows", 'write it like table omen { "a raven"; "a comet" }')
    if odd := next((row for row in table.rows if (row.bounds is None) != (table.rows[0].bounds is None)), None):
        raise ScriptError("either every row has its numbers, or none has", odd.span, 'write a row like 2-4: "storm"')
    for low, high, row in _numbered(table):
        if high is not None and high < low:
            raise ScriptError("this row's numbers run backwards", row.span, f"write {high}-{low}")
    if not table.as_foundry:
        _require_one_row_each(table)
    with _in_own_dialect(context, table):
        formula = _formula(context, table)
        if not any(isinstance(node, ast.Reference | ast.Call) for node in st.nodes(formula.root)):
            _check_reach(context, table, formula)


def _require_one_row_each(table: st.RollTable) -> None:
    for (_, high, _), (low, _, row) in pairwise(sorted(_numbered(table), key=itemgetter(0))):
        if high is None or low <= high:
            raise ScriptError(f"two rows overlap at {low}", row.span, "each number belongs to one row")
        if low > high + 1:
            raise ScriptError(f"the table has a gap: no row is for {high + 1}", row.span, "each number needs a row")


def _check_reach(context: Interpreter, table: st.RollTable, formula: Formula) -> None:
    """Refuse a table whose formula can miss every row, and warn of rows that it can never give."""
    from bannerman.dice.distribution import distribution_of

    chances = distribution_of(formula.root, context.dialect, context.scope, chat=True)
    context.meter.work += chances.work
    totals = list(chances)
    for total in (each for each in (totals[0], totals[-1]) if not (table.as_foundry or _rows_for(table, each))):
        problem = f"the table has a gap: {formula.text} can give {show(total)}, and no row is for that"
        raise Mistake(problem, "add a row; a last row like 12+ takes all that is higher")
    if chances.samples or chances.tail:
        return
    unreached = [
        str(low) if low == high else f"{low}+" if high is None else f"{low}-{high}"
        for low, high, _ in _numbered(table)
        if bisect_left(totals, low) == (len(totals) if high is None else bisect_right(totals, high))
    ]
    if len(unreached) == len(table.rows):
        raise Mistake(f"{formula.text} can give none of this table's rows", "change the formula, or the rows' numbers")
    if unreached and context.speaker.role == "game master":
        rows = f"{'rows' if unreached[1:] else 'row'} {listed(unreached, most=8)}"
        context.report(Advisory(f"Table {table.name}: {formula.text} can never give the {rows}."))


def roll_on(context: Interpreter, table: st.RollTable) -> Jump:
    """Roll on a table. The call returns the row's text, unless the row's statements return something else."""
    with _in_own_dialect(context, table):
        formula = _formula(context, table)
        for _ in range(limits.TABLE_REROLLS if table.as_foundry else 1):
            total, rows, text = _roll_once(context, table, formula)
            if rows:
                break
        else:
            hint = "add one; a row like 12+ takes all that is higher"
            raise ScriptError.of(Refusal(f"the table {table.name} has no row for {show(total)}", hint), table.span)
        if all(context.run_block(row.body) is None for row in rows):
            context.calls.returned = text
    return table


def _roll_once(context: Interpreter, table: st.RollTable, formula: Formula) -> tuple[Number, list[st.Row], str]:
    roller = Roller(context.dice, context.dialect, context.scope)
    context.name_the_roll(roller, formula.root, f"on the table {table.name}")
    with formula_at(table.formula or table.span), context.hiding_secret_dice(formula.root):
        total = roller.roll(formula.root)
    context.scope.fuel -= TICKS_IN_A_STEP * (roller.work + _WORK_OF_A_TABLE + len(table.rows) // 3)
    rows = _rows_for(table, total)
    text = "; ".join(filter(None, (context.text(row.text) for row in rows))) if rows else "no row"
    with pointing_at(table.span):
        context.report(TableRolled(table.name, roller.working(formula.text, total), text))
        if table.as_foundry and not rows:
            context.check_limits()
    return total, rows, text
