"""The lists that Bannerman is put together from."""

from collections.abc import Iterable
from functools import cache

from bannerman.analysis import verbs as analysis
from bannerman.commands import (
    battle,
    chat,
    control,
    dice,
    help,
    history,
    house_rules,
    macros,
    muster,
    overrides,
    prompt,
    standing_orders,
    status,
)
from bannerman.engine.rulebook import AnyRulebook
from bannerman.evaluator.catalog import Catalog
from bannerman.event import Event
from bannerman.render import formats
from bannerman.render.wording import field as field_wording
from bannerman.render.wording import odds as odds_wording
from bannerman.render.wording import table as table_wording
from bannerman.rulebooks.dragons.book import Dragons
from bannerman.rulebooks.warsystems.book import WarSystems

RULEBOOKS: list[AnyRulebook] = [Dragons(), WarSystems()]

VERBS = [
    *muster.VERBS,
    *battle.VERBS,
    *standing_orders.VERBS,
    *status.VERBS,
    *help.VERBS,
    *analysis.VERBS,
    *overrides.VERBS,
    *house_rules.VERBS,
    *history.VERBS,
    *dice.VERBS,
    *prompt.VERBS,
    *control.VERBS,
    *macros.VERBS,
    *chat.VERBS,
]

WORDINGS = [field_wording.WORDING, table_wording.WORDING, odds_wording.WORDING]


@cache
def catalog() -> Catalog:
    return Catalog(VERBS, WORDINGS, RULEBOOKS, catalog)


def report(
    events: Iterable[Event], format: str = "text", *, gm: bool = False, colour: bool = False, columns: int = 0
) -> str:
    """The events as text. All formats but `text` leave secrets out, unless `gm` is given."""
    return formats.render(catalog().wording, events, format, gm=gm, colour=colour, columns=columns)
