"""The state of sub units, formations and battles under War and Dragon Combat."""

from typing import TypeAlias

from msgspec import Struct

from bannerman.engine.game import GameOf, Selection
from bannerman.engine.state import Formation, Scene, Unit
from bannerman.events.field import Troops
from bannerman.rulebooks.dragons.figures import Figures


class Dragon(Struct, kw_only=True):
    age: int = 0
    bonded: int = 0
    kills: int = 0
    seasoned: bool = False
    fled: bool = False
    heals_on: tuple[int, int] = (0, 0)
    """When its wound heals: the week, and the real days into it."""


class DragonsFormation(Formation, kw_only=True):
    families: list[str] = []
    mages: int = 0
    scorpions: int = 0
    overturn: str = "first"
    flee: str = "always"
    own_flee: str = ""
    """A dragon's choice, if it does not follow its army's."""
    raised_as: list[Troops] = []
    """The kinds of its soldiers, as Bannerman 0.3.0 saved them. A sub unit that lists none has its part of these."""


class SubUnit(Unit, kw_only=True):
    morale: int = 0
    max_morale_change: int = 0
    """What the game master has added by `set`."""
    retreats: int = 0
    defeated: bool = False
    enlisting_tried: bool = False
    dragon: Dragon | None = None

    # These belong to its last battle.
    starting_morale: int = 0
    heartened_by: int = 0
    """The morale that it was given for deploying with a dragon."""
    dealt_damage: bool = False
    has_flanked: bool = False
    engaged_in: int = 0
    duelled_in: int = 0
    tried_withdrawal_in: int = 0


class Overturns(Struct):
    """The specialists, mages and scorpions that an army has not yet used in this battle."""

    families: list[str]
    mages: bool
    scorpions: int
    shots: dict[int, int] = {}
    """The scorpions already used against each enemy dragon."""

    @property
    def uses(self) -> int:
        """How many rolls its specialists and mages can still overturn."""
        return len(self.families) + self.mages


class Blow(Struct):
    """A roll that has been lost, while its army is asked whether to overturn it."""

    winner: int
    loser: int
    damage: int
    damage_if_reversed: int


class Duel(Struct):
    order: tuple[int, int]
    """The winner of the initiative is first."""
    hit_points: list[int]
    may_still_flee: list[int]
    """The places in `order` of those that have not had their chance to flee before the next roll."""


class DragonsScene(Scene):
    overturns: dict[int, Overturns] = {}
    hostages: dict[int, int] = {}
    """The commanders taken in this battle, and their side."""
    blow: Blow | None = None
    duel: Duel | None = None


DragonsGame: TypeAlias = GameOf[SubUnit, DragonsFormation, DragonsScene, Figures]
DragonsForce: TypeAlias = Selection[SubUnit, DragonsFormation]


def flee_choice(game: DragonsGame, dragon: DragonsFormation) -> str:
    return dragon.own_flee or game.formations[dragon.army].flee


def max_morale(figures: Figures, unit: SubUnit) -> int:
    full = figures.dragon_morale if unit.dragon else figures.morale
    lost = figures.retreat_penalty * bool(unit.retreats) + figures.defeat_penalty * unit.defeated
    return max(0, full + unit.max_morale_change - lost)


def cut_morale(figures: Figures, unit: SubUnit) -> None:
    """Lower a unit's morale to its maximum, if it is above that."""
    if unit.morale:
        unit.morale = min(unit.morale, max_morale(figures, unit))


def mark_defeated(figures: Figures, unit: SubUnit) -> None:
    unit.defeated = True
    cut_morale(figures, unit)


def experience(unit: SubUnit) -> int:
    """Return -1 for a dragon that has been defeated or has fled, 1 for a veteran, and otherwise 0."""
    assert unit.dragon
    return -1 if unit.defeated or unit.dragon.fled else int(unit.dragon.seasoned)
