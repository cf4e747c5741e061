"""Deadlines, and playing each round when it is due."""

from msgspec import Struct

from bannerman.engine.state import GAME_MASTER
from bannerman.event import Notice
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.service.run import Run
from bannerman.service.table import turns
from bannerman.service.table.replies import Hints, explain
from bannerman.service.table.turns import Wait
from bannerman.storage.records import Record, Table

_SHARE_OF_THE_TIME_BEFORE_A_REMINDER = 0.75


class Turn(Struct, omit_defaults=True):
    """The time given to a round that waits for orders, or to a pause that waits for its answer."""

    name: str
    began: float
    """When it began, by `Host.now`."""
    deadline: int
    minutes_extended: int
    """The battle's total of extensions when it began."""
    failed_at: int | None = None
    """If playing it has failed: the campaign's last change at that time."""
    problem: list[str] = []
    paused_at: float | None = None

    def ends_at(self, wait: Wait) -> float | None:
        """Return when its time runs out, or None if there is no deadline or it is paused."""
        return self.began + self._seconds(wait) if self.deadline and self.paused_at is None else None

    def paused_with(self, wait: Wait) -> float | None:
        """Return the seconds that are left, if it is paused."""
        return None if self.paused_at is None else max(0, self.began + self._seconds(wait) - self.paused_at)

    def set_paused(self, is_paused: bool, now: float) -> None:
        """Stop or start its time. Starting moves its beginning on by the length of the pause."""
        if is_paused and self.paused_at is None:
            self.paused_at = now
        elif not is_paused and self.paused_at is not None:
            self.began, self.paused_at = self.began + now - self.paused_at, None

    def _seconds(self, wait: Wait) -> int:
        return 60 * (self.deadline + wait.minutes_extended - self.minutes_extended)


TURN = Record(Turn)


class Pending(Struct, frozen=True):
    """A fight that still waits after the clock has played all that was due."""

    wait: Wait
    deadline: int
    seconds_left: float | None = None
    is_late: bool = False
    """Whether it is time to remind those who are waited for."""
    due: str = ""
    """The statement that would go on with it, if that is left to the game master."""
    problem: list[str] = []
    """Why that statement failed, if it was tried."""


def turn_of(run: Run, wait: Wait) -> Turn | None:
    """Return the turn that a fight is in, or None until the clock has come to it."""
    turn = _saved_turns(run).get(wait.number)
    return turn if turn and turn.name == wait.turn else None


def _saved_turns(run: Run) -> Table[int, Turn]:
    """Return the turns by battle, with 0 for a contest outside any."""
    return Table(run.transaction, "table/turns", int, TURN)


class Timekeeper:
    """Starts each turn's time, and plays a round or answers a pause when that is due."""

    def __init__(self, run: Run, now: float) -> None:
        self._run, self._now, self._turns = run, now, _saved_turns(run)
        self._view = run.interpreter()
        self._settings = self._view.whole.settings

    def advance(self) -> list[Pending] | None:
        """Play the first thing that is due, and return None. If there is none, return all that waits."""
        waits, pending = turns.all_waits(self._view), list[Pending]()
        for number in set(self._turns) - {wait.number for wait in waits}:
            del self._turns[number]
        for wait in waits:
            if not (left := self._play_if_due(wait, self._begin_turn(wait))):
                break
            pending.append(left)
        self._run.transaction.write(self._turns.changes())
        return pending if len(pending) == len(waits) else None

    def _begin_turn(self, wait: Wait) -> Turn:
        """Start a turn's time if it is new, or if the length of deadlines has been changed."""
        turn, deadline = self._turns.get(wait.number), self._settings.deadline
        if turn is None or (turn.name, turn.deadline) != (wait.turn, deadline):
            turn = self._turns[wait.number] = Turn(wait.turn, self._now, deadline, wait.minutes_extended)
        turn.set_paused(self._settings.deadline_paused, self._now)
        return turn

    def _play_if_due(self, wait: Wait, turn: Turn) -> Pending | None:
        """Play a fight's turn if it is due, and return None. Otherwise return what it waits for."""
        end = turn.ends_at(wait)
        if wait.was_undone or (not wait.is_due and end is None):
            return Pending(wait, turn.deadline)
        if not wait.is_due and end is not None and self._now < end:
            is_late = self._now - turn.began >= _SHARE_OF_THE_TIME_BEFORE_A_REMINDER * (end - turn.began)
            return Pending(wait, turn.deadline, end - self._now, is_late)
        statement = wait.question.answers[0] if wait.question else "round" if wait.is_due else "deadline now"
        if not self._settings.autoplay:
            return Pending(wait, turn.deadline, due=statement)
        if turn.failed_at != (last_change := self._run.history.head.last_change):
            try:
                self._play(wait, statement)
            except ScriptError as error:
                turn.failed_at, turn.problem = last_change, explain(error, Hints())
            else:
                return None
        return Pending(wait, turn.deadline, due=statement, problem=turn.problem)

    def _play(self, wait: Wait, statement: str) -> None:
        fork = self._run.fork()
        turns.focus_on(fork, GAME_MASTER, wait.number)
        if wait.question:
            notice = f"Time is up: {wait.question.army} is taken to answer {statement}."
            fork.log.add([Notice(notice, in_battle=wait.number)])
        fork.play(fork.catalog.parser.parse(Source(statement, "<clock>")))
        fork.keep()
