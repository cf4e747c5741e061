"""Counting work and output against the limits of one statement, and of a whole run or paste."""

import math
from collections.abc import Callable

from msgspec import Struct, field
from msgspec.structs import replace

from bannerman import limits
from bannerman.engine.state import Speaker
from bannerman.refusal import Mistake


class Account(Struct):
    """The work and output that one person has used, with their limits. Nobody can use up another's."""

    what: str
    """How a refusal names it."""
    most_work: int
    most_characters: int
    hint: str = "split it into several runs"
    work: int = 0
    characters: int = 0

    def require_work(self, more: int) -> None:
        if self.work + more > self.most_work:
            raise Mistake(f"{self.what} has passed the limit of {self.most_work:,} steps of work", self.hint)

    def spend_characters(self, count: int) -> None:
        self.characters += count
        if self.characters > self.most_characters:
            raise Mistake(f"{self.what} would pass the limit of {self.most_characters:,} characters", self.hint)


class Allowance(Struct):
    """The accounts of a whole run or paste, however it is divided into statements."""

    accounts: dict[str, Account] = {}
    limits_of_others: tuple[int, int] | None = None
    """The work and the characters for anybody but the game master, where an app gives less than usual."""
    should_stop: Callable[[], bool] | None = None

    def of(self, speaker: Speaker) -> Account:
        if speaker.key not in self.accounts:
            what, most = "all this together", (limits.RUN_WORK, limits.OUTPUT_CHARACTERS)
            if speaker.role == "player":
                what, most = f"what {speaker.name} has sent", (limits.PASTE_WORK, limits.PLAYERS_CHARACTERS)
            elif speaker.role == "guest":
                most = (limits.PASTE_WORK, limits.OUTPUT_CHARACTERS)
            lowered = self.limits_of_others if speaker.role != "game master" else None
            self.accounts[speaker.key] = Account(what, *(lowered or most))
        return self.accounts[speaker.key]

    def continued(self, should_stop: Callable[[], bool]) -> "Allowance":
        """Return a copy that can be spent without changing this one."""
        accounts = {key: replace(account) for key, account in self.accounts.items()}
        return Allowance(accounts, self.limits_of_others, should_stop)


def for_standing_orders(player: str) -> Account:
    """Return the account that all of one player's standing orders share for one round."""
    what = f"in one round, what the standing orders of {player} do"
    return Account(what, limits.PLAYERS_WORK_IN_A_ROUND, limits.PLAYERS_CHARACTERS_IN_A_ROUND, "make them simpler")


class Meter(Struct):
    """The count of the work that one statement has done, with its limits."""

    allowance: Allowance = field(default_factory=Allowance)
    account: Account | None = None
    """Set while a player's standing order runs, in place of their account in the allowance."""
    work: int = 0
    stored: dict[str, int] = {}
    """For each variable, the largest size that has been paid for."""
    while_ends_at: float = math.inf
    """The work at which the `while` loops that are running are stopped."""
    most_work: int = field(default_factory=lambda: limits.LOOP_WORK)
    work_of_players_orders: int = 0
    events_given_up: set[int] = set()
    """The rules that have failed after much work, and would do so again at each engagement."""
