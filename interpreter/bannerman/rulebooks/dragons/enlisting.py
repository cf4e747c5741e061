"""Winning over troops that surrendered."""

from typing import Annotated

from bannerman.engine.troops import resized, total, without
from bannerman.engine.verbs import OWN, Plan, Trait, Who, order
from bannerman.events.field import Troops
from bannerman.events.record import Move
from bannerman.refusal import Refusal
from bannerman.rulebooks.dragons import muster, reporting, rolls
from bannerman.rulebooks.dragons.events import Enlisted
from bannerman.rulebooks.dragons.state import DragonsForce, DragonsFormation, DragonsGame, SubUnit
from bannerman.text.names import typed

PERSUADE = "persuade"


@order("enlist FORMATION into ARMY", "enlist Lannister into Stark", Trait.BETWEEN_BATTLES, who=Who.COMMANDER)
def enlist(game: DragonsGame, force: DragonsForce, captor: Annotated[DragonsFormation, OWN]) -> Plan:
    """Roll to win over troops that have surrendered."""
    prisoners = _prisoners(game, force, captor)
    return Plan(lambda: _roll_for(game, prisoners, captor))


def _roll_for(game: DragonsGame, prisoners: list[SubUnit], captor: DragonsFormation) -> None:
    if game.number and game.referee:
        game.referee.troops_used_outside(game.number, "enlisted", [unit.name for unit in prisoners])
    leader = rolls.if_free(game, captor.leader)
    persuasion = game.commanders[leader].intelligence if leader else 0
    won_over: list[Troops] = []
    for unit in prisoners:
        unit.enlisting_tried = True
        loyalty = rolls.commander_of(game, unit).intelligence
        batch, leaving = game.figures.men_per_roll, 0
        for men in [min(batch, left) for left in range(unit.men, 0, -batch)]:
            facts = men, captor.name, persuasion, unit.name, loyalty
            with game.move(Move(PERSUADE, facts=list(facts))):
                leaving += men if persuade(game, *facts) else 0
        troops = muster.made_of(game, unit)
        recruits = resized(troops, leaving)
        muster.set_troops(game.formations[unit.formation], unit, without(troops, recruits))
        won_over += recruits
    names = [unit.name for unit in muster.enrol_new(game, captor, won_over)]
    game.report(Enlisted(captor.name, total(won_over), names, sum(unit.men for unit in prisoners)))
    game.cite("enlisting")


def persuade(game: DragonsGame, men: int, captor: str, persuasion: int, prisoners: str, loyalty: int) -> bool:
    """Roll for one batch of men, and return whether they are won over."""
    parties = (captor, rolls.modifier((persuasion, "Int"))), (prisoners, rolls.modifier((loyalty, "Int")))
    persuaded = rolls.contest(game, *parties, "for whether the prisoners change sides") is rolls.FIRST
    game.explain(reporting.enlisting, men, *parties, persuaded)
    return persuaded


def _prisoners(game: DragonsGame, selection: DragonsForce, captor: DragonsFormation) -> list[SubUnit]:
    """Return the sub units that a captor may try to enlist, or refuse if there are none."""
    surrendered = [unit for unit in selection.units if unit.status == "surrendered" and not unit.dragon]
    if not surrendered:
        hint = "captured men and dragons cannot be won over, though the game master can change a status with set"
        raise Refusal(f"{selection.name} has no troops that surrendered, and only those can be enlisted", hint)
    untried = [unit for unit in surrendered if not unit.enlisting_tried]
    if not untried:
        raise Refusal(f"enlisting {selection.name} can be tried only once", "the rest stay prisoners")
    for unit in untried:
        captors = game.campaign.battles[unit.battle].sides[1 - unit.side] if unit.held_by else None
        if unit.army == captor.id or (captors and captor.id not in captors.armies and captor.name != unit.held_by):
            hint = f"write enlist {typed(selection.name)} into {typed(unit.held_by)}" if captors else ""
            raise Refusal(f"{unit.name} did not surrender to {captor.name}", hint)
    return untried
