"""Starting the bot, and saying what to do if it cannot start."""

import asyncio
import logging
import os
import re

import click
import discord

from bannerman.apps import terminal
from bannerman.apps.discord.bot import NETWORK_ERRORS, Bot
from bannerman.refusal import Refusal
from bannerman.service.session import Session
from bannerman.service.table.host import Host

TOKEN_VARIABLE = "BANNERMAN_DISCORD_TOKEN"
_WHERE_THE_TOKEN_IS = (
    "at https://discord.com/developers/applications, open your application, then Bot, then Reset Token, and copy that"
)
_AUTHENTICATION_FAILED = 4004


def serve(session: Session) -> None:
    token = _token()
    # The library logs each lost connection with a traceback, and warns that it cannot play sound.
    logging.getLogger("discord.client").setLevel(logging.CRITICAL)
    logging.getLogger("discord.http").setLevel(logging.ERROR)
    host = Host(session)
    terminal.tell_of_migration(session)
    try:
        asyncio.run(_run(host, token))
    except (discord.LoginFailure, discord.ConnectionClosed) as error:
        if isinstance(error, discord.ConnectionClosed) and error.code != _AUTHENTICATION_FAILED:
            raise Refusal(f"Discord closed the connection, with code {error.code}", "start the bot again") from None
        raise Refusal("Discord does not accept this token", _WHERE_THE_TOKEN_IS) from None
    except NETWORK_ERRORS as error:
        hint = "check your internet connection, and https://discordstatus.com; then start the bot again"
        raise Refusal(f"Discord cannot be reached: {error}", hint) from None
    except KeyboardInterrupt:
        terminal.tell("The bot has stopped. All is saved, and no deadline runs until it is started again.")


def _token() -> str:
    """It is taken out of the environment, so that no other process is handed it."""
    token: str = os.environ.pop(TOKEN_VARIABLE, "") or click.prompt(
        "Paste the bot's token (it is not shown)", hide_input=True, err=True
    )
    token = token.strip().strip("\"'").removeprefix("Bot ")
    if not re.fullmatch(r"[\w-]+(?:\.[\w-]+){2}", token, re.ASCII):
        raise Refusal("this is not a bot's token, which has three parts with dots between them", _WHERE_THE_TOKEN_IS)
    return token


async def _run(host: Host, token: str) -> None:
    async with Bot(host) as bot:
        await bot.start(token)
