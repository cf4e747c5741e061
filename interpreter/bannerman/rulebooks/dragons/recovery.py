"""Between battles: who is fit, and how time heals."""

from bannerman.engine.roster import OUT_OF_THE_WAR
from bannerman.engine.state import FIGHTING, READY
from bannerman.events.field import Card, Recovered
from bannerman.rulebooks.dragons import rolls
from bannerman.rulebooks.dragons.state import DragonsGame, SubUnit, experience, max_morale
from bannerman.text.english import counted


def why_grounded(game: DragonsGame, unit: SubUnit) -> str:
    if unit.status in (*OUT_OF_THE_WAR, "wounded", "badly wounded"):
        return "has surrendered" if unit.status == "surrendered" else f"is {unit.status}"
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
    unit.dragon.heals_on = (game.now.weeks + game.figures.healing_weeks, game.now.days)
    game.world.recovering[unit.id] = True


def recover(game: DragonsGame, weeks: int) -> None:
    recovering = game.world.recovering
    for member, listed in list(recovering.items()):
        if not listed or not _recover(game, game.units[member], weeks):
            del recovering[member]


def _recover(game: DragonsGame, unit: SubUnit, weeks: int) -> bool:
    """Whether more time would do it more good."""
    if unit.status in OUT_OF_THE_WAR:
        return False
    before, most = (unit.morale, unit.status), max_morale(game.figures, unit)
    unit.morale = min(most, unit.morale + weeks * game.figures.recovery)
    if unit.dragon and unit.status == "wounded" and unit.dragon.heals_on <= (game.now.weeks, game.now.days):
        unit.status = READY
    if before != (unit.morale, unit.status):
        game.report(Recovered(card(game, unit, False)))
    return unit.morale < most or unit.status == "wounded"


def card(game: DragonsGame, unit: SubUnit, full: bool) -> Card:
    opponent = game.units[unit.opponent].name if unit.opponent else ""
    notes = _notes(game, unit) if full else []
    return Card(
        unit.name, unit.status, unit.men, unit.in_line, unit.morale, max_morale(game.figures, unit), opponent, notes
    )


def _notes(game: DragonsGame, unit: SubUnit) -> list[str]:
    figures, dragon, notes = game.figures, unit.dragon, []
    formation = game.formations[unit.formation]
    if formation.leader and formation.kind != "army":
        notes.append(f"{'rider' if dragon else 'led by'} {game.commanders[formation.leader].name}")
    if unit.held_by:
        notes.append(f"{'slaves of' if unit.status == 'captured' and not dragon else 'held by'} {unit.held_by}")
    if unit.defeated:
        notes.append("defeated")
    if unit.retreats and unit.retreats >= figures.retreats:
        notes.append("retreat used")
    if dragon and unit.status != "dead":
        notes += [f"experience {experience(unit):+}"] if experience(unit) else []
        notes += [counted(dragon.kills, "kill")] if dragon.kills else []
    if unit.status == FIGHTING:
        return [*notes, f"deployed with +{unit.heartened_by} morale for a dragon"] if unit.heartened_by else notes
    return notes if unit.status in OUT_OF_THE_WAR else notes + _prospects(game, unit)


def _prospects(game: DragonsGame, unit: SubUnit) -> list[str]:
    figures, notes = game.figures, []
    if unit.dragon and unit.status == "wounded":
        notes.append(f"healed in week {unit.dragon.heals_on[0]}")
    elif unit.status == "badly wounded":
        notes.append("heals when the game master says")
    elif why := why_unfit(game, unit):
        notes.append(f"cannot deploy ({why})")
    missing = max_morale(figures, unit) - unit.morale
    if missing > 0 and figures.recovery:
        notes.append(f"full morale in week {game.now.weeks - (-missing // figures.recovery)}")
    return notes
