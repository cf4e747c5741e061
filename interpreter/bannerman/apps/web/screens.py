"""The parts of a page, as HTML. Each is drawn from what the service gives to its reader."""

from functools import partial
from itertools import groupby
from pathlib import Path
from urllib.parse import urlsplit

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from msgspec import json
from msgspec.structs import replace

from bannerman.apps.web.tabs import Look
from bannerman.catalog import catalog
from bannerman.event import Event
from bannerman.events.field import BattleEnded, BattleOpened, RoundBegan, RoundEnded, is_chat
from bannerman.render import picture
from bannerman.render.lines import Line
from bannerman.render.narration import narrate
from bannerman.render.standings import Fighting, Standing, Tracker
from bannerman.render.wording import phrases
from bannerman.service.table import feed, game_master, links, macros, state, turns
from bannerman.service.table.field import standing_for
from bannerman.service.table.state import BattleSummary
from bannerman.service.table.visit import Reader, Visit
from bannerman.text import english
from bannerman.text.characters import printable
from bannerman.text.names import split_number, typed

_THIS_COMPUTER = ("127.0.0.1", "localhost", "::1")


def in_words(events: list[Event]) -> list[Line]:
    return [line for _, lines in narrate(catalog().wording, events) for line in lines]


def _in_blocks(lines: list[Line]) -> list[list[Line]]:
    return [list(block) for _, block in groupby(lines, lambda line: (line.kind, line.depth))]


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    undefined=StrictUndefined,
)
_TEMPLATES.filters |= {
    "in_words": in_words,
    "in_blocks": _in_blocks,
    "typed": typed,
    "split_number": split_number,
    "called": turns.called,
    "listed": partial(english.listed, most=4),
    "duration": english.duration,
    "counted": english.counted,
    "alike": phrases.alike,
    "size": phrases.size,
    "json": lambda value: json.encode(value).decode(),
    "sentence": lambda text: text[:1].upper() + text[1:],
}


def render(template: str, **values: object) -> str:
    return printable(_TEMPLATES.get_template(f"{template}.html").render(values)).strip()


def battle_list(battles: list[BattleSummary], reader: Reader) -> str:
    """Draw the list, with open battles before those that are over, and the reader's own first among each."""
    own_first = sorted(battles, key=lambda each: (bool(each.outcome), reader.name not in each.players))
    return render("battles", battles=own_first, reader=reader)


def draw(
    visit: Visit, *, look: Look, battles: list[BattleSummary], shown_before: int | None
) -> tuple[int | None, dict[str, str]]:
    """Return the battle that a page shows, and its parts. Those of a panel that is closed are left as they are."""
    visit.battle = visit.battle or _battle_to_show(battles, visit.speaker, shown_before)
    battle = state.summary_of(visit.run, visit.battle) if visit.battle else None
    values: dict[str, object] = {"reader": visit.speaker, "look": look, "battle": battle}
    values["state"] = state.state_for(visit)
    issued = links.listed_for(visit) if visit.is_game_master else []
    values["players"] = [each.name for each in issued if each.role == "player"]
    parts = {name: render(name, **values) for name in ("turn", "orders", "seat")}
    parts["macros"] = render("macros", macros=macros.macros_for(visit))
    is_watching = battle and visit.speaker.role == "player" and visit.speaker.name not in battle.players
    is_between_battles = not visit.is_game_master and (not battle or battle.outcome or is_watching)
    values["news"] = feed.latest_news(visit.run, visit.speaker) if is_between_battles else None
    values["week"] = visit.run.draft().campaign.counters.weeks
    if battle:
        parts["field"] = render("field", **_field(visit, battle, look), **values)
    else:
        options = game_master.options_for(visit) if visit.is_game_master else None
        parts["field"] = render("welcome", options=options, **values)
    if look.panel == "armies":
        parts["armies"] = render("armies", status=state.armies_for(visit), ledger=state.ledger_for(visit), **values)
    elif look.panel in ("war", "players") and visit.is_game_master:
        address = links.address(visit.run)
        values |= {"links": issued, "address": address, "is_local": urlsplit(address).hostname in _THIS_COMPUTER}
        parts[look.panel] = render(look.panel, options=game_master.options_for(visit), **values)
    return visit.battle, parts


def _battle_to_show(battles: list[BattleSummary], reader: Reader, shown_before: int | None) -> int | None:
    """Choose a page's battle: the one shown before, unless the reader is fighting in another and not in that."""
    own_first = sorted(battles, key=lambda each: reader.name not in each.players)
    own_and_open = [each for each in battles if reader.name in each.players and not each.outcome]
    candidates = [each.number for each in own_and_open or own_first]
    return shown_before if shown_before in candidates else next(iter(candidates), None)


def _field(visit: Visit, battle: BattleSummary, look: Look) -> dict[str, object]:
    """Return the values for the field's template: the picture, and the rounds that can be stepped to."""
    steps = _steps(feed.of_battle(visit.run, battle.number, visit.speaker))
    step = look.step if look.step in steps else None
    if step is not None or (battle.outcome and steps):
        standing = steps[max(steps) if step is None else step]
    else:
        # Its arrows are for the coming round, but what the last one cost is still marked.
        losses = steps[max(steps)].fighting.losses if steps else Fighting().losses
        standing = replace(standing_for(visit, battle.number), fighting=Fighting(losses=losses))
        standing.men_deployed = steps[0].men_deployed if 0 in steps else {}
    drawn = picture.svg(standing, picture.WIDE if look.is_wide else picture.NARROW)
    latest = battle.round if battle.question else max(steps, default=0)
    return {"picture": drawn, "steps": list(steps), "step": step, "told_round": latest if step is None else step}


def _steps(events: list[Event]) -> dict[int, Standing]:
    """Return how a battle stood after each round, with 0 for its deployment."""
    tracker, steps = Tracker(), {}
    for event in events:
        if (standing := tracker.follow(event)) and isinstance(event, BattleOpened | RoundEnded | BattleEnded):
            number = event.round if isinstance(event, BattleEnded) else event.number
            steps[0 if isinstance(event, BattleOpened) else number] = standing
    return steps


def rolls(visit: Visit, number: int) -> str:
    """Draw one round of the visitor's battle, with each numbered roll."""
    current, events = 0, []
    for event in feed.of_battle(visit.run, visit.battle, visit.speaker) if visit.battle else ():
        current = event.number if isinstance(event, RoundBegan) else current
        if current == number and not is_chat(event):
            events.append(event)
    return render("lines", lines=[line for line in in_words(events) if line.kind not in ("card", "heading")])
