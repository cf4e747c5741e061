"""The orders that `advise` tries under War Systems, and its guesses at the enemy's tactics."""

from collections.abc import Iterator

from bannerman.engine import field
from bannerman.engine.state import Formation
from bannerman.engine.verbs import Order
from bannerman.events.odds import UnitOdds
from bannerman.rulebooks.warsystems.state import WarGame


def orders_to_try(game: WarGame, army: Formation, side: int) -> Iterator[Order]:
    return (Order("tactic", (army.name, tactic)) for tactic in game.figures.tactics)


def share_of_men_lost(units: list[UnitOdds]) -> float:
    return sum(unit.men_lost for unit in units) / sum(unit.men for unit in units)


def guesses(game: WarGame, side: int) -> list[str]:
    """The tactics that the enemy might have, where none has been seen."""
    seen = all(group.shown_tactic for group in field.on_field(game, game.battle.sides[side]))
    return [""] if seen else list(game.figures.tactics) or [""]


def assume(game: WarGame, side: int, guess: str) -> None:
    for member in game.battle.sides[side].deployed:
        group = game.units[member]
        group.tactic, group.hidden = group.shown_tactic or guess, False
