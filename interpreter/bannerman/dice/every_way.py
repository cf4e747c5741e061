"""Running a procedure once for every way that its dice can fall."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache, reduce
from typing import Any, TypeVar

from bannerman.dice.source import Dice, Facts, SignedDice, Verdict
from bannerman.dice.weights import Budget, TooHard, Weights, add, repeat

Result = TypeVar("Result")
_Branches = tuple[list[tuple[Any, int]], int]
_MOST_FORKS = 60
_TABLE_ALLOWANCE = 1_000_000


class ForkingDice(Dice):
    """Dice that give the next combination of faces each time that a procedure is run again."""

    def __init__(self) -> None:
        self.path: list[list[int]] = []
        self.rewind()

    def rewind(self) -> None:
        self.depth, self.weight, self.out_of = 0, 1, 1

    def turn(self) -> bool:
        """Move on to the next combination, as an odometer does. Return False after the last."""
        while self.path and self.path[-1][0] + 1 == self.path[-1][1]:
            self.path.pop()
        if self.path:
            self.path[-1][0] += 1
        self.rewind()
        return bool(self.path)

    def roll(self, sides: int) -> int:
        self.out_of *= sides
        return self._choose(sides) + 1

    def total(self, dice: SignedDice) -> int:
        total: int = self._follow(totals(dice))
        return total

    def decide(self, rule: Callable[[Dice, *Facts], Verdict], *facts: *Facts) -> Verdict:
        verdict: Verdict = self._follow(_verdicts(rule, facts))
        return verdict

    def _follow(self, branches: _Branches) -> Any:
        outcome, weight = branches[0][self._choose(len(branches[0]))]
        self.weight *= weight
        self.out_of *= branches[1]
        return outcome

    def _choose(self, ways: int) -> int:
        if self.depth == len(self.path):
            if self.depth == _MOST_FORKS:
                raise TooHard
            self.path.append([0, ways])
        self.depth += 1
        return self.path[self.depth - 1][0]


def every_way(run: Callable[[ForkingDice], Result], budget: Budget, cost: float) -> Iterator[tuple[Result, int, int]]:
    """Yield the result for each way that the dice can fall, with its weight and what that weight is out of."""
    dice = ForkingDice()
    while True:
        result = run(dice)
        budget.spend(cost + dice.depth)
        yield result, dice.weight, dice.out_of
        if not dice.turn():
            return


def weigh(run: Callable[[ForkingDice], Verdict], budget: Budget, cost: float) -> Weights[Verdict]:
    """Return the weight of each result of a procedure, over every way that its dice can fall."""
    tally: Counter[tuple[Verdict, int]] = Counter()
    for result, weight, out_of in every_way(run, budget, cost):
        tally[result, out_of] += weight
    common = math.lcm(*(out_of for _, out_of in tally))
    weights: Weights[Verdict] = defaultdict(int)
    for (result, out_of), weight in tally.items():
        weights[result] += weight * (common // out_of)
    return dict(weights)


@lru_cache(maxsize=1024)
def _verdicts(rule: Callable[..., Hashable], facts: tuple[object, ...]) -> _Branches:
    return _branches(weigh(lambda dice: rule(dice, *facts), Budget(_TABLE_ALLOWANCE), cost=3))


@lru_cache(maxsize=1024)
def totals(dice: SignedDice) -> _Branches:
    """Return each total of some dice with its weight, and the sum of the weights."""
    budget = Budget(_TABLE_ALLOWANCE)
    faces = {sides: range(1, sides + 1) if sides > 0 else range(sides, 0) for sides in dice}
    sums = (repeat(dict.fromkeys(faces[sides], 1), count, budget) for sides, count in Counter(dice).items())
    return _branches(reduce(lambda left, right: add(left, right, budget), sums, {0: 1}))


def _branches(weights: Weights[Any]) -> _Branches:
    return list(weights.items()), sum(weights.values())
