"""Finding every wrong cell of a roster that has failed, so that all can be mended at once."""

from collections.abc import Callable, Iterator
from itertools import islice

from bannerman.commands.rosters.cells import Cell, Row
from bannerman.commands.rosters.troops import TroopReader
from bannerman.commands.rosters.values import TrackedColumns, read_cell, tracked_columns
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language.errors import ScriptError

_MOST_ERRORS = 20
_READERS: dict[str, Callable[[Cell], object]] = {
    **dict.fromkeys(("count", "level", "age", "bonded", "kills"), Cell.number),
    **dict.fromkeys(("int", "str", "deception"), Cell.modifier),
    **dict.fromkeys(("military", "veteran"), Cell.flag),
}


def with_other_errors(context: Interpreter, error: ScriptError, rows: list[Row], troops: TroopReader) -> ScriptError:
    """Return a roster's first error with its row and column, and with the other errors as its notes."""
    values = tracked_columns(context.whole)
    errors = list(islice((each for row in rows for each in _errors_in(context, row, values, troops)), _MOST_ERRORS))
    if not any(each.span.source is error.span.source and each.message.endswith(error.message) for each in errors):
        cell = next((each for row in rows for each in row.values() if each.span == error.span), None)
        if cell and not error.message.startswith(cell.place):
            error.message = f"{cell.place}: {error.message}"
        errors.insert(0, error)
    first, *others = errors
    first.notes += (f"also {each.message}" for each in others)
    first.notes += ["and perhaps more"] if len(errors) >= _MOST_ERRORS else []
    return first


def _errors_in(context: Interpreter, row: Row, values: TrackedColumns, troops: TroopReader) -> Iterator[ScriptError]:
    for column, cell in row.items():
        try:
            if column in _READERS and row.says_something(column):
                _READERS[column](cell)
            elif column in values:
                read_cell(context, cell, *values[column])
        except ScriptError as error:
            yield error
    if "count" in row and not row.is_a_dragon:
        try:
            troops.kind_in(row)
        except ScriptError as error:
            yield error
