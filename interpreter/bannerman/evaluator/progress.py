"""The state of an interpreter in the middle of its statement."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from msgspec import Struct

from bannerman.engine.state import HeldOrder
from bannerman.engine.verbs import Verb
from bannerman.language.source import Span
from bannerman.values.value import Value


class Calls(Struct):
    """The blocks, macros and imports that are being run."""

    depth: int = 0
    """How many blocks are open."""
    macros: int = 0
    imports: list[str] = []
    returned: Value | None = None
    """What the last macro that was called gave back."""


class Trigger(Struct, frozen=True):
    """The standing order or recurring event that set the running code going. It is empty for any other code."""

    battle: int = 0
    """The battle whose round is being fought."""
    guard: Callable[[Verb], AbstractContextManager[None]] | None = None
    """Wraps each statement."""
    departures: list[HeldOrder] | None = None
    """Where standing orders put those who are to leave together."""
    is_recurring: bool = False
    is_the_rulebook: bool = False
    """Whether the code is a custom rulebook's, whose rolls and changes are reported as the rules' own."""


class GivenOrder(Struct):
    """An order that a player has given, now or as a standing order."""

    verb: Verb
    units: list[int]
    is_standing: bool = False
    setting: str = ""
    """What it sets, if that is not an order for its sub units."""

    @property
    def chooses(self) -> str:
        """Return what a later order must choose to replace this one. Nothing replaces a standing order."""
        return "" if self.is_standing else "held order" if self.verb.stage else self.setting or self.verb.key


class Trace(Struct):
    """The facts about a statement that the history needs, beside what it changed."""

    replay: dict[Span, str] = {}
    """What `save` should write in place of each statement whose own text would not do the same again."""
    orders: list[GivenOrder] = []
    answers_used: dict[str, str] = {}
    acted_in: int = 0
    """The battle that the last order was for."""
    took_as_current: int = 0
    roll_purpose: tuple[str, str] = ("", "")
    """While the table is asked for dice: whose the rolls of the running statement are, and what they decide."""
    statements_run: int = 0
    other_statements_run: int = 0
    """How many of those were neither an `if` nor an order that only directs troops on the field."""
    stop_at: int = 0
    """The number of the statement before which it is to stop, if any."""

    def text_to_replay(self, whole: Span) -> str:
        """Return a span's text, with the replacement for each statement in it that would not do the same again."""
        text = whole.text
        inside = (span for span in self.replay if span.source is whole.source and whole.start <= span.start < whole.end)
        for span in sorted(inside, key=lambda span: span.start, reverse=True):
            text = text[: span.start - whole.start] + self.replay[span] + text[span.end - whole.start :]
        return text
