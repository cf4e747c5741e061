"""What happens on the field under any rulebook."""

from typing import Final, Literal, TypeAlias, get_args

from msgspec import Struct

from bannerman.event import Answer, Event

# fmt: off
Status: TypeAlias = Literal[
    "fighting", "ready", "withdrawn", "retreated", "escaped", "captured", "surrendered",
    "routed", "destroyed", "fled", "wounded", "badly wounded", "dead",
]
"""From the most active to the least. Each rulebook uses some of them."""
# fmt: on
STATUSES: tuple[Status, ...] = get_args(Status)
FIGHTING: Final = "fighting"
READY: Final = "ready"
SOLDIERS = "soldiers"


class Troops(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    """A count of troops. What was not said is empty, or 0, until a rulebook fills it in."""

    count: int
    kind: str = ""
    race: str = ""
    level: int = 0
    name: str = ""
    """What they are called, if they only fight as their kind: lancers."""


class Question(Struct, frozen=True):
    """What a paused battle or duel is waiting to be told."""

    army: str
    unit: str
    kind: str
    answers: list[str]
    """The first is what an army that is not asked would choose."""
    families: list[str] = []
    """Names that may follow an answer."""
    matter: str = ""
    """What the army may do, in words."""

    def addressee(self, player: str) -> str:
        """Name who must answer: the player with their army, or the army alone if the game master plays it."""
        return f"{player} ({self.army})" if player else self.army


class Card(Struct, omit_defaults=True):
    """A sub unit as it stood at one moment."""

    name: str
    status: Status
    men: int
    in_line: bool = True
    morale: int | None = None
    max_morale: int | None = None
    opponent: str = ""
    notes: list[str] = []
    kind: str = ""
    """What it is, if it is not in the line."""
    extra_morale: int = 0
    """What it was given for this battle only, which can take it past its maximum."""


class Array(Struct):
    """One side of a battle."""

    armies: list[str]
    cards: list[Card]
    score: float
    gone: dict[str, Status] = {}
    """At the end of a round: what has left the field, and how."""


class Strike(Struct, frozen=True):
    attacker: str
    target: str
    role: str
    """`pair`, `flank`, `reinforce`, `duel`, or a rulebook's own."""


class Total(Struct):
    """One party's dice and modifiers in a roll, with what they come to."""

    def adds_up(self) -> bool:
        raise NotImplementedError


class Combat(Event):
    """A detail of the fighting. A brief report and the picture of the field keep only what these methods give."""

    def strike(self) -> Strike | None:
        return None

    def loss(self) -> tuple[str, int] | None:
        """Return a sub unit and the morale that it lost, or the men if its card has no morale."""
        return None


class ContestEnded(Event):
    """The end of a fight between two, such as a duel."""

    def caption(self) -> str:
        """Say how it ended, for the foot of the picture of the field."""
        raise NotImplementedError


class BattleRoll(Combat, kw_only=True):
    roll_number: str = ""
    """`2.7` is the seventh roll of round 2. One outside a battle has none."""


def is_chat(event: Event) -> bool:
    """Return whether somebody said or rolled it, so that it is no part of the round in which it happened."""
    return event.privacy == "speaker" and not isinstance(event, Combat)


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

    privacy = "army"
    about = "name"


class CommanderDeclared(Event):
    name: str
    intelligence: int
    strength: int
    deception: int
    family: str = ""
    military: bool = False

    privacy = "army"


class CommanderAssumed(Event):
    name: str

    privacy = "army"


class ChangedArmy(Event):
    name: str
    army: str

    privacy = "army"
    about = "name"


class Merged(Event):
    name: str
    into: str
    cards: list[Card]

    privacy = "army"
    about = "into"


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
    rules_removed: list[str] = []
    is_custom: bool = False
    """Whether it is played by `rules custom`, whose title is its author's choice."""


class StayedBehind(Event):
    """The troops that an army could not deploy, and why. With no players, `BattleOpened` has them instead."""

    army: str
    absent: dict[str, str]

    privacy = "army"
    about = "absent"


class BattleChosen(Answer):
    title: str
    state: str


class RoundBegan(Event):
    number: int
    title: str = ""
    """The battle's title, where others are open too."""


class RoundUndone(Event):
    number: int
    title: str
    positions: list[int]
    """Where its dice came from in the stream. They are thrown again when it is fought again."""
    entered: int = 0
    """How many entered faces are among its dice."""


class Paired(Event):
    first: str
    second: str


class OrderGiven(Event):
    unit: str
    order: str
    target: str = ""


class TacticChosen(Event):
    unit: str
    tactic: str

    privacy = "side"
    about = "unit"


class OrderLapsed(Event):
    unit: str
    order: str
    because: str


class Waited(Event):
    unit: str
    because: str


class Left(Event):
    unit: str
    status: Status
    because: str = ""
    max_morale: int | None = None


class RoundEnded(Event):
    number: int
    sides: list[Array]
    """What is still on the field."""
    terrain: str = ""
    place: str = ""


class BattleEnded(Event):
    number: int
    round: int
    winner: int | None
    """The index of the winning side; null for a draw."""
    because: str
    sides: list[Array]
    commanders: dict[str, str] = {}
    terrain: str = ""
    place: str = ""


STANDINGS = (BattleOpened, RoundEnded, BattleEnded)
"""The events that show the whole field."""


class Asked(Event):
    question: Question
    player: str = ""
    """Who must answer, unless it is the game master."""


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

    privacy = "army"
    about = "card.name"
