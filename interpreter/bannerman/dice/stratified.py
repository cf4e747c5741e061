"""Dice for a set of trials, spread so that the set is neither lucky nor unlucky.

A round's tenth draw falls in a different part of the range in each trial of a set, and so does every other draw. This
is Latin hypercube sampling, with a random lattice in the place of each shuffle. A set can also be mirrored, with high
and low exchanged (antithetic sampling). Taken alone, a trial has fair and independent dice.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, chain, groupby
from random import Random
from typing import Any

from bannerman.dice.every_way import totals, weigh
from bannerman.dice.source import CountingDice, Dice, Facts, SignedDice, Verdict
from bannerman.dice.weights import Budget, TooHard

TRIALS_IN_A_SET = 19
"""It is prime, so that any stride visits every part."""
_MOST_DICE_IN_A_TABLE, _MOST_SIDES_IN_A_TABLE = 24, 200
_TABLE_ALLOWANCE = 10_000
_GIVE_NO_NUMBER: set[object] = set()


class StratifiedDice(Dice):
    def begin_set(self, seed: int, *, is_mirrored: bool = False) -> None:
        self._seed, self._sign = seed, -1 if is_mirrored else 1
        self._rounds: list[tuple[Random, list[tuple[float, float]]]] = []
        """For each draw of each round: where it falls in the first trial, and how far it moves in each next one."""

    def begin_trial(self, trial: int) -> None:
        self._trial, self._round = trial, -1
        self.begin_round()

    def begin_round(self) -> None:
        self._round += 1
        if self._round == len(self._rounds):
            self._rounds.append((Random(f"{self._seed} {self._round}"), []))
        random, draws = self._rounds[self._round]
        trial, sign = self._trial, self._sign
        known = [sign * (start + stride * trial) % 1 for start, stride in draws]
        self._draw = chain(known, self._new_draws(random, draws)).__next__

    def _new_draws(self, random: Random, draws: list[tuple[float, float]]) -> Iterator[float]:
        while True:
            start, stride = random.random(), (1 + int(random.random() * (TRIALS_IN_A_SET - 1))) / TRIALS_IN_A_SET
            draws.append((start, stride))
            yield self._sign * (start + stride * self._trial) % 1

    def roll(self, sides: int) -> int:
        return int(self._draw() * sides) + 1

    def total(self, dice: SignedDice) -> int:
        if (tables := _tables_of_totals(dice)) is None:
            return super().total(dice)
        total, parts = tables
        for chances in parts:
            total += bisect_right(chances, self._draw())
        return total

    def decide(self, rule: Callable[[Dice, *Facts], Verdict], *facts: *Facts) -> Verdict:
        if rule in _GIVE_NO_NUMBER or (table := _table(rule, facts)) is None:
            return rule(self, *facts)
        verdict: Verdict = table[1][bisect_right(table[0], self._draw())]
        return verdict


@lru_cache(maxsize=8192)
def _tables_of_totals(dice: SignedDice) -> tuple[int, list[list[float]]] | None:
    """Return the least total of some dice, and the tables that say what each of a few draws adds to it.

    A handful of dice share one table. Many are sorted into handfuls of one size, whose tables other throws share.
    """
    sizes = sorted(map(abs, dice))
    if sizes and sizes[-1] > _MOST_SIDES_IN_A_TABLE:
        return None
    handfuls = [tuple(sizes)] if sizes else []
    if sum(sizes) > _MOST_SIDES_IN_A_TABLE:
        handfuls = []
        for sides, same in groupby(sizes):
            count, most = len(list(same)), _MOST_SIDES_IN_A_TABLE // sides
            handfuls += [(sides,) * min(most, left) for left in range(count, 0, -most)]
    return sum(min(sides, 1) for sides in dice), list(map(_chances_of_totals, handfuls))


@lru_cache(maxsize=8192)
def _chances_of_totals(dice: SignedDice) -> list[float]:
    """Return the chance of each total or less, from the least total to the last but one."""
    weights, out_of = totals(dice)
    return [below / out_of for below in accumulate(weight for _, weight in sorted(weights)[:-1])]


@lru_cache(maxsize=8192)
def _table(rule: Callable[..., Any], facts: tuple[object, ...]) -> tuple[list[float], list[Any]] | None:
    """Return a rule's verdicts in rising order, after the chances that divide them, if they are few numbers.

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
