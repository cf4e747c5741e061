"""Rout, retreat, fighting withdrawal and surrender."""

from bannerman.engine import field
from bannerman.engine.game import Selection
from bannerman.engine.state import Commander, Formation
from bannerman.events.field import Left
from bannerman.refusal import Refusal
from bannerman.rulebooks.dragons import rolls
from bannerman.rulebooks.dragons.events import CommanderTaken, RetreatSpent, RoutRoll, WithdrawalRoll
from bannerman.rulebooks.dragons.state import DragonsGame, SubUnit, cut_morale, mark_defeated, max_morale
from bannerman.text.english import listed


def rout(game: DragonsGame, unit: SubUnit) -> None:
    figures, strength = game.figures, rolls.strength_modifier(game, unit)
    escaped = game.dice.decide(rolls.reaches, figures.die, figures.escape_over + 1 - strength.total)
    if game.recording:
        game.report(RoutRoll(strength.check(unit.name, game.dice.report()), figures.escape_over, escaped))
    if escaped:
        field.leave(game, unit, "escaped")
        mark_defeated(figures, unit)
    else:
        field.leave(game, unit, "captured")
        _take_hostage(game, unit)


def may_retreat(game: DragonsGame, unit: SubUnit) -> bool:
    return unit.retreats < game.figures.retreats


def retreat(game: DragonsGame, units: list[SubUnit]) -> None:
    allowed = game.figures.retreats
    spent = [unit.name for unit in units if not may_retreat(game, unit)]
    if len(spent) == len(units):
        times = "once" if allowed == 1 else f"{allowed} times"
        raise Refusal(
            f"{listed(spent, most=3)} cannot retreat again: that is allowed only {times} in a campaign",
            "it can still withdraw, if it has dealt damage, or surrender, or fight on",
        )
    for unit in units:
        if may_retreat(game, unit):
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


def why_no_withdrawal(game: DragonsGame, selection: Selection[SubUnit]) -> Refusal | None:
    deployed = [unit for unit in selection.units if game.in_open_battle(unit)]
    if not any(unit.dealt_damage for unit in deployed):
        problem = f"{selection.name} has dealt no morale damage in this battle, and a fighting withdrawal needs some"
        return Refusal(problem, "it can retreat, which needs no roll, or fight another round")
    if any(unit.tried_withdrawal_in == game.battle.round for unit in field.fighting(game, selection)):
        problem = f"{selection.name} has already tried to withdraw, and may try only once a round"
        return Refusal(problem, "it can retreat, which needs no roll, or try again after the next round")
    return None


def withdraw(game: DragonsGame, selection: Selection[SubUnit]) -> None:
    units: list[SubUnit] = field.fighting(game, selection)
    if refusal := why_no_withdrawal(game, selection):
        raise refusal
    own = _in_command(game, selection.formation)
    if len(units) == 1 and units[0].opponent:
        enemy: Formation | SubUnit = game.units[units[0].opponent]
        watcher = rolls.commander_of(game, game.units[units[0].opponent])
    else:
        enemy = field.first_army(game, 1 - units[0].side)
        watcher = _in_command(game, enemy)
    dragon_bonus = game.figures.dragon_bonus if selection.formation.kind == "dragon" else 0
    winner, checks = rolls.contest(
        game,
        (selection.name, rolls.modifier((own.deception, "Deception"), (dragon_bonus, "dragon"))),
        (enemy.name, rolls.modifier((watcher.intelligence, "Int"))),
    )
    if checks:
        game.report(WithdrawalRoll(*checks, winner is rolls.FIRST))
        game.cite("withdrawal")
    for unit in units:
        unit.tried_withdrawal_in = game.battle.round
        if winner is rolls.FIRST:
            field.leave(game, unit, "withdrawn")
            game.report(Left(unit.name, "withdrawn"))
    field.end_if_a_side_is_gone(game)


def _in_command(game: DragonsGame, formation: Formation) -> Commander:
    """One who was taken in this battle still counts until it ends."""
    leader = rolls.leader_of(game, formation)
    counts = rolls.if_free(game, leader) or leader in game.now.scene.hostages
    return game.commanders[leader] if counts else rolls.NOBODY


def _take_hostage(game: DragonsGame, unit: SubUnit) -> None:
    if not rolls.if_free(game, unit.commander):
        return
    side = game.battle.sides[unit.side]
    if not unit.dragon:
        for part in (side.roving, side.line):
            if any(game.units[member].commander == unit.commander for member in part):
                return
    commander = game.commanders[unit.commander]
    commander.status, commander.held_by = "hostage", unit.held_by
    game.now.scene.hostages[commander.id] = unit.side
    game.report(CommanderTaken(commander.name, unit.held_by))
    game.cite("hostages")
