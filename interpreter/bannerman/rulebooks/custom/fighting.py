"""Running a script's engagements, taking broken sub units off the field, and finding the winner."""

from fractions import Fraction

from bannerman.dice.source import spell_dice
from bannerman.engine import bonuses, field
from bannerman.engine.rounds import CAPTAINS_FLANK
from bannerman.engine.spares import FLANK
from bannerman.engine.state import Step
from bannerman.events.field import FIGHTING
from bannerman.rulebooks.custom.events import EngagementBegan
from bannerman.rulebooks.custom.figures import Figures
from bannerman.rulebooks.custom.state import CustomGame, CustomUnit, cut_morale


def take_the_field(game: CustomGame, units: list[CustomUnit]) -> None:
    for unit in units:
        cut_morale(game.figures, unit)


def engage(game: CustomGame, step: Step) -> None:
    """Run the events of one engagement. Nobody routs until all have run, so both parties can take their losses."""
    first, second = game.units[step.actor], game.units[step.target]
    if not game.both_still_fight(first, second):
        return
    scene, referee = game.encounter.scene, game.referee
    role = FLANK if step.role == CAPTAINS_FLANK else step.role
    first.shown_tactic, second.shown_tactic = first.tactic, second.tactic
    scene.is_engaged = True
    if referee:
        referee.engagement_begins(game, first, second, role)
    if first.status == second.status == FIGHTING:
        scene.last_bonuses = {first.id: bonuses.last_id(first), second.id: bonuses.last_id(second)}
        game.explain(_report_engagement, first, second, role, step.role == CAPTAINS_FLANK)
        if not (referee and referee.run_rulebook(game, first, second, role)):
            game.cite("no_rule")
        for unit in (first, second):
            if unit.bonuses:
                bonuses.use_up(unit, scene.last_bonuses[unit.id])
    scene.is_engaged, scene.last_bonuses = False, {}
    if scene.spent:
        scene.spent.sort(key=lambda member: (member != first.id, member != second.id))
        settle(game)
    field.end_if_a_side_is_gone(game)


def _report_engagement(game: CustomGame, first: CustomUnit, second: CustomUnit, role: str, by_captain: bool) -> None:
    tactics = {unit.name: unit.tactic for unit in (first, second) if unit.tactic}
    given = {
        unit.name: [f"{spell_dice(each.dice, each.amount)} {each.reason}" for each in held]
        for unit in (first, second)
        if (held := bonuses.on(game, unit))
    }
    game.report(EngagementBegan(first.name, second.name, role, by_captain, tactics, given))


def settle(game: CustomGame) -> None:
    """Destroy the sub units that have run out of men, and rout those that have run out of morale."""
    scene = game.encounter.scene
    if scene.is_engaged:
        return
    spent, scene.spent = scene.spent, []
    for unit in filter(None, map(game.units.get, spent)):
        if unit.status != FIGHTING:
            if not unit.men and unit.status != "destroyed":
                unit.status, unit.held_by = "destroyed", ""
        elif not unit.men:
            field.leave_as(game, [unit], "destroyed")
        elif not unit.morale:
            field.leave_as(game, [unit], "routed")
            if game.referee:
                game.referee.unit_routed(unit)


def score(figures: Figures, deployed: list[CustomUnit]) -> Fraction:
    on_field = [unit for unit in deployed if unit.status == FIGHTING]
    if figures.score == "men":
        return Fraction(sum([unit.men for unit in on_field]))
    return Fraction(sum([unit.morale for unit in on_field]), len(deployed) or 1)


def end_round(game: CustomGame) -> None:
    battle = game.battle
    if battle.round < game.figures.rounds:
        return
    first, second = (score(game.figures, [game.units[member] for member in side.deployed]) for side in battle.sides)
    if first == second:
        field.finish(game, None, "equal scores")
    else:
        field.finish(game, int(second > first), "higher score")
