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
        if turn.deadline and passed >= _SHARE_OF_THE_TIME_BEFORE_A_REMINDER * allowed and not turn.reminded:
            turn.reminded = True
            self._remind(wait, duration(max(1, round((allowed - passed) / 60))))
        return False

    def _turn_of(self, wait: Wait) -> Turn:
        """Its time starts again if the length of deadlines is changed."""
        turn: Turn | None = self._records.turns.get(wait.number)
        is_new = turn is None or turn.name != wait.turn
        if turn is None or is_new or turn.deadline != self._settings.deadline:
            turn = Turn(wait.turn, self._now, self._settings.deadline, wait.minutes_extended)
            self._records.turns[wait.number] = turn
        if is_new and not wait.was_undone:
            time = f" You have {duration(turn.deadline)}." if turn.deadline else ""
            call = "it waits for your answer." if wait.question else "send your orders, and then press Ready."
            for name in wait.names:
                self._ask(wait, name, call + time)
        return turn

    def _accounts_of(self, name: str) -> list[int]:
        if not name:
            return self._records.game_masters
        account = self._view.whole.players[fold(name)].discord
        return [int(account)] if account else []

    def _ask(self, wait: Wait, name: str, request: str) -> None:
        for account in self._accounts_of(name):
            for message in turns.ask(self._run, wait, name, self._records.account(account), request):
                in_public = _calling([account], f"{wait.title} waits for your answer: use /orders.")
                if_refused = in_public if wait.question and message.buttons else None
                self._records.queue(Post(message, account, wait.number, if_refused=if_refused))

    def _remind(self, wait: Wait, time_left: str) -> None:
        """Only who is silent is common knowledge, so the others are reminded in private."""
        if accounts := [account for name in wait.silent for account in self._accounts_of(name)]:
            message = _calling(accounts, f"{wait.title} has {time_left} left, and waits for you: use /orders.")
            self._records.queue(Post(message, battle=wait.number))
        for name in wait.names:
            if name not in wait.silent:
                self._ask(wait, name, f"you are not ready yet. Time left: {time_left}.")

    def _play(self, wait: Wait, turn: Turn) -> bool:
        statement = wait.question.answers[0] if wait.question else "deadline now" if wait.names else "round"
        if not self._settings.autoplay:
            why = "Time is up" if wait.names else "Everyone is ready"
            self._hand_over(wait, turn, [Notice(f"{why}. In its thread, /gm {statement} goes on.")])
            return False
        if turn.handed_over == self._run.history.head.last_change:
            return False
        turns.focus_on(self._run, GAME_MASTER, wait.number)
        with self._run.transaction.savepoint() as roll_back:
            try:
                if wait.question:
                    notice = f"Time is up: {wait.question.army} is taken to answer {statement}."
                    self._run.log.add([Notice(notice, in_battle=wait.number)])
                self._run.play(self._run.catalog.parser.parse(Source(statement, "<bot>")))
            except ScriptError as error:
                roll_back()
                self._hand_over(wait, turn, [*explain(error), Notice("It is tried again when the game has changed.")])
                return False
        return True

    def _hand_over(self, wait: Wait, turn: Turn, why: list[Event]) -> None:
        """They are told once."""
        for account in self._records.game_masters if turn.handed_over is None else ():
            for message in compose([Notice(f"{wait.title} waits for you."), *why]):
                self._records.queue(Post(message, account, wait.number))
        turn.handed_over = self._run.history.head.last_change


def _calling(accounts: list[int], text: str) -> Message:
    return Message(" ".join([*(f"<@{each}>" for each in accounts), said(text).text]), mentions=accounts)
