"""The orders that `advise` tries under War and Dragon Combat."""

from collections.abc import Iterator

from bannerman.engine import field
from bannerman.engine.state import Formation
from bannerman.engine.verbs import Order
from bannerman.events.odds import UnitOdds
from bannerman.rulebooks.dragons.state import DragonsGame

_MOST_TARGETS = 8


def orders_to_try(game: DragonsGame, army: Formation, side: int) -> Iterator[Order]:
    enemies = field.distinct_units(game, field.on_field(game, game.battle.sides[1 - side]))
    targets = sorted(enemies, key=lambda unit: (unit.in_line, unit.morale, unit.id))[:_MOST_TARGETS]
    for dragon in (game.units[member] for member in game.battle.sides[side].roving):
        if dragon.army == army.id:
            yield from (Order("dragon attack", (target.name, dragon.name)) for target in targets)
            yield Order("dragon hold", (dragon.name,))
    yield Order("withdraw", (army.name,))


def risk_of_capture(units: list[UnitOdds]) -> float:
    """The mean chance that one of an army's sub units ends captured."""
    return sum(unit.fates.get("captured", 0) for unit in units) / len(units)
