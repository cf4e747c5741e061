"""Distributions as whole-number weights, and the arithmetic on them."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeAlias, TypeVar

Outcome = TypeVar("Outcome", bound=Hashable)
Other = TypeVar("Other", bound=Hashable)
Weights: TypeAlias = dict[Outcome, int]
_SMALL_ENOUGH_TO_PACK = 20_000


class TooHard(Exception):
    """The exact answer would take too long."""


class Budget:
    """The work that is left, in rough microseconds. It is counted and not timed, so the answer never varies."""

    def __init__(self, allowance: float) -> None:
        self.left = allowance

    def spend(self, cost: float) -> None:
        self.left -= cost
        if self.left < 0:
            raise TooHard


def transform(weights: Weights[Outcome], function: Callable[[Outcome], Other]) -> Weights[Other]:
    result: Weights[Other] = defaultdict(int)
    for outcome, weight in weights.items():
        result[function(outcome)] += weight
    return dict(result)


def combine(
    left: Weights[Outcome], right: Weights[Outcome], join: Callable[[Outcome, Outcome], Other], budget: Budget
) -> Weights[Other]:
    budget.spend(len(left) * len(right) * (2 + (_bits(left) + _bits(right)) / 500))
    result: Weights[Other] = defaultdict(int)
    for first, first_weight in left.items():
        for second, second_weight in right.items():
            result[join(first, second)] += first_weight * second_weight
    return dict(result)


def mix(branches: Iterable[tuple[int, Weights[Outcome]]], budget: Budget) -> Weights[Outcome]:
    """Return the distribution of choosing one of several distributions, each with its weight."""
    parts = [(weight, weights, sum(weights.values())) for weight, weights in branches]
    if len(parts) == 1:
        return parts[0][1]
    common = math.lcm(*(total for _, _, total in parts))
    budget.spend(sum(len(weights) for _, weights, _ in parts) * (1 + common.bit_length() / 500))
    result: Weights[Outcome] = defaultdict(int)
    for weight, weights, total in parts:
        scale = weight * (common // total)
        for outcome, share in weights.items():
            result[outcome] += share * scale
    return dict(result)


def add(left: Weights[int], right: Weights[int], budget: Budget) -> Weights[int]:
    """Return the distribution of a sum. Each side is packed into one huge integer, so a product convolves them."""
    width = (_bits(left) + _bits(right)) // 8 + 1
    length = _reach(left) + _reach(right) + 1
    if length * 4 > len(left) * len(right):
        return combine(left, right, int.__add__, budget)
    budget.spend(length + (length * width / 200) ** 1.6)
    return _unpack(_pack(left, width) * _pack(right, width), width, min(left) + min(right), length)


def repeat(die: Weights[int], count: int, budget: Budget) -> Weights[int]:
    """Return the distribution of the sum of `count` dice, by a packed power or by J. C. P. Miller's recurrence."""
    if count == 1:
        return die
    low, length, width = min(die), count * _reach(die) + 1, count * _bits(die) // 8 + 1
    if count and length * width < _SMALL_ENOUGH_TO_PACK:
        budget.spend(length + (length * width / 200) ** 1.6)
        return _unpack(_pack(die, width) ** count, width, count * low, length)
    terms = sorted((value - low, weight) for value, weight in die.items() if value != low)
    budget.spend(length * (1 + len(terms)) * (0.2 + count * _bits(die) / 5000))
    series = [die[low] ** count]
    for index in range(1, length):
        total = sum(
            [(step * (count + 1) - index) * weight * series[index - step] for step, weight in terms if step <= index]
        )
        series.append(total // (index * die[low]))
    return {count * low + index: weight for index, weight in enumerate(series) if weight}


def sum_of_ranks(
    die: Weights[int], count: int, ranks: range, score: Callable[[int], int], budget: Budget
) -> Weights[int]:
    """Return the distribution of the summed scores of the dice at `ranks`. Rank 0 is the lowest of `count` dice."""
    from_top = count - ranks.start < ranks.stop
    start, stop = (count - ranks.stop, count - ranks.start) if from_top else (ranks.start, ranks.stop)
    finished: Weights[int] = defaultdict(int)
    partial: dict[int, Weights[int]] = {0: {0: 1}}
    weight_left = sum(die.values())
    for value in sorted(die, reverse=from_top):
        weight_left -= die[value]
        points, following = score(value), defaultdict[int, Weights[int]](lambda: defaultdict(int))
        for placed, totals in partial.items():
            free = count - placed
            budget.spend((len(totals) + 10) * (stop - placed + 1) * (0.3 + count * _bits(die) / 2000))
            ways_to_finish = (die[value] + weight_left) ** free
            for more in range(stop - placed):
                ways = math.comb(free, more) * die[value] ** more
                ways_to_finish -= ways * weight_left ** (free - more)
                gain = points * max(0, placed + more - max(start, placed))
                _shift_into(following[placed + more], totals, gain, ways)
            _shift_into(finished, totals, points * (stop - max(start, placed)), ways_to_finish)
        partial = following
    return {total: weight for total, weight in finished.items() if weight}


def _shift_into(target: Weights[int], totals: Weights[int], gain: int, ways: int) -> None:
    for total, weight in totals.items():
        target[total + gain] += weight * ways


def _pack(weights: Weights[int], width: int) -> int:
    slots = (weights.get(value, 0).to_bytes(width, "little") for value in range(min(weights), max(weights) + 1))
    return int.from_bytes(b"".join(slots), "little")


def _unpack(packed: int, width: int, low: int, length: int) -> Weights[int]:
    data = packed.to_bytes(length * width, "little")
    slots = (int.from_bytes(data[index * width : (index + 1) * width], "little") for index in range(length))
    return {low + index: weight for index, weight in enumerate(slots) if weight}


def _reach(weights: Weights[int]) -> int:
    return max(weights) - min(weights)


def _bits(weights: Weights[Outcome]) -> int:
    return sum(weights.values()).bit_length()
