"""Answering a command or a direct message. An answer is always private."""

import asyncio
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeAlias
from weakref import WeakValueDictionary

import discord

from bannerman.apps import terminal
from bannerman.apps.discord import workers
from bannerman.apps.discord.campaign_thread import CampaignThread
from bannerman.apps.discord.sending import as_arguments
from bannerman.apps.discord.throttle import Throttle
from bannerman.service.hosting import ordering
from bannerman.service.hosting.messages import said
from bannerman.service.hosting.odds import OddsQuestion
from bannerman.service.hosting.records import Message
from bannerman.service.hosting.request import Caller, Reply, Request
from bannerman.storage.store import CampaignError

Action: TypeAlias = Callable[[Request], Reply]

_MOST_ODDS_AT_ONCE = 3


def caller_of(interaction: discord.Interaction) -> Caller:
    user = interaction.user
    return Caller(interaction.id, user.id, user.display_name, interaction.guild_id or 0, interaction.channel_id or 0)


class Answering:
    def __init__(self, campaign: CampaignThread, afterwards: Callable[[], Awaitable[None]]) -> None:
        self._campaign, self._afterwards = campaign, afterwards
        self._throttle = Throttle()
        self._queues = WeakValueDictionary[int, asyncio.Lock]()
        self._odds_places = asyncio.Semaphore(_MOST_ODDS_AT_ONCE)
        self._waiting_for_odds: set[int] = set()

    async def acknowledge(self, interaction: discord.Interaction) -> bool:
        """Returns whether to go on. Discord refuses this for a command that is stale, or has come twice."""
        with suppress(discord.HTTPException):
            if self._throttle.admits(interaction.user.id):
                await interaction.response.defer(ephemeral=True, thinking=True)
                return True
            await interaction.response.send_message(f"Not done: {ordering.TOO_MANY}", ephemeral=True)
        return False

    async def command(self, interaction: discord.Interaction, action: Action) -> None:
        if interaction.response.is_done() or await self.acknowledge(interaction):
            try:
                await self.reply(interaction, await self._work_out(caller_of(interaction), action))
            finally:
                await self._afterwards()

    async def reply(self, interaction: discord.Interaction, messages: list[Message]) -> None:
        for message in messages:
            await interaction.followup.send(ephemeral=True, **await as_arguments(message))

    async def direct_message(self, message: discord.Message, action: Action, *, is_late: bool = False) -> None:
        """One that `is_late` came while the bot was down."""
        caller = Caller(message.id, message.author.id, message.author.display_name, is_a_message=True)
        if not (is_late or self._throttle.admits(caller.account)):
            # The campaign must know that it was refused, or it would be read again after a restart.
            action = ordering.refuse_flood
        try:
            for each in await self._work_out(caller, action):
                await message.channel.send(**await as_arguments(each))
        finally:
            await self._afterwards()

    async def _work_out(self, caller: Caller, action: Action) -> list[Message]:
        """An account has one command at a time in the campaign's queue, so its flood waits behind the others."""
        try:
            async with self._queues.setdefault(caller.account, asyncio.Lock()):
                reply = await self._campaign.call(self._campaign.host.answer, caller, action)
            return await self._odds(caller.account, reply) if isinstance(reply, OddsQuestion) else reply
        except CampaignError as error:
            terminal.write_error(error)
            return [said("Not done: the campaign cannot be used just now. Try again, and then tell the game master.")]
        except Exception:
            terminal.tell(traceback.format_exc())
            return [said("Not done: this met a fault in Bannerman. The game master's terminal has the details.")]

    async def _odds(self, account: int, question: OddsQuestion) -> list[Message]:
        if account in self._waiting_for_odds:
            return [said("Not done: your last odds are still being worked out. Ask again when they have come.")]
        self._waiting_for_odds.add(account)
        try:
            async with self._odds_places:
                return await workers.work_out(question)
        finally:
            self._waiting_for_odds.remove(account)
