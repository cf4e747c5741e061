"""Keeping every open page current, and playing what is due.

All work on the campaign is done on one thread, in short jobs, so an order never waits long for its turn.
After a change, the chat and the list of battles go to every page at once, and so do the battles that have news.
The other pages are then drawn again one at a time. Most come out the same, and are not woken.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from msgspec import Struct

from bannerman import limits
from bannerman.apps import faults
from bannerman.apps.web import chat, screens
from bannerman.apps.web.tabs import Look, Tab
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal
from bannerman.service.run import Run
from bannerman.service.table import feed, links, state
from bannerman.service.table.clock import Pending
from bannerman.service.table.host import Host
from bannerman.service.table.links import LinkVisit, UnknownLink
from bannerman.service.table.replies import Hints, explain
from bannerman.service.table.visit import Reader, Visit

Result = TypeVar("Result")

_SECONDS_BETWEEN_LOOKS, _SECONDS_BETWEEN_STALE_PAGES = 0.1, 0.02
_SECONDS_BETWEEN_TICKS = 1
_LONGEST_TICK = 10
_REST_FOR_EACH_SECOND = 3
_SECONDS_A_TAB_IS_KEPT = 90


class _Changes(Struct):
    """How the campaign stands after something has been saved."""

    revision: bytes | None
    links: list[links.Link]
    battles: list[state.BattleSummary]
    news: feed.News


class Room:
    """The open pages of one campaign, and the loop that sends them its changes."""

    def __init__(self, host: Host) -> None:
        self.host = host
        self.links: dict[str, links.Link] = {}
        """The valid links, by token. A request with any other token never reaches the campaign."""
        self.tabs: dict[tuple[str, str], Tab] = {}
        """The open pages, by token and by the id that the page has chosen."""
        self._queues = WeakValueDictionary[str, asyncio.Lock]()
        self._rests_until: dict[str, float] = {}
        self._battles: list[state.BattleSummary] = []
        self._place = host.transact(lambda run: run.log.last_place)
        self._revision: bytes | None = None
        self._last_tick = time.monotonic()
        self._stale: dict[Tab, None] = {}
        self._have_acted: set[str] = set()
        self._someone_acted, self._catching_up = asyncio.Event(), asyncio.Lock()
        self._trouble = ""

    @property
    def now(self) -> float:
        """The present time on the clock for deadlines."""
        return self.host.now + time.monotonic() - self._last_tick

    def _as_holder(self, token: str, look: Look, action: Callable[[Visit], Result], *, keep: bool = False) -> Result:
        def visit(run: Run) -> Result:
            return action(LinkVisit(run, token, as_player=look.player, battle=look.battle))

        return self.host.transact(visit, keep=keep)

    async def visit(self, token: str, look: Look, action: Callable[[Visit], Result], *, keep: bool = False) -> Result:
        """Call `action` as the holder of a link. What it does is saved only with `keep`."""

        def work() -> Result:
            start = time.thread_time()
            try:
                return self._as_holder(token, look, action, keep=keep)
            finally:
                self._rests_until[token] = time.monotonic() + _REST_FOR_EACH_SECOND * (time.thread_time() - start)

        async with self._queue_of(token):
            rests_until, link = self._rests_until.pop(token, 0), self.links.get(token)
            if link and link.role != "game master":
                await asyncio.sleep(rests_until - time.monotonic())
            result = await self.host.on_thread(work)
        if keep:
            self._have_acted.add(token)
            self._someone_acted.set()
        return result

    def _queue_of(self, token: str) -> asyncio.Lock:
        """Return a link's lock. With one job at a time and a rest after each, no link can hold up the others."""
        return self._queues.setdefault(token, asyncio.Lock())

    async def turn_to(self, tab: Tab, look: Look) -> None:
        tab.look = look
        async with self._queue_of(tab.token):
            await self._draw(tab)

    async def open_tab(self, token: str, tab_id: str, look: Look) -> Tab:
        reader = await self.visit(token, look, lambda visit: visit.speaker)
        self._drop((token, tab_id))
        own = sorted((key for key in self.tabs if key[0] == token), key=lambda key: self.tabs[key].last_heard)
        if len(own) >= limits.WEB_TABS:
            self._drop(own[0])
        tab = self.tabs[token, tab_id] = Tab(token, reader, look, self._place)
        await self.turn_to(tab, look)
        return tab

    def _drop(self, key: tuple[str, str]) -> None:
        if tab := self.tabs.pop(key, None):
            self._stale.pop(tab, None)
            tab.close()

    async def _draw(self, tab: Tab) -> None:
        """Draw all of a page but its chat."""
        self._stale.pop(tab, None)
        try:
            screen = partial(screens.draw, look=tab.look, battles=self._battles, shown_before=tab.battle)
            tab.battle, parts = await self.host.on_thread(partial(self._as_holder, tab.token, tab.look, screen))
        except UnknownLink:
            tab.close()
        except (Refusal, ScriptError) as error:
            tab.show({"trouble": screens.render("trouble", lines=explain(error, Hints(), "This cannot be shown"))}, [])
        except Exception as error:
            tab.show({"trouble": faults.report(error)}, [])
        else:
            tab.show(parts | self._list_for(tab.reader) | {"trouble": ""}, [])

    async def keep_current(self, until: Callable[[], bool]) -> None:
        while not until():
            try:
                await self._do_what_is_next()
            except Exception as error:
                await self._tell_of_trouble(error)
        for key in list(self.tabs):
            self._drop(key)

    async def _do_what_is_next(self) -> None:
        is_tick_due = time.monotonic() - self._last_tick >= _SECONDS_BETWEEN_TICKS
        # The bot or a command may have changed the campaign.
        if self._have_acted or is_tick_due or await self.host.on_thread(self.host.revision) != self._revision:
            await self.catch_up()
            self._trouble = ""
        if self._stale:
            await self._draw(next(iter(self._stale)))
        with suppress(TimeoutError):
            rest = _SECONDS_BETWEEN_STALE_PAGES if self._stale else _SECONDS_BETWEEN_LOOKS
            await asyncio.wait_for(self._someone_acted.wait(), rest)

    async def _tell_of_trouble(self, error: Exception) -> None:
        """Report an error once, however long it lasts, and stop the clock meanwhile."""
        if self._trouble != str(error):
            self._trouble, self._revision, text = str(error), None, faults.report(error)
            for tab in self.tabs.values():
                tab.show({"trouble": text}, [])
        await asyncio.sleep(_SECONDS_BETWEEN_TICKS)
        self._last_tick = time.monotonic()

    async def catch_up(self) -> None:
        """Play what is due, and send out the news."""
        async with self._catching_up:
            have_acted, self._have_acted = self._have_acted, set()
            self._someone_acted.clear()
            # A long gap is a computer that slept, which must not count against anybody.
            before, self._last_tick = self._last_tick, time.monotonic()
            changes = await self.host.on_thread(partial(self._tick, min(self._last_tick - before, _LONGEST_TICK)))
            if changes:
                self._revision, self.links = changes.revision, {link.token: link for link in changes.links}
            for key, tab in list(self.tabs.items()):
                if tab.token not in self.links or self._last_tick - tab.last_heard > _SECONDS_A_TAB_IS_KEPT:
                    self._drop(key)
            if changes:
                await self._send_out(changes, have_acted)

    def _tick(self, seconds: float) -> _Changes | None:
        """Play what is due. Return how things stand, or None if nothing has been saved since the last call."""
        changes = None

        def attend(run: Run, waiting: list[Pending]) -> None:
            nonlocal changes
            # What this tick writes changes the revision again, so the next one finds it.
            if (revision := run.transaction.revision) != self._revision:
                battles = state.overview(run, [each.wait for each in waiting])
                changes = _Changes(revision, links.issue(run), battles, feed.News(run, self._place))

        self.host.tick(seconds, attend)
        return changes

    async def _send_out(self, changes: _Changes, have_acted: set[str]) -> None:
        """Send every page its chat and list of battles, and redraw at once the pages that the news is about."""
        tabs, news = list(self.tabs.values()), changes.news
        readers = {tab.reader for tab in tabs}
        have_old_lists = readers if changes.battles != self._battles else set()
        self._place, self._battles = news.cursor, changes.battles

        def draw_for_all() -> tuple[dict[Reader, list[str]], dict[Reader, dict[str, str]]]:
            return chat.news_for(readers, news), {each: self._list_for(each) for each in have_old_lists}

        entries, lists = await self.host.on_thread(draw_for_all)
        concerned = [tab for tab in tabs if tab.token in have_acted or tab.battle in news.battles]
        self._stale = dict.fromkeys([*concerned, *self._stale, *tabs])
        for tab in tabs:
            tab.show(lists.get(tab.reader, {}), entries[tab.reader])
        for tab in concerned:
            if self._have_acted:
                # That may play a round, which must not wait. The rest are first among the stale pages.
                return
            await self._draw(tab)

    def _list_for(self, reader: Reader) -> dict[str, str]:
        return {"battles": screens.battle_list(self._battles, reader)}
