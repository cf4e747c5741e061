"""Processes for the slow work. In a thread, it would keep the interpreter from answering anybody else."""

import asyncio
import os
import signal
from functools import cache
from multiprocessing import get_context
from multiprocessing.connection import Connection
from multiprocessing.pool import Pool

from bannerman import limits
from bannerman.service.hosting.messages import files_of, said
from bannerman.service.hosting.odds import OddsQuestion
from bannerman.service.hosting.records import Message

_SECONDS_FOR_FILES = 300
_PROCESSES = get_context("spawn")


def _give_way() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)


@cache
def _drawing_process() -> Pool:
    return _PROCESSES.Pool(1, _give_way)


async def draw_files(message: Message) -> dict[str, bytes]:
    return await asyncio.to_thread(_drawing_process().apply_async(files_of, (message,)).get, _SECONDS_FOR_FILES)


async def work_out(question: OddsQuestion) -> list[Message]:
    """Each has a process of its own, which can be stopped."""
    receiver, sender = _PROCESSES.Pipe(duplex=False)
    process = _PROCESSES.Process(target=_answer, args=(question, sender), daemon=True)
    with sender:
        await asyncio.to_thread(process.start)
    try:
        answer: list[Message] = await asyncio.wait_for(asyncio.to_thread(receiver.recv), limits.BOT_SECONDS_FOR_ODDS)
        return answer
    except TimeoutError:
        limit = f"the limit of {limits.BOT_SECONDS_FOR_ODDS} seconds"
        return [said(f"Not done: this takes longer than {limit}. Ask about a smaller fight, like UNIT vs UNIT.")]
    finally:
        process.kill()


def _answer(question: OddsQuestion, sender: Connection) -> None:
    _give_way()
    sender.send(question.answer())
