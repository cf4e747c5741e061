"""Questions of odds and advice, each answered in a process of its own so that nobody else waits for it."""

import asyncio
import os
from contextlib import ExitStack
from secrets import token_hex

from msgspec import Struct

from bannerman import limits
from bannerman.analysis.helper_process import HelperProcess
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.evaluator.options import Focus
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.service.run import Run
from bannerman.service.session import Session
from bannerman.service.table.replies import Hints, Part, explain, notice
from bannerman.storage.rows import Rows

_MOST_AT_ONCE = 3


class OddsQuestion(Struct, frozen=True):
    """A slow statement, with a copy of the game to run it on."""

    snapshot: Rows
    text: str
    speaker: Speaker
    focuses: dict[str, Focus]
    hints: Hints
    is_rough: bool = False

    def answer(self, run: Run) -> list[Part]:
        # The game master is told from others by identity, which pickling loses.
        speaker = GAME_MASTER if self.speaker == GAME_MASTER else self.speaker
        run.transaction.write(self.snapshot)
        run.options.preferences.focuses = self.focuses
        run.options.front_end.wants_rough_odds = self.is_rough
        run = run.fork(dice=token_hex())
        try:
            statements = run.catalog.parser.parse(Source(self.text, "<command>"))
            return [Part(run.seen_by(speaker, run.play_as(speaker, statements)))]
        except ScriptError as error:
            return notice(*explain(error, self.hints))


class OddsWorkers:
    """The processes that answer questions: a few at once, and one at a time for each account."""

    def __init__(self) -> None:
        self._places = asyncio.Semaphore(_MOST_AT_ONCE)
        self._askers: set[str] = set()
        self._idle: list[HelperProcess[OddsQuestion, list[Part]]] = []
        """The processes that can be used again. Starting one takes longer than most questions."""

    async def answer(self, account: str, question: OddsQuestion) -> list[Part]:
        if account in self._askers:
            return notice("Not done: your last odds are still being worked out. Ask again when they have come.")
        self._askers.add(account)
        try:
            async with self._places:
                return await self._in_a_process(question)
        finally:
            self._askers.remove(account)

    async def _in_a_process(self, question: OddsQuestion) -> list[Part]:
        helper = self._idle.pop() if self._idle else await asyncio.to_thread(HelperProcess, _answer)
        with ExitStack() as unless_it_answers:
            unless_it_answers.callback(helper.close)
            try:
                await asyncio.to_thread(helper.send, question)
                parts = await asyncio.wait_for(asyncio.to_thread(helper.result), limits.BOT_SECONDS_FOR_ODDS)
            except TimeoutError:
                problem = f"this takes longer than the limit of {limits.BOT_SECONDS_FOR_ODDS} seconds"
                return notice(f"Not done: {problem}. Ask about a smaller fight, like UNIT vs UNIT.")
            unless_it_answers.pop_all()
        self._idle.append(helper)
        return parts


def _answer(question: OddsQuestion) -> list[Part]:
    lower_priority()
    return Session().transact(question.answer, keep=False)


def lower_priority() -> None:
    if hasattr(os, "nice"):
        os.nice(max(0, 5 - os.nice(0)))
