"""The chat: entries of the feed, and the answer to what a reader has sent."""

from collections.abc import Iterable
from itertools import groupby

from msgspec import Struct, convert, json, to_builtins
from msgspec.structs import replace

from bannerman.apps.web.screens import in_words, render
from bannerman.catalog import catalog
from bannerman.event import Event, Notice
from bannerman.events.field import STANDINGS, BattleEnded, Combat, RoundEnded
from bannerman.events.players import Receipt
from bannerman.events.referee import Announced, RecurringRan
from bannerman.events.table import Overridden, Revealed, Rolled, Spoke
from bannerman.render import brief
from bannerman.render.lines import Line
from bannerman.render.narration import narrate
from bannerman.service.table import feed, ordering
from bannerman.service.table.replies import Offer, Part
from bannerman.service.table.visit import Reader, Visit

_ENTRIES_IN_A_PAGE, _CHARACTERS_IN_A_PAGE = 30, 30_000
_LINES_IN_A_ROUND, _MOST_LINES_OF_BOOKKEEPING = 10, 4
_ON_THE_TURN_BAR = ("ready", "confirm", "cancel", "cancel drafts")


class _News(Struct):
    """Events that are shown together as plain lines."""

    lines: list[Line]
    folded: list[Line]
    announces: bool
    reveals_dice: bool


def news_for(readers: Iterable[Reader], news: feed.News) -> dict[Reader, list[str]]:
    """Draw each reader's new entries. One that several readers share is drawn once."""
    drawn: dict[tuple[int, ...], tuple[str, list[Event]]] = {}

    def draw(events: list[Event]) -> str:
        # The events are kept with their HTML, so that no id is used again.
        if (key := tuple(map(id, events))) not in drawn:
            drawn[key] = _entry(events), events
        return drawn[key][0]

    return {reader: list(filter(None, map(draw, news.entries_for(reader)))) for reader in readers}


def older(visit: Visit, last: int) -> tuple[list[str], int]:
    """Draw a page of entries, newest first. Return them, and where the page before them ends, or 0 if none does."""
    entries: list[str] = []
    for place, events in feed.entries_up_to(visit.run, visit.speaker, last):
        if len(entries) >= _ENTRIES_IN_A_PAGE or sum(map(len, entries)) >= _CHARACTERS_IN_A_PAGE:
            return entries, place
        entries += filter(None, [_entry(events)])
    return entries, 0


def _entry(events: list[Event]) -> str:
    if any(event.in_battle and isinstance(event, (Combat, *STANDINGS)) for event in events):
        ends = [each for each in events if isinstance(each, RoundEnded | BattleEnded)]
        messages = brief.messages(
            catalog().wording, events, lambda message: len(message) <= _LINES_IN_A_ROUND, bare_figures=False
        )
        return render("round", messages=messages, battle=events[-1].in_battle, has_rolls=bool(ends))
    cards: list[Event | _News] = []
    for has_a_card, run in groupby(events, lambda event: isinstance(event, Rolled | Spoke)):
        together = list(run)
        cards += together if has_a_card else [_as_news(together)]
    return render("entry", cards=cards)


def _as_news(events: list[Event]) -> _News:
    """Word events. Fold away what scripts note for themselves, and other bookkeeping if it would bury the rest."""
    narrated = list(narrate(catalog().wording, events))
    folds = sum(_is_bookkeeping(event, lines[0]) for event, lines in narrated) > _MOST_LINES_OF_BOOKKEEPING
    kinds = set(map(type, events))
    news = _News([], [], announces=Announced in kinds, reveals_dice=Revealed in kinds)
    for event, lines in narrated:
        is_a_scripts = isinstance(event, Overridden) and event.is_bookkeeping
        (news.folded if is_a_scripts or (folds and _is_bookkeeping(event, lines[0])) else news.lines).extend(lines)
    return news


def _is_bookkeeping(event: Event, first: Line) -> bool:
    """Return whether an event is a muster, a changed value, or a private row of figures such as a recovery."""
    is_private_row = first.kind == "row" and event.secret
    return isinstance(event, Overridden | RecurringRan) or first.kind == "muster" or is_private_row


def result_in_the_feed(logged: list[Event]) -> str:
    """Draw what has just been said or rolled, or else what has changed, for a page whose log is hidden."""
    told: list[Event] = [each for each in logged if isinstance(each, Announced | Rolled | Spoke)]
    told = told or [each for each in logged if isinstance(each, Overridden)]
    return render("lines", lines=in_words(told[:_LINES_IN_A_ROUND])) if told else ""


def without_what_the_feed_has(parts: list[Part], logged: list[Event]) -> list[Part]:
    """Take out of an answer what has just been logged, as the chat is about to show that."""
    encoded = {json.encode(event) for event in logged}
    return [replace(part, events=[each for each in part.events if _as_logged(each) not in encoded]) for part in parts]


def _as_logged(event: Event) -> bytes:
    """Encode an event as it comes back from the log, where a whole number in a float's field has become a float."""
    return json.encode(convert(to_builtins(event), type(event)))


def leave_out_old_lines(parts: list[Part], old: set[str]) -> None:
    """Take the lines of earlier messages off an answer's receipts, as the bar at the foot of the page has them."""
    for receipt in (each for part in parts for each in part.events if isinstance(each, Receipt)):
        receipt.refused = [text for text in receipt.refused if text not in old]
        receipt.drafts = [text for text in receipt.drafts if text not in old]


def went_wrong(parts: list[Part]) -> bool:
    """Return whether an answer reports an error."""
    notices = (event for part in parts for event in part.events if isinstance(event, Notice))
    return any(part.places for part in parts) or any(each.text.startswith("Not done") for each in notices)


def answer(parts: list[Part], *, is_a_players: bool = False) -> str:
    """Draw an answer. A player's receipt says only what came of their message, as their page shows the rest."""
    shown, events = [], (event for part in parts for event in part.events)
    is_brief = is_a_players and any(isinstance(each, Receipt) and _is_for_a_message(each) for each in events)
    for part in parts:
        receipts = [each for each in part.events if is_brief and isinstance(each, Receipt)]
        told = [each for each in part.events if each not in receipts and each != ordering.NOT_READY]
        offers = [each for each in part.offers if each.text not in _ON_THE_TURN_BAR]
        if talk := [text for receipt in receipts for text in receipt.talk]:
            offers.append(Offer("Say it to everyone", f"/say {' '.join(' '.join(talk).split())}", None, {}))
        shown.append({"told": told, "receipts": receipts, "places": part.places, "offers": offers})
    battles = {each.in_battle for part in parts for each in part.events if isinstance(each, Receipt)}
    return render("answer", parts=shown, has_several_battles=len(battles) > 1)


def _is_for_a_message(receipt: Receipt) -> bool:
    """Return whether a receipt answers a message, and not the statement `orders`."""
    return bool(receipt.read_as or receipt.talk or receipt.refused or receipt.drafts)
