"""The kinds of value: numbers, truths, text, lists and records."""

import re
from collections.abc import Hashable, Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Self, TypeAlias, TypeVar

from bannerman import limits
from bannerman.refusal import Mistake
from bannerman.text.characters import TO_PLAIN
from bannerman.text.english import decimal, listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

Number: TypeAlias = int | Fraction
Word = TypeVar("Word", bound=str)

_CHARACTERS_IN_AN_ITEM = 20
_BITS_IN_AN_ITEM = 64
_ONE_WORD = re.compile(r"[^\W\d]\w*")
_INSIDE_A_MARK = re.compile(r"(?<=@)(?=\{)|(?<=\[)(?=\[)")


class Unthrown(int):
    """A total that includes dice. The int is its fixed part, and each reading throws the dice and adds them."""

    rolls: list[tuple[str, str]]
    """The label and the formula of each."""

    @classmethod
    def of(cls, fixed: int, rolls: list[tuple[str, str]]) -> "Unthrown":
        total = cls(fixed)
        total.rolls = rolls
        return total


class Choice(str):
    """Text that is one of a few words, so that comparing it with any other is a mistake."""

    options: tuple[str, ...]

    @classmethod
    @lru_cache(maxsize=256)
    def among(cls, word: str, options: tuple[str, ...]) -> Self:
        choice = cls(word)
        choice.options = options
        return choice


class Container:
    """A list or a record.

    To a script, none ever changes. One that only a single variable holds is not frozen, and `let` changes it in
    place, so that adding an item does not copy the rest. It is frozen as soon as anything else could hold it.
    """

    __slots__ = ("depth", "is_frozen", "size")

    def __init__(self, parts: Iterable["Value"], size: int) -> None:
        depth = 0
        for part in parts:
            if type(part) is int and part.bit_length() < _BITS_IN_AN_ITEM:
                size += 1
            else:
                size, depth = size + size_of(part), max(depth, depth_of(part))
        require_room(size, depth + 1)
        self.size: int = size
        self.depth: int = depth + 1
        self.is_frozen = True

    def parts(self) -> Iterable["Value"]:
        """Return its items, or the values of its keys."""
        raise NotImplementedError

    def freeze(self) -> None:
        self.is_frozen = True
        for part in self.parts() if self.depth > 1 else ():
            if isinstance(part, Container) and not part.is_frozen:
                part.freeze()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ListValue | RecordValue) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))


class ListValue(Container):
    __slots__ = ("items",)

    def __init__(self, items: Iterable["Value"] = ()) -> None:
        self.items = list(items)
        super().__init__(self.items, 1)

    def parts(self) -> Iterable["Value"]:
        return self.items

    def __repr__(self) -> str:
        inside = ", ".join(map(as_written, self.items))
        only = self.items[0] if len(self.items) == 1 else None
        if isinstance(only, ListValue) and only.items:
            first, is_alone = only.items[0], len(only.items) == 1
            # Double brackets around these would be read as a roll.
            if isinstance(first, Container) or (is_alone and not isinstance(first, str | bool)):
                return f"[ {inside} ]"
        return f"[{inside}]"


class RecordValue(Container):
    __slots__ = ("items", "keys")

    def __init__(self, entries: Iterable[tuple[str, "Value"]] = ()) -> None:
        self.items: dict[str, Value] = {}
        """By folded key."""
        self.keys: dict[str, str] = {}
        """Each key as it was first written, by its folded form."""
        for key, value in entries:
            self.keys.setdefault(folded := fold(key), key)
            self.items[folded] = value
        super().__init__(self.items.values(), 1 + sum(len(key) // _CHARACTERS_IN_AN_ITEM for key in self.keys))

    def parts(self) -> Iterable["Value"]:
        return self.items.values()

    def entries(self) -> Iterable[tuple[str, "Value"]]:
        return zip(self.keys.values(), self.items.values(), strict=True)

    def __repr__(self) -> str:
        keys = (key if _ONE_WORD.fullmatch(key) else as_written(key) for key in self.keys.values())
        entries = (f"{key}: {as_written(value)}" for key, value in zip(keys, self.items.values(), strict=True))
        return f"[{', '.join(entries) or ':'}]"


Value: TypeAlias = Number | str | ListValue | RecordValue
PythonValue: TypeAlias = Number | str | list["PythonValue"] | dict[str, "PythonValue"]


def size_of(value: Value) -> int:
    """Count the items in a value, where long text and long numbers count as several."""
    if isinstance(value, str):
        return 1 + len(value) // _CHARACTERS_IN_AN_ITEM
    if isinstance(value, Container):
        return value.size
    return 1 + (value.numerator.bit_length() + value.denominator.bit_length() - 1) // _BITS_IN_AN_ITEM


def depth_of(value: Value) -> int:
    return value.depth if isinstance(value, Container) else 0


def require_room(size: int, depth: int) -> None:
    """Refuse a list or a record of this size and depth if it would pass the limits."""
    if size > limits.ITEMS:
        raise Mistake(f"this value would be larger than the limit of {limits.ITEMS:,} items")
    if depth > limits.VALUE_DEPTH:
        raise Mistake(f"lists and records would be nested past the limit of {limits.VALUE_DEPTH} levels")


def frozen(value: Value) -> Value:
    """Freeze a list or a record so that it can be held in a second place, and return it."""
    if isinstance(value, Container) and not value.is_frozen:
        value.freeze()
    return value


def identity(value: Value) -> Hashable:
    """Return a key that is equal for equal values. Letter case, and the order of a record's keys, do not count."""
    if isinstance(value, str):
        return fold(value)
    if isinstance(value, ListValue):
        return tuple(map(identity, value.items))
    if isinstance(value, RecordValue):
        return frozenset((key, identity(part)) for key, part in value.items.items())
    return value


# Showing


def show(value: Value) -> str:
    """Return a value as `print` prints it."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str):
        return str(value)
    return repr(value) if isinstance(value, Container) else decimal(value)


def as_written(value: Value) -> str:
    """Return an expression that gives exactly this value."""
    if isinstance(value, str):
        doubled = "".join(each * 2 if each.translate(TO_PLAIN) == '"' else each for each in value)
        cuts = [0, *(each.start() for each in _INSIDE_A_MARK.finditer(doubled.translate(TO_PLAIN))), len(doubled)]
        return " + ".join(f'"{doubled[start:end]}"' for start, end in pairwise(cuts))
    return str(value) if isinstance(value, Fraction) and 10_000 % value.denominator else show(value)


def described(value: Value) -> str:
    """Say what kind of value this is, for an error: `"ford" is text`."""
    if isinstance(value, str):
        return f'"{value[:40]}" is text'
    text = show(value)
    kinds = {ListValue: "a list", RecordValue: "a record", bool: "a truth"}
    return f"{text if len(text) <= 40 else text[:39] + '…'} is {kinds.get(type(value), 'a number')}"


def plain(number: Number) -> int | float:
    """Return a number that JSON can hold."""
    return round(number) if number.denominator == 1 or not -(2**53) < number < 2**53 else float(number)


def to_python(value: Value) -> PythonValue:
    if isinstance(value, ListValue):
        return [to_python(item) for item in value.items]
    if isinstance(value, RecordValue):
        return {key: to_python(part) for key, part in value.entries()}
    return str(value) if isinstance(value, str) else value


# Requiring a kind


NUMBER_IN_TEXT = re.compile(r" *([+-]?(?:[0-9]{1,3}(?:,[0-9]{3}){1,30}|[0-9]{1,100})(?:\.[0-9]{1,100})?) *")


def as_number(value: Value) -> Number:
    if isinstance(value, (str, Container)):
        hint = "name one of its items, like @NAME[1], or use len() or sum()" if isinstance(value, Container) else ""
        hint = "number(…) makes one of it" if isinstance(value, str) and NUMBER_IN_TEXT.fullmatch(value) else hint
        raise Mistake(f"{described(value)}, and a number is needed here", hint)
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
    if isinstance(value, (str, Container)):
        hint = "compare it with ==" if isinstance(value, str) else "to ask if it has any items, write len(…) > 0"
        raise Mistake(f"{described(value)}, and a condition is needed here", hint)
    return bool(value)


def as_list(value: Value) -> list[Value]:
    if not isinstance(value, ListValue):
        hint = "use keys() or values() of it" if isinstance(value, RecordValue) else 'a list looks like [1, 2, "three"]'
        raise Mistake(f"{described(value)}, and a list is needed here", hint)
    return value.items


def as_record(value: Value) -> RecordValue:
    if not isinstance(value, RecordValue):
        raise Mistake(f"{described(value)}, and a record is needed here", "a record looks like [cavalry: 3]")
    return value


def as_text(text: str) -> str:
    """Return text that has been put together, or refuse it if it is too long."""
    if len(text) > limits.TEXT_CHARACTERS:
        raise Mistake(f"this text would be longer than the limit of {limits.TEXT_CHARACTERS:,} characters")
    return text


def texts_in(value: Value) -> Iterator[str]:
    """Yield each text in a value, at any depth, with the keys of records."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Container):
        yield from value.keys.values() if isinstance(value, RecordValue) else ()
        for part in value.parts():
            yield from texts_in(part)
