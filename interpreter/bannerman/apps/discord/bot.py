"""The connection to Discord, and the clock that runs while it holds."""

import time
import traceback
from contextlib import suppress
from functools import partial

import aiohttp
import discord
from discord import app_commands
from discord.ext import tasks

from bannerman.apps import terminal
from bannerman.apps.discord import actions
from bannerman.apps.discord.answering import Answering
from bannerman.apps.discord.campaign import CampaignQueue, last_messages_read, take_over
from bannerman.apps.discord.commands import add_commands
from bannerman.apps.discord.delivery import PERMISSIONS, Delivery
from bannerman.apps.discord.messages import said
from bannerman.service.table.host import Host
from bannerman.storage.store import CampaignError

NETWORK_ERRORS = (OSError, aiohttp.ClientError, discord.HTTPException)
SECONDS_BETWEEN_TICKS = 10
_LONGEST_TICK = 6 * SECONDS_BETWEEN_TICKS
_LOST = "Discord cannot be reached. The bot keeps trying, and nothing is lost. If this lasts, check your connection."


class Bot(discord.Client):
    def __init__(self, host: Host) -> None:
        intents = discord.Intents(guilds=True, dm_messages=True)
        # Nothing here needs the library's caches.
        super().__init__(
            intents=intents, max_messages=None, guild_ready_timeout=0, allowed_mentions=discord.AllowedMentions.none()
        )
        self.tree = app_commands.CommandTree(self)
        self._campaign = CampaignQueue(host)
        self._answering = Answering(self._campaign, self._attend_to_the_war)
        self._delivery = Delivery(self, self._campaign, self._warn)
        self._clock = tasks.loop(seconds=SECONDS_BETWEEN_TICKS)(self._attend_to_the_war)
        self._owner = 0
        self._last_tick: float | None = None
        """None while the bot cannot hear its players."""
        self._is_attending = self._has_more_to_do = self._lost_connection = False
        self._warnings: set[str] = set()
        add_commands(self.tree, self._answering, self._campaign)

    async def setup_hook(self) -> None:
        application = self.application
        assert application
        self._owner = (application.team and application.team.owner_id) or application.owner.id
        has_a_channel = await self._campaign.transact(partial(take_over, self._owner))
        await self.tree.sync()
        link = discord.utils.oauth_url(
            application.id, permissions=discord.Permissions(**dict.fromkeys(PERMISSIONS, True))
        )
        terminal.tell(f"To add the bot to your server, open {link}")
        if not has_a_channel:
            terminal.tell("Then type /here in the channel where the war is to be posted.")
        self._clock.start()

    async def close(self) -> None:
        self._last_tick = None
        self._clock.cancel()
        await super().close()
        self._campaign.close()

    # The connection

    async def on_ready(self) -> None:
        self._last_tick = None
        await self._read_missed_messages()
        terminal.tell(f"Connected as {self.user}. Leave this window open; Ctrl-C stops the bot.")
        await self.on_resumed()

    async def on_resumed(self) -> None:
        self._last_tick = time.monotonic()
        await self._attend_to_the_war()

    async def on_disconnect(self) -> None:
        self._last_tick = None
        if not self.is_closed():
            self._tell_of_lost_connection()

    def _tell_of_lost_connection(self) -> None:
        if not self._lost_connection:
            terminal.tell(_LOST)
        self._lost_connection = True

    async def _read_missed_messages(self) -> None:
        """Read the direct messages that came while the bot was down. The bot plays no round meanwhile."""
        for account, last_read in (await self._campaign.transact(last_messages_read, keep=False)).items():
            with suppress(*NETWORK_ERRORS):
                channel = await self.create_dm(discord.Object(account))
                async for message in channel.history(after=discord.Object(last_read), limit=None):
                    await self._read(message, is_late=True)

    # What people send

    async def on_message(self, message: discord.Message) -> None:
        if not message.guild:
            await self._read(message)

    async def _read(self, message: discord.Message, *, is_late: bool = False) -> None:
        if not message.author.bot:
            action = partial(actions.late_order if is_late else actions.order, text=message.content)
            if message.attachments:
                hint = "send orders as text; the game master attaches files to /gm"
                action = partial(actions.refuse, problem="nothing in a message with a file is read", hint=hint)
            await self._answering.direct_message(message, action, is_late=is_late)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if not event.guild_id and event.message.edited_at and not event.message.author.bot:
            await event.message.channel.send(said("An edit changes no order. Send it as a new message.").text)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type is discord.InteractionType.component and interaction.custom_id:
            await self._answering.command(interaction, partial(actions.press, number=int(interaction.custom_id)))

    # What nobody asks for

    async def _attend_to_the_war(self) -> None:
        """Play what is due, and post. Calls that come meanwhile make it go round once more."""
        self._has_more_to_do = True
        if self._is_attending:
            return
        self._is_attending = True
        try:
            while self._last_tick is not None:
                if self._has_more_to_do:
                    self._has_more_to_do, before, self._last_tick = False, self._last_tick, time.monotonic()
                    # A long gap is a computer that slept, which must not count against anybody.
                    await self._campaign.tick(min(self._last_tick - before, _LONGEST_TICK))
                has_sent = await self._delivery.send_next()
                if self._lost_connection:
                    terminal.tell("The connection is back.")
                    self._lost_connection = False
                if not (has_sent or self._has_more_to_do):
                    break
        except CampaignError as error:
            await self._warn(str(error))
        except NETWORK_ERRORS:
            self._tell_of_lost_connection()
        except Exception:
            await self._warn(f"The bot has met a fault in Bannerman, and keeps trying.\n{traceback.format_exc()}")
        finally:
            self._is_attending = False

    async def _warn(self, text: str) -> None:
        """Tell the terminal and the owner of a problem, once."""
        if text not in self._warnings:
            self._warnings.add(text)
            terminal.tell(text)
            with suppress(*NETWORK_ERRORS):
                await (await self.create_dm(discord.Object(self._owner))).send(said(text).text)
