"""Sub unit against sub unit."""

from bannerman.engine.rounds import CAPTAINS_FLANK, PAIR
from bannerman.engine.spares import FLANK
from bannerman.engine.state import Step
from bannerman.rulebooks.dragons import morale
from bannerman.rulebooks.dragons.events import Engaged, OpposedRoll
from bannerman.rulebooks.dragons.rolls import FIRST, NEITHER, Modifier, Winner, battle_modifier, opposed_roll
from bannerman.rulebooks.dragons.state import DragonsGame, SubUnit

ENGAGE = "engage"
_FIRST_FLANK = "first flank"


def rolls_for(game: DragonsGame, men: int) -> int:
    return -(-men // game.figures.men_per_roll)


def engage(game: DragonsGame, step: Step) -> None:
    """One opposed roll. It puts the next roll of the engagement on the agenda."""
    first, second = game.units[step.actor], game.units[step.target]
    if not game.both_still_fight(first, second):
        return
    figures = game.figures
    role = _begin(game, first, second, step.role) if step.count == 1 else step.role
    men_covered = (step.count - 1) * figures.men_per_roll
    if men_covered + figures.men_per_roll < max(first.men, second.men):
        game.now.agenda.append(Step(ENGAGE, first.id, second.id, role, step.count + 1))

    # A party is hurt only by the rolls that its enemy has the men for.
    to_first = figures.damage if second.men > men_covered else 0
    to_second = (figures.damage if role == PAIR else figures.support_damage) if first.men > men_covered else 0

    own, other = battle_modifier(game, first, role == _FIRST_FLANK), battle_modifier(game, second)
    winner = game.dice.decide(opposed_roll, figures.die, own.total - other.total)
    if game.recording:
        report_roll(game, (first, own), (second, other), winner, to_second if winner is FIRST else to_first)
        if role != PAIR:
            game.cite("support")
        if min(first.men, second.men) <= men_covered:
            game.cite("unmatched_rolls")
    if winner is FIRST:
        morale.lose_roll(game, first, second, to_second, to_first)
    elif winner is not NEITHER:
        morale.lose_roll(game, second, first, to_first, to_second)


def _begin(game: DragonsGame, first: SubUnit, second: SubUnit, role: str) -> str:
    first.engaged_in = second.engaged_in = game.battle.round
    by_captain = role == CAPTAINS_FLANK
    if game.recording:
        fewer, more = sorted(rolls_for(game, unit.men) for unit in (first, second))
        game.report(Engaged(first.name, second.name, FLANK if by_captain else role, more, fewer, by_captain))
    if (by_captain or role == FLANK) and not first.has_flanked:
        first.has_flanked = True
        return _FIRST_FLANK
    return role


def report_roll(
    game: DragonsGame, first: tuple[SubUnit, Modifier], second: tuple[SubUnit, Modifier], winner: Winner, damage: int
) -> None:
    die, *answer = game.dice.report()
    natural = not answer or (not first[0].dragon and answer[0].face in (1, game.figures.die))
    checks = first[1].check(first[0].name, [die]), second[1].check(second[0].name, answer) if answer else None
    name = "" if winner is NEITHER else (first if winner is FIRST else second)[0].name
    game.report(OpposedRoll(*checks, name, natural, harmless=bool(name) and not damage))
    if winner is NEITHER:
        game.cite("ties")
