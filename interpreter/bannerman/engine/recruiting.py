"""Changing how many troops of one sort a formation has, while its other sub units stay as they are.

A sort is a `Troops` with a count of 0, as the rulebook raises it.
"""

from msgspec.structs import replace

from bannerman.engine import roster
from bannerman.engine.game import Game
from bannerman.engine.state import Formation, Unit
from bannerman.engine.troops import total, united, without
from bannerman.events.field import Troops


def sort_of(troops: Troops) -> Troops:
    return replace(troops, count=0)


def own_sub_units(game: Game, formation: Formation) -> list[Unit]:
    """Return a formation's own sub units that are neither dead nor prisoners."""
    units = (game.units[member] for member in formation.numbered.values())
    return [unit for unit in units if unit.status not in roster.OUT_OF_THE_WAR]


def count_in(game: Game, unit: Unit, sort: Troops) -> int:
    return total(each for each in game.book.made_of(game, unit) if sort_of(each) == sort)


def add(game: Game, formation: Formation, troops: Troops) -> None:
    """Add sub units at the end of the line. Too few for one join the last that has their sort, or else the last."""
    units, size = own_sub_units(game, formation), game.book.sub_unit_size(game, formation)
    if not units or 0 < size <= troops.count:
        game.book.add_troops(game, formation, troops)
        return
    roster.require_room(game, formation, troops.count, 0)
    last = next((unit for unit in reversed(units) if count_in(game, unit, sort_of(troops))), units[-1])
    last.set_contingents(united([*game.book.made_of(game, last), troops]))


def remove(game: Game, formation: Formation, troops: Troops) -> list[Unit]:
    """Take as many as there are from the end of the line. Returns the emptied sub units, which are struck off."""
    left, emptied = troops.count, []
    for unit in reversed(own_sub_units(game, formation)):
        if taken := min(left, count_in(game, unit, sort_of(troops))):
            unit.set_contingents(without(game.book.made_of(game, unit), [replace(troops, count=taken)]))
            left -= taken
            emptied += [] if unit.men else [unit]
    roster.delete_units(game, emptied)
    return emptied


def retrain(game: Game, formation: Formation, old: Troops, new: Troops) -> None:
    """Make all of one sort into another, where they stand."""
    for unit in (game.units[member] for member in formation.numbered.values()):
        made_of = game.book.made_of(game, unit)
        unit.set_contingents(
            united(replace(new, count=each.count) if sort_of(each) == old else each for each in made_of)
        )
