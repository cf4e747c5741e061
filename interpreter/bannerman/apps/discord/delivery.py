"""Sending the outbox, so that each post arrives once."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Final

import discord
from msgspec.structs import replace

from bannerman.apps.discord.campaign import CampaignQueue
from bannerman.apps.discord.network import is_temporary
from bannerman.apps.discord.records import Post, Records, Thread
from bannerman.apps.discord.sending import as_arguments
from bannerman.text.english import listed

PERMISSIONS = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "attach_files": "Attach Files",
    "read_message_history": "Read Message History",
    "create_public_threads": "Create Public Threads",
    "send_messages_in_threads": "Send Messages in Threads",
}
_A_WEEK_IN_MINUTES: Final = 10080
_SECONDS_BEFORE_TRYING_AGAIN = 30


class Delivery:
    def __init__(self, client: discord.Client, campaign: CampaignQueue, warn: Callable[[str], Awaitable[None]]) -> None:
        self._client, self._campaign, self._warn = client, campaign, warn
        self._channel_is_shut_until = 0.0

    async def send_next(self) -> bool:
        """Try to send the next post, and return whether there was one. A network error leaves it queued."""
        is_open = time.monotonic() >= self._channel_is_shut_until
        if (first := await self._campaign.transact(lambda run, records: _attempt(records, is_open))) is None:
            return False
        post, channel, thread = first
        try:
            send = self._send_directly if post.account else self._send_in_public
            message = await send(post, channel, thread)
        except discord.HTTPException as error:
            await self._refused(post, error)
        else:
            await self._campaign.transact(lambda run, records: _note_arrival(records, post, message))
        return True

    async def _refused(self, post: Post, error: discord.HTTPException) -> None:
        if is_temporary(error):
            raise error
        if not post.account and isinstance(error, discord.Forbidden | discord.NotFound):
            self._channel_is_shut_until = time.monotonic() + _SECONDS_BEFORE_TRYING_AGAIN
            await self._warn(
                f"The bot cannot post in the war's channel ({error.text}). Give it {listed(PERMISSIONS.values())}"
                " there, or choose another channel with /here. The posts are kept, and will be sent."
            )
            return
        if not post.account:
            await self._warn(f"Discord refused a post ({error.text}). It comes with the answer to your next command.")
        await self._campaign.transact(lambda run, records: _note_refusal(records, post))

    async def _send_directly(self, post: Post, channel: int, thread: Thread | None) -> int:
        """Send a direct message, with a link to its battle's thread if that takes commands."""
        if thread:
            async with self._unless_refused(thread):
                if await self._open(thread, channel):
                    post = replace(post, message=replace(post.message, text=f"{post.message.text}\n<#{thread.id}>"))
        return await self._send_once(post, await self._client.create_dm(discord.Object(post.account)))

    async def _send_in_public(self, post: Post, channel: int, thread: Thread | None) -> int:
        """Send a post to its own place, or to the war's channel if Discord refuses that for any reason."""
        if post.channel:
            async with self._unless_refused():
                return await self._send_once(post, self._client.get_partial_messageable(post.channel))
        elif thread and not post.opens_thread:
            async with self._unless_refused(thread):
                await self._open(thread, channel)
                return await self._send_once(post, self._client.get_partial_messageable(thread.id))
        return await self._send_once(post, self._client.get_partial_messageable(channel))

    @asynccontextmanager
    async def _unless_refused(self, thread: Thread | None = None) -> AsyncIterator[None]:
        """Suppress a lasting refusal by Discord. If the block used a battle's thread, tell the owner."""
        try:
            yield
        except discord.HTTPException as error:
            if is_temporary(error):
                raise
            if thread:
                await self._warn(
                    f'The bot cannot use the thread "{thread.name}" ({error.text}), so it uses the channel. Check that'
                    " the thread is unlocked, and that the bot has Create Public Threads and Send Messages in Threads."
                )

    async def _open(self, thread: Thread, channel: int) -> bool:
        """Make a thread, or reopen it if it is archived. Return whether players can give commands in it."""
        try:
            found = self._client.get_channel(thread.id) or await self._client.fetch_channel(thread.id)
        except discord.NotFound:
            # Message.create_thread works only once the server is in the library's cache.
            await self._client.http.start_thread_with_message(
                channel, thread.id, name=thread.name, auto_archive_duration=_A_WEEK_IN_MINUTES
            )
            return True
        assert isinstance(found, discord.Thread)
        if found.archived:
            await found.edit(archived=False)
        return not found.locked

    async def _send_once(self, post: Post, place: discord.abc.Messageable) -> int:
        """Send a post unless it has arrived already, and return its id.

        The nonce guards against a repeat for a few minutes. After that, only the channel's history can.
        """
        if post.tried_after:
            async for message in place.history(after=discord.Object(post.tried_after), limit=None):
                if message.author == self._client.user and _letters(message.content) == _letters(post.message.text):
                    return message.id
        return (await place.send(nonce=post.nonce, **await as_arguments(post.message))).id


def _attempt(records: Records, public_too: bool) -> tuple[Post, int, Thread | None] | None:
    """Note that the next post is being tried. Return it as it was, with the war's channel and its battle's thread."""
    if not (post := records.outbox.next_to_send(public_too=public_too)):
        return None
    as_it_was, post.tried_after = replace(post), post.tried_after or records.setup.last_message
    return as_it_was, records.setup.channel, records.threads.get(post.battle)


def _note_arrival(records: Records, post: Post, message: int) -> None:
    records.outbox.remove(post)
    records.setup.last_message = max(records.setup.last_message, message)
    if post.opens_thread:
        records.threads[post.battle] = Thread(message, post.opens_thread)


def _note_refusal(records: Records, post: Post) -> None:
    """Keep a post for its reader, or for the owner if it was public. /orders repeats one that has buttons."""
    records.outbox.remove(post)
    if not post.message.buttons:
        records.mail(post.account or records.setup.owner)[post.number] = post
    if post.if_refused:
        records.queue(Post(post.if_refused, battle=post.battle))


def _letters(text: str) -> str:
    """Return a text's letters and digits. Discord trims a message, and may remove its invisible characters."""
    return "".join(filter(str.isalnum, text))
