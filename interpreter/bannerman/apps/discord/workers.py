"""Processes for the slow work. In a thread, it would keep the interpreter from answering anybody else."""

import asyncio
import os
import signal
from functools import cache
from multiprocessing import get_context
from multiprocessing.pool import Pool

from bannerman import limits
from bannerman.analysis.helper_process import HelperProcess
from bannerman.service.hosting.messages import files_of, said
from bannerman.service.hosting.odds import OddsQuestion
from bannerman.service.hosting.records import Message

_SECONDS_FOR_FILES = 300


def _give_way() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)


@cache
def _drawing_process() -> Pool:
    return get_context("spawn").Pool(1, _give_way)


async def draw_files(message: Message) -> dict[str, bytes]:
    return await asyncio.to_thread(_drawing_process().apply_async(files_of, (message,)).get, _SECONDS_FOR_FILES)


async def work_out(question: OddsQuestion) -> list[Message]:
    """Each has a process of its own, which can be stopped."""
    helper = await asyncio.to_thread(HelperProcess, _answer)
    try:
        await asyncio.to_thread(helper.send, question)
        return await asyncio.wait_for(asyncio.to_thread(helper.result), limits.BOT_SECONDS_FOR_ODDS)
    except TimeoutError:
        limit = f"the limit of {limits.BOT_SECONDS_FOR_ODDS} seconds"
        return [said(f"Not done: this takes longer than {limit}. Ask about a smaller fight, like UNIT vs UNIT.")]
    finally:
        helper.close()


def _answer(question: OddsQuestion) -> list[Message]:
    _give_way()
    return question.answer()
