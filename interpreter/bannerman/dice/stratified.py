"""Dice for a batch of trials, spread so that the batch is neither lucky nor unlucky.

The tenth draw of each trial falls in a different part of the range, and so does every other draw. Taken alone, a
trial has fair and independent dice; together they give a chance that is nearer the truth than as many free trials
would. It is Latin hypercube sampling, with a random lattice in the place of each shuffle.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, chain
from random import Random
from typing import Any

from bannerman.dice.every_way import weigh
from bannerman.dice.source import CountingDice, Dice, Facts, Verdict
from bannerman.dice.weights import Budget, TooHard

TRIALS_IN_A_BATCH = 31
"""It is prime, so that any stride visits every part."""
_MOST_DICE_IN_A_TABLE = 24
_TABLE_ALLOWANCE = 10_000
_GIVE_NO_NUMBER: set[object] = set()


class StratifiedDice(Dice):
    def __init__(self, seed: int) -> None:
        self._random = Random(seed).random
        self._draws: list[tuple[float, float]] = []
        """Where each falls in the first trial, and how far it moves from one trial to the next."""

    def begin_trial(self, trial: int) -> None:
        known = [(start + stride * trial) % 1 for start, stride in self._draws]
        self._draw = chain(known, self._new_draws(trial)).__next__

    def _new_draws(self, trial: int) -> Iterator[float]:
        while True:
            start, stride = self._random(), (1 + int(self._random() * (TRIALS_IN_A_BATCH - 1))) / TRIALS_IN_A_BATCH
            self._draws.append((start, stride))
            yield (start + stride * trial) % 1

    def roll(self, sides: int) -> int:
        return int(self._draw() * sides) + 1

    def decide(self, rule: Callable[[Dice, *Facts], Verdict], *facts: *Facts) -> Verdict:
        if rule in _GIVE_NO_NUMBER or (table := _table(rule, facts)) is None:
            return rule(self, *facts)
        verdict: Verdict = table[1][bisect_right(table[0], self._draw())]
        return verdict


@lru_cache(maxsize=8192)
def _table(rule: Callable[..., Any], facts: tuple[object, ...]) -> tuple[list[float], list[Any]] | None:
    """For a rule whose verdict is a number: the verdicts in rising order, and the chances that divide them.

    One draw then settles the rule, and a high draw always means the same.
    """
    dice = CountingDice(0)
    if not isinstance(rule(dice, *facts), int):
        _GIVE_NO_NUMBER.add(rule)
    elif dice.thrown <= _MOST_DICE_IN_A_TABLE:
        with suppress(TooHard):
            weights = weigh(lambda dice: rule(dice, *facts), Budget(_TABLE_ALLOWANCE), cost=1)
            verdicts, total = sorted(weights), sum(weights.values())
            return [below / total for below in accumulate(weights[each] for each in verdicts[:-1])], verdicts
    return None
