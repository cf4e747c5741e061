"""Processes for the slow work. In a thread, it would keep the interpreter from answering anybody else."""

import asyncio
import os
import signal
from functools import cache
from multiprocessing import get_context
from multiprocessing.pool import Pool

from bannerman import limits
from bannerman.service.hosting.messages import files_of, said
from bannerman.service.hosting.odds import OddsQuestion
from bannerman.service.hosting.records import Message

_SECONDS_FOR_FILES = 300


def _start_worker() -> Pool:
    return get_context("spawn").Pool(1, _give_way)


def _give_way() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)


_lasting_worker = cache(_start_worker)


async def draw_files(message: Message) -> dict[str, bytes]:
    return await asyncio.to_thread(_lasting_worker().apply_async(files_of, (message,)).get, _SECONDS_FOR_FILES)


async def work_out(question: OddsQuestion) -> list[Message]:
    """Each has a process of its own, which can be stopped."""
    with _start_worker() as worker:
        answer = worker.apply_async(question.answer)
        # A thread cannot be cancelled, so one long wait would keep the bot from stopping.
        for _ in range(limits.BOT_SECONDS_FOR_ODDS):
            await asyncio.to_thread(answer.wait, 1)
            if answer.ready():
                return answer.get()
    limit = f"the limit of {limits.BOT_SECONDS_FOR_ODDS} seconds"
    return [said(f"Not done: this takes longer than {limit}. Ask about a smaller fight, like UNIT vs UNIT.")]
