"""The HTML report: one file, with no scripts and no outside requests."""

import math
from collections.abc import Iterator
from itertools import groupby

from markupsafe import Markup, escape
from msgspec import Struct

from bannerman.event import Event
from bannerman.events.field import BattleEnded, BattleOpened, RoundBegan, RoundEnded, RoundUndone
from bannerman.render.lines import Line, Run, line
from bannerman.render.narration import Wording, narrate
from bannerman.render.picture import MOST_TILES_IN_A_REPORT, svg
from bannerman.render.standings import Tracker
from bannerman.render.templates import TEMPLATES
from bannerman.text.characters import printable
from bannerman.text.english import listed, told_apart

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 420, 200, 52, 16, 12, 26
_MOST_TICKS = 8
_MEANINGS = {"morale": "the mean morale of all that was deployed", "men": "the men on the field"}


class Point(Struct):
    x: float
    y: float
    label: str


class Chart(Struct):
    """Both sides' scores, round by round, as page.html draws them."""

    caption: str
    levels: list[Point]
    rounds: list[Point]
    lines: list[tuple[str, list[Point]]]
    width: int = _WIDTH
    height: int = _HEIGHT
    right: int = _WIDTH - _RIGHT


def render(wording: Wording, events: list[Event]) -> str:
    openings = (each for each in events if isinstance(each, BattleOpened))
    title = listed(dict.fromkeys(" vs ".join(listed(side.armies) for side in each.sides) for each in openings), most=2)
    page = TEMPLATES.get_template("page.html").render(title=title or "Report", sections=_sections(wording, events))
    return printable(page.strip()) + "\n"


def _sections(wording: Wording, events: list[Event]) -> Iterator[Markup | Chart]:
    """Yield the outcome and the chart of each finished battle, then the story, and last the charts of the others."""
    charts, tracker = _charts(events), Tracker()
    standings = {id(event): standing for event in events if (standing := tracker.follow(event))}
    last = {each.in_battle: each for each in events if isinstance(each, BattleEnded | RoundBegan | RoundUndone)}
    for ending in (each for each in last.values() if isinstance(each, BattleEnded)):
        yield _text([line(f"Outcome: {standings[id(ending)].moment}", kind="title")])
        yield Markup(svg(standings[id(ending)], most_tiles=MOST_TILES_IN_A_REPORT))
        yield from [charts.pop(ending.in_battle)] if ending.in_battle in charts else ()
    waiting: list[Line] = []
    for event, lines in narrate(wording, events):
        if not isinstance(event, BattleOpened | RoundEnded):
            waiting += lines
            continue
        yield _text([*waiting, *_not_in_the_picture(event, lines)])
        yield Markup(svg(standings[id(event)], most_tiles=MOST_TILES_IN_A_REPORT))
        waiting = []
    yield _text(waiting)
    yield from charts.values()


def _not_in_the_picture(event: BattleOpened | RoundEnded, lines: list[Line]) -> Iterator[Line]:
    """Yield the lines that say more than the picture of the field does. Of an opening's cards, that is their notes."""
    for each in lines:
        if isinstance(event, RoundEnded):
            yield from [each] if each.kind == "heading" else ()
        elif each.kind != "card":
            yield each
        elif notes := each.cells[-1]:
            yield line(each.cells[0], ": ", notes, depth=each.depth, kind="note")


def _text(lines: list[Line]) -> Markup:
    """Write lines as HTML. A report may have thousands, and a template takes three times as long over each."""
    html = []
    for (kind, depth), group in groupby(lines, lambda line: (line.kind, line.depth)):
        rows = [list(map(_cell, each.cells)) for each in group]
        if kind == "row":
            body = "".join(f"<tr><td>{'</td><td>'.join(cells)}</td></tr>\n" for cells in rows)
            html.append(f'<div class="table depth{depth}"><table>\n{body}</table></div>\n')
        elif tag := {"title": "h2", "heading": "h3"}.get(kind):
            html += (f"<{tag}>{cells[0]}</{tag}>\n" for cells in rows)
        else:
            start = f'<p class="{kind} depth{depth}"><span>'
            body = "".join(f"{start}{'</span><span>'.join(cells)}</span></p>\n" for cells in rows)
            html.append(f'<div class="cards">\n{body}</div>\n' if kind == "card" else body)
    return Markup("".join(html))


def _cell(runs: list[Run]) -> str:
    return "".join(map(_run, runs))


def _run(run: Run) -> str:
    # On a phone, a roll then breaks between its two parties.
    html = str(escape(run.text)).replace("  vs  ", '<br class="narrow"> vs ')
    return f'<span class="{run.style}">{html}</span>' if run.style else html


def _charts(events: list[Event]) -> dict[int, Chart]:
    """Return the chart of each battle that opens here and has a round. A round that was fought again counts once."""
    battles: dict[int, tuple[BattleOpened, dict[int, list[float]]]] = {}
    for event in events:
        if isinstance(event, BattleOpened):
            battles[event.in_battle] = event, {0: [side.score for side in event.sides]}
        elif isinstance(event, RoundEnded | BattleEnded | RoundUndone) and event.in_battle in battles:
            scores = battles[event.in_battle][1]
            number = event.round if isinstance(event, BattleEnded) else event.number
            for later in [each for each in scores if each >= max(1, number)]:
                del scores[later]
            if number and not isinstance(event, RoundUndone):
                scores[number] = [side.score for side in event.sides]
    return {number: _chart(opening, scores) for number, (opening, scores) in battles.items() if len(scores) > 1}


def _chart(opening: BattleOpened, scores: dict[int, list[float]]) -> Chart:
    """Lay out a chart of both sides' scores, which are given by round, with round 0 for the start."""
    last, highest = max(scores), max(max(pair) for pair in scores.values())
    scale = 10 ** int(math.log10(max(1, highest / 5)))
    step = next(scale * factor for factor in (1, 2, 5, 10) if scale * factor >= highest / 5)
    top = step * max(1, math.ceil(highest / step))

    def point(number: int, score: float, label: str) -> Point:
        x = _LEFT + (_WIDTH - _LEFT - _RIGHT) * number / last
        y = _TOP + (_HEIGHT - _TOP - _BOTTOM) * (1 - score / top)
        return Point(round(x, 1), round(y, 1), label)

    return Chart(
        f"Score, round by round: {_MEANINGS.get(opening.measure, opening.measure)}",
        [point(0, level, f"{level:,}") for level in range(0, top + 1, step)],
        [point(number, 0, str(number or "start")) for number in range(0, last + 1, math.ceil(last / _MOST_TICKS))],
        [
            (listed(side.armies), [point(number, pair[at], told_apart(pair)[at]) for number, pair in scores.items()])
            for at, side in enumerate(opening.sides)
        ],
    )
