"""The saved state of a custom rulebook."""

from typing import TypeAlias

from bannerman.engine.game import GameOf, Selection
from bannerman.engine.state import Formation, Scene
from bannerman.engine.tactics import UnitWithTactic
from bannerman.rulebooks.custom.figures import Figures


class CustomUnit(UnitWithTactic, kw_only=True):
    morale: int = 0
    max_morale_change: int = 0
    """What `set` has added to the rulebook's figure."""


class CustomScene(Scene):
    """The state of the engagement that is being fought. It is empty between engagements."""

    is_engaged: bool = False
    spent: list[int] = []
    """The sub units that have run out of men or morale, and have not yet left."""
    last_bonuses: dict[int, int] = {}
    """For each party, the id of the last bonus that this engagement uses up. One that the rule gives after it has
    read them is for the next."""


CustomGame: TypeAlias = GameOf[CustomUnit, Formation, CustomScene, Figures]
CustomForce: TypeAlias = Selection[CustomUnit, Formation]


def cut_morale(figures: Figures, unit: CustomUnit) -> None:
    unit.morale = min(unit.morale, max_morale(figures, unit))


def max_morale(figures: Figures, unit: CustomUnit) -> int:
    return max(0, figures.morale + unit.max_morale_change)
