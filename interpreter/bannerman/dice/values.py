"""Values, and what the operators do to them. Rolling and exact odds both come here."""

import math
import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self, TypeAlias, TypeVar

from bannerman import limits
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import decimal, listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

Number: TypeAlias = int | Fraction
Value: TypeAlias = Number | str
Word = TypeVar("Word", bound=str)

_TOO_BIG = 10**limits.DIGITS
_TOO_MANY_DIGITS = f"this number would be longer than the limit of {limits.DIGITS:,} digits"


class Choice(str):
    """Text that is one of a few words, so that comparing it with any other is a mistake."""

    options: tuple[str, ...]

    @classmethod
    @lru_cache(maxsize=256)
    def among(cls, word: str, options: tuple[str, ...]) -> Self:
        choice = cls(word)
        choice.options = options
        return choice


def show(value: Value) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value) if isinstance(value, str) else decimal(value)


def plain(number: Number) -> int | float:
    """A number that JSON can hold."""
    return round(number) if number.denominator == 1 or not -(2**53) < number < 2**53 else float(number)


def as_number(value: Value) -> Number:
    if isinstance(value, str):
        raise Mistake(f'"{value[:40]}" is text, and a number is needed here')
    return value


def as_whole(value: Value, what: str, least: int | None = None) -> int:
    number = as_number(value)
    if number.denominator != 1:
        raise Mistake(f"{what} must be a whole number, not {show(number)}", "round it with floor() or ceil()")
    if least is not None and number < least:
        raise Mistake(f"{what} must be at least {least}, not {show(number)}")
    return int(number)


def as_option(value: Value, options: Iterable[Word], what: str) -> Word:
    word, known = fold(show(value)), list(options)
    for option in known:
        if option == word:
            return option
    raise Mistake(f'{what} cannot be "{show(value)}"', suggest(word, known, f"it is {listed(known, 'or')}"))


def as_truth(value: Value) -> bool:
    if isinstance(value, str):
        raise Mistake(f'"{value[:40]}" is text, and a condition is needed here', "compare it with ==")
    return bool(value)


def _power(base: Number, exponent: Number) -> Number:
    whole = as_whole(exponent, "a power")
    if abs(whole) * (max(abs(base.numerator), base.denominator).bit_length() - 1) > 4 * limits.DIGITS:
        raise Mistake(_TOO_MANY_DIGITS)
    return Fraction(base) ** whole


_ARITHMETIC: dict[str, Callable[[Any, Any], Number]] = {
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
    if symbol == "+" and type(left) is int and type(right) is int and abs(left + right) < _TOO_BIG:
        return left + right
    if symbol == "+" and (isinstance(left, str) or isinstance(right, str)):
        return _join(left, right)
    try:
        return within_limit(_ARITHMETIC[symbol](as_number(left), as_number(right)))
    except ZeroDivisionError:
        raise Refusal("this divides by zero") from None


def within_limit(number: Number) -> Number:
    """As an int, if it is whole."""
    if abs(number.numerator) >= _TOO_BIG or number.denominator >= _TOO_BIG:
        raise Mistake(_TOO_MANY_DIGITS)
    return number.numerator if number.denominator == 1 else number


def _join(left: Value, right: Value) -> str:
    text = show(left) + show(right)
    if len(text) > limits.TEXT_CHARACTERS:
        raise Mistake(f"this text would be longer than the limit of {limits.TEXT_CHARACTERS:,} characters")
    return text


def compare(symbol: str, left: Value, right: Value) -> bool:
    if type(left) is int and type(right) is int:
        return COMPARISONS[symbol](left, right)
    if symbol == "==" and left == right:
        return True
    for choice, other in ((left, right), (right, left)):
        if isinstance(choice, Choice) and fold(show(other)) not in choice.options:
            options = f"it is one of {listed(choice.options, 'or')}"
            raise Mistake(f'this can never be "{show(other)}"', suggest(show(other), choice.options, options))
    if isinstance(left, str) and isinstance(right, str) and symbol in ("==", "!="):
        return COMPARISONS[symbol](fold(left), fold(right))
    return COMPARISONS[symbol](as_number(left), as_number(right))


def _square_root(number: Number) -> Number:
    """Exact where it can be, and otherwise rounded down at the fifteenth decimal."""
    if number < 0:
        raise Refusal("a negative number has no square root")
    scale = 10**15 * number.denominator
    return as_number(calculate("/", math.isqrt(number.numerator * number.denominator * 10**30), scale))


_FUNCTIONS: dict[str, Callable[..., Number]] = {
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


def call(name: str, *arguments: Value) -> Value:
    return not as_truth(arguments[0]) if name == "not" else _FUNCTIONS[name](*map(as_number, arguments))
