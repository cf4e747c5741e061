"""What happens on the field under any rulebook."""

from msgspec import Struct

from bannerman.engine.state import Question
from bannerman.engine.troops import Troops
from bannerman.event import Event


class Card(Struct, omit_defaults=True):
    """A sub unit or a dragon as it stood at one moment."""

    name: str
    status: str
    men: int
    in_line: bool = True
    morale: int | None = None
    max_morale: int | None = None
    opponent: str = ""
    notes: list[str] = []


class Array(Struct):
    """One side of a battle."""

    armies: list[str]
    cards: list[Card]
    score: float


class Raised(Event):
    name: str
    army: str
    troops: list[Troops]
    sub_units: list[int]
    """The men in each."""
    leader: str = ""
    families: list[str] = []
    taken_from: str = ""
    misses_battle: bool = False


class CommanderAssumed(Event):
    name: str


class ChangedArmy(Event):
    name: str
    army: str


class Merged(Event):
    name: str
    into: str
    cards: list[Card]


class BattleOpened(Event):
    number: int
    rulebook: str
    measure: str
    """What the score of each side measures."""
    sides: list[Array]
    terrain: str = ""
    place: str = ""
    absent: dict[str, str] = {}
    house_rules: dict[str, str] = {}


class RoundBegan(Event):
    number: int


class Paired(Event):
    first: str
    second: str


class OrderGiven(Event):
    unit: str
    order: str
    target: str = ""


class OrderLapsed(Event):
    unit: str
    order: str
    because: str


class Waited(Event):
    unit: str
    because: str


class Left(Event):
    unit: str
    status: str
    because: str = ""
    max_morale: int | None = None


class RoundEnded(Event):
    number: int
    sides: list[Array]
    """What is still on the field."""


class BattleEnded(Event):
    number: int
    round: int
    winner: int | None
    """The index of the winning side; null for a draw."""
    because: str
    sides: list[Array]
    commanders: dict[str, str] = {}


class Asked(Event):
    question: Question


class RulingApplied(Event):
    name: str
    text: str


class TimePassed(Event):
    weeks: int
    real_days: int
    week: int
    """The weeks since the campaign began."""
    days_carried: int


class Recovered(Event):
    card: Card
