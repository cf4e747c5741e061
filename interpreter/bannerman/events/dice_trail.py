"""Following the stream of dice through a list of events."""

from bannerman.dice.source import Throw
from bannerman.event import Event, found_in
from bannerman.events.table import DiceUnseen


def stream_positions(event: Event) -> list[int]:
    """Return where in the stream the event's dice came from, in order, without any that are thrown again."""
    if isinstance(event, DiceUnseen):
        return list(range(event.first, event.first + event.count))
    return sorted(die.position for die in found_in(event, Throw) if die.position and not die.key)
