"""Turning events into lines."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias, TypeVar

from bannerman.event import Event
from bannerman.events.field import BattleChosen, BattleEnded, BattleOpened, BattleRoll, RoundBegan, RoundUndone
from bannerman.events.players import Receipt
from bannerman.events.table import Printed
from bannerman.render.lines import Line, dim, line
from bannerman.text.english import listed

EventT = TypeVar("EventT", bound=Event)

_INSIDE_AN_ENGAGEMENT = 2


Namer: TypeAlias = Callable[[str], str]
"""Gives what to call a sub unit. In a large battle that is its formation's troops."""
Highlight: TypeAlias = Callable[[EventT, Namer], str]
"""Tells an event in a few words, or gives "" if this one is not worth telling."""


class Wording(dict[type[Event], Callable[[Any], Iterable[Line]]]):
    """A function for each type of event, which gives its lines. It starts with all that its `parts` hold."""

    def __init__(self, *parts: "Wording") -> None:
        super().__init__(item for part in parts for item in part.items())
        self.highlights: dict[type[Event], tuple[str, Highlight[Any]]] = {
            event_type: each for part in parts for event_type, each in part.highlights.items()
        }

    def of(self, event_type: type[EventT]) -> Callable[[Callable[[EventT], Iterable[Line]]], None]:
        return lambda function: self.__setitem__(event_type, function)

    def highlight(self, event_type: type[EventT], topic: str) -> Callable[[Highlight[EventT]], None]:
        """Register how a brief post tells this type of event. Each topic is one line of the post."""
        return lambda function: self.highlights.__setitem__(event_type, (topic, function))


def narrate(wording: Wording, events: Iterable[Event]) -> Iterator[tuple[Event, list[Line]]]:
    """Each event with its lines, but that an outcome joins the line of its roll.

    A ruling waits for the end of its engagement, so that the rolls read as one block.
    """
    previous: tuple[Event, list[Line]] | None = None
    rulings: list[tuple[Event, list[Line]]] = []
    for event, lines in _with_battles_named(wording, events):
        if lines[0].kind == "ruling":
            rulings.append((event, lines))
            continue
        if lines[0].kind == "outcome" and previous and previous[1][-1].kind == "roll":
            previous[1][-1].cells += lines[0].cells
            continue
        yield from [previous] if previous else ()
        if lines[0].depth < _INSIDE_AN_ENGAGEMENT:
            yield from rulings
            rulings = []
        previous = event, lines
    yield from [previous, *rulings] if previous else rulings


def _with_battles_named(wording: Wording, events: Iterable[Event]) -> Iterator[tuple[Event, list[Line]]]:
    """Where a report turns from one battle to another, a heading says so."""
    battle = 0
    for event in events:
        if not (lines := list(wording[type(event)](event))):
            continue
        if isinstance(event, BattleRoll) and event.roll_number:
            roll = next((each for each in lines if each.kind == "roll"), lines[0])
            roll.cells[0].insert(0, dim(f"{event.roll_number}  "))
        if event.secret and not isinstance(event, Receipt) and (event.speaker or not isinstance(event, Printed)):
            lines[0].cells[0].insert(0, dim(f"({listed(['GM', *event.seen_by])} only) "))
        names_it = isinstance(event, BattleOpened | BattleChosen | RoundUndone | Receipt) or (
            isinstance(event, RoundBegan) and event.title
        )
        if event.in_battle and (names_it or lines[0].depth or isinstance(event, RoundBegan | BattleEnded)):
            if battle not in (0, event.in_battle) and not names_it:
                lines.insert(0, line(f"In battle {event.in_battle}", kind="heading"))
            battle = event.in_battle
        yield event, lines
