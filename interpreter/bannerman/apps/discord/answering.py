"""Answering a command or a direct message. An answer is always private."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from weakref import WeakValueDictionary

import discord
from msgspec.structs import replace

from bannerman import limits
from bannerman.apps import faults
from bannerman.apps.discord import actions
from bannerman.apps.discord.actions import Caller
from bannerman.apps.discord.campaign import Action, CampaignQueue, answer
from bannerman.apps.discord.mentions import MENTION
from bannerman.apps.discord.messages import draw, said
from bannerman.apps.discord.network import NETWORK_ERRORS
from bannerman.apps.discord.records import Message, User
from bannerman.apps.discord.sending import as_arguments
from bannerman.service.table.odds import OddsQuestion, OddsWorkers
from bannerman.service.table.throttle import Throttle


def caller_of(interaction: discord.Interaction) -> Caller:
    user = interaction.user
    return Caller(interaction.id, user.id, user.display_name, interaction.guild_id or 0, interaction.channel_id or 0)


class Answering:
    def __init__(
        self, client: discord.Client, campaign: CampaignQueue, afterwards: Callable[[], Awaitable[None]]
    ) -> None:
        self._client, self._campaign, self._afterwards = client, campaign, afterwards
        self._throttle = Throttle(limits.BOT_COMMANDS_A_MINUTE)
        self._queues = WeakValueDictionary[int, asyncio.Lock]()
        self._odds = OddsWorkers()

    async def acknowledge(self, interaction: discord.Interaction) -> bool:
        """Tell Discord that an answer is coming. Return False if the command is over the limit, stale or a repeat."""
        with suppress(discord.HTTPException):
            if self._throttle.admits(interaction.user.id):
                await interaction.response.defer(ephemeral=True, thinking=True)
                return True
            await interaction.response.send_message(f"Not done: {actions.TOO_MANY}", ephemeral=True)
        return False

    async def command(self, interaction: discord.Interaction, action: Action) -> None:
        if interaction.response.is_done() or await self.acknowledge(interaction):
            try:
                messages = await self._work_out(caller_of(interaction), action, str(interaction.data))
                for message in messages[:1]:
                    arguments = await as_arguments(message)
                    await interaction.edit_original_response(attachments=arguments.pop("files", []), **arguments)
                for message in messages[1:]:
                    await interaction.followup.send(ephemeral=True, **await as_arguments(message))
            finally:
                await self._afterwards()

    async def direct_message(self, message: discord.Message, action: Action, *, is_late: bool = False) -> None:
        """Answer a direct message. One that `is_late` came while the bot was down."""
        caller = Caller(message.id, message.author.id, message.author.display_name, is_a_message=True)
        if not (is_late or self._throttle.admits(caller.account)):
            # The campaign must know that it was refused, or it would be read again after a restart.
            action = partial(actions.refuse, problem=actions.TOO_MANY)
        try:
            for each in await self._work_out(caller, action, message.content):
                await message.channel.send(**await as_arguments(each))
        finally:
            await self._afterwards()

    async def _work_out(self, caller: Caller, action: Action, typed: str) -> list[Message]:
        """Carry out a command, and return its answer. An account runs one at a time, so it cannot hold up others."""
        try:
            async with self._queues.setdefault(caller.account, asyncio.Lock()):
                caller = replace(caller, mentioned=await self._shown_names(caller, typed))
                reply = await self._campaign.transact(partial(answer, caller, action))
            if isinstance(reply, OddsQuestion):
                return draw(await self._odds.answer(str(caller.account), reply), User())
            return reply
        except Exception as error:
            return [said(f"Not done. {faults.report(error)}")]

    async def _shown_names(self, caller: Caller, typed: str) -> dict[int, str]:
        """Ask Discord for the names of the accounts that a game master mentions, which may be about to be players."""
        accounts, names = set(map(int, MENTION.findall(typed))), dict[int, str]()
        if accounts and caller.account in await self._campaign.game_masters():
            for account in accounts:
                with suppress(*NETWORK_ERRORS):
                    names[account] = (await self._client.fetch_user(account)).display_name
        return names
