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
from bannerman.apps.discord import actions, network
from bannerman.apps.discord.answering import Answering
from bannerman.apps.discord.campaign import CampaignQueue, take_over
from bannerman.apps.discord.commands import add_commands, script_in_form
from bannerman.apps.discord.delivery import PERMISSIONS, Delivery
from bannerman.apps.discord.inbox import Inbox
from bannerman.apps.discord.messages import said
from bannerman.apps.discord.network import NETWORK_ERRORS
from bannerman.service.table.host import Host
from bannerman.storage.store import CampaignError

SECONDS_BETWEEN_TICKS = 10
_LONGEST_TICK = 6 * SECONDS_BETWEEN_TICKS
_TICKS_TO_RECONNECT = 3
"""How long a lost connection goes unreported. Discord often asks a bot to reconnect."""


class Bot(discord.Client):
    """The Discord client, which hands each event to the part that deals with it."""

    def __init__(self, host: Host, connector: aiohttp.BaseConnector | None = None) -> None:
        intents = discord.Intents(guilds=True, dm_messages=True)
        # Nothing here needs the library's caches.
        super().__init__(
            intents=intents,
            max_messages=None,
            guild_ready_timeout=0,
            allowed_mentions=discord.AllowedMentions.none(),
            connector=connector,
        )
        self.tree = app_commands.CommandTree(self)
        self._campaign = CampaignQueue(host)
        self._answering = Answering(self, self._campaign, self._play_and_post)
        self._inbox = Inbox(self, self._campaign, self._answering)
        self._delivery = Delivery(self, self._campaign, self._warn)
        self._clock = tasks.loop(seconds=SECONDS_BETWEEN_TICKS)(self._on_the_clock)
        self._owner = 0
        self._last_tick: float | None = None
        """When the clock last ran, or None while the bot is not connected."""
        self._ticks_offline = 0
        self._is_posting = self._has_more_to_do = self._lost_connection = False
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
        self._campaign.host.close()

    # The connection

    async def connect(self, *, reconnect: bool = True) -> None:
        try:
            await super().connect(reconnect=reconnect)
        except AttributeError as error:
            # If its first connection fails, discord.py 2.7 tries to resume on a socket that it never had.
            if self.ws:
                raise
            cause = error.__context__
            raise (
                cause if isinstance(cause, NETWORK_ERRORS) else ConnectionError("it closed the connection")
            ) from None

    async def on_connect(self) -> None:
        """Note that a new session has begun. Only a resumed one is sent the messages that it missed."""
        self._inbox.note_gap()

    async def on_ready(self) -> None:
        terminal.tell(f"Connected as {self.user}. Leave this window open; Ctrl-C stops the bot.")
        await self.on_resumed()

    async def on_resumed(self) -> None:
        self._last_tick, self._ticks_offline = time.monotonic(), 0
        await self._play_and_post()

    async def on_disconnect(self) -> None:
        self._last_tick = None

    def _tell_of_lost_connection(self, error: Exception | None = None) -> None:
        if not self._lost_connection:
            problem, hint = network.explain(error)
            terminal.tell(f"{problem}. The bot keeps trying, and nothing is lost. If this lasts, {hint}.")
        self._lost_connection = True

    # What people send

    async def on_message(self, message: discord.Message) -> None:
        if not message.guild:
            await self._inbox.receive(message)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        if not event.guild_id and event.message.edited_at and not event.message.author.bot:
            await event.message.channel.send(said("An edit changes no order. Send it as a new message.").text)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        if interaction.type is discord.InteractionType.component and interaction.custom_id:
            await self._answering.command(interaction, partial(actions.press, number=int(interaction.custom_id)))
        elif interaction.type is discord.InteractionType.modal_submit:
            await self._answering.command(interaction, partial(actions.run_script, text=script_in_form(interaction)))

    # What nobody asks for

    async def _on_the_clock(self) -> None:
        if self.is_ready() and self._last_tick is None:
            self._ticks_offline += 1
            if self._ticks_offline > _TICKS_TO_RECONNECT:
                self._tell_of_lost_connection()
        await self._play_and_post()

    async def _play_and_post(self) -> None:
        """Play what is due, and send what is queued. A call that comes meanwhile makes the running one loop again."""
        self._has_more_to_do = True
        if self._is_posting:
            return
        self._is_posting = True
        try:
            while self._last_tick is not None:
                if self._inbox.is_behind:
                    # No round is played, and no time is counted, until every player has been heard.
                    await self._inbox.catch_up()
                    self._last_tick = self._last_tick and time.monotonic()
                    continue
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
        except NETWORK_ERRORS as error:
            self._tell_of_lost_connection(error)
        except Exception:
            await self._warn(f"The bot has met a fault in Bannerman, and keeps trying.\n{traceback.format_exc()}")
        finally:
            self._is_posting = False

    async def _warn(self, text: str) -> None:
        """Tell the terminal and the owner of a problem, once."""
        if text not in self._warnings:
            self._warnings.add(text)
            terminal.tell(text)
            with suppress(*NETWORK_ERRORS):
                await (await self.create_dm(discord.Object(self._owner))).send(said(text).text)
