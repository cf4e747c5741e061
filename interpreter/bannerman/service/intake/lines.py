"""The record of what became of each line of a message."""

from typing import Literal

from msgspec import Struct

from bannerman.catalog import catalog
from bannerman.chat.reading import Reading
from bannerman.engine.state import Speaker
from bannerman.engine.verbs import Trait
from bannerman.event import Event
from bannerman.events.players import OrderHeld
from bannerman.events.table import StandingOrderGiven
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError

_MOST_CHARACTERS_QUOTED = 200


class TakenLine(Struct):
    """A line after it has been taken: given, kept as a draft, refused, or passed over as talk."""

    reading: Reading
    spelled: list[str] = []
    """Its statements with every name spelled out; or, if it was not taken, the legal things that it may mean."""
    is_draft: bool = False
    error: ScriptError | None = None
    """Why it was not taken."""

    @property
    def kind(self) -> Literal["order", "question", "talk"]:
        return "question" if self.error else "order" if self.spelled else "talk"

    @property
    def own_words(self) -> str:
        """The line as it was written. Of several lines that were read as one, it is the line with the error."""
        text = self.reading.chunk.text
        if self.error and "\n" in text:
            text = self.error.span.source.text[self.error.span.line_start :].partition("\n")[0].strip()
        return text if len(text) <= _MOST_CHARACTERS_QUOTED else f"{text[: _MOST_CHARACTERS_QUOTED - 1]}…"

    @property
    def why_not(self) -> str:
        """The line in quotes, with the reason that it was not taken."""
        assert self.error
        stands = " (what was played before it stands)" if self.error.stands else ""
        return f'"{self.own_words}": {with_hint(self.error)}{stands}'


class TakenMessage(Struct):
    name: str
    """The name that it stands under."""
    speaker: Speaker | None
    """It is None if the sender only quotes this message."""
    lines: list[TakenLine] = []

    @property
    def errors(self) -> list[ScriptError]:
        return [line.error for line in self.lines if line.error]


def with_hint(error: ScriptError) -> str:
    return error.message + (f" ({error.hint})" if error.hint else "")


def spelled_out(statements: st.Block, events: list[Event]) -> list[str]:
    """Return the statements as a receipt lists them, if each gave one order that it lists; or else as written."""
    given = [
        each.statement if isinstance(each, OrderHeld) else f"when {each.condition}: {each.order}"
        for each in events
        if isinstance(each, OrderHeld | StandingOrderGiven)
    ]
    verbs = catalog().verbs
    givers = [each for each in statements if verbs[each.verb].stage or Trait.ORDER in verbs[each.verb].traits]
    listed = dict(zip(map(id, givers), given, strict=True)) if len(givers) == len(given) else {}
    return [listed.get(id(each), each.span.text) for each in statements]
