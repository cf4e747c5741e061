"""What happens under War Systems."""

from msgspec import Struct

from bannerman.dice.source import Throw
from bannerman.event import Event
from bannerman.events.field import BattleRoll, Combat, Strike, Total, Troops


class Cause(Struct, frozen=True, omit_defaults=True):
    """Why a die is thrown: `size`, `recruits`, `level`, `share`, `race`, `tactic`, `fatigue` or `bonus`."""

    sort: str
    subject: str = ""
    amount: float = 0
    where: str = ""
    capped_from: int = 0


class Source(Struct, omit_defaults=True):
    """The dice that were thrown for one cause."""

    cause: Cause
    dice: list[Throw]
    sign: int = 1
    amount: int = 0
    """The value of a bonus that is a fixed number, and has no dice."""


class Party(Total):
    name: str
    men: int
    sources: list[Source]
    total: int
    tactic: str
    troops: tuple[Troops, ...] = ()

    def adds_up(self) -> bool:
        return self.total == sum(each.amount + each.sign * sum(die.face for die in each.dice) for each in self.sources)


class Clashed(BattleRoll):
    first: Party
    second: Party
    role: str
    by_captain: bool
    terrain: str
    winner: str
    difference: int
    scaled: int
    """The difference that picks the row."""
    row: tuple[int, int] | None

    def strike(self) -> Strike:
        return Strike(self.first.name, self.second.name, self.role)


class ContingentLoss(Struct):
    before: Troops
    lost: int
    """Its losses after healing."""


class Casualties(Combat):
    unit: str
    won: bool
    percent: int
    men_before: int
    lost: int
    healing: str
    returned: int
    contingents: list[ContingentLoss]
    fatigue: str
    """The fatigue that the row gave. The group may already have a worse one."""
    ground: str

    def loss(self) -> tuple[str, int]:
        return self.unit, self.lost - self.returned


class Hid(Event):
    unit: str

    privacy = "side"
    about = "unit"


class Rested(Event):
    units: list[str]

    privacy = "army"
    about = "units"
