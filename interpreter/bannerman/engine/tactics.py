"""Tactics, for the rulebooks that have them. A tactic is secret until its sub unit fights with it."""

from collections.abc import Iterator
from typing import Annotated, TypeAlias

from bannerman.engine import field
from bannerman.engine.figures import SharedFigures
from bannerman.engine.game import Game, GameOf, Selection
from bannerman.engine.roster import OUT_OF_THE_WAR
from bannerman.engine.state import Formation, Scene, Unit
from bannerman.engine.verbs import OWN, Order, Plan, Trait, Who, order
from bannerman.events.field import TacticChosen
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest


class UnitWithTactic(Unit, kw_only=True):
    tactic: str = ""
    shown_tactic: str = ""
    """Its tactic when it last fought, which is all that its enemies know."""


_Game: TypeAlias = GameOf[UnitWithTactic, Formation, Scene, SharedFigures]


def in_force(game: Game) -> list[str]:
    return game.book.words(game.figures)["tactics"]


def spelling_of(name: str) -> str:
    """Return what `shield wall`, `shield_wall` and `Shield-Wall` have in common."""
    return "".join(fold(name).replace("_", " ").replace("-", " ").split())


@order("tactic FORMATION NAME", "tactic Stark.1 wedge", Trait.SECRET, who=Who.COMMANDER)
def choose(
    game: _Game, force: Annotated[Selection[UnitWithTactic, Formation], OWN], name: Annotated[str, "tactics"]
) -> Plan:
    """Choose a tactic, which stays secret until it is used."""
    able, tactics = [unit for unit in force.units if unit.status not in OUT_OF_THE_WAR], in_force(game)
    if not able:
        raise Refusal(f"{force.name} has no men who could take a tactic", "status shows what became of them")
    tactic = ({spelling_of(each): each for each in tactics} | {"none": ""}).get(spelling_of(name))
    if tactic is None:
        known = f"the tactics are {listed([*tactics, 'none'])}" if tactics else "this rulebook has none"
        raise Mistake(f'there is no tactic called "{name}"', suggest(name, tactics, known))

    def carry_out() -> None:
        for unit in able:
            unit.tactic = tactic
        game.report(TacticChosen(force.name, tactic), force.formation.army)

    return Plan(carry_out, able)


def orders_to_try(game: Game, army: Formation, side: int) -> Iterator[Order]:
    return (Order("tactic", (army.name, tactic)) for tactic in in_force(game))


def guesses(game: _Game, side: int) -> list[str]:
    """List the tactics that a side might have, where none has been seen."""
    seen = all(unit.shown_tactic for unit in field.on_field(game, game.battle.sides[side]))
    return [""] if seen else in_force(game) or [""]


def assume(game: _Game, side: int, guess: str) -> None:
    for member in game.battle.sides[side].deployed:
        game.units[member].tactic = game.units[member].shown_tactic or guess
