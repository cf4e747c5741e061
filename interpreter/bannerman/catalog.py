"""The rulebooks, verbs and wording that Bannerman is made of, and the reports that are drawn with them."""

from collections.abc import Iterable
from functools import cache

from bannerman.analysis import verbs as analysis
from bannerman.commands import (
    battle,
    bonuses,
    chat,
    control,
    deadlines,
    dice,
    drafts,
    held_orders,
    help,
    history,
    house_rules,
    imports,
    macros,
    muster,
    overrides,
    players,
    prisoners,
    prompt,
    recurring,
    renaming,
    rulebooks,
    standing_orders,
    status,
    tracked,
    variables,
)
from bannerman.engine import audiences
from bannerman.engine.rulebook import AnyRulebook
from bannerman.engine.state import GAME_MASTER, GUEST, Speaker
from bannerman.evaluator.catalog import Catalog
from bannerman.event import Event
from bannerman.events.record import ForReplay
from bannerman.render import formats
from bannerman.render.wording import field as field_wording
from bannerman.render.wording import odds as odds_wording
from bannerman.render.wording import players as players_wording
from bannerman.render.wording import referee as referee_wording
from bannerman.render.wording import table as table_wording
from bannerman.rulebooks.custom.book import Custom
from bannerman.rulebooks.dragons.book import Dragons
from bannerman.rulebooks.warsystems.book import WarSystems

RULEBOOKS: list[AnyRulebook] = [Dragons(), WarSystems(), Custom()]

VERBS = [
    *rulebooks.VERBS,
    *muster.VERBS,
    *renaming.VERBS,
    *battle.VERBS,
    *standing_orders.VERBS,
    *prisoners.VERBS,
    *players.VERBS,
    *held_orders.VERBS,
    *drafts.VERBS,
    *deadlines.VERBS,
    *status.VERBS,
    *help.VERBS,
    *analysis.VERBS,
    *overrides.VERBS,
    *tracked.VERBS,
    *bonuses.VERBS,
    *house_rules.VERBS,
    *history.VERBS,
    *dice.VERBS,
    *prompt.VERBS,
    *variables.VERBS,
    *control.VERBS,
    *macros.VERBS,
    *imports.VERBS,
    *recurring.VERBS,
    *chat.VERBS,
]

WORDINGS = [
    field_wording.WORDING,
    table_wording.WORDING,
    odds_wording.WORDING,
    players_wording.WORDING,
    referee_wording.WORDING,
]


@cache
def catalog() -> Catalog:
    return Catalog(VERBS, WORDINGS, RULEBOOKS, catalog)


def visible(events: Iterable[Event], format: str, *, gm: bool = False, player: str | None = None) -> list[Event]:
    """Return the events that a player may see, or with `gm` all of them.

    With neither, the `text` format has them all, and the formats for posting have only those that everyone knows.
    """
    if player is not None:
        return audiences.seen_by(Speaker("player", player), events)
    return audiences.seen_by(GAME_MASTER if gm or format == "text" else GUEST, events)


def report(
    events: Iterable[Event],
    format: str = "text",
    *,
    gm: bool = False,
    player: str | None = None,
    brief: bool = False,
    colour: bool = False,
    columns: int = 0,
) -> str:
    """Return events as text in a format. `gm` and `player` say whose secrets it may hold."""
    shown = visible(events, format, gm=gm, player=player)
    shown = [event for event in shown if format == "json" or not (event.in_a_receipt or isinstance(event, ForReplay))]
    return formats.render(catalog().wording, shown, format, brief=brief, colour=colour, columns=columns)


def picture(events: Iterable[Event]) -> bytes:
    """Draw the field as these events leave it, as PNG. It shows only what everyone knows."""
    from bannerman.render.picture import last_svg
    from bannerman.render.raster import to_png

    return to_png(last_svg(visible(events, formats.PNG)))


def undrawable_in_picture(events: Iterable[Event]) -> list[str]:
    """List the words that `picture` draws as boxes, because no font has their letters."""
    from bannerman.render.picture import last_svg
    from bannerman.render.raster import undrawable_words

    return undrawable_words(last_svg(visible(events, formats.PNG)))
