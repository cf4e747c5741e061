"""The operations on a handful of dice, such as keeping and rerolling, that all dialects come down to."""

from collections.abc import Callable, Sequence
from enum import Enum
from typing import Generic, TypeVar

from msgspec import Struct

from bannerman import limits
from bannerman.dice.source import Throw
from bannerman.refusal import Mistake
from bannerman.values.operators import COMPARISONS
from bannerman.values.value import Number, as_whole

Amount = TypeVar("Amount")


class Action(Enum):
    KEEP = "keeps"
    DROP = "drops"
    REROLL_ONCE = "rerolls, once,"
    REROLL = "rerolls, until there are none,"
    EXPLODE = "explodes"
    EXPLODE_ONCE = "explodes, once,"
    ADD_ONE = "adds one die if there are"
    COMPOUND = "compounds"
    PENETRATE = "penetrates on"
    AT_LEAST = "raises to the least allowed"
    AT_MOST = "lowers to the most allowed"
    COUNT_AS = "keeps the face, but counts as the bound,"
    COUNT = "counts"
    COUNT_FAILURES = "counts as failures"
    DEDUCT = "counts -1 for"
    SUBTRACT = "subtracts"
    TAKE_OFF = "takes a success off for"
    MARGIN = "gives the margin over"
    HIGHLIGHT = "only highlights"
    SORT_UP = "sorts upward"
    SORT_DOWN = "sorts downward"


THROWS_MORE = frozenset(
    [
        Action.REROLL_ONCE,
        Action.REROLL,
        Action.EXPLODE,
        Action.EXPLODE_ONCE,
        Action.ADD_ONE,
        Action.COMPOUND,
        Action.PENETRATE,
    ]
)
REPEATS = frozenset([Action.REROLL, Action.EXPLODE, Action.COMPOUND, Action.PENETRATE])
RANKS = ("highest", "lowest")


class Selector(Struct, Generic[Amount], frozen=True):
    """Which dice an operation applies to: by a comparison, the `highest` or `lowest` few, `top`, or `parity`."""

    kind: str
    amount: Amount


class Operation(Struct, Generic[Amount], frozen=True):
    action: Action
    selectors: tuple[Selector[Amount], ...] = ()
    cap: Amount | None = None


class Face(Struct):
    """A die while its term is worked out, or the total of a member of a group."""

    value: Number
    throw: Throw | None = None
    natural: int | None = None
    marks: tuple[str, ...] = ()
    active: bool = True
    score: Number | None = None
    """What it adds once it has been counted as a success or a failure."""

    bound: Number | None = None
    """What Foundry's min or max makes it count as. Later modifiers still see its value."""

    @property
    def counts_as(self) -> Number:
        return self.value if self.bound is None else self.bound

    def discard(self, mark: str) -> None:
        self.active = False
        self.marks += (mark,)


class Hand:
    """The dice of one term, or the members of one group."""

    def __init__(self, faces: list[Face], values: Sequence[int] = (), draw: Callable[[], Face] | None = None):
        self.faces = faces
        self.values = values
        """What one die can show, in rising order."""
        self._draw = draw
        self._margin: Selector[Number] | None = None

    @property
    def total(self) -> Number:
        total = sum([face.counts_as if face.score is None else face.score for face in self.faces if face.active])
        if self._margin is None:
            return total
        return self._margin.amount - total if "<" in self._margin.kind else total - self._margin.amount

    def apply(self, operation: Operation[Number]) -> None:
        action = operation.action
        active = [face for face in self.faces if face.active]
        if action in THROWS_MORE:
            self._throw_more(operation, self._select(operation, active))
        elif action is Action.KEEP or action is Action.DROP:
            chosen = set(map(id, self._select(operation, active)))
            for face in active:
                if (id(face) in chosen) == (action is Action.DROP):
                    face.discard("dropped")
        elif action is Action.AT_LEAST or action is Action.AT_MOST:
            for face in self._select(operation, active):
                face.value = operation.selectors[0].amount
        elif action is Action.COUNT_AS:
            for face in self._select(operation, active):
                face.bound = operation.selectors[0].amount
        elif action is Action.MARGIN:
            self._margin = operation.selectors[0]
        elif action is Action.SORT_UP or action is Action.SORT_DOWN:
            self.faces.sort(key=lambda face: face.value, reverse=action is Action.SORT_DOWN)
        else:
            self._score(operation, active)

    def matches(self, operation: Operation[Number], value: Number) -> bool:
        return any(self._passes(selector, value) for selector in operation.selectors)

    def refuse_endless(self, operation: Operation[Number]) -> None:
        """Refuse a reroll or an explosion that every face would set off again."""
        if operation.action not in REPEATS or operation.cap is not None:
            return
        ranked = any(selector.kind in RANKS for selector in operation.selectors)
        # The ends of a die settle almost every case at once, however many sides it has.
        faces = (self.values[0], self.values[-1]), self.values
        if not ranked and all(self.matches(operation, value) for part in faces for value in part):
            verb = "reroll" if operation.action is Action.REROLL else "explode"
            raise Mistake(
                f"every face of this die would {verb}, past the limit of {limits.DICE_IN_A_ROLL:,} dice",
                f"leave at least one face that does not {verb}",
            )

    def _passes(self, selector: Selector[Number], value: Number) -> bool:
        if selector.kind in COMPARISONS:
            return COMPARISONS[selector.kind](value, selector.amount)
        if selector.kind == "top":
            if not self.values:
                raise Mistake("a group has no top face", "give the modifier a target, such as cs>=10")
            return value == self.values[-1]
        return selector.kind == "parity" and value % 2 == selector.amount

    def _select(self, operation: Operation[Number], active: list[Face]) -> list[Face]:
        chosen: set[int] = set()
        for selector in operation.selectors:
            if selector.kind in RANKS:
                ranked = sorted(active, key=lambda face: face.value, reverse=selector.kind == "highest")
                chosen.update(map(id, ranked[: as_whole(selector.amount, "the number of dice", 0)]))
            else:
                chosen.update([id(face) for face in active if self._passes(selector, face.value)])
        return [face for face in active if id(face) in chosen]

    def _throw_more(self, operation: Operation[Number], selected: list[Face]) -> None:
        if self._draw is None:
            raise Mistake("a group cannot reroll or explode", "put the modifier on the dice inside it")
        self.refuse_endless(operation)
        action = operation.action
        left = 1 if action is Action.ADD_ONE else operation.cap
        followers: dict[int, list[Face]] = {}
        for first in selected:
            face, chain = first, followers.setdefault(id(first), [])
            while left is None or left > 0:
                left = None if left is None else left - 1
                extra = self._draw()
                again = action in REPEATS and self.matches(operation, extra.value)
                _follow(action, first, face, extra)
                chain.append(face := extra)
                if not again:
                    break
        self.faces = [each for face in self.faces for each in (face, *followers.get(id(face), ()))]

    def _score(self, operation: Operation[Number], active: list[Face]) -> None:
        action = operation.action
        chosen = set(map(id, self._select(operation, active)))
        for face in active:
            hit = id(face) in chosen
            if not operation.selectors:
                # Foundry's bare `df` and `sf` take the failures from the count before them.
                hit = "failure" in face.marks or (face.score == 0 and "passed" not in face.marks)
            if action is Action.COUNT or action is Action.COUNT_FAILURES:
                face.score = int(hit)
                if action is Action.COUNT_FAILURES and not hit:
                    face.marks += ("passed",)
            elif hit and action is Action.TAKE_OFF:
                face.score = (face.score or 0) - 1
            elif hit and action is not Action.HIGHLIGHT:
                face.score = -1 if action is Action.DEDUCT else -face.value
            if hit:
                face.marks += ({Action.COUNT: "success", Action.HIGHLIGHT: "critical"}.get(action, "failure"),)


def _follow(action: Action, first: Face, previous: Face, extra: Face) -> None:
    """Mark a die and the one that it caused."""
    if action is Action.REROLL or action is Action.REROLL_ONCE:
        previous.discard("rerolled")
        return
    previous.marks += ("exploded",)
    if action is Action.COMPOUND:
        first.value += extra.value
        extra.discard("compounded")
    elif action is Action.PENETRATE:
        extra.value -= 1
