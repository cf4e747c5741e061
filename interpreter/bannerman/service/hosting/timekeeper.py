"""What happens with nobody asking: calls for orders, reminders, and the rounds themselves."""

from bannerman.engine.state import GAME_MASTER
from bannerman.event import Event, Notice
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.service.hosting import turns
from bannerman.service.hosting.messages import compose, explain, said
from bannerman.service.hosting.posting import Posting
from bannerman.service.hosting.records import Message, Post, Records, Turn
from bannerman.service.hosting.turns import Wait
from bannerman.service.run import Run
from bannerman.text.english import duration
from bannerman.text.names import fold

_SHARE_OF_THE_TIME_BEFORE_A_REMINDER = 0.75


class Timekeeper:
    def __init__(self, run: Run, records: Records, now: float) -> None:
        self._run, self._records, self._now = run, records, now
        self._view = run.interpreter()
        self._settings = self._view.whole.settings

    def advance(self) -> bool:
        """Returns whether it played something, in which case there may be more to do."""
        waits = turns.all_waits(self._view)
        Posting(self._run, self._records).post_the_log()
        for number in set(self._records.turns) - {wait.number for wait in waits}:
            del self._records.turns[number]
        return any(map(self._attend_to, waits))

    def _attend_to(self, wait: Wait) -> bool:
        turn = self._turn_of(wait)
        if wait.was_undone:
            self._hand_over(
                wait, turn, [Notice("It was undone. /gm round fights it again; /gm reopen allows new orders.")]
            )
            return False
        allowed = 60 * (turn.deadline + wait.minutes_extended - turn.minutes_extended)
        passed = self._now - turn.began
        if not wait.names or (turn.deadline and passed >= allowed):
            return self._play(wait, turn)
        time_left = f" Time left: {duration(max(1, round((allowed - passed) / 60)))}." if turn.deadline else ""
        is_late = turn.deadline and passed >= _SHARE_OF_THE_TIME_BEFORE_A_REMINDER * allowed
        waited_for = [(name, account) for name in wait.names for account in self._accounts_of(name)]
        if is_late:
            due = [each for each in waited_for if each not in turn.reminded]
            self._remind(wait, due, time_left)
            turn.reminded += due
        for name, account in (each for each in waited_for if each not in turn.asked):
            turn.asked.append((name, account))
            self._call(wait, name, account, time_left)
        return False

    def _turn_of(self, wait: Wait) -> Turn:
        """Its time starts again if the length of deadlines is changed."""
        turn, deadline = self._records.turn(wait.number, wait.turn), self._settings.deadline
        if turn is None:
            turn = Turn(wait.turn, self._now, deadline, wait.minutes_extended, self._records.setup.last_message)
        elif turn.deadline != deadline:
            turn = Turn(wait.turn, self._now, deadline, wait.minutes_extended, turn.after_message, turn.asked)
        self._records.turns[wait.number] = turn
        return turn

    def _accounts_of(self, name: str) -> list[int]:
        if not name:
            return self._records.game_masters
        account = self._view.whole.players[fold(name)].discord
        return [int(account)] if account else []

    def _call(self, wait: Wait, name: str, account: int, time_left: str) -> None:
        orders = "send your orders" if name else "send the orders of the troops that have no player"
        request = "it waits for your answer." if wait.question else f"{orders}, and then press Ready."
        *first, last = turns.ask(self._run, wait, name, self._records.account(account), request + time_left)
        for message in first:
            self._records.queue(Post(message, account, wait.number))
        self._records.queue(Post(last, account, wait.number, if_refused=_calling([account], wait)))

    def _remind(self, wait: Wait, due: list[tuple[str, int]], time_left: str) -> None:
        """Those who have only to press Ready are sent the button."""
        if silent := [account for name, account in due if name in wait.silent]:
            self._records.queue(Post(_calling(silent, wait, time_left), battle=wait.number))
        for name, account in (each for each in due if each[0] not in wait.silent):
            request = f"you are not ready yet.{time_left}"
            for message in turns.ask(self._run, wait, name, self._records.account(account), request):
                self._records.queue(Post(message, account, wait.number))

    def _play(self, wait: Wait, turn: Turn) -> bool:
        statement = wait.question.answers[0] if wait.question else "deadline now" if wait.names else "round"
        if not self._settings.autoplay:
            why = "Time is up" if wait.names else "Everyone is ready"
            self._hand_over(wait, turn, [Notice(f"{why}. In its thread, /gm {statement} goes on.")])
            return False
        if turn.handed_over == self._run.history.head.last_change:
            return False
        turns.focus_on(self._run, GAME_MASTER, wait.number)
        fork = self._run.fork()
        try:
            if wait.question:
                notice = f"Time is up: {wait.question.army} is taken to answer {statement}."
                fork.log.add([Notice(notice, in_battle=wait.number)])
            fork.play(fork.catalog.parser.parse(Source(statement, "<bot>")))
        except ScriptError as error:
            self._hand_over(wait, turn, [*explain(error), Notice("It is tried again when the game has changed.")])
            return False
        fork.keep()
        return True

    def _hand_over(self, wait: Wait, turn: Turn, why: list[Event]) -> None:
        """They are told once."""
        for account in self._records.game_masters if turn.handed_over is None else ():
            for message in compose([Notice(f"{wait.title} waits for you."), *why]):
                self._records.queue(Post(message, account, wait.number, if_refused=_calling([account], wait)))
        turn.handed_over = self._run.history.head.last_change


def _calling(accounts: list[int], wait: Wait, time_left: str = "") -> Message:
    text = f"{wait.title} waits for you: use /orders.{time_left}"
    return Message(" ".join([*(f"<@{each}>" for each in accounts), said(text).text]), mentions=accounts)
