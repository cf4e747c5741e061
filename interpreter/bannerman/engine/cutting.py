"""Cutting troops into sub units of one size, and cutting them again after a split or a merge."""

from collections.abc import Callable, Iterable
from typing import Generic

from msgspec import Struct, structs

from bannerman.engine import roster
from bannerman.engine.game import GameOf, Selection
from bannerman.engine.rulebook import F, N, S, U
from bannerman.engine.tactics import UnitWithTactic
from bannerman.engine.troops import cut, draw, total
from bannerman.engine.verbs import Plan
from bannerman.events.field import Troops


def sizes(size: int, men: int) -> list[int]:
    """Return the men in each sub unit. The remainder joins the last, and with a size of 0 they stay whole."""
    full = max(0, men // size - 1) if size else 0
    return [size] * full + [men - size * full] if men else []


class Cutter(Struct, Generic[U, F, S, N], frozen=True):
    """Raises, splits and merges troops for a rulebook whose sub units have one size."""

    game: GameOf[U, F, S, N]
    size: int
    worst_of: Callable[[list[U]], U]
    """Makes a sub unit with no troops, in the worst state that any of these is in."""
    set_troops: Callable[[F, U, list[Troops]], None]

    def enrol(self, formation: F, troops: list[Troops], like: U) -> list[U]:
        """Add new troops to a formation, as copies of `like`."""
        roster.require_room(self.game, formation, total(troops), total(troops) // self.size if self.size else 1)
        units = self._sub_units(formation, troops, like)
        roster.enrol(self.game, formation, units)
        return units

    def split(self, formation: F, donor: Selection[U, F], units: list[U], wanted: list[Troops]) -> list[Troops]:
        """Move men off the end of a line to a new formation. They keep the worst state of the sub units they left."""
        remains = {unit.id: self._troops_in([unit]) for unit in units}
        taken = draw(donor.name, list(remains.values()), wanted)
        drawn_on = [unit for unit in units if total(remains[unit.id]) < unit.men]
        self._replace(formation, [], self._sub_units(formation, taken, self.worst_of(drawn_on)))
        self._close_ranks(donor.formation, units, remains)
        return taken

    def plan_merge(self, source: Selection[U, F], target: Selection[U, F]) -> Plan:
        game = self.game
        roster.require_between_battles(game, roster.own_troops(source, "merge"), "merge")
        joining, staying = roster.troops_to_merge(source, target)
        roster.require_between_battles(game, staying, "merge")

        def merge() -> None:
            everyone = staying + joining
            merged = self._sub_units(target.formation, self._troops_in(everyone), self.worst_of(everyone))
            roster.delete_units(game, joining)
            roster.require_room(game, target.formation, sum(unit.men for unit in joining), len(merged) - len(staying))
            self._replace(target.formation, staying, merged)

        return Plan(merge, joining + staying)

    def _troops_in(self, units: Iterable[U]) -> list[Troops]:
        return [each for unit in units for each in self.game.book.made_of(self.game, unit)]

    def _sub_units(self, formation: F, troops: list[Troops], like: U) -> list[U]:
        units = []
        for part in cut(troops, sizes(self.size, total(troops))):
            units.append(structs.replace(like))
            self.set_troops(formation, units[-1], part)
        return units

    def _close_ranks(self, formation: F, units: list[U], remains: dict[int, list[Troops]]) -> None:
        """Cut again what is left of the sub units that a split drew on. Too few for one join the last whole one."""
        roster.delete_units(self.game, [unit for unit in units if not remains[unit.id]])
        broken = [unit for unit in units if 0 < total(remains[unit.id]) < unit.men]
        if not broken:
            return
        if sum(total(remains[unit.id]) for unit in broken) < self.size:
            broken = [unit for unit in units if total(remains[unit.id]) == unit.men][-1:] + broken
        left = [each for unit in broken for each in remains[unit.id]]
        self._replace(formation, broken, self._sub_units(formation, left, self.worst_of(broken)))

    def _replace(self, formation: F, old: list[U], new: list[U]) -> None:
        """Give the new sub units the numbers, and the places in line, of the old."""
        game = self.game
        for before, after in zip(old, new, strict=False):
            after.id, after.name, after.army, after.formation = (before.id, before.name, before.army, before.formation)
            game.units[after.id], after.bonuses = after, before.bonuses
            if isinstance(before, UnitWithTactic) and isinstance(after, UnitWithTactic):
                after.tactic, after.shown_tactic = before.tactic, before.shown_tactic
        roster.delete_units(game, old[len(new) :])
        roster.enrol(game, formation, new[len(old) :])
        game.campaign.recovering.update((unit.id, True) for unit in new)
