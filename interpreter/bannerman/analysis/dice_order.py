"""Checking that a record uses each die of its stream once, and in order."""

from bannerman import limits
from bannerman.analysis.verdict import Place
from bannerman.refusal import Mistake
from bannerman.text.english import counted


class DiceOrder:
    def __init__(self) -> None:
        self.used = self.last_shown = 0
        self._passed_over: set[int] = set()
        """A roll is reported after those of its functions or its table's row, though it may have been thrown first."""
        self._if_they_never_come = ""

    def require_no_gap(self) -> None:
        if self._passed_over:
            raise Mistake(self._if_they_never_come)

    def jump_to(self, position: int, problem: str) -> None:
        """For a die that is not the next. Those before it must come soon."""
        expected = self.used + 1
        problem += f": die {expected} is missing" if position > expected else f": die {position} is used twice"
        if not expected < position <= expected + limits.DICE_IN_A_ROLL:
            self.require_no_gap()
            raise Mistake(problem)
        if not self._passed_over:
            self._if_they_never_come = problem
        self._passed_over.update(range(expected, position))

    def fills_a_gap(self, position: int) -> bool:
        was_passed_over = position in self._passed_over
        self._passed_over.discard(position)
        return was_passed_over

    def end(self, place: Place, thrown: int | None) -> None:
        """At a stir or a reveal, which says how many were thrown."""
        if thrown is None:
            raise Mistake(f"{place}: this should say how many dice were thrown")
        # In the record of one battle, dice that went elsewhere may have been taken back elsewhere too.
        if not min(self.last_shown, self.used) <= thrown <= self.used:
            fault = f"die {self.used + 1} is missing" if thrown > self.used else f"die {thrown + 1} was never thrown"
            raise Mistake(f"{place}: {counted(thrown, 'die was', 'dice were')} thrown before this, and {fault}")
        self.last_shown = 0
