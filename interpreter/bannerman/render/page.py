"""The HTML report: one file, with no scripts and no outside requests."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from msgspec import Struct

from bannerman.event import Event
from bannerman.events.field import FIGHTING, READY, BattleEnded, BattleOpened, Card, RoundEnded, RoundUndone
from bannerman.render.chart import chart
from bannerman.render.lines import Line
from bannerman.render.narration import Wording, narrate
from bannerman.render.wording import phrases
from bannerman.text.characters import printable
from bannerman.text.english import decimal, listed

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True, undefined=StrictUndefined
)


class Tile(Struct):
    """A sub unit in the picture of the field."""

    name: str
    roving: bool
    fate: str
    pips: str
    percent: str
    details: list[str]


def render(wording: Wording, events: list[Event]) -> str:
    openings = (each for each in events if isinstance(each, BattleOpened))
    battles = dict.fromkeys(" vs ".join(listed(side.armies) for side in each.sides) for each in openings)
    page = _TEMPLATES.get_template("page.html")
    return (
        printable(page.render(title=listed(battles, most=2) or "Report", sections=_sections(wording, events)).strip())
        + "\n"
    )


def _sections(wording: Wording, events: list[Event]) -> Iterator[tuple[str, object]]:
    scores, full_strength = _scores(events), dict[str, int]()
    waiting: list[Line] = []
    for event, lines in narrate(wording, events):
        if not isinstance(event, BattleOpened | RoundEnded | BattleEnded):
            waiting += lines
            continue
        yield from _text([*waiting, *(line for line in lines if line.kind != "card")])
        waiting = []
        if isinstance(event, BattleOpened):
            full_strength |= {card.name: card.men for side in event.sides for card in side.cards}
        names = [listed(side.armies) for side in event.sides]
        tiles = ([_tile(*named, full_strength) for named in phrases.alike(side.cards)] for side in event.sides)
        yield "field", list(zip(names, tiles, strict=True))
        if isinstance(event, BattleOpened) and len(scores[id(event)]) > 1:
            yield "chart", chart(names, event.measure, scores[id(event)])
    yield from _text(waiting)


def _text(lines: list[Line]) -> Iterator[tuple[str, object]]:
    return (("text", list(group)) for _, group in groupby(lines, lambda line: (line.kind, line.depth)))


def _scores(events: list[Event]) -> dict[int, dict[int, list[float]]]:
    """For each opening, both sides' scores by round. A round that was undone and fought again counts once."""
    scores: dict[int, dict[int, list[float]]] = {}
    by_battle: dict[int, dict[int, list[float]]] = {}
    for event in events:
        by_round = by_battle.get(event.in_battle, {})
        if isinstance(event, BattleOpened):
            by_battle[event.in_battle] = scores[id(event)] = {0: [side.score for side in event.sides]}
        elif isinstance(event, RoundEnded | BattleEnded | RoundUndone):
            number = event.round if isinstance(event, BattleEnded) else event.number
            for later in [each for each in by_round if each >= max(1, number)]:
                del by_round[later]
            if number and not isinstance(event, RoundUndone):
                by_round[number] = [side.score for side in event.sides]
    return scores


def _tile(name: str, card: Card, full_strength: dict[str, int]) -> Tile:
    share = min(1, card.men / max(1, full_strength.get(card.name, card.men)))
    facing = [f"facing {card.opponent}"] if card.opponent and name == card.name else []
    return Tile(
        name=name,
        roving=not card.in_line,
        fate="" if card.status in (FIGHTING, READY) else card.status,
        pips="" if card.morale is None else phrases.gauge(card.morale, card.max_morale or 0).text,
        percent=decimal(100 * share),
        details=[phrases.size(card), *facing, *card.notes],
    )
