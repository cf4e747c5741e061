"""An engagement: the rolls of one sub unit against another in a round."""

from bannerman.engine.rounds import CAPTAINS_FLANK, ENGAGE, PAIR, begin_engagement
from bannerman.engine.spares import FLANK
from bannerman.engine.state import Step
from bannerman.rulebooks.dragons import morale, reporting, rolls
from bannerman.rulebooks.dragons.rolls import FIRST, NEITHER, battle_modifier
from bannerman.rulebooks.dragons.state import DragonsGame, SubUnit

_FIRST_FLANK = "first flank"


def engage(game: DragonsGame, step: Step) -> None:
    """Play one opposed roll, and put the engagement's next roll on the agenda."""
    first, second = game.units[step.actor], game.units[step.target]
    if not game.both_still_fight(first, second):
        return
    role = step.role
    if step.count == 1:
        if not begin_engagement(game, first, second, role):
            return
        role = _begin(game, first, second, role)
    figures = game.figures
    covered_afterwards = step.count * figures.men_per_roll
    men_covered = covered_afterwards - figures.men_per_roll
    if first.men > covered_afterwards or second.men > covered_afterwards:
        game.encounter.agenda.append(Step(ENGAGE, first.id, second.id, role, step.count + 1))

    own, other = battle_modifier(game, first, role == _FIRST_FLANK), battle_modifier(game, second)
    to_first, to_second = figures.damage, figures.damage if role == PAIR else figures.support_damage
    if game.dice.asker:
        rolls.announce(game, "for who loses morale", (first.name, own), (second.name, other))
    if is_matched := first.men > men_covered and second.men > men_covered:
        winner = game.dice.decide(rolls.opposed_roll, figures.die, own, other)
    else:
        winner, natural = game.dice.decide(rolls.opposed_roll_with_natural, figures.die, own, other)
        if not natural:
            # A party is hurt only by the rolls that its enemy has the men for.
            to_first, to_second = to_first * (second.men > men_covered), to_second * (first.men > men_covered)
    if game.events is not None:
        reporting.opposed_roll(game, first, own, second, other, winner, to_second if winner is FIRST else to_first)
        if role != PAIR:
            game.cite("support")
        if not is_matched:
            game.cite("unmatched_rolls")
    if winner is FIRST:
        morale.lose_roll(game, first, second, to_second, to_first)
    elif winner is not NEITHER:
        morale.lose_roll(game, second, first, to_first, to_second)


def _begin(game: DragonsGame, first: SubUnit, second: SubUnit, role: str) -> str:
    """Note that an engagement has begun, and return its role, which is special for a sub unit's first flank."""
    first.engaged_in = second.engaged_in = game.battle.round
    if game.events is not None:
        reporting.engagement(game, first, second, role)
    if role in (FLANK, CAPTAINS_FLANK) and not first.has_flanked:
        first.has_flanked = True
        return _FIRST_FLANK
    return role
