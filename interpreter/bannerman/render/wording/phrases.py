"""Turns of phrase that several narrators share."""

from collections.abc import Iterator
from itertools import groupby

from bannerman.dice.source import Throw
from bannerman.events.field import FIGHTING, READY, SOLDIERS, BattleEnded, Card, Troops
from bannerman.render.lines import Line, Phrase, Run, Style, bad, dim, line, row, strong
from bannerman.text.english import counted, listed, men, told_apart

ROLES = {"pair": "engages", "flank": "flanks", "reinforce": "joins the fight against", "attack": "attacks"}
_MOST_PIPS = 12
_SHORTEST_RUN = 4
_MOST_TO_LIST_SINGLY = 12
_ENDINGS = {
    "holds the field": "the enemy has nothing left on the field",
    "empty field": "neither side has anything left on the field",
    "higher score": "it has the higher score",
    "truce": "a truce",
    "equal scores": "the scores are equal",
    "no damage": "the side with the higher score has dealt no damage",
    "outnumbered": "the side with the higher score is too badly outnumbered",
}


def face(throw: Throw) -> str:
    return f"{throw.face}*" if throw.entered else str(throw.face)


def troops(each: Troops, count: int | None = None) -> str:
    count = each.count if count is None else count
    if each.name:
        name = each.name.removesuffix("s") if count == 1 and each.name.endswith("ers") else each.name
        return " ".join(filter(None, [f"{count:,}", each.race, name, f"of level {each.level}" * bool(each.level)]))
    if not each.race:
        return men(count) if each.kind == SOLDIERS else counted(count, each.kind[:-1])
    return f"{counted(count, f'{each.race} {each.kind[:-1]}')} of level {each.level}"


def gauge(value: int, most: int) -> Run:
    style: Style = "good" if 2 * value > most else "bad"
    if max(value, most) > _MOST_PIPS:
        return Run(f"{value} of {most}", style)
    return Run(f"{'●' * value}{'○' * (most - value)} {value}", style)


def size(card: Card) -> str:
    return men(card.men) if card.in_line else card.kind


def strength(card: Card) -> Phrase:
    return men(card.men) if card.morale is None else gauge(card.morale, card.max_morale or 0)


def alike(cards: list[Card], *, opponents: bool = False) -> Iterator[tuple[str, Card]]:
    """A long run of sub units that stand exactly alike is named once."""

    def likeness(card: Card) -> object:
        stem = card.name.rpartition(".")[0] or card.name
        return (stem, card.status, card.men, card.morale, card.max_morale, card.notes, opponents and card.opponent)

    for _, group in groupby(cards, likeness):
        run = list(group)
        numbers = [card.name.rpartition(".")[2] for card in (run[0], run[-1])]
        many = len(cards) > _MOST_TO_LIST_SINGLY and len(run) >= _SHORTEST_RUN
        if many and all(map(str.isdecimal, numbers)) and int(numbers[1]) - int(numbers[0]) == len(run) - 1:
            yield f"{run[0].name} to {run[-1].name}, each", run[0]
        else:
            yield from ((card.name, card) for card in run)


def card_rows(cards: list[Card], depth: int, *, statuses: bool = True) -> Iterator[Line]:
    for name, card in alike(cards, opponents=True):
        cells: list[Phrase] = [name, size(card)]
        cells += [] if card.morale is None else [strength(card)]
        if statuses:
            facing = f" {card.opponent}" if card.opponent else ""
            cells.append(card.status + facing if card.status in (READY, FIGHTING) else bad(card.status))
        yield row(*cells, dim(", ".join(card.notes)), depth=depth, kind="card")


def engagement(first: str, verb: str, second: str, notes: list[str]) -> Line:
    return line(strong(first), f" {verb} ", strong(second), dim(f" ({'; '.join(notes)})" if notes else ""), depth=1)


def outcome(event: BattleEnded) -> str:
    when = f"in round {event.round}" if event.round else "before the first round"
    if event.winner is None:
        return f"a draw {when}"
    armies = event.sides[event.winner].armies
    return f"{listed(armies)} {'wins' if len(armies) == 1 else 'win'} {when}"


def why(event: BattleEnded) -> str:
    higher, lower = told_apart(sorted((side.score for side in event.sides), reverse=True))
    return f"Why: {_ENDINGS[event.because]}" + (f", {higher} to {lower}" if event.because == "higher score" else "")
