"""Finding every wrong cell of a roster that has failed, so that all can be mended at once."""

from collections.abc import Iterator
from itertools import islice
from operator import attrgetter

from bannerman.commands.muster import read_troops
from bannerman.commands.rosters.cells import Row
from bannerman.commands.rosters.values import read_cell, tracked_columns
from bannerman.engine.tracked import Holders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal

_MOST_ERRORS = 20
_READERS = {
    **dict.fromkeys(("count", "level", "age", "bonded", "kills"), attrgetter("number")),
    **dict.fromkeys(("int", "str", "deception"), attrgetter("modifier")),
    **dict.fromkeys(("military", "veteran"), attrgetter("flag")),
}


def with_other_errors(context: Interpreter, error: ScriptError, rows: list[Row]) -> ScriptError:
    """An error that names its row and column, with the others as its notes."""
    values = tracked_columns(context.whole)
    errors = list(islice((each for row in rows for each in _errors_in(context, row, values)), _MOST_ERRORS))
    if not any(each.span.source is error.span.source and each.message.endswith(error.message) for each in errors):
        cell = next((each for row in rows for each in row.values() if each.span == error.span), None)
        if cell and not error.message.startswith(cell.place):
            error.message = f"{cell.place}: {error.message}"
        errors.insert(0, error)
    first, *others = errors
    first.notes += (f"also {each.message}" for each in others)
    first.notes += ["and perhaps more"] if len(errors) >= _MOST_ERRORS else []
    return first


def _errors_in(context: Interpreter, row: Row, values: dict[str, tuple[Holders, str]]) -> Iterator[ScriptError]:
    for column, cell in row.items():
        try:
            if column in _READERS and row.says_something(column):
                _READERS[column](cell)
            elif column in values:
                read_cell(context, cell, *values[column])
        except ScriptError as error:
            yield error
    if "count" in row and not row.is_a_dragon:
        yield from troop_errors(context, row)


def troop_errors(context: Interpreter, row: Row) -> Iterator[ScriptError]:
    """The race is read by itself first, or an unknown one would pass for a part of the kind's name."""
    if "race" in row and (refusal := _refusal_of(context, row.text("race"))):
        yield row["race"].wrong(refusal.message, refusal.hint)
    elif "kind" in row and (refusal := _refusal_of(context, row.troop_words)):
        yield row["kind"].wrong(refusal.message, refusal.hint)


def _refusal_of(context: Interpreter, words: str) -> Refusal | None:
    try:
        read_troops(context, 1, words, 0)
    except Refusal as refusal:
        return refusal
    return None
