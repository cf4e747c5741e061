"""Overturning a lost roll with specialists, mages or a scorpion."""

from bannerman.rulebooks.dragons import reporting
from bannerman.rulebooks.dragons.state import DragonsFormation, DragonsGame, Overturns, SubUnit
from bannerman.text.names import fold

SCORPION, SPECIALISTS, MAGES = "use scorpion", "use specialists", "use mages"


def full_stock(game: DragonsGame, army: DragonsFormation) -> Overturns:
    """Return the overturns that an army brings to a battle."""
    formations = [army, *(game.formations[number] for number in army.attached)]
    families: dict[str, str] = {}
    for formation in formations:
        leader = game.commanders[formation.leader] if formation.leader else None
        for family in [leader.family if leader and leader.status == "free" else "", *formation.families]:
            if family:
                families.setdefault(fold(family), family)
    mages = any(formation.mages for formation in formations)
    return Overturns(list(families.values()), mages, sum(formation.scorpions for formation in formations))


def stock_of(game: DragonsGame, army: DragonsFormation) -> Overturns:
    """Return the overturns that an army has left in its open battle, or else those that it would bring to one."""
    commitment = game.campaign.commitments.get(army.id)
    return game.campaign.battles[commitment.battle].scene.overturns[army.id] if commitment else full_stock(game, army)


def available(stock: Overturns, winner: SubUnit) -> list[str]:
    """List the answers that could overturn a lost roll, in the order in which they are spent when nobody is asked."""
    answers = [SCORPION] if winner.dragon and stock.shots.get(winner.id, 0) < stock.scorpions else []
    if stock.families:
        answers.append(SPECIALISTS)
    if stock.mages:
        answers.append(MAGES)
    return answers


def spend(game: DragonsGame, answer: str, winner: SubUnit, loser: SubUnit) -> None:
    stock, family = game.encounter.scene.overturns[loser.army], ""
    if answer == SCORPION:
        stock.shots[winner.id] = stock.shots.get(winner.id, 0) + 1
    elif answer == MAGES:
        stock.mages = False
    else:
        wanted = fold(answer.removeprefix(SPECIALISTS))
        family = next(each for each in stock.families if wanted in ("", fold(each)))
        stock.families.remove(family)
    game.explain(reporting.overturn, loser, answer.split()[1], family)
