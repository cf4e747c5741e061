"""Rout, retreat, fighting withdrawal and surrender."""

from typing import Annotated

from bannerman.engine import field, names
from bannerman.engine.state import Commander, Formation
from bannerman.engine.verbs import OWN, Plan, Stage, Trait, Who, order
from bannerman.events.field import FIGHTING, Left
from bannerman.events.record import Move
from bannerman.refusal import Refusal
from bannerman.rulebooks.dragons import reporting, rolls
from bannerman.rulebooks.dragons.events import CommanderTaken, RetreatSpent
from bannerman.rulebooks.dragons.state import DragonsForce, DragonsGame, SubUnit, cut_morale, mark_defeated, max_morale
from bannerman.text.english import listed

ROUT = "rout"


def rout(game: DragonsGame, unit: SubUnit) -> None:
    """Take a beaten unit off the field, with a roll for whether it escapes."""
    figures, strength = game.figures, rolls.strength_modifier(game, unit)
    escaped = rolls.succeeds(game, (unit.name, strength), figures.escape_over + 1, "to escape capture")
    game.explain(reporting.rout, unit, strength, escaped)
    field.leave(game, unit, "escaped" if escaped else "captured")
    mark_defeated(figures, unit)
    if not escaped:
        _take_hostage(game, unit)
    if game.referee:
        game.referee.unit_routed(unit)


def rout_if_spent(game: DragonsGame, unit: SubUnit) -> None:
    """Rout a sub unit that a statement has left on the field with no morale."""
    if unit.status == FIGHTING and not unit.morale:
        with game.move(Move(ROUT, facts=[unit.name])):
            rout(game, unit)


def rout_by_name(game: DragonsGame, name: str) -> None:
    """Replay the move that `rout_if_spent` records."""
    (unit,) = names.as_force(game, names.lookup(game, name)).units
    rout_if_spent(game, game.units[unit.id])


def plan_retreat(game: DragonsGame, units: list[SubUnit]) -> Plan:
    allowed = game.figures.retreats
    spent = [unit.name for unit in units if unit.retreats >= allowed]
    if len(spent) == len(units):
        times = "once" if allowed == 1 else f"{allowed} times"
        raise Refusal(
            f"{listed(spent, most=3)} cannot retreat again: that is allowed only {times} in a campaign",
            "it can still fight on or surrender, and it can withdraw if it has dealt damage",
        )
    return Plan(lambda: _retreat(game, [unit for unit in units if unit.retreats < allowed], spent), units)


def _retreat(game: DragonsGame, units: list[SubUnit], spent: list[str]) -> None:
    for unit in units:
        field.leave(game, unit, "retreated")
        unit.retreats += 1
        cut_morale(game.figures, unit)
        game.report(Left(unit.name, "retreated", max_morale=max_morale(game.figures, unit)))
    if spent:
        game.report(RetreatSpent(spent))
        game.cite("retreat_once")


def surrender(game: DragonsGame, units: list[SubUnit]) -> None:
    for unit in units:
        field.leave(game, unit, "surrendered")
        unit.enlisting_tried = False
        game.report(Left(unit.name, "surrendered"))
        _take_hostage(game, unit)


@order("withdraw FORMATION", "withdraw Stark", Trait.GRAVE, who=Who.COMMANDER, stage=Stage.WITHDRAW)
def withdraw(game: DragonsGame, force: Annotated[DragonsForce, OWN]) -> Plan:
    """Roll to leave the battle without a penalty; the troops must have dealt damage first."""
    units = field.fighting(game, force)
    if not any(unit.dealt_damage for unit in force.units if unit.battle == game.number):
        problem = f"{force.name} has dealt no morale damage in this battle, and a fighting withdrawal needs some"
        raise Refusal(problem, "it can retreat, which needs no roll, or fight another round")
    if any(unit.tried_withdrawal_in == game.battle.round for unit in units):
        problem = f"{force.name} has already tried to withdraw, and may try only once a round"
        raise Refusal(problem, "it can retreat, which needs no roll, or try again after the next round")
    going: list[SubUnit] = []

    def leave() -> None:
        for unit in going:
            field.leave(game, unit, "withdrawn")
            game.report(Left(unit.name, "withdrawn"))

    return Plan(leave, units, roll=lambda: going.extend(units if _breaks_off(game, force, units) else ()))


def _breaks_off(game: DragonsGame, selection: DragonsForce, units: list[SubUnit]) -> bool:
    """Roll for a fighting withdrawal, and return whether it succeeds."""
    own = _commander_in_battle(game, selection.formation)
    if len(units) == 1 and units[0].opponent:
        enemy: Formation | SubUnit = game.units[units[0].opponent]
        watcher = rolls.commander_of(game, game.units[units[0].opponent])
    else:
        enemy = field.first_army(game, 1 - units[0].side)
        watcher = _commander_in_battle(game, enemy)
    dragon_bonus = game.figures.dragon_bonus if selection.formation.kind == "dragon" else 0
    deception = rolls.modifier((own.deception, "Deception"), (dragon_bonus, "dragon"))
    watchfulness = rolls.modifier((watcher.intelligence, "Int"))
    parties = (selection.name, deception), (enemy.name, watchfulness)
    succeeded = rolls.contest(game, *parties, "for whether the withdrawal succeeds") is rolls.FIRST
    game.explain(reporting.withdrawal, *parties, succeeded)
    for unit in units:
        unit.tried_withdrawal_in = game.battle.round
    return succeeded


def _commander_in_battle(game: DragonsGame, formation: Formation) -> Commander:
    """Return a formation's leader. One who was taken in this battle still counts until it ends."""
    leader = rolls.leader_of(game, formation)
    counts = rolls.if_free(game, leader) or leader in game.encounter.scene.hostages
    return game.commanders[leader] if counts else rolls.NOBODY


def _take_hostage(game: DragonsGame, unit: SubUnit) -> None:
    """Take the leader of a unit that was captured or surrendered, unless they lead others on the field."""
    if not rolls.if_free(game, unit.commander):
        return
    side = game.battle.sides[unit.side]
    if not unit.dragon:
        for part in (side.roving, side.line):
            if any(game.units[member].commander == unit.commander for member in part):
                return
    commander = game.commanders[unit.commander]
    commander.status, commander.held_by = "hostage", unit.held_by
    game.encounter.scene.hostages[commander.id] = unit.side
    game.report(CommanderTaken(commander.name, unit.held_by))
    game.cite("hostages")
