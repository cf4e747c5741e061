"""What the operators do."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from bannerman import limits
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest
from bannerman.values import items
from bannerman.values.value import (
    Choice,
    Container,
    ListValue,
    Number,
    RecordValue,
    Value,
    as_number,
    as_record,
    as_text,
    as_whole,
    as_written,
    described,
    identity,
    show,
    size_of,
)

_TOO_BIG = 10**limits.DIGITS
_TOO_MANY_DIGITS = f"this number would be longer than the limit of {limits.DIGITS:,} digits"


def _power(base: Number, exponent: Number) -> Number:
    whole = as_whole(exponent, "a power")
    if abs(whole) * (max(abs(base.numerator), base.denominator).bit_length() - 1) > 4 * limits.DIGITS:
        raise Mistake(_TOO_MANY_DIGITS)
    return Fraction(base) ** whole


ARITHMETIC: dict[str, Callable[[Any, Any], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": Fraction,
    "//": operator.floordiv,
    "%": operator.mod,
    "remainder": lambda left, right: left - right * math.trunc(Fraction(left, right)),
    "**": _power,
}
COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def calculate(symbol: str, left: Value, right: Value) -> Value:
    """Apply an arithmetic operator. A list or a record on the left is changed in place, unless it is frozen."""
    if symbol in "+-" and type(left) is int is type(right):
        return within_limit(left + right if symbol == "+" else left - right)
    if isinstance(left, ListValue | RecordValue) and symbol in ("+", "-"):
        return _add_items(left, right) if symbol == "+" else _take_items(left, right)
    if symbol == "+" and (isinstance(left, str) or isinstance(right, str)):
        return as_text(show(left) + show(right))
    try:
        return within_limit(ARITHMETIC[symbol](as_number(left), as_number(right)))
    except ZeroDivisionError:
        raise Refusal("this divides by zero") from None


def _add_items(left: ListValue | RecordValue, right: Value) -> Value:
    if isinstance(left, ListValue) and isinstance(right, ListValue):
        return items.extended(left, right)
    if isinstance(left, ListValue):
        raise Mistake(f"{described(right)}, and only a list can be added to a list", _in_brackets(right))
    merged: Value = left
    for key, item in as_record(right).entries():
        merged = items.changed_at(merged, [key], item)
    return merged


def _take_items(left: ListValue | RecordValue, right: Value) -> Value:
    if not isinstance(right, ListValue):
        raise Mistake(f"{described(right)}, and what is taken away must be a list", _in_brackets(right))
    return items.without(left, right.items)


def _in_brackets(item: Value) -> str:
    return f"put it in brackets, like [{as_written(item) if size_of(item) < 3 else 'ITEM'}]"


def within_limit(number: Number) -> Number:
    """Return the number, as an int if it is whole. One with too many digits is refused."""
    if type(number) is int and abs(number) < _TOO_BIG:
        return number
    if abs(number.numerator) >= _TOO_BIG or number.denominator >= _TOO_BIG:
        raise Mistake(_TOO_MANY_DIGITS)
    return number.numerator if number.denominator == 1 else number


def compare(symbol: str, left: Value, right: Value) -> bool:
    """Apply a comparison. Text ignores letter case, and a `Choice` refuses a word that it can never be."""
    if type(left) is int and type(right) is int:
        return COMPARISONS[symbol](left, right)
    if symbol in ("==", "!=") and (isinstance(left, Container) or isinstance(right, Container)):
        return COMPARISONS[symbol](identity(left), identity(right))
    if symbol == "==" and left == right:
        return True
    for choice, other in ((left, right), (right, left)):
        if isinstance(choice, Choice) and fold(show(other)) not in choice.options:
            options = f"it is one of {listed(choice.options, 'or')}"
            raise Mistake(f'this can never be "{show(other)}"', suggest(show(other), choice.options, options))
    if isinstance(left, str) and isinstance(right, str) and symbol in ("==", "!="):
        return COMPARISONS[symbol](fold(left), fold(right))
    if symbol in ("==", "!=") and "none" in (left, right):
        return symbol == "!="
    return COMPARISONS[symbol](as_number(left), as_number(right))
