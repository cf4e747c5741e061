"""Tables to roll on, which are kept and called as macros are."""

from itertools import pairwise

from bannerman.dice.distribution import distribution_of
from bannerman.dice.notation import read_roll
from bannerman.dice.roller import Roller
from bannerman.dice.scope import TICKS_IN_A_STEP
from bannerman.evaluator.blocks import Jump
from bannerman.evaluator.interpreter import Interpreter
from bannerman.event import found_in
from bannerman.events.referee import TableRolled
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, formula_at, pointing_at
from bannerman.language.formula import Formula
from bannerman.refusal import Mistake, Refusal
from bannerman.values.value import Number, show

_WORK_OF_A_TABLE = 12


def _bounds(table: st.RollTable) -> list[tuple[int, int | None, st.Row]]:
    """From the lowest. Rows with no numbers count from 1."""
    rows = [(*(row.bounds or (place, place)), row) for place, row in enumerate(table.rows, 1)]
    return sorted(rows, key=lambda each: each[0])


def _formula(context: Interpreter, table: st.RollTable) -> Formula:
    if not table.formula:
        low, high, _ = _bounds(table)[-1]
        return read_roll(f"1d{max(1, high or low)}", context.dialect)
    with formula_at(table.formula):
        return read_roll(table.formula.text, context.dialect)


def _row_for(table: st.RollTable, total: Number) -> st.Row | None:
    return next((row for low, high, row in _bounds(table) if low <= total and (high is None or total <= high)), None)


def check(context: Interpreter, table: st.RollTable) -> None:
    if not table.rows:
        raise Mistake("a table needs some rows", 'write it like table omen { "a raven"; "a comet" }')
    if odd := next((row for row in table.rows if (row.bounds is None) != (table.rows[0].bounds is None)), None):
        raise ScriptError("either every row has its numbers, or none has", odd.span, 'write a row like 2-4: "storm"')
    for low, high, row in _bounds(table):
        if high is not None and high < low:
            raise ScriptError("this row's numbers run backwards", row.span, f"write {high}-{low}")
    for (_, high, _), (low, _, row) in pairwise(_bounds(table)):
        if high is None or low <= high:
            raise ScriptError(f"two rows overlap at {low}", row.span, "each number belongs to one row")
        if low > high + 1:
            raise ScriptError(f"the table has a gap: no row is for {high + 1}", row.span, "each number needs a row")
    formula = _formula(context, table)
    if not any(any(found_in(formula.root, kind)) for kind in (ast.Reference, ast.Call)):
        chances = distribution_of(formula.root, context.dialect, context.scope, chat=True)
        for total in (each for each in (min(chances), max(chances)) if not _row_for(table, each)):
            problem = f"the table has a gap: {formula.text} can give {show(total)}, and no row is for that"
            raise Mistake(problem, "add a row; a last row like 12+ takes all that is higher")


def roll_on(context: Interpreter, table: st.RollTable) -> Jump:
    """It returns the row's text, unless the row's statements return something else."""
    formula, roller = _formula(context, table), Roller(context.dice, context.dialect, context.scope)
    with formula_at(table.formula or table.span), context.hiding_secret_dice(formula.root):
        total = roller.roll(formula.root)
    context.scope.fuel -= TICKS_IN_A_STEP * (roller.work + _WORK_OF_A_TABLE + len(table.rows) // 3)
    row = _row_for(table, total)
    text = context.text(row.text) if row else "no row"
    with pointing_at(table.span):
        context.report(TableRolled(table.name, roller.working(formula.text, total), text))
        if not row:
            hint = "add one; a row like 12+ takes all that is higher"
            raise Refusal(f"the table {table.name} has no row for {show(total)}", hint)
    if context.run_block(row.body) is None:
        context.calls.returned = text
    return table
