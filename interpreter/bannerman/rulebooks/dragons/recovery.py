"""Between battles: who is fit, and how time heals."""

from bannerman.engine.roster import OUT_OF_THE_WAR, why_out_of_the_war
from bannerman.events.field import FIGHTING, READY, Card, Recovered
from bannerman.rulebooks.dragons import rolls
from bannerman.rulebooks.dragons.state import DragonsGame, SubUnit, max_morale


def why_grounded(game: DragonsGame, unit: SubUnit) -> str:
    """Say why a unit cannot fight even a duel, which needs no morale, or nothing if it can."""
    if unit.status in (*OUT_OF_THE_WAR, "wounded", "badly wounded"):
        return why_out_of_the_war(unit) or f"is {unit.status}"
    if unit.dragon and not rolls.if_free(game, game.formations[unit.formation].leader):
        return "has no free rider"
    return ""


def why_unfit(game: DragonsGame, unit: SubUnit) -> str:
    if why := why_grounded(game, unit):
        return why
    if not unit.men and not unit.dragon:
        return "has no men"
    return "" if min(unit.morale, max_morale(game.figures, unit)) else "has no morale"


def start_healing(game: DragonsGame, unit: SubUnit) -> None:
    assert unit.dragon
    unit.dragon.heals_on = (game.campaign.counters.weeks + game.figures.healing_weeks, game.campaign.counters.days)
    game.campaign.recovering[unit.id] = True


def recover(game: DragonsGame, unit: SubUnit, weeks: int) -> bool:
    if unit.status in OUT_OF_THE_WAR:
        return False
    before, most = (unit.morale, unit.status), max_morale(game.figures, unit)
    unit.morale = min(most, unit.morale + weeks * game.figures.recovery)
    now = game.campaign.counters.weeks, game.campaign.counters.days
    if unit.dragon and unit.status == "wounded" and unit.dragon.heals_on <= now:
        unit.status = READY
    if before != (unit.morale, unit.status):
        game.report(Recovered(brief_card(game, unit)), unit.army)
    return unit.morale < most or unit.status == "wounded"


def brief_card(game: DragonsGame, unit: SubUnit) -> Card:
    opponent = game.units[unit.opponent].name if unit.opponent else ""
    most, kind = max_morale(game.figures, unit), "dragon" if unit.dragon else ""
    extra = unit.heartened_by if unit.status == FIGHTING else 0
    return Card(unit.name, unit.status, unit.men, unit.in_line, unit.morale, most, opponent, [], kind, extra)
