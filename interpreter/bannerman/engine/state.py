"""The state of a campaign, as plain data. Things refer to one another by id, and 0 means none.

Campaign files store these, so a field that is added needs a default, and none may be renamed.
"""

from typing import Generic, TypeVar

from msgspec import Struct

READY, FIGHTING = "ready", "fighting"
STATUSES = (
    *(FIGHTING, READY, "withdrawn", "retreated", "escaped", "captured", "surrendered"),
    *("routed", "destroyed", "fled", "wounded", "badly wounded", "dead"),
)


class Commander(Struct, kw_only=True):
    id: int
    name: str
    intelligence: int = 0
    strength: int = 0
    deception: int = 0
    family: str = ""
    military: bool = False
    status: str = "free"
    held_by: str = ""

    @property
    def standing(self) -> str:
        return f"hostage of {self.held_by}" if self.held_by else self.status


class Formation(Struct, kw_only=True):
    """An army, a named unit or a dragon: what a name stands for."""

    id: int
    name: str
    kind: str
    army: int
    numbered: dict[int, int] = {}
    """Its own sub units, by the number after the dot."""
    members: list[int] = []
    """Its sub units in the order declared; an army's include those of its units and dragons."""
    attached: list[int] = []
    leader: int = 0
    families: list[str] = []
    mages: int = 0
    scorpions: int = 0
    overturn: str = "first"
    flee: str = "always"


class Unit(Struct, kw_only=True):
    """What the field knows of a sub unit or a dragon. Each rulebook adds its own."""

    id: int = 0
    name: str = ""
    army: int = 0
    formation: int = 0
    men: int = 0
    in_line: bool = True
    status: str = READY
    battle: int = 0
    """The number of the last battle that it was deployed in."""
    side: int = 0
    opponent: int = 0
    commander: int = 0
    """Its leader or rider in that battle, if they were free when it deployed."""
    held_by: str = ""


class Order(Struct, frozen=True):
    kind: str
    unit: int = 0
    formation: int = 0
    """A whole formation as the target, from which a sub unit is picked each round."""


class StandingOrder(Struct):
    """The runtime's to read; the rules only ask it to check them."""

    script: str
    origin: str
    line: int
    values: dict[str, tuple[str, str]]
    secret: bool


class Side(Struct):
    armies: list[int]
    deployed: list[int] = []
    line: dict[int, None] = {}
    """The ground sub units still on the field, as an ordered set."""
    roving: dict[int, None] = {}
    """What is on the field but not in the line: the dragons."""


class Battle(Struct, kw_only=True):
    number: int
    sides: tuple[Side, Side]
    terrain: str = ""
    round: int = 1
    orders: dict[int, Order] = {}
    standing: list[StandingOrder] = []
    captain: bool = False
    """Whether `fight` is running it to the end."""
    over: bool = False
    winner: int | None = None


class Step(Struct, frozen=True):
    """Something still to be played. Steps are data, so a round can be saved half fought."""

    action: str
    actor: int = 0
    target: int = 0
    role: str = ""
    count: int = 1


class Question(Struct, frozen=True):
    army: str
    unit: str
    kind: str
    answers: list[str]
    """The first is what an army that is not asked would choose."""
    families: list[str] = []
    """Whose specialists could be used."""


class BattleSummary(Struct):
    sides: tuple[list[str], list[str]]
    place: str
    week: int
    rounds: int = 0
    result: str = "open"


UnitT = TypeVar("UnitT", bound=Unit)
SceneT = TypeVar("SceneT")


class Present(Struct, Generic[SceneT], kw_only=True):
    """The small part of a campaign that nearly every statement reads."""

    scene: SceneT
    """What the rulebook remembers about the fighting under way."""
    last_id: int = 0
    weeks: int = 0
    days: int = 0
    battle: Battle | None = None
    agenda: list[Step] = []
    """The next step is the last."""
    question: Question | None = None
    victor: int = 0
    """Who won the last duel or clash."""
    cited: list[str] = []


class World(Struct, Generic[UnitT, SceneT], kw_only=True):
    """The rules only index these tables, so the runtime is free to load each row when it is first used."""

    now: Present[SceneT]
    units: dict[int, UnitT] = {}
    formations: dict[int, Formation] = {}
    commanders: dict[int, Commander] = {}
    recovering: dict[int, bool] = {}
    """The units that time may heal, so that `advance` need not visit all the others."""
    battles: dict[int, BattleSummary] = {}
