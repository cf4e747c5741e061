"""What the game master adds to the rules: bonuses, arrivals, prisoners, tables and recurring events."""

from bannerman.dice.record import Working
from bannerman.event import Event
from bannerman.events.field import BattleRoll, Card, Combat

FIGHTING_PERIODS = ("engagement", "rout")


class BonusGiven(Event):
    name: str
    value: str
    reason: str
    lasts: str
    engagements: int = 0
    """How many it lasts for, if it is counted in them."""

    privacy = "army"
    about = "name"


class BonusEnded(Event):
    name: str
    reasons: list[str]

    privacy = "army"
    about = "name"


class Arrived(Event):
    name: str
    friend: str
    cards: list[Card]


class TruceCalled(Event):
    reason: str


class Released(Event):
    names: list[str]
    by: str


class Executed(Event):
    name: str
    by: str


class Renamed(Event):
    name: str
    new_name: str


class Disbanded(Event):
    name: str
    leaderless: list[str] = []
    """What a commander led."""


class TableRolled(Event):
    table: str
    roll: Working
    row: str

    privacy = "speaker"


class RuleRolled(BattleRoll):
    """A roll that a custom rulebook makes in a battle."""

    roll: Working
    label: str = ""
    row: str = ""
    """What it gave, if it was a roll on a table."""

    privacy = "speaker"


class Suffered(Combat):
    """The men or the morale that a custom rulebook takes from a sub unit. A gain is negative."""

    unit: str
    measure: str
    amount: int
    left: int
    max_morale: int | None = None
    is_scored: bool = False
    """Whether it is what the score measures."""
    reason: str = ""

    privacy = "army"
    about = "unit"

    def loss(self) -> tuple[str, int] | None:
        return (self.unit, self.amount) if self.is_scored else None


class Affected(Combat):
    """A custom rulebook has set something other than men or morale."""

    name: str
    attribute: str
    before: str
    after: str
    reason: str = ""

    privacy = "army"
    about = "name"


class Returned(Event):
    """The value of a macro that was called as a statement."""

    macro: str
    value: str

    privacy = "speaker"


class Announced(Event):
    """News from the game master. Who sees it depends only on `to`, even if its text was made from a secret."""

    text: str
    to: str = ""
    """The player who is told, or `the game master`."""


class RecurringRan(Event):
    period: str
    name: str

    privacy = "game master"


class RecurringFailed(Event):
    name: str
    because: str
    place: str

    privacy = "game master"
