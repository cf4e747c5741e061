"""The wording of each event. A rulebook's own events are worded in the module of its name."""

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import Any, TypeVar, get_type_hints

from bannerman.event import Event
from bannerman.events.table import Printed
from bannerman.render.lines import Line, dim

Narrator = TypeVar("Narrator", bound=Callable[[Any], Iterable[Line]])
_NARRATORS: dict[type, Callable[[Any], Iterable[Line]]] = {}
_COMMON = ("field", "table", "odds")
_INSIDE_AN_ENGAGEMENT = 2


def narrates(narrator: Narrator) -> Narrator:
    """Register a function for the type of its `event` parameter."""
    _NARRATORS[get_type_hints(narrator)["event"]] = narrator
    return narrator


def narrator_for(event_type: type[Event]) -> Callable[[Any], Iterable[Line]]:
    if event_type not in _NARRATORS:
        match event_type.__module__.split("."):
            case [_, "rulebooks", rulebook, "events"]:
                modules: tuple[str, ...] = (f"bannerman.rulebooks.{rulebook}.wording",)
            case _:
                modules = tuple(f"{__name__}.{name}" for name in _COMMON)
        for module in modules:
            import_module(module)
    return _NARRATORS[event_type]


def narrate(events: Iterable[Event]) -> Iterator[tuple[Event, list[Line]]]:
    """Each event with its lines, but that an outcome joins the line of its roll.

    A ruling waits for the end of its engagement, so that the rolls read as one block.
    """
    previous: tuple[Event, list[Line]] | None = None
    rulings: list[tuple[Event, list[Line]]] = []
    for event in events:
        lines = list(narrator_for(type(event))(event))
        if event.secret and not isinstance(event, Printed):
            lines[0].cells[0].insert(0, dim("(GM only) "))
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
