"""Named modifiers that the game master gives."""

from collections.abc import Iterator
from operator import attrgetter
from typing import TypeAlias

from msgspec import structs

from bannerman.engine.game import Force, Game
from bannerman.engine.state import Battle, Formation, GivenBonus, Scene, Unit
from bannerman.events.referee import BonusEnded

Holder: TypeAlias = Formation | Unit


def holder_of(force: Force) -> Holder:
    """A named unit of one sub unit has one set of bonuses, by either name."""
    return force.formation if force.whole or force.name == force.formation.name else force.units[0]


def on(game: Game, unit: Unit) -> list[GivenBonus]:
    """In the order given. One on an army covers all that is in it."""
    own = game.formations[unit.formation].bonuses if unit.formation != unit.army else ()
    return sorted((*game.formations[unit.army].bonuses, *own, *unit.bonuses), key=attrgetter("id"))


def _holders(game: Game, battle: Battle[Scene]) -> Iterator[Holder]:
    units = [game.units[member] for side in battle.sides for member in side.deployed]
    formations = dict.fromkeys(number for unit in units for number in (unit.army, unit.formation))
    holders: list[Holder] = [*(game.formations[number] for number in formations), *units]
    return (holder for holder in holders if holder.bonuses)


def count_a_round(game: Game) -> None:
    for holder in _holders(game, game.battle):
        for bonus in (each for each in holder.bonuses if each.rounds == 1):
            game.report(BonusEnded(holder.name, [bonus.reason]), holder.army)
        holder.bonuses = tuple(
            structs.replace(each, rounds=each.rounds - 1) if isinstance(each.rounds, int) else each
            for each in holder.bonuses
            if each.rounds != 1
        )


def end_with_the_battle(game: Game, battle: Battle[Scene]) -> None:
    for holder in _holders(game, battle):
        holder.bonuses = tuple(each for each in holder.bonuses if each.rounds == "always")
