"""The HTML report: one file, with no scripts and no outside requests."""

import html
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from bannerman.engine.state import FIGHTING, READY
from bannerman.event import Event
from bannerman.events.field import Array, BattleEnded, BattleOpened, Card, RoundEnded
from bannerman.render.chart import chart
from bannerman.render.lines import Line, Run
from bannerman.render.wording import narrate, phrases
from bannerman.text.characters import printable
from bannerman.text.english import decimal, listed, men

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
<h1>{title}</h1>
{body}
</main>
</body>
</html>
"""


def render(events: list[Event]) -> str:
    battles = [
        " vs ".join(listed(side.armies) for side in each.sides) for each in events if isinstance(each, BattleOpened)
    ]
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    return _PAGE.format(
        title=_escape(listed(dict.fromkeys(battles), most=2) or "Report"), style=style, body="\n".join(_body(events))
    )


def _escape(text: str) -> str:
    return html.escape(printable(text))


def _body(events: list[Event]) -> Iterator[str]:
    scores, full_strength = _scores(events), dict[str, int]()
    waiting: list[Line] = []
    for event, lines in narrate(events):
        if not isinstance(event, BattleOpened | RoundEnded | BattleEnded):
            waiting += lines
            continue
        yield from _lines([*waiting, *(line for line in lines if line.kind != "card")])
        waiting = []
        if isinstance(event, BattleOpened):
            full_strength = {card.name: card.men for side in event.sides for card in side.cards}
        sides = "".join(_side(index, side, full_strength) for index, side in enumerate(event.sides))
        yield f'<div class="field">{sides}</div>'
        if isinstance(event, BattleOpened) and len(scores[id(event)]) > 1:
            yield chart(
                [_escape(listed(side.armies)) for side in event.sides], _escape(event.measure), scores[id(event)]
            )
    yield from _lines(waiting)


def _scores(events: list[Event]) -> dict[int, dict[int, list[float]]]:
    """For each opening, both sides' scores by round. A round that was undone and fought again counts once."""
    scores: dict[int, dict[int, list[float]]] = {}
    by_round: dict[int, list[float]] = {}
    for event in events:
        if isinstance(event, BattleOpened):
            by_round = scores[id(event)] = {0: [side.score for side in event.sides]}
        elif isinstance(event, RoundEnded | BattleEnded):
            number = event.number if isinstance(event, RoundEnded) else event.round
            for later in [each for each in by_round if each > number]:
                del by_round[later]
            by_round.update({number: [side.score for side in event.sides]} if number else {})
    return scores


def _side(index: int, side: Array, full_strength: dict[str, int]) -> str:
    units = "".join(_unit(name, card, full_strength) for name, card in phrases.alike(side.cards))
    return f'<section class="side side{index}"><h4>{_escape(listed(side.armies))}</h4><ul>{units}</ul></section>'


def _unit(name: str, card: Card, full_strength: dict[str, int]) -> str:
    size = men(card.men) if card.in_line else "dragon"
    if card.morale is None:
        share = min(1, card.men / max(1, full_strength.get(card.name, card.men)))
        gauge = f'<span class="bar"><span style="width:{decimal(100 * share)}%"></span></span>'
    else:
        gauge = f'<span class="pips">{_escape(phrases.gauge(card.morale, card.max_morale or 0).text)}</span>'
    gone = card.status not in (FIGHTING, READY)
    facing = [f"facing {card.opponent}"] if card.opponent and name == card.name else []
    details = "".join(
        f"<small>{_escape(detail).replace('+', '<wbr>+')}</small>" for detail in (size, *facing, *card.notes)
    )
    fate = f"<em>{_escape(card.status)}</em>" if gone else ""
    return (
        f'<li class="{"gone" * gone}{" dragon" * (not card.in_line)}"><b>{_escape(name)}</b>{gauge}{fate}{details}</li>'
    )


def _lines(lines: Iterable[Line]) -> Iterator[str]:
    for (kind, depth), group in groupby(lines, lambda line: (line.kind, line.depth)):
        if kind in ("row", "card"):
            rows = ("".join(f"<td>{_cell(cell)}</td>" for cell in line.cells) for line in group)
            yield f'<div class="table depth{depth}"><table>{"".join(f"<tr>{row}</tr>" for row in rows)}</table></div>'
        elif kind in ("title", "heading"):
            tag = "h2" if kind == "title" else "h3"
            yield from (f"<{tag}>{_cell(line.cells[0])}</{tag}>" for line in group)
        else:
            cells = ("".join(f"<span>{_cell(cell)}</span>" for cell in line.cells) for line in group)
            yield from (f'<p class="{kind} depth{depth}">{each}</p>' for each in cells)


def _cell(cell: list[Run]) -> str:
    return "".join(
        f'<span class="{run.style}">{_escape(run.text)}</span>' if run.style else _escape(run.text) for run in cell
    )
