"""A message, in the form that discord.py sends."""

import io
from typing import Any

import discord

from bannerman.apps.discord import workers
from bannerman.service.hosting.records import Message

_LONGEST_LABEL = 80


async def as_arguments(message: Message) -> dict[str, Any]:
    pinged = [discord.Object(account) for account in message.mentions]
    arguments: dict[str, Any] = {
        "content": message.text,
        "allowed_mentions": discord.AllowedMentions(everyone=False, roles=False, users=pinged, replied_user=False),
    }
    if message.files:
        files = await workers.draw_files(message)
        arguments["files"] = [discord.File(io.BytesIO(data), name) for name, data in files.items()]
    if message.buttons:
        arguments["view"] = _buttons(message)
    return arguments


def _buttons(message: Message) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for number, label in message.buttons:
        style = discord.ButtonStyle.success if label == "Ready" else discord.ButtonStyle.secondary
        shown = label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
        view.add_item(discord.ui.Button(label=shown, style=style, custom_id=str(number)))
    # The campaign knows what each button does, so discord.py need not keep the view for as long as the bot runs.
    view.stop()
    return view
