"""What a page can ask for. Each action reads its request, calls the service and draws the result."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import segno
from msgspec import Meta, Struct
from msgspec.structs import replace

from bannerman.apps import terminal
from bannerman.apps.web import chat, screens
from bannerman.apps.web.room import Room
from bannerman.apps.web.tabs import Look
from bannerman.catalog import catalog
from bannerman.event import Notice
from bannerman.events.field import BattleOpened
from bannerman.events.odds import FightOdds
from bannerman.language.source import Source
from bannerman.refusal import Refusal
from bannerman.render.formats import render
from bannerman.service.session import back_up
from bannerman.service.table import choices, feed, game_master, links, macros, ordering
from bannerman.service.table.odds import OddsQuestion, OddsWorkers
from bannerman.service.table.replies import Offer, notice
from bannerman.service.table.visit import Reply, Visit

Id = Annotated[str, Meta(min_length=1, max_length=64)]
Count = Annotated[int, Meta(ge=0, le=2**31)]

PATHS = "say sample upload paste preview check complete menu chance older rolls code renew download"
"""The methods of `Actions` that answer requests. The type of each one's `asked` is the shape of its request."""

_SAMPLE = Path(__file__).parent / "sample.war"
_MOST_SUGGESTIONS, _LONGEST_TEXT_TO_COMPLETE = 30, 500


class Asking(Struct, kw_only=True):
    look: Look = Look()
    text: str = ""


class Acting(Asking, kw_only=True):
    id: Id
    """Its id. An action with the same id as an earlier one does nothing."""


class Saying(Acting, kw_only=True):
    battle: Count | None = None
    turns: dict[int, str]
    answers: dict[str, str] = {}
    fields: dict[str, str] = {}
    """What was written in the form of the macro that `text` calls."""
    as_game_master: bool = False
    confirms_undo_of: int = 0
    drafts: list[str] = []


class Uploading(Acting, kw_only=True):
    data: bytes
    """The contents of the file that `text` names."""
    is_a_rulebook: bool = False


class Paging(Asking, kw_only=True):
    number: Count
    tab: str = ""


class Aiming(Asking, kw_only=True):
    target: str = ""


class Chancing(Asking, kw_only=True):
    side: Literal[0, 1]
    is_rough: bool = False


class Answer(Struct, omit_defaults=True):
    html: str = ""
    failed: bool = False
    opened: int = 0
    """The battle that it has opened, for the page to turn to."""
    result: str = ""
    """What the log is about to show of it."""
    query: str = ""
    """The form of a Roll20 query that must be answered first."""
    statement: str = ""
    """The statement that a macro's form came to."""


class Actions:
    """The handlers of the page's requests. Each takes a link's token, and returns JSON or a file's bytes."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self._odds = OddsWorkers()

    async def _act(self, token: str, asked: Acting, action: Callable[[Visit], Reply]) -> Answer:
        """Do an action that may change the campaign, unless it has come before, and draw its answer."""

        def once(visit: Visit) -> tuple[Reply, int, str]:
            place, open_lines = visit.run.log.last_place, ordering.own_open_lines(visit)
            reply = notice("That had arrived already.") if visit.is_repeat(asked.id) else action(visit)
            if isinstance(reply, OddsQuestion):
                return reply, 0, ""
            chat.leave_out_old_lines(reply, {text for _, text in open_lines & ordering.own_open_lines(visit)})
            events = (event for part in reply for event in part.events)
            opened = max((each.number for each in events if isinstance(each, BattleOpened)), default=0)
            logged = feed.News(visit.run, place).seen_by(visit.speaker)
            return chat.without_what_the_feed_has(reply, logged), opened, chat.result_in_the_feed(logged)

        is_a_players = bool(asked.look.player) or self._room.links[token].role == "player"
        reply, opened, result = await self._room.visit(token, asked.look, once, keep=True)
        parts = await self._odds.answer(token, reply) if isinstance(reply, OddsQuestion) else reply
        return Answer(chat.answer(parts, is_a_players=is_a_players), chat.went_wrong(parts), opened, result)

    async def _attempt(self, token: str, asked: Acting, action: Callable[[Visit], Reply]) -> Answer:
        return await self._act(token, asked, lambda visit: visit.attempt(action))

    async def say(self, token: str, asked: Saying) -> Answer:
        text = asked.text
        if asked.fields:
            text = await self._room.visit(token, asked.look, lambda _: macros.call_with(asked.text, asked.fields))
        offer = Offer("", text, asked.battle, asked.turns, asked.as_game_master, asked.confirms_undo_of, asked.drafts)
        accept = partial(macros.accept_with_answers, offer=offer, answers=asked.answers)
        try:
            return replace(await self._act(token, asked, accept), statement=text if asked.fields else "")
        except macros.Unanswered as query:
            return Answer(query=screens.render("query", query=query))

    async def sample(self, token: str, asked: Acting) -> Answer:
        source = Source(_SAMPLE.read_text("utf-8"), "<the sample>")
        return await self._attempt(token, asked, partial(game_master.run_script, source=source))

    async def upload(self, token: str, asked: Uploading) -> Answer:
        run_it = partial(game_master.run_file, name=asked.text, data=asked.data, is_a_rulebook=asked.is_a_rulebook)
        return await self._attempt(token, asked, run_it)

    async def paste(self, token: str, asked: Acting) -> Answer:
        return await self._attempt(token, asked, partial(game_master.paste, source=Source(asked.text, "<your text>")))

    async def preview(self, token: str, asked: Asking) -> Answer:
        return await self._try(game_master.preview_paste, token, asked)

    async def check(self, token: str, asked: Asking) -> Answer:
        return await self._try(game_master.check_script, token, asked)

    async def _try(self, action: Callable[[Visit, Source], Reply], token: str, asked: Asking) -> Answer:
        """Do an action on the request's text without saving anything, and draw its answer."""
        source = Source(asked.text, "<your text>")
        parts = await self._room.visit(token, asked.look, lambda visit: visit.attempt(lambda _: action(visit, source)))
        assert isinstance(parts, list)
        return Answer(chat.answer(parts), chat.went_wrong(parts))

    async def complete(self, token: str, asked: Asking) -> object:
        if len(asked.text) > _LONGEST_TEXT_TO_COMPLETE:
            return []
        return (await self._room.visit(token, asked.look, lambda visit: visit.complete(asked.text)))[:_MOST_SUGGESTIONS]

    async def menu(self, token: str, asked: Aiming) -> Answer:
        menu = await self._room.visit(
            token, asked.look, partial(choices.menu_for, formation=asked.text, target=asked.target)
        )
        return Answer(screens.render("menu", menu=menu, target=asked.target))

    async def chance(self, token: str, asked: Chancing) -> object:
        """Work out a side's chance to win if an order were given, or say why there is no figure."""

        def ask(visit: Visit) -> Reply:
            return visit.attempt(lambda _: visit.run_one(f"odds if {{ {asked.text} }}" if asked.text else "odds"))

        reply = await self._room.visit(token, asked.look, ask)
        if isinstance(reply, OddsQuestion):
            reply = await self._odds.answer(f"{token} chance", replace(reply, is_rough=asked.is_rough))
        events = [event for part in reply for event in part.events]
        for odds in (each for each in events if isinstance(each, FightOdds)):
            return {"win": odds.loss if asked.side else odds.win, "margin": odds.margin}
        why = ". ".join(each.text for each in events if isinstance(each, Notice)).removeprefix("Not done: ")
        return {"why_not": f"{why[:1].upper()}{why[1:]}."}

    async def older(self, token: str, asked: Paging) -> object:
        tab = self._room.tabs.get((token, asked.tab))
        if not tab or asked.number >= len(tab.older_chat):
            raise Refusal("this page is out of date", "reload it")
        entries, last = await self._room.visit(token, tab.look, partial(chat.older, last=tab.older_chat[asked.number]))
        if asked.number + 1 == len(tab.older_chat) and last:
            tab.older_chat.append(last)
        return {"chat": entries, "more": bool(last)}

    async def rolls(self, token: str, asked: Paging) -> Answer:
        return Answer(await self._room.visit(token, asked.look, partial(screens.rolls, number=asked.number)))

    async def code(self, token: str, asked: Asking) -> Answer:
        link, address = await self._room.visit(
            token, asked.look, lambda visit: (links.find(visit, asked.text), links.address(visit.run))
        )
        code = segno.make(link.url(address)).svg_inline(omitsize=True, light="#fff", title="QR code")
        return Answer(screens.render("code", link=link, code=code))

    async def renew(self, token: str, asked: Asking) -> object:
        link = await self._room.visit(
            token, asked.look, lambda visit: links.renew(visit.run, links.find(visit, asked.text)), keep=True
        )
        await self._room.catch_up()
        return link

    async def download(self, token: str, asked: Asking) -> bytes:
        return await self._room.visit(token, asked.look, partial(self._file, asked.text))

    def _file(self, kind: str, visit: Visit) -> bytes:
        """Return a file to download. Anybody may have the record of the dice, and only the game master the rest."""
        if kind == "record":
            return render(catalog().wording, feed.record_for_verifying(visit.run), "json").encode()
        visit.require_game_master()
        if kind == "roster":
            return game_master.roster(visit).encode("utf-8-sig")
        if kind == "backup":
            with TemporaryDirectory() as folder:
                back_up(self._room.host.campaign, copy := Path(folder, "copy"))
                return copy.read_bytes()
        if not visit.battle:
            raise Refusal("no battle has begun", "open one first")
        # A report is for passing on, so it has no secrets.
        events = feed.of_battle(visit.run, visit.battle)
        return terminal.draw(events) if kind == "picture" else render(catalog().wording, events, "html").encode()
