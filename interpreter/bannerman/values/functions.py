"""The built-in functions that throw no dice."""

import math
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, TypeVar

from bannerman import limits
from bannerman.refusal import Mistake, Refusal
from bannerman.values import items
from bannerman.values.operators import calculate, within_limit
from bannerman.values.value import (
    NUMBER_IN_TEXT,
    Container,
    ListValue,
    Number,
    RecordValue,
    Value,
    as_list,
    as_number,
    as_record,
    as_text,
    as_truth,
    described,
    identity,
    show,
)

Result = TypeVar("Result")


def _square_root(number: Number) -> Number:
    """Return the square root, exactly where that is possible and otherwise rounded down at the fifteenth decimal."""
    if number < 0:
        raise Refusal("a negative number has no square root")
    scale = 10**15 * number.denominator
    return as_number(calculate("/", math.isqrt(number.numerator * number.denominator * 10**30), scale))


_OF_NUMBERS: dict[str, Callable[..., Number]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "round": lambda number: math.floor(number + Fraction(1, 2)),
    "abs": abs,
    "trunc": math.trunc,
    "sign": lambda number: (number > 0) - (number < 0),
    "sqrt": _square_root,
    "pow": lambda base, exponent: (
        _square_root(base) if exponent * 2 == 1 else as_number(calculate("**", base, exponent))
    ),
    "clamp": lambda number, least, most: min(max(number, least), most),
    "min": lambda *numbers: min(numbers),
    "max": lambda *numbers: max(numbers),
    "-": operator.neg,
    "+": operator.pos,
}


def _length(value: Value) -> int:
    if isinstance(value, ListValue | RecordValue):
        return len(value.items)
    if not isinstance(value, str):
        raise Mistake(f"{described(value)}, and has no length", "len() takes a list, a record or text")
    return len(value)


def _sum(value: Value) -> Number:
    total: Number = 0
    for item in as_list(value):
        total = total + item if type(item) is int else within_limit(total + as_number(item))
    return within_limit(total)


def _ordered(choose: Callable[..., Result], things: Iterable[Any], figure_of: Callable[[Any], Value]) -> Result:
    """Sort things, or pick the least or the greatest. Numbers, text and lists each have an order, but not together."""

    def rank(value: Value) -> Any:
        if isinstance(value, RecordValue):
            raise Mistake("records have no order", "give sort() a second list, with a figure for each")
        return tuple(map(rank, value.items)) if isinstance(value, ListValue) else identity(value)

    try:
        return choose(things, key=lambda thing: rank(figure_of(thing)))
    except TypeError:
        raise Mistake("this list mixes kinds of value, so it has no order", "keep numbers and text apart") from None


def _extreme(name: str, value: Value) -> Value:
    if not as_list(value):
        raise Refusal(f"an empty list has no {name}", "ask for its len() first")
    extreme: Value = _ordered(min if name == "min" else max, as_list(value), lambda item: item)
    return extreme


def _sort(value: Value, by: Value | None = None) -> Value:
    unsorted, figures = as_list(value), as_list(value if by is None else by)
    if len(figures) != len(unsorted):
        raise Mistake(f"sort needs a figure for each item, and has {len(figures):,} for {len(unsorted):,}")
    return ListValue(unsorted[place] for place in _ordered(sorted, range(len(figures)), figures.__getitem__))


def _join(value: Value, between: Value = ", ") -> str:
    texts = [show(item) for item in as_list(value)]
    # Too long a text is refused before it is built.
    as_text(show(between) * min(len(texts) - 1, limits.TEXT_CHARACTERS // max(1, len(show(between))) + 1))
    return as_text(show(between).join(texts))


def _number(value: Value) -> Number:
    if not isinstance(value, str):
        return as_number(value)
    if not (found := NUMBER_IN_TEXT.fullmatch(value)):
        raise Refusal(f"{described(value)}, and does not spell one number", "words() takes a text apart")
    return within_limit(Fraction(found[1].replace(",", "")))


OF_LISTS: dict[str, Callable[..., Value]] = {
    "len": _length,
    "sum": _sum,
    "sort": _sort,
    "reverse": lambda value: ListValue(reversed(as_list(value))),
    "keys": lambda value: ListValue(as_record(value).keys.values()),
    "values": lambda value: ListValue(as_record(value).items.values()),
    "get": items.item_or,
    "join": _join,
    "number": _number,
    "words": lambda value: ListValue(show(value).split()),
}


def call(name: str, *arguments: Value) -> Value:
    """Apply a function of numbers, or `not`. `min` and `max` also take one list."""
    if name == "not":
        return not as_truth(arguments[0])
    if name in ("min", "max") and len(arguments) == 1 and isinstance(arguments[0], Container):
        return _extreme(name, arguments[0])
    return _OF_NUMBERS[name](*map(as_number, arguments))
