"""Counting work against the limits of one statement, and of a whole run or paste."""

from collections.abc import Callable

from msgspec import Struct, field

from bannerman import limits
from bannerman.refusal import Interrupted, Mistake

_HINT = "split it into several runs"


class Allowance(Struct):
    """What a whole run or paste may still use, however it is divided into statements."""

    work: int = 0
    work_of_others: int = 0
    """By players and guests."""
    characters: int = 0
    most_work_of_others: int = field(default_factory=lambda: limits.PASTE_WORK)
    most_characters: int = field(default_factory=lambda: limits.OUTPUT_CHARACTERS)

    should_stop: Callable[[], bool] | None = None

    def require_work(self, more: int, *, is_the_game_masters: bool) -> None:
        if self.should_stop and self.should_stop():
            raise Interrupted
        used, most = (
            (self.work, limits.RUN_WORK) if is_the_game_masters else (self.work_of_others, self.most_work_of_others)
        )
        if used + more > most:
            raise Mistake(f"all this together has passed the limit of {most:,} steps of work", _HINT)

    def spend_work(self, work: int, *, is_the_game_masters: bool) -> None:
        self.work += work
        self.work_of_others += 0 if is_the_game_masters else work

    def spend_characters(self, count: int) -> None:
        self.characters += count
        if self.characters > self.most_characters:
            raise Mistake(f"the report would pass the limit of {self.most_characters:,} characters", _HINT)


class Meter(Struct):
    """The work of one statement."""

    allowance: Allowance = field(default_factory=Allowance)
    work: int = 0
    passes: int = 0
    """Turns of loops, macro calls and imports."""
    most_work: int = field(default_factory=lambda: limits.LOOP_WORK)
    work_of_players_orders: int = 0
