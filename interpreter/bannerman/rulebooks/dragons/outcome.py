"""How a battle begins, and who wins it."""

from fractions import Fraction

from bannerman.engine import field
from bannerman.events.field import FIGHTING
from bannerman.rulebooks.dragons import leaving, overturns, recovery, rolls
from bannerman.rulebooks.dragons.events import Freed, Scored
from bannerman.rulebooks.dragons.state import DragonsGame, SubUnit, cut_morale, mark_defeated
from bannerman.text.english import listed

HIGHER_SCORE, EQUAL_SCORES, NO_DAMAGE, OUTNUMBERED = ("higher score", "equal scores", "no damage", "outnumbered")


def take_the_field(game: DragonsGame, units: list[SubUnit]) -> None:
    scene, figures = game.encounter.scene, game.figures
    for unit in units:
        take_command(game, unit)
        unit.dealt_damage = unit.has_flanked = False
        unit.engaged_in = unit.duelled_in = unit.tried_withdrawal_in = unit.heartened_by = 0
        cut_morale(figures, unit)
        unit.starting_morale = unit.morale
        game.campaign.recovering[unit.id] = True
    for side in (game.battle.sides[index] for index in {unit.side for unit in units}):
        for army in side.armies:
            if army not in scene.overturns:
                scene.overturns[army] = overturns.full_stock(game, game.formations[army])
        for unit in (game.units[member] for member in side.line if side.roving):
            if not unit.heartened_by:
                unit.heartened_by = figures.dragon_presence
                unit.morale += unit.heartened_by


def take_command(game: DragonsGame, unit: SubUnit) -> None:
    """Put a unit under its leader for this battle, or under nobody if they are not free."""
    unit.commander = rolls.if_free(game, rolls.leader_of(game, game.formations[unit.formation]))


def counted_morale(units: list[SubUnit]) -> list[int]:
    """Return what each unit counts for in the score."""
    return [unit.morale if unit.status in (FIGHTING, "withdrawn") else 0 for unit in units]


def score(units: list[SubUnit]) -> Fraction:
    return Fraction(sum(counted_morale(units)), len(units) or 1)


def end_round(game: DragonsGame) -> None:
    """After the last round, end the battle by the score, unless a draw is to be fought on."""
    battle, figures = game.battle, game.figures
    if battle.round < figures.rounds:
        return
    deployed = [[game.units[member] for member in side.deployed] for side in battle.sides]
    present = [len(side.line) + len(side.roving) for side in battle.sides]
    first, second = map(score, deployed)
    ahead = int(second > first)
    if first == second:
        winner, because = None, EQUAL_SCORES
    elif not any(unit.dealt_damage for unit in deployed[ahead]):
        winner, because = None, NO_DAMAGE
    elif present[1 - ahead] > figures.outnumbered * present[ahead]:
        winner, because = None, OUTNUMBERED
    else:
        winner, because = ahead, HIGHER_SCORE
    extra_rounds = figures.sudden_death_rounds if figures.draw == "sudden_death" else 0
    fought_on = winner is None and battle.round < figures.rounds + extra_rounds
    game.explain(_report_score, deployed, winner, because, fought_on)
    if not fought_on:
        field.finish(game, winner, because)


def _report_score(
    game: DragonsGame, deployed: list[list[SubUnit]], winner: int | None, because: str, fought_on: bool
) -> None:
    sides = [listed(side.names) for side in game.battle.sides]
    game.report(Scored(sides, list(map(counted_morale, deployed)), winner, because, fought_on))
    if max(map(len, deployed)) > 1:
        game.cite("score")
    if because in (NO_DAMAGE, OUTNUMBERED):
        game.cite("decisive")
    if winner is None and game.figures.draw == "stands":
        game.cite("draw")
    if winner is not None and game.figures.loser == "routs":
        game.cite("loser")


def conclude(game: DragonsGame, winner: int | None) -> None:
    """Rout the losers, free the winners' captives, and take away the morale that lasted only for the battle."""
    sides = game.battle.sides
    if winner is not None and game.figures.loser == "routs":
        for unit in field.on_field(game, sides[1 - winner]):
            leaving.rout(game, unit)
    if winner is not None and game.figures.captives == "freed":
        _free_captives(game, winner)
    for member in (*sides[0].deployed, *sides[1].deployed):
        unit = game.units[member]
        cut_morale(game.figures, unit)
        if unit.dragon:
            unit.dragon.seasoned = True
            if unit.status == "wounded":
                # Weeks that passed while the battle was open did not heal it.
                recovery.start_healing(game, unit)


def _free_captives(game: DragonsGame, side: int) -> None:
    freed = []
    for member in game.battle.sides[side].deployed:
        unit = game.units[member]
        if unit.status == "captured":
            unit.status, unit.held_by = "escaped", ""
            mark_defeated(game.figures, unit)
            freed.append(unit.name)
    for number, own_side in game.encounter.scene.hostages.items():
        commander = game.commanders[number]
        if own_side == side and commander.status == "hostage":
            commander.status, commander.held_by = "free", ""
            freed.append(commander.name)
    for name in freed:
        game.report(Freed(name))
    if freed:
        game.cite("captives")
