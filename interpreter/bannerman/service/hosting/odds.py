"""Odds and advice, worked out in a process of their own so that the bot goes on answering."""

import os
import signal
from multiprocessing import TimeoutError, get_context

from msgspec import Struct

from bannerman import limits
from bannerman.engine.state import GAME_MASTER, Speaker
from bannerman.evaluator.options import Focus
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal
from bannerman.service.hosting.messages import compose, explain
from bannerman.service.hosting.records import Message
from bannerman.service.run import Run
from bannerman.service.session import Session
from bannerman.storage.rows import Rows


class OddsQuestion(Struct, frozen=True):
    snapshot: Rows
    text: str
    speaker: Speaker
    focuses: dict[str, Focus]

    def answer(self) -> list[Message]:
        with get_context("spawn").Pool(1, _give_way) as pool:
            try:
                return pool.apply_async(_work_out, (self,)).get(limits.BOT_SECONDS_FOR_ODDS)
            except TimeoutError:
                problem = f"this takes longer than the limit of {limits.BOT_SECONDS_FOR_ODDS} seconds"
                return compose(explain(Refusal(problem, "ask about a smaller fight, like odds UNIT vs UNIT")))


def _give_way() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)


def _work_out(question: OddsQuestion) -> list[Message]:
    session = Session()
    # The game master is told from others by identity, which pickling loses.
    speaker = GAME_MASTER if question.speaker == GAME_MASTER else question.speaker

    def ask(run: Run) -> list[Message]:
        run.transaction.write(question.snapshot)
        run.options.focuses = question.focuses
        run.hide_dice()
        try:
            return compose(run.seen_by(speaker, run.play_as(speaker, session.parse(question.text, "<command>"))))
        except ScriptError as error:
            return compose(explain(error))

    return session.transact(ask, keep=False)
