"""Starting the bot, and saying what to do if it cannot start."""

import asyncio
import logging
import os
import re
import ssl

import aiohttp
import click
import discord
import truststore

from bannerman.apps import terminal
from bannerman.apps.discord import network
from bannerman.apps.discord.bot import Bot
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
    except network.NETWORK_ERRORS as error:
        problem, hint = network.explain(error)
        raise Refusal(problem, f"{hint}; then start the bot again") from None
    except KeyboardInterrupt:
        terminal.tell("The bot has stopped. All is saved, and no deadline runs until it is started again.")


def _token() -> str:
    """Return the bot's token. It is removed from the environment, so that no other process inherits it."""
    token: str = os.environ.pop(TOKEN_VARIABLE, "") or click.prompt(
        "Paste the bot's token (it is not shown)", hide_input=True, err=True
    )
    token = token.strip().strip("\"'").removeprefix("Bot ")
    if not re.fullmatch(r"[\w-]+(?:\.[\w-]+){2}", token, re.ASCII):
        raise Refusal("this is not a bot's token, which has three parts with dots between them", _WHERE_THE_TOKEN_IS)
    return token


async def _run(host: Host, token: str) -> None:
    # The system checks certificates, as python.org's Python for macOS comes with none.
    connector = aiohttp.TCPConnector(limit=0, ssl=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    async with Bot(host, connector) as bot:
        await bot.start(token)
