"""Turns of phrase that the wording of several events shares."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter

from bannerman.dice.source import Throw
from bannerman.events.field import FIGHTING, READY, SOLDIERS, BattleEnded, Card, Troops
from bannerman.render.lines import Line, Phrase, Run, Style, bad, dim, line, row, strong
from bannerman.render.ranges import FEWEST_TO_MERGE, each_of, ranges
from bannerman.text.english import counted, listed, men, told_apart
from bannerman.text.names import split_number

ROLES = {"pair": "engages", "flank": "flanks", "reinforce": "joins the fight against", "attack": "attacks"}
_MOST_PIPS = 12
_SHORTEST_RUN = 4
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
    """Return a die's face, with a star if it was thrown at the table."""
    return f"{throw.face}*" if throw.entered else str(throw.face)


def troops(each: Troops, count: int | None = None) -> str:
    count = each.count if count is None else count
    if each.name:
        name = each.name.removesuffix("s") if count == 1 and each.name.endswith(("ers", "wizards")) else each.name
        return " ".join(filter(None, [f"{count:,}", each.race, name, f"of level {each.level}" * bool(each.level)]))
    if not each.race:
        return men(count) if each.kind == SOLDIERS else counted(count, each.kind[:-1])
    return f"{counted(count, f'{each.race} {each.kind[:-1]}')} of level {each.level}"


def gauge(value: int, most: int) -> Run:
    """Return a value as full and empty pips, or in figures if there would be too many."""
    style: Style = "good" if 2 * value > most else "bad"
    if max(value, most) > _MOST_PIPS:
        return Run(f"{value} of {most}", style)
    return Run(f"{'●' * value}{'○' * (most - value)} {value}", style)


def size(card: Card) -> str:
    return men(card.men) if card.in_line else card.kind


def strength(card: Card) -> Phrase:
    """Return a sub unit's morale as pips, or its men if it has no morale."""
    return men(card.men) if card.morale is None else gauge(card.morale, (card.max_morale or 0) + card.extra_morale)


def alike(cards: list[Card], also: Callable[[Card], object] = lambda card: None) -> Iterator[tuple[str, Card]]:
    """Yield each card with its name, but name a long run only once if it is alike, even in what `also` returns."""

    def likeness(card: Card) -> object:
        formation = split_number(card.name)[0]
        return formation, card.status, card.men, card.morale, card.max_morale, card.extra_morale, card.notes, also(card)

    for _, group in groupby(cards, likeness):
        run = list(group)
        if len(run) >= _SHORTEST_RUN and len(names := ranges(card.name for card in run)) == 1:
            yield f"{names[0]}, each", run[0]
        else:
            yield from ((card.name, card) for card in run)


def card_rows(*groups: list[Card], depth: int, statuses: bool = True) -> Iterator[Line]:
    """Yield one table of these sides or armies. A note that most rows of one would have is given once, below."""
    shared_notes = []
    for cards in groups:
        rows = list(alike(cards, lambda card: card.opponent))
        counts = Counter(note for _, card in rows for note in card.notes)
        shared = [note for note, count in counts.items() if count >= FEWEST_TO_MERGE and 2 * count > len(rows)]
        shared_notes += [(each_of(card.name for card in cards if note in card.notes), note) for note in shared]
        for name, card in rows:
            cells: list[Phrase] = [name, size(card), *([] if card.morale is None else [strength(card)])]
            if statuses:
                facing = f" {card.opponent}" if card.opponent else ""
                cells.append(card.status + facing if card.status in (READY, FIGHTING) else bad(card.status))
            yield row(
                *cells, dim(", ".join(note for note in card.notes if note not in shared)), depth=depth, kind="card"
            )
    for who, notes in groupby(shared_notes, itemgetter(0)):
        yield line(f"{who}: ", dim(", ".join(note for _, note in notes)), depth=depth, kind="note")


def engagement(first: str, verb: str, second: str, notes: list[str]) -> Line:
    return line(strong(first), f" {verb} ", strong(second), dim(f" ({'; '.join(notes)})" if notes else ""), depth=1)


def outcome(event: BattleEnded) -> str:
    when = f"in round {event.round}" if event.round else "before the first round"
    if event.winner is None:
        return f"a draw {when}"
    armies = event.sides[event.winner].armies
    return f"{listed(armies)} {'wins' if len(armies) == 1 else 'win'} {when}"


def why(event: BattleEnded) -> str:
    """Say what decided a battle."""
    higher, lower = told_apart(sorted((side.score for side in event.sides), reverse=True))
    return f"Why: {_ENDINGS[event.because]}" + (f", {higher} to {lower}" if event.because == "higher score" else "")
