"""Tracked values in a roster: their columns, and how a value is written in a cell and read back."""

import re
from contextlib import suppress
from typing import TypeAlias

from bannerman.commands.rosters.cells import COLUMNS, Cell, is_an_error, is_blank, looks_like_a_number
from bannerman.engine import tracked
from bannerman.engine.draft import Draft
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.values.value import Container, Value, as_written

_PREFIXES: dict[tracked.Holders, str] = {"armies": "army", "units": "unit", "commanders": "leader"}
_WRITTEN_OUT = re.compile(r'["\[]|-?\d+/\d+$|(?:true|false)$', re.I)
_TEXT = r'"(?:[^"@\[]|""|@(?!\{)|\[(?!\[))*+"'
_ONLY_A_VALUE = re.compile(rf"(?:{_TEXT}|\d++(?!\w)|\w++(?=\s*:)|true\b|false\b|[\s\[\],:+\-/.])++", re.I)
"""It has no reference, call or die, so that a sheet can neither read the game nor change it."""

TrackedColumns: TypeAlias = dict[str, tuple[tracked.Holders, str]]
"""By heading: who has the value, and its name."""


def column_of(holders: tracked.Holders, name: str) -> str:
    """Return the full heading of a tracked value, such as `army gold`."""
    return f"{_PREFIXES[holders]} {name}"


def tracked_columns(draft: Draft) -> TrackedColumns:
    """Return each tracked value by its heading, which is its name alone unless another column has that."""
    columns: TrackedColumns = {}
    for holders in tracked.HOLDERS:
        for name in tracked.names_for(draft, holders):
            columns[column_of(holders, name) if name in columns or name in COLUMNS else name] = holders, name
    return columns


def as_cell(value: Value, start: Value) -> str:
    """Return a tracked value as a cell holds it. `start` is the value that it starts with."""
    if isinstance(value, str) and isinstance(start, str) and value == " ".join(value.split()):
        plain = Source(value, "").plain
        # Text needs quotes only if it would be read back as something else.
        if not (is_blank(plain) or looks_like_a_number(plain) or is_an_error(value) or _WRITTEN_OUT.match(plain)):
            return value
    return as_written(value)


def read_cell(context: Interpreter, cell: Cell, holders: tracked.Holders, name: str) -> Value:
    """Read a cell as the kind of value that the tracked value starts with."""
    start = tracked.start_of(context.whole, holders, name)
    assert start
    if _WRITTEN_OUT.match(cell.span.plain):
        return _written_out(context, cell)
    if isinstance(start.slot.value, bool):
        return cell.flag()
    if looks_like_a_number(cell.text) or not isinstance(start.slot.value, str | Container):
        return cell.number()
    return cell.text if isinstance(start.slot.value, str) else _written_out(context, cell)


def _written_out(context: Interpreter, cell: Cell) -> Value:
    """Read a cell that holds a value as a script would write it, such as a list."""
    if _ONLY_A_VALUE.fullmatch(cell.span.plain):
        with suppress(ScriptError):
            (statement,) = context.catalog.parser.parse(Source(f"print {cell.text}", ""))
            assert isinstance(statement, st.Valued)
            return context.evaluate(statement.values[0])
    hint = 'write a list like ["ladders", 2], or a record like [rams: 2]'
    raise cell.error(f'"{cell.text[:40]}" is not a value', hint)
