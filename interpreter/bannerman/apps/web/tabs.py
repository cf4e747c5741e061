"""One open page, and what it has yet to be sent."""

import asyncio
import time
from contextlib import suppress
from typing import Literal

from msgspec import Struct

from bannerman.service.table.visit import Reader


class Look(Struct, frozen=True):
    """What a page is showing."""

    player: str = ""
    """Whom the game master views the table as."""
    battle: int | None = None
    """None leaves the choice to the server."""
    step: int | None = None
    """The round after which the field is shown, with 0 for the deployment and None for the present."""
    panel: Literal["field", "chat", "armies", "war", "players", "scripts"] = "field"
    is_wide: bool = False


class Update(Struct):
    number: int
    """Its place in the page's series of updates. A page that is sent number 1 starts afresh."""
    parts: dict[str, str]
    """HTML, by the id of the element that it goes into."""
    chat: list[str]
    battle: int | None


START_AGAIN = Update(0, {}, [], None)
"""The update for a page that the server no longer knows."""


class Tab:
    """One open page. Its places in the log stay on the server, as they move with other people's secret orders."""

    def __init__(self, token: str, reader: Reader, look: Look, place: int) -> None:
        self.token, self.reader, self.look = token, reader, look
        self.battle: int | None = None
        """The battle that it shows."""
        self.older_chat = [place]
        """The place in the log at which each page of older chat ends."""
        self.last_heard = time.monotonic()
        self.is_closed = False
        self._parts, self._parts_sent = dict[str, str](), dict[str, str]()
        self._chat: list[str] = []
        self._sent = START_AGAIN
        self._changed = asyncio.Event()

    def show(self, parts: dict[str, str], chat: list[str]) -> None:
        """Note what the page should now show, and wake its poll only if that differs from what it was sent."""
        self._parts |= parts
        self._chat += chat
        if self._has_news():
            self._changed.set()

    def _has_news(self) -> bool:
        return bool(self._chat) or self._parts != self._parts_sent

    def close(self) -> None:
        self.is_closed = True
        self._changed.set()

    def can_go_on_from(self, seen: int) -> bool:
        """Return whether a page that has seen so many updates has missed at most the last one."""
        return not self.is_closed and self._sent.number - seen in (0, 1)

    async def update_after(self, seen: int, seconds: float) -> Update | None:
        """Wait for the next update. The last one is sent again if it was lost on its way."""
        self.last_heard = time.monotonic()
        if seen == self._sent.number and not self._changed.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), seconds)
        if self.is_closed:
            return None
        # A poll that the page has given up may have taken the update meanwhile.
        if seen == self._sent.number:
            self._changed.clear()
            self._take_news()
        return self._sent if self._sent.number == seen + 1 else None

    def _take_news(self) -> None:
        if self._has_news():
            parts = {name: html for name, html in sorted(self._parts.items()) if self._parts_sent.get(name) != html}
            self._sent = Update(self._sent.number + 1, parts, self._chat, self.battle)
            self._parts_sent, self._chat = dict(self._parts), []
