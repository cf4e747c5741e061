"""Calls for orders, reminders, and telling the game masters what is left to them."""

from bannerman.apps.discord.messages import compose, draw, said
from bannerman.apps.discord.records import PLATFORM, Call, Message, Post, Records
from bannerman.event import Notice
from bannerman.service.run import Run
from bannerman.service.table import seats, turns
from bannerman.service.table.clock import Pending
from bannerman.service.table.turns import Wait
from bannerman.text.english import duration


class Calling:
    """Queues the calls and reminders. Each is sent only once in a turn."""

    def __init__(self, run: Run, records: Records) -> None:
        self._run, self._records = run, records
        self._accounts = {name: [int(account)] for name, account in seats.seated(run, PLATFORM).items()}
        self._accounts[""] = records.game_masters

    def attend_to(self, waiting: list[Pending]) -> None:
        for number in set(self._records.calls) - {each.wait.number for each in waiting}:
            del self._records.calls[number]
        for pending in waiting:
            call = self._call_of(pending)
            if not (pending.due or pending.wait.was_undone):
                self._call_and_remind(pending, call)
            elif not call.handed_over:
                self._hand_over(pending)
                call.handed_over = True

    def _call_of(self, pending: Pending) -> Call:
        calls, wait = self._records.calls, pending.wait
        if (call := calls.get(wait.number)) is None or call.name != wait.turn:
            calls[wait.number] = Call(wait.turn, pending.deadline, self._records.setup.last_message)
        elif call.deadline != pending.deadline:
            calls[wait.number] = Call(wait.turn, pending.deadline, call.after_message, call.asked)
        return calls[wait.number]

    def _call_and_remind(self, pending: Pending, call: Call) -> None:
        """Remind the silent in public. Those who have only to press Ready are sent the button."""
        wait, seconds = pending.wait, pending.seconds_left
        time_left = "" if seconds is None else f" Time left: {duration(max(1, round(seconds / 60)))}."
        waited_for = [(name, account) for name in wait.names for account in self._accounts.get(name, ())]
        late = [each for each in waited_for if pending.is_late and each not in call.reminded]
        call.reminded += late
        if silent := [account for name, account in late if name in wait.silent]:
            self._records.queue(Post(_mention(silent, wait, time_left), battle=wait.number))
        for name, account in (each for each in late if each[0] not in wait.silent):
            self._send(self._ask(wait, name, account, f"you are not ready yet.{time_left}"), account, wait)
        for name, account in (each for each in waited_for if each not in call.asked):
            call.asked.append((name, account))
            orders = "send your orders" if name else "send the orders of the troops that have no player"
            request = "it waits for your answer." if wait.question else f"{orders}, and then press Ready."
            self._send(self._ask(wait, name, account, request + time_left), account, wait, else_in_public=True)

    def _ask(self, wait: Wait, name: str, account: int, request: str) -> list[Message]:
        return draw([turns.ask(self._run, wait, name, request)], self._records.user(account))

    def _hand_over(self, pending: Pending) -> None:
        """Tell the game masters that a fight cannot go on without them, and why."""
        wait = pending.wait
        if wait.was_undone:
            why = ["It was undone. /gm round fights it again; /gm reopen allows new orders."]
        elif pending.problem:
            why = [*pending.problem, "It is tried again when the game has changed."]
        else:
            why = [f"{'Everyone is ready' if wait.is_due else 'Time is up'}. In its thread, /gm {pending.due} goes on."]
        messages = compose([Notice(line) for line in (f"{wait.title} waits for you.", *why)])
        for account in self._records.game_masters:
            self._send(messages, account, wait, else_in_public=True)

    def _send(self, messages: list[Message], account: int, wait: Wait, *, else_in_public: bool = False) -> None:
        for message in messages:
            if_refused = _mention([account], wait) if else_in_public and message is messages[-1] else None
            self._records.queue(Post(message, account, wait.number, if_refused=if_refused))


def _mention(accounts: list[int], wait: Wait, time_left: str = "") -> Message:
    text = f"{wait.title} waits for you: use /orders.{time_left}"
    return Message(" ".join([*(f"<@{each}>" for each in accounts), said(text).text]), mentions=accounts)
