"""A rulebook's figures: read from the cells of its `figures.war`, and checked.

A rulebook declares a struct whose fields are annotated with a `Cell`. Fields may also be rows
(structs) and tables (dicts), and a cell's name is its path, such as `results.2.loser.losses`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, TypeVar, get_args, get_origin

import msgspec
from msgspec import Struct, structs

from bannerman.refusal import Mistake
from bannerman.text.english import listed
from bannerman.text.spelling import suggest

Shape = TypeVar("Shape")
UNBOUNDED = 10**12


class Cell(Struct, frozen=True):
    """The declaration of one figure: what it means, and how its text is read."""

    meaning: str
    allowed: str
    parse: Callable[[str], object]
    """Raises ValueError or KeyError for text that is not allowed."""
    options: tuple[str, ...] = ()
    keeps_capitals: bool = False


def whole(meaning: str, least: int = 0, most: int = 100) -> Cell:
    def parse(text: str) -> int:
        if most == UNBOUNDED and text == "any":
            return UNBOUNDED
        number = int(re.sub("k$", "000", text.replace(",", "").removesuffix("%")))
        if not least <= number <= most:
            raise ValueError
        return number

    upper = "up, or any" if most == UNBOUNDED else f"to {most:,}"
    return Cell(meaning, f"a whole number from {least} {upper}", parse)


def one_of(meaning: str, *options: str) -> Cell:
    spellings = {spelling: option for option in options for spelling in (option, option.replace("_", " "))}
    return Cell(meaning, listed(options, "or"), spellings.__getitem__, options)


def share(meaning: str) -> Cell:
    def parse(text: str) -> Fraction:
        if text == "none":
            return Fraction(0)
        if not re.fullmatch(r"[0-9./]{1,12}%?", text):
            raise ValueError
        number = Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        if number > 1:
            raise ValueError
        return number

    return Cell(meaning, "a share from 0 to 1, such as 1/4", parse)


def parse_dice(text: str) -> tuple[int, ...]:
    if text in ("none", "0"):
        return ()
    terms = [re.fullmatch(r"([1-9]?)d([2-9]|[1-9][0-9]|100)", term.strip()) for term in text.split("+")]
    if not all(terms) or len(terms) > 9:
        raise ValueError
    return tuple(int(term[2]) for term in terms if term for _ in range(int(term[1] or 1)))


def dice(meaning: str) -> Cell:
    return Cell(meaning, "dice from d2 to d100, such as 1d6 or 1d12+1d4, or none", parse_dice)


@cache
def _fields(row: type) -> dict[str, Any]:
    return {field.encode_name: field.type for field in structs.fields(row)}


def cell_at(figures: type, name: str) -> Cell | None:
    """Return the declaration of the figure with this dotted name, or None."""
    shape: Any = figures
    for part in name.split("."):
        if get_origin(shape) is Annotated:
            return None
        if get_origin(shape) is dict:
            shape = get_args(shape)[1]
        elif (shape := _fields(shape).get(part)) is None:
            return None
    return get_args(shape)[1] if get_origin(shape) is Annotated else None


def change(figures: type, cells: dict[str, str], name: str, value: str) -> None:
    """Change one cell, add one to a table, or take a whole row out with `none`."""
    row = [key for key in cells if key.startswith(f"{name}.")]
    if cell := cell_at(figures, name):
        with suppress(ValueError, KeyError, ZeroDivisionError):
            cell.parse(value)
            cells[name] = value
            return
        raise Mistake(f'{name} cannot be "{value}"', f"it must be {cell.allowed}")
    if not row:
        raise Mistake(f'there is no rule called "{name}"', suggest(name, cells, "rule lists them all"))
    if value != "none":
        raise Mistake(f"{name} has several cells", f"name one of them, like rule {row[0]} = {cells[row[0]]}")
    for key in row:
        del cells[key]


def read(figures: type[Shape], cells: Mapping[str, str]) -> Shape:
    """Build a rulebook's figures from the text of their cells."""
    tree: dict[str, Any] = {}
    for name, value in cells.items():
        *rows, last = name.split(".")
        branch = tree
        for row in rows:
            branch = branch.setdefault(row, {})
        cell = cell_at(figures, name)
        branch[last] = cell.parse(value) if cell else value
    try:
        return msgspec.convert(tree, figures)
    except msgspec.ValidationError:
        missing = listed(_missing_cells(figures, tree, ""))
        raise Mistake(f"this would leave {missing} with no value", "give a whole row in one statement") from None


def _missing_cells(shape: Any, tree: Any, path: str) -> Iterator[str]:
    if get_origin(shape) is not Annotated:
        parts = dict.fromkeys(tree, get_args(shape)[1]) if get_origin(shape) is dict else _fields(shape)
        for key, part in parts.items():
            yield from _missing_cells(part, tree[key], f"{path}{key}.") if key in tree else [path + key]


class SharedFigures(Struct, frozen=True, eq=False):
    """What every rulebook's figures have."""

    real_days_in_a_week: Annotated[int, whole("Real days that make a week of the campaign", 1)]


class Band(Struct, frozen=True, rename={"from_": "from"}):
    """A row of a table that is looked up by a number."""

    from_: Annotated[int, whole("The least that this row is for", 1, UNBOUNDED - 1)]
    to: Annotated[int, whole("The most that this row is for", 1, UNBOUNDED)]


BandT = TypeVar("BandT", bound=Band)


def band_for(table: Mapping[str, BandT], number: int) -> BandT:
    """Return the row of a table that covers a number, or the last row for a number past its end."""
    for row in table.values():
        if row.from_ <= number <= row.to:
            return row
    return max(table.values(), key=lambda row: row.to)


def check_bands(name: str, table: Mapping[str, Band], must_reach: int) -> None:
    """Refuse a table unless every number from 1 to `must_reach` has exactly one row."""
    reached, previous = 0, ""
    for key, row in sorted(table.items(), key=lambda item: item[1].from_):
        if row.to < row.from_:
            raise Mistake(f"{name}.{key} would run backward, from {row.from_} to {row.to}")
        if row.from_ != reached + 1:
            low, high = sorted((reached + 1, row.from_))
            high = min(high - 1, row.to)
            numbers = str(low) if low == high else f"{low} to {high}" if high < UNBOUNDED else f"{low} and up"
            fault = f"a gap: no row has {numbers}" if row.from_ > reached else f"an overlap: two rows have {numbers}"
            ends = dict.fromkeys(end for end in (reached, row.from_ - 1) if end < UNBOUNDED)
            ways = (f"rule {name}.{previous}.to = {end}, {name}.{key}.from = {end + 1}" for end in ends)
            hint = (
                f"change both ends in one statement: {', or '.join(ways)}" if previous else "the first row starts at 1"
            )
            raise Mistake(f"this would leave the {name} table with {fault}", hint)
        reached, previous = row.to, key
    if reached < must_reach:
        hint = f"let the last row reach {'any' if must_reach == UNBOUNDED else must_reach} in the same statement"
        raise Mistake(f"this would leave the {name} table with a gap: no row has {reached + 1}", hint)
