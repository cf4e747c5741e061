"""Turning events into lines, with the wording that is registered for each type of event."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any, TypeAlias, TypeVar

from msgspec import json, structs

from bannerman.event import Event
from bannerman.events.field import BattleChosen, BattleEnded, BattleOpened, BattleRoll, RoundBegan, RoundUndone
from bannerman.events.players import Receipt
from bannerman.events.table import Printed
from bannerman.render.lines import Line, dim, line
from bannerman.render.ranges import FEWEST_TO_MERGE, each_of
from bannerman.text.english import listed

EventT = TypeVar("EventT", bound=Event)
Namer: TypeAlias = Callable[[str], str]
"""Returns what to call a sub unit. In a large battle that is its formation's troops."""
Highlight: TypeAlias = Callable[[EventT, Namer], str | list[tuple[str, str]]]
"""Tells an event in a few words, or returns "" if this one is not worth telling. It may instead return pairs of a label
and a name, such as a tactic and who used it. Every label is then told, with its names."""

_INSIDE_AN_ENGAGEMENT = 2


class Wording(dict[type[Event], Callable[[Any], Iterable[Line]]]):
    """For each type of event, the function that gives its lines. It starts with all that its `parts` hold."""

    def __init__(self, *parts: "Wording") -> None:
        super().__init__()
        self.highlights: dict[type[Event], tuple[str, Highlight[Any]]] = {}
        self.subjects: dict[type[Event], str] = {}
        for part in parts:
            self.update(part)
            self.highlights |= part.highlights
            self.subjects |= part.subjects

    def of(self, event_type: type[EventT]) -> Callable[[Callable[[EventT], Iterable[Line]]], None]:
        """Register the function that yields the lines of a type of event."""
        return lambda function: self.__setitem__(event_type, function)

    def sentence(self, event_type: type[EventT], word: Callable[[EventT], Line]) -> None:
        """Register the wording of a type of event that is always one line."""
        self[event_type] = lambda event: (word(event),)

    def highlight(self, event_type: type[EventT], topic: str) -> Callable[[Highlight[EventT]], None]:
        """Register how a brief post tells a type of event. Each topic is one line of the post."""
        return lambda function: self.highlights.__setitem__(event_type, (topic, function))

    def merge(self, subject: str, *event_types: type[Event]) -> None:
        """Have a run of these events told once, if they differ only in the name that the field `subject` holds."""
        self.subjects |= dict.fromkeys(event_types, subject)


def narrate(wording: Wording, events: Iterable[Event]) -> Iterator[tuple[Event, list[Line]]]:
    """Yield each event with its lines.

    An outcome joins the line of its roll. A ruling waits for the end of its engagement, so that the rolls read as one
    block.
    """
    previous: tuple[Event, list[Line]] | None = None
    rulings: list[tuple[Event, list[Line]]] = []
    for event, lines in _with_labels(wording, merge_repeats(wording, events)):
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


def lines_of(wording: Wording, events: Iterable[Event]) -> Iterator[Line]:
    """Yield the lines of all these events. They are not kept, as a large battle has millions."""
    return (each for _, lines in narrate(wording, events) for each in lines)


def merge_repeats(wording: Wording, events: Iterable[Event], but: tuple[type[Event], ...] = ()) -> Iterator[Event]:
    """Yield the events, with one about `Each of A.1 to A.9` in place of nine in a row that say the same of each."""
    for event_type, group in groupby(events, type):
        subject = wording.subjects.get(event_type)
        if not subject or issubclass(event_type, but):
            yield from group
            continue
        run, name_of = list(group), attrgetter(subject)
        # If one sub unit is in the run twice, the order matters.
        if len(run) < FEWEST_TO_MERGE or len(set(map(name_of, run))) < len(run):
            yield from run
            continue
        likenesses = [json.encode(_replaced(event, subject, "")) for event in run]
        names: dict[bytes, list[str]] = {}
        for likeness, event in zip(likenesses, run, strict=True):
            names.setdefault(likeness, []).append(name_of(event))
        for likeness, event in zip(likenesses, run, strict=True):
            if len(names[likeness]) < FEWEST_TO_MERGE:
                yield event
            elif names[likeness][0] == name_of(event):
                yield _replaced(event, subject, each_of(names[likeness]))


def _replaced(holder: Any, path: str, name: str) -> Any:
    """Return a copy of an event with another name in a field such as `unit` or `card.name`."""
    field, _, rest = path.partition(".")
    return structs.replace(holder, **{field: _replaced(getattr(holder, field), rest, name) if rest else name})


def _with_labels(wording: Wording, events: Iterable[Event]) -> Iterator[tuple[Event, list[Line]]]:
    """Word each event. Number a roll, mark a secret, and add a heading where the report turns to another battle."""
    battle = 0
    for event in events:
        if not (lines := list(wording[type(event)](event))):
            continue
        if isinstance(event, BattleRoll) and event.roll_number:
            roll = next((each for each in lines if each.kind == "roll"), lines[0])
            roll.cells[0].insert(0, dim(f"{event.roll_number}  "))
        if event.secret and not isinstance(event, Receipt) and (event.speaker or not isinstance(event, Printed)):
            lines[0].cells[0].insert(0, dim(f"({listed(['GM', *event.seen_by])} only) "))
        if event.in_battle not in (0, battle):
            names_it = isinstance(event, BattleOpened | BattleChosen | RoundUndone | Receipt) or (
                isinstance(event, RoundBegan) and event.title
            )
            if names_it or lines[0].depth or isinstance(event, RoundBegan | BattleEnded):
                if battle and not names_it:
                    lines.insert(0, line(f"In battle {event.in_battle}", kind="heading"))
                battle = event.in_battle
        yield event, lines
