"""What happens under War and Dragon Combat."""

from collections.abc import Iterable

from msgspec import Struct

from bannerman.dice.source import Throw
from bannerman.event import Event
from bannerman.events.field import BattleRoll, Combat, ContestEnded, Strike, Total


class Bonus(Struct, frozen=True, omit_defaults=True):
    amount: int
    reason: str
    dice: tuple[Throw, ...] = ()
    """What was thrown for it, if it is no fixed number."""
    formula: str = ""

    def adds_up(self) -> bool:
        from bannerman.dice.recheck import bonus_follows

        return bonus_follows(self.formula, self.dice, self.amount)


class Check(Total):
    """One party's roll. With several dice, it is their mean that counts."""

    name: str
    dice: list[Throw]
    bonuses: tuple[Bonus, ...]
    total: int

    def adds_up(self) -> bool:
        rolled = (each for each in self.bonuses if each.dice or each.formula)
        mean = sum(die.face for die in self.dice) // (len(self.dice) or 1)
        return self.total == mean + sum(each.amount for each in self.bonuses) and all(map(Bonus.adds_up, rolled))


class DragonJoined(Event):
    name: str
    army: str
    rider: str
    age: int
    bonded: int
    kills: int
    veteran: bool

    privacy = "army"
    about = "name"


class ChoicesSet(Event):
    army: str
    """The army, or a dragon, for which `overturn` is empty."""
    overturn: str
    flee: str
    left_to_others: list[str] = []
    """The dragons whose own players decide whether they flee."""

    privacy = "side"
    about = "army"


class Engaged(Combat):
    first: str
    second: str
    role: str
    rolls: int
    matched: int
    """How many of the rolls can hurt the larger party."""
    by_captain: bool = False

    def strike(self) -> Strike:
        return Strike(self.first, self.second, self.role)


class OpposedRoll(BattleRoll):
    first: Check
    second: Check | None
    """Null where the first party's natural made it needless."""
    winner: str
    natural: bool = False
    harmless: bool = False
    against: str = ""
    """The second party, where it did not roll."""


class Overturned(Combat):
    unit: str
    """The sub unit that had lost the roll."""
    army: str
    by: str
    family: str = ""
    cancelled: bool = False


class RollStood(Combat):
    army: str


class MoraleLost(Combat):
    unit: str
    amount: int
    morale: int
    max_morale: int
    extra_morale: int = 0
    """What it was given for this battle only, on top of its maximum."""

    def loss(self) -> tuple[str, int]:
        return self.unit, self.amount


class RoutRoll(BattleRoll):
    check: Check
    needs_over: int
    escaped: bool


class CommanderTaken(Event):
    name: str
    by: str


class Freed(Event):
    name: str


class RetreatSpent(Event):
    units: list[str]


class WithdrawalRoll(BattleRoll):
    own: Check
    enemy: Check
    succeeded: bool


class EnlistRoll(Event):
    unit: str
    men: int
    captor: Check
    prisoners: Check
    won_over: bool


class Enlisted(Event):
    army: str
    men: int
    sub_units: list[str]
    still_prisoners: int

    privacy = "army"

    def subjects(self) -> Iterable[str]:
        return self.sub_units or (self.army,)


class Scored(Combat):
    sides: list[str]
    morale: list[list[int]]
    """The morale of all that each side deployed, with 0 for what has left."""
    winner: int | None
    because: str
    fought_on: bool = False


class DuelBegan(Combat):
    challenger: str
    defender: str
    hit_points: int

    def strike(self) -> Strike:
        return Strike(self.challenger, self.defender, "duel")


class Initiative(BattleRoll):
    first: Check
    second: Check
    winner: str


class Exchange(BattleRoll):
    first: Check
    second: Check
    loser: str
    hit_points: int
    max_hit_points: int


class FleeRoll(BattleRoll):
    check: Check
    needs: int
    fled: bool


class FatalityRoll(BattleRoll):
    name: str
    die: Throw
    fate: str
    lives_on: int
    rider: bool = False


class DuelEnded(ContestEnded):
    winner: str
    loser: str
    fate: str
    kills: int

    def caption(self) -> str:
        return f"Duel: {self.winner} beat {self.loser} ({self.fate})"
