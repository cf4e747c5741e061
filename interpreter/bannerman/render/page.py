"""The HTML report: one file, with no scripts and no outside requests."""

from collections.abc import Iterator
from itertools import groupby

from bannerman.event import Event
from bannerman.events.field import BattleEnded, BattleOpened, RoundBegan, RoundEnded, RoundUndone
from bannerman.render.chart import chart
from bannerman.render.lines import Line, line
from bannerman.render.narration import Wording, narrate
from bannerman.render.picture import MOST_TILES_IN_A_REPORT, svg
from bannerman.render.standings import Tracker
from bannerman.render.templates import TEMPLATES
from bannerman.text.characters import printable
from bannerman.text.english import listed


def render(wording: Wording, events: list[Event]) -> str:
    openings = (each for each in events if isinstance(each, BattleOpened))
    battles = dict.fromkeys(" vs ".join(listed(side.armies) for side in each.sides) for each in openings)
    page = TEMPLATES.get_template("page.html")
    return (
        printable(page.render(title=listed(battles, most=2) or "Report", sections=_sections(wording, events)).strip())
        + "\n"
    )


def _sections(wording: Wording, events: list[Event]) -> Iterator[tuple[str, object]]:
    """The outcome of each battle comes first, with the field as it was left."""
    scores, tracker = _scores(events), Tracker()
    standings = {id(event): standing for event in events if (standing := tracker.follow(event))}
    last = {each.in_battle: each for each in events if isinstance(each, BattleEnded | RoundBegan | RoundUndone)}
    for ending in (each for each in last.values() if isinstance(each, BattleEnded)):
        yield from _text([line(f"Outcome: {standings[id(ending)].moment}", kind="title")])
        yield "field", svg(standings[id(ending)], most_tiles=MOST_TILES_IN_A_REPORT)
    waiting: list[Line] = []
    for event, lines in narrate(wording, events):
        waiting += (each for each in lines if each.kind != "card" or not isinstance(event, RoundEnded))
        if isinstance(event, BattleOpened | RoundEnded):
            yield from _text(waiting)
            waiting = []
            yield "field", svg(standings[id(event)], most_tiles=MOST_TILES_IN_A_REPORT)
        if isinstance(event, BattleOpened) and len(scores[id(event)]) > 1:
            yield "chart", chart([listed(side.armies) for side in event.sides], event.measure, scores[id(event)])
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
