"""Tactics, for the rulebooks that have them. A tactic is secret until its sub unit fights with it."""

from collections.abc import Iterator
from typing import Annotated, TypeAlias, TypeVar

from msgspec import structs

from bannerman.engine import field
from bannerman.engine.figures import SharedFigures
from bannerman.engine.game import Game, GameOf, Selection
from bannerman.engine.roster import OUT_OF_THE_WAR
from bannerman.engine.rulebook import N, Rulebook, S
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


T = TypeVar("T", bound=UnitWithTactic)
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


def last_used(unit: UnitWithTactic) -> list[str]:
    """Return the note for a unit's card about the tactic that its enemies have seen, if there is one."""
    return [f"last used the {unit.shown_tactic} tactic"] if unit.shown_tactic else []


class RulebookWithTactics(Rulebook[T, Formation, S, N]):
    """What War Systems and custom rulebooks share: tactics, and leaving the field with no roll or penalty."""

    def secrets(self, game: GameOf[T, Formation, S, N], unit: T) -> list[str]:
        return [f"tactic {unit.tactic or 'none'}"] if unit.tactic != unit.shown_tactic else []

    def choices_of(self, unit: T) -> list[str]:
        return [f"tactic {unit.tactic}"] if unit.tactic else []

    def without_secrets(self, unit: T) -> T:
        return unit if unit.tactic == unit.shown_tactic else structs.replace(unit, tactic=unit.shown_tactic)

    def plan_retreat(self, game: Game, units: list[T]) -> Plan:
        return Plan(lambda: field.leave_as(game, units, "retreated"), units)

    def surrender(self, game: Game, units: list[T]) -> None:
        field.leave_as(game, units, "surrendered")

    def orders_to_try(self, game: Game, army: Formation, side: int) -> Iterator[Order]:
        return (Order("tactic", (army.name, tactic)) for tactic in in_force(game))

    def guesses(self, game: _Game, side: int) -> list[str]:
        seen = all(unit.shown_tactic for unit in field.on_field(game, game.battle.sides[side]))
        return [""] if seen else in_force(game) or [""]

    def assume(self, game: GameOf[T, Formation, S, N], side: int, guess: str) -> None:
        for member in game.battle.sides[side].deployed:
            game.units[member].tactic = game.units[member].shown_tactic or guess
