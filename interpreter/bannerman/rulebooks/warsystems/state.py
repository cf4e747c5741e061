"""The state of a group under War Systems."""

from typing import TypeAlias

from msgspec import structs

from bannerman.engine.game import GameOf, Selection
from bannerman.engine.state import Formation, Scene
from bannerman.engine.tactics import UnitWithTactic
from bannerman.rulebooks.warsystems.figures import FATIGUES, Figures


class Group(UnitWithTactic, kw_only=True):
    fatigue: str = "none"
    fatigue_spent: bool = False
    """Whether its fatigue has already cost it a die, where that happens only once."""
    healing_carried: tuple[int, int] = (0, 1)
    """The fraction of a man that its clerics still owe it."""
    hidden: bool = False
    has_clashed: bool = False
    """Whether it has clashed in its last battle."""
    ground: int = 0
    deployed_with: int = 0
    """The men that it brought to its last battle."""

    def tire(self, fatigue: str) -> None:
        """Give it a fatigue, unless it has a worse one. Either way its next roll loses a die."""
        self.fatigue_spent = False
        if FATIGUES.index(fatigue) > FATIGUES.index(self.fatigue):
            self.fatigue = fatigue

    def as_seen(self) -> "Group":
        """Return the group as its enemies know it: a copy, or itself if it has no secret."""
        has_secret = self.hidden or self.tactic != self.shown_tactic
        return structs.replace(self, tactic=self.shown_tactic, hidden=False) if has_secret else self


WarGame: TypeAlias = GameOf[Group, Formation, Scene, Figures]
"""A clash never pauses, so it needs no scene of its own."""
Groups: TypeAlias = Selection[Group, Formation]
