"""Reading direct messages in the order in which they were sent, with those that came while the bot was down."""

from contextlib import suppress
from functools import partial

import discord

from bannerman.apps.discord import actions
from bannerman.apps.discord.answering import Answering
from bannerman.apps.discord.campaign import CampaignQueue, last_messages_read
from bannerman.apps.discord.network import NETWORK_ERRORS, is_temporary


class Inbox:
    def __init__(self, client: discord.Client, campaign: CampaignQueue, answering: Answering) -> None:
        self._client, self._campaign, self._answering = client, campaign, answering
        self._gaps, self._gaps_read = 1, 0
        self._held: list[discord.Message] = []

    @property
    def is_behind(self) -> bool:
        return self._gaps_read < self._gaps

    def note_gap(self) -> None:
        self._gaps += 1

    async def receive(self, message: discord.Message) -> None:
        """Read a new message, or hold it while older ones are unread, which reading it would mark as read."""
        if self.is_behind:
            self._held.append(message)
        else:
            await self._read(message)

    async def catch_up(self) -> None:
        """Read what was missed, and then what was held. A failure of the network is raised, and leaves the rest."""
        gaps = self._gaps
        for account, last_read in (await self._campaign.transact(last_messages_read, keep=False)).items():
            try:
                channel = await self._client.create_dm(discord.Object(account))
                async for message in channel.history(after=discord.Object(last_read), limit=None):
                    await self._read(message, is_late=True)
            except discord.HTTPException as error:
                # An account that is deleted, or has blocked the bot, must not hold up the war.
                if is_temporary(error):
                    raise
        while self._held and gaps == self._gaps:
            await self._read(self._held.pop(0))
        self._gaps_read = gaps

    async def _read(self, message: discord.Message, *, is_late: bool = False) -> None:
        if message.author.bot:
            return
        action = partial(actions.late_order if is_late else actions.order, text=message.content)
        if message.attachments:
            hint = "send orders as text; the game master attaches files to /gm"
            action = partial(actions.refuse, problem="nothing in a message with a file is read", hint=hint)
        # The orders are saved before they are answered, and /orders repeats an answer that is lost.
        with suppress(*NETWORK_ERRORS):
            await self._answering.direct_message(message, action, is_late=is_late)
