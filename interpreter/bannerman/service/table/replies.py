"""What the table answers, as data: events, and the offers that go with them."""

import re
from pathlib import Path

from msgspec import Struct

from bannerman.engine.battles import UnclearBattle
from bannerman.event import Event, Notice
from bannerman.language.errors import ScriptError
from bannerman.refusal import NoFolder, Refusal


class Offer(Struct, frozen=True):
    """A button: text that its reader can send with one tap."""

    label: str
    text: str
    battle: int | None
    turns: dict[int, str]
    """The turn that each fight must still be in for it to work."""
    as_game_master: bool = False
    confirms_undo_of: int = 0
    """If it confirms an undo: the campaign's last change when it was offered."""
    drafts: list[str] = []
    """The drafts that its reader must still have, if it is about them. So it cannot confirm a later draft."""


class Part(Struct):
    """A piece of an answer, such as one receipt. It holds only what its reader may see."""

    events: list[Event]
    offers: list[Offer] = []
    places: list[tuple[str, str, str]] = []
    """The `ScriptError.excerpt` of each error that it reports."""


class Hints(Struct, frozen=True):
    """The wording of the hints that differ from app to app."""

    unclear_battle: str = "choose the battle that you mean first"
    stale_offer: str = "orders shows what waits for you now"
    forbidden: str = "help lists what you can do"
    listing_orders: str = "orders lists a battle's orders."
    files: str = ""
    """How to bring in a file, in place of the engine's advice."""
    guests: str = ""
    """What a guest is told in place of the engine's refusal, which is worded for pasted text."""


def notice(*lines: str) -> list[Part]:
    return [Part([Notice(line) for line in lines])]


def refusal_in(error: ScriptError | Refusal) -> Refusal | None:
    return error.refusal if isinstance(error, ScriptError) else error


def explain(error: ScriptError | Refusal, hints: Hints, heading: str = "Not done") -> list[str]:
    """Return an error as lines of chat."""
    place, notes = "", list[str]()
    if isinstance(error, ScriptError):
        text, notes = error.span.source.text, [re.sub(r", called at <[^>]*>:1:1$", "", each) for each in error.notes]
        line = text[error.span.line_start :].partition("\n")[0].strip()[:200]
        is_part_of_more = "\n" in text.strip() or not error.span.source.name.startswith("<")
        name = Path(error.span.source.name.strip("<>")).name
        place = f'{name}, line {error.line}, "{line}": ' if is_part_of_more else ""
    own_hints: dict[type, str] = {UnclearBattle: hints.unclear_battle, NoFolder: hints.files}
    hint = own_hints.get(type(refusal_in(error))) or error.hint
    lines = [f"{heading}: {place}{error.message}", *filter(None, [hint, *notes])]
    return [each[0].upper() + each[1:] for each in lines]
