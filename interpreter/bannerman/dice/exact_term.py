"""The exact distribution of one dice term, for the shapes that have a quick method."""

import math
from collections.abc import Callable, Sequence

from bannerman.dice.operations import RANKS, THROWS_MORE, Action, Face, Hand, Operation
from bannerman.dice.weights import Budget, Weights, mix, repeat, sum_of_ranks, transform
from bannerman.values.value import Number, as_whole

_NEGLIGIBLE = 1e-12
_CHANGE_ONE_DIE = (Action.REROLL_ONCE, Action.REROLL, Action.COMPOUND, Action.AT_LEAST, Action.AT_MOST)
_ADD_DICE = (Action.EXPLODE, Action.EXPLODE_ONCE, Action.PENETRATE)


class NoQuickMethod(Exception):
    """The dice of the term depend on one another in a way that only trying them all can follow."""


class ExactTerm:
    """The exact weights of a term, found in three stages: changes to single dice, keeping, and counting."""

    def __init__(self, shows: Sequence[int], budget: Budget) -> None:
        budget.spend(len(shows) * 10)
        self._hand = Hand([], shows)
        self._fresh = dict.fromkeys(shows, 1)
        self._budget = budget
        self.tail = 0.0
        """The chance that one die would have gone on exploding after it was cut off."""

    def weights(self, count: int, operations: Sequence[Operation[Number]]) -> Weights[int]:
        left = list(operations)
        amounts = [selector.amount for operation in left for selector in operation.selectors]
        if any(op.cap is not None for op in left) or not all(isinstance(each, int) for each in amounts):
            raise NoQuickMethod
        for operation in left:
            self._hand.refuse_endless(operation)
        margin = left.pop() if left and left[-1].action is Action.MARGIN else None
        die = self._fresh
        while left and left[0].action in _CHANGE_ONE_DIE and not _is_ranked(left[0]):
            die = self._change(die, left.pop(0))
        explosion = left.pop(0) if left and left[0].action in _ADD_DICE and not _is_ranked(left[0]) else None
        ranks = range(count)
        bounds = []
        while left and not explosion and (_is_ranked(left[0]) or left[0].action is Action.COUNT_AS):
            if _is_ranked(left[0]):
                ranks = _narrow(ranks, left.pop(0))
            else:
                bounds.append(left.pop(0))
        left[:0] = bounds
        if any(op.action in THROWS_MORE or op.action is Action.MARGIN or _is_ranked(op) for op in left):
            raise NoQuickMethod

        def score(value: int) -> int:
            return self._total([Face(value)], left)

        if not ranks:
            totals = {0: 1}
        elif len(ranks) < count:
            totals = sum_of_ranks(die, count, ranks, score, self._budget)
        else:
            one = self._explode(die, explosion, score) if explosion else transform(die, score)
            totals = repeat(one, count, self._budget)
        return transform(totals, lambda total: self._total([Face(total)], [margin])) if margin else totals

    def _total(self, faces: list[Face], operations: Sequence[Operation[Number]]) -> int:
        self._budget.spend(2 + 5 * len(operations))
        hand = Hand(faces, self._hand.values)
        for operation in operations:
            hand.apply(operation)
        return int(hand.total)

    def _change(self, die: Weights[int], operation: Operation[Number]) -> Weights[int]:
        if operation.action is Action.COMPOUND:
            return self._explode(die, operation, int)
        if operation.action not in THROWS_MORE:
            return transform(die, lambda value: self._total([Face(value)], [operation]))
        again = self._fresh
        if operation.action is Action.REROLL:
            again = {value: 1 for value in again if not self._hand.matches(operation, value)}
        branches = ((w, again if self._hand.matches(operation, v) else {v: 1}) for v, w in die.items())
        return mix(branches, self._budget)

    def _explode(self, die: Weights[int], operation: Operation[Number], score: Callable[[int], int]) -> Weights[int]:
        penalty = 1 if operation.action is Action.PENETRATE else 0
        exploding = {value for value in {*die, *self._fresh} if self._hand.matches(operation, value)}

        def one_more(faces: Weights[int], less: int, after: Weights[int]) -> Weights[int]:
            self._budget.spend(len(exploding) * len(after))
            scored = ((w, score(v - less), after if v in exploding else {0: 1}) for v, w in faces.items())
            shifted = ((w, {own + rest: share for rest, share in more.items()}) for w, own, more in scored)
            return mix(shifted, self._budget)

        extra = one_more(self._fresh, penalty, {0: 1})
        chance = len(exploding & self._fresh.keys()) / len(self._fresh)
        if chance and operation.action is not Action.EXPLODE_ONCE:
            depth = math.ceil(math.log(_NEGLIGIBLE, chance))
            for _ in range(depth - 1):
                extra = one_more(self._fresh, penalty, extra)
            self.tail += sum(die.get(value, 0) for value in exploding) / sum(die.values()) * chance**depth
        return one_more(die, 0, extra)


def _is_ranked(operation: Operation[Number]) -> bool:
    return any(selector.kind in RANKS for selector in operation.selectors)


def _narrow(ranks: range, operation: Operation[Number]) -> range:
    """Return the ranks that are left after keeping or dropping the highest or the lowest."""
    if len(operation.selectors) > 1 or operation.action not in (Action.KEEP, Action.DROP):
        raise NoQuickMethod
    selector = operation.selectors[0]
    chosen = min(as_whole(selector.amount, "the number of dice", 0), len(ranks))
    cut = len(ranks) - chosen if selector.kind == "highest" else chosen
    upper = (selector.kind == "highest") == (operation.action is Action.KEEP)
    return ranks[cut:] if upper else ranks[:cut]
