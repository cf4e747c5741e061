"""What a report says about a sub unit, a dragon and an army."""

from bannerman.engine.roster import OUT_OF_THE_WAR
from bannerman.engine.troops import MAGES, SCORPIONS
from bannerman.events.field import FIGHTING, Card
from bannerman.rulebooks.dragons import muster, overturns
from bannerman.rulebooks.dragons.recovery import brief_card, why_unfit
from bannerman.rulebooks.dragons.state import DragonsForce, DragonsGame, SubUnit, experience, max_morale
from bannerman.text.english import counted


def card(game: DragonsGame, unit: SubUnit, full: bool) -> Card:
    shown = brief_card(game, unit)
    if full:
        shown.notes = _notes(game, unit)
    return shown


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
        notes.append("cannot retreat again")
    if dragon and unit.status != "dead":
        notes += [f"experience {experience(unit):+}"] if experience(unit) else []
        notes += [counted(dragon.kills, "kill")] if dragon.kills else []
    if unit.status == FIGHTING:
        return [*notes, f"deployed with +{unit.heartened_by} morale for a dragon"] if unit.heartened_by else notes
    return notes if unit.status in OUT_OF_THE_WAR else notes + _prospects(game, unit)


def _prospects(game: DragonsGame, unit: SubUnit) -> list[str]:
    """Say when a unit that is off the field will be fit again."""
    figures, notes, waits = game.figures, [], game.battle_of(unit)
    if unit.dragon and unit.status == "wounded":
        notes += [] if waits else [f"healed in week {unit.dragon.heals_on[0]}"]
    elif unit.status == "badly wounded":
        notes.append("heals when the game master says")
    elif why := why_unfit(game, unit):
        notes.append(f"cannot deploy ({why})")
    missing = max_morale(figures, unit) - unit.morale
    if waits and (missing > 0 or unit.status == "wounded"):
        notes.append("recovers once its battle is over")
    elif missing > 0 and figures.recovery:
        notes.append(f"full morale in week {game.campaign.counters.weeks - (-missing // figures.recovery)}")
    return notes


def army_notes(game: DragonsGame, army: DragonsForce) -> list[str]:
    mages, scorpions = (muster.count_support(game, army.formation, kind) for kind in (MAGES, SCORPIONS))
    notes = [counted(count, word) for count, word in ((mages, "mage"), (scorpions, "scorpion")) if count]
    left = overturns.stock_of(game, army.formation).uses
    if left or overturns.full_stock(game, army.formation).uses:
        when = "left in this battle" if army.formation.id in game.campaign.commitments else "in each battle"
        notes.append(f"{counted(left, 'overturn')} {when}")
    return notes
