"""A message, in the form that discord.py sends."""

import asyncio
import io
import signal
from functools import cache
from multiprocessing import get_context
from multiprocessing.pool import Pool
from typing import Any

import discord

from bannerman.apps.discord.messages import files_of
from bannerman.apps.discord.records import Message
from bannerman.service.table.odds import lower_priority

_LONGEST_LABEL = 80
_SECONDS_FOR_FILES = 300


async def as_arguments(message: Message) -> dict[str, Any]:
    pinged = [discord.Object(account) for account in message.mentions]
    arguments: dict[str, Any] = {
        "content": message.text,
        "allowed_mentions": discord.AllowedMentions(everyone=False, roles=False, users=pinged, replied_user=False),
    }
    if message.files:
        files = await asyncio.to_thread(_drawing_process().apply_async(files_of, (message,)).get, _SECONDS_FOR_FILES)
        arguments["files"] = [discord.File(io.BytesIO(data), name) for name, data in files.items()]
    if message.buttons:
        arguments["view"] = _buttons(message)
    return arguments


@cache
def _drawing_process() -> Pool:
    """Start the process that draws files. In a thread, drawing would keep the bot from answering."""
    return get_context("spawn").Pool(1, _start_drawing)


def _start_drawing() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    lower_priority()


def _buttons(message: Message) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for number, label in message.buttons:
        style = discord.ButtonStyle.success if label == "Ready" else discord.ButtonStyle.secondary
        shown = label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
        view.add_item(discord.ui.Button(label=shown, style=style, custom_id=str(number)))
    # The campaign knows what each button does, so discord.py need not keep the view for as long as the bot runs.
    view.stop()
    return view
