"""The events of chat, dice, house rules and the game master's other statements."""

from msgspec import Struct

from bannerman.dice.record import Working
from bannerman.event import Answer, Event
from bannerman.events.field import Card, Question
from bannerman.events.record import RECORD_VERSION


class Printed(Event):
    text: str

    privacy = "speaker"


class Defined(Event):
    """A guest has made or changed a variable or a macro, which the game master's scripts can see."""

    name: str

    privacy = "speaker"


class Rolled(Event):
    roll: Working
    label: str = ""

    privacy = "speaker"


class RollsCounted(Event):
    rolls: int
    target: int | float
    successes: int

    privacy = "speaker"


class QueryAnswered(Event):
    prompt: str
    answer: str
    by_default: bool

    privacy = "speaker"


class Inline(Struct, omit_defaults=True):
    roll: Working
    label: str = ""


class Spoke(Event):
    manner: str
    parts: list[str | Inline]
    to: list[str] = []

    privacy = "speaker"


class TemplateShown(Event):
    fields: list[tuple[list[str | Inline], list[str | Inline]]]
    to: list[str] = []

    privacy = "speaker"


class FacesEntered(Event):
    added: int
    waiting: int


class FacesLeft(Event):
    faces: list[int]

    privacy = "game master"


class SeedDrawn(Event):
    seed: str

    privacy = "game master"


class Seeded(Event):
    """The dice were given a seed. The seed itself is never stored in an event."""


class Overridden(Event):
    name: str
    attribute: str
    before: str
    after: str
    reason: str = ""
    is_bookkeeping: bool = False
    """Whether a macro or an event changed a tracked value, which overrules nothing."""

    privacy = "army"
    about = "name"


class RuleChanged(Event):
    changes: dict[str, str]
    before: dict[str, str]
    in_force: dict[str, str | None] | None = None
    """All that now differs from the book, with null for a cell that is taken out."""


class StandingOrderGiven(Event):
    condition: str
    order: str


class StandingOrderFired(Event):
    condition: str

    privacy = "standing order"


class StandingOrderLapsed(Event):
    order: str
    because: str

    privacy = "standing order"


class Undone(Event):
    statement: str
    """Empty where the statement is secret."""
    position: int
    """The dice used from the stream, now that it is taken back."""
    redo: bool = False


class Sealed(Event):
    hash: str
    covers_results: bool = False
    """It is false only for a seal of 0.1.0, whose record does not hold losses and outcomes."""
    record_version: int = 0
    """The `RECORD_VERSION` of the program that made it. It is 0 for 0.3.0 and earlier."""

    @property
    def is_replayed(self) -> bool:
        """Whether this program can fight its battles again."""
        return self.record_version == RECORD_VERSION


class Stirred(Event):
    words: str
    dice: int | None = None
    """How many were thrown since the seal, or the stir before."""


class Revealed(Event):
    key: str
    dice: int | None = None
    """How many were thrown since the seal, or the last stir."""


class DiceUnseen(Event):
    """Sealed dice went into something that players do not see."""

    first: int
    count: int


class DiceElsewhere(Event):
    """Sealed dice went into something outside the battle whose log this is."""

    first: int
    count: int


class LineNotRun(Event):
    line: int
    text: str
    because: str

    privacy = "game master"


class StillOpen(Event):
    sides: list[list[str]]
    round: int
    question: Question | None = None
    silent: list[str] = []
    others: int = 0
    """How many other battles are open."""
    contest: str = ""
    """What it is, if it is no battle."""
    minutes: int = 0
    """How long the bot will wait."""
    player: str = ""
    """Who must answer the question, unless it is the game master."""
    was_undone: bool = False
    """Whether its round was undone, so that its players cannot give orders."""


class ArmyStatus(Struct):
    name: str
    notes: list[str]
    cards: list[Card]


class StatusShown(Answer, tag="status"):
    rulebook: str
    week: int
    battle: str
    armies: list[ArmyStatus]
    commanders: dict[str, str]
    remarks: list[str]
