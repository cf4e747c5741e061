"""What a doubtful line may mean. An offer stands for the whole line, so that taking it loses none of its orders."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice, product

from msgspec import Struct

from bannerman.chat.plain.meaning import Given

_MOST_OFFERS = 6
_MOST_WAYS_TRIED = 16


class Part(Struct):
    """One clause of the line."""

    readings: list[list[Given]]
    """The likeliest first."""
    is_a_guess: bool = False


class Offers(Struct):
    lines: list[str]
    leave_something_out: bool


def offers_for(parts: Sequence[Part], is_legal: Callable[[str], bool]) -> Offers:
    """A clause is left out only if it was not understood, and no guess at it is legal."""
    kept = []
    for part in parts:
        legal = [each for each in part.readings if not part.is_a_guess or _is_worth_offering(each, is_legal)]
        kept += [legal] if legal else []
    choices = [_either_order(chain.from_iterable(each)) for each in islice(product(*kept), _MOST_WAYS_TRIED)]
    # A reading that gives the same troops two orders counts only if all do.
    consistent = [each for each in choices if len(each) == 1]
    lines = dict.fromkeys(one_line(statements) for each in consistent or choices for statements in each if statements)
    return Offers(list(islice(filter(is_legal, islice(lines, _MOST_WAYS_TRIED)), _MOST_OFFERS)), len(kept) < len(parts))


def _is_worth_offering(orders: list[Given], is_legal: Callable[[str], bool]) -> bool:
    line = one_line([each.statement for each in orders])
    return line != "ready" and (not line or is_legal(line))


def _either_order(orders: Iterable[Given]) -> list[tuple[str, ...]]:
    """Each way to keep one of the orders that exclude each other."""
    rivals = defaultdict[tuple[str, ...], dict[str, None]](dict)
    for order in orders:
        if order.statement != "ready":
            rivals[order.replaces][order.statement] = None
    return list(islice(product(*rivals.values()), _MOST_WAYS_TRIED))


def one_line(statements: Sequence[str]) -> str:
    """A standing order needs braces, or it would be unclear where it ends."""
    return "; ".join([*(re.sub(r"^(when .*): (.*)", r"\1 { \2 }", each) for each in statements[:-1]), *statements[-1:]])
