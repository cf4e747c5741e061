"""Specialists, mages and scorpions."""

from bannerman.engine.state import Formation
from bannerman.refusal import Refusal
from bannerman.rulebooks.dragons.events import Overturned
from bannerman.rulebooks.dragons.state import DragonsGame, Overturns, SubUnit
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

SCORPION, SPECIALISTS, MAGES = "use scorpion", "use specialists", "use mages"


def full_stock(game: DragonsGame, army: Formation) -> Overturns:
    formations = [army, *(game.formations[number] for number in army.attached)]
    families: dict[str, str] = {}
    for formation in formations:
        leader = game.commanders[formation.leader] if formation.leader else None
        for family in [leader.family if leader and leader.status == "free" else "", *formation.families]:
            if family:
                families.setdefault(fold(family), family)
    mages = any(formation.mages for formation in formations)
    return Overturns(list(families.values()), mages, sum(formation.scorpions for formation in formations))


def stock_of(game: DragonsGame, army: Formation) -> Overturns:
    in_battle = game.open_battle and game.now.scene.overturns.get(army.id)
    return in_battle or full_stock(game, army)


def available(stock: Overturns, winner: SubUnit) -> list[str]:
    """In the order in which they are spent when nobody is asked."""
    answers = [SCORPION] if winner.dragon and stock.shots.get(winner.id, 0) < stock.scorpions else []
    if stock.families:
        answers.append(SPECIALISTS)
    if stock.mages:
        answers.append(MAGES)
    return answers


def spend(game: DragonsGame, answer: str, winner: SubUnit, loser: SubUnit) -> None:
    stock, family = game.now.scene.overturns[loser.army], ""
    if answer == SCORPION:
        stock.shots[winner.id] = stock.shots.get(winner.id, 0) + 1
    elif answer == MAGES:
        stock.mages = False
    else:
        family = _take_family(stock, answer.removeprefix(SPECIALISTS).strip())
    if game.recording:
        cancelled = game.figures.overturn == "cancel"
        game.report(Overturned(loser.name, game.formations[loser.army].name, answer.split()[1], family, cancelled))
        if not cancelled:
            game.cite("overturn")
        if answer == SCORPION:
            game.cite("scorpions")


def _take_family(stock: Overturns, wanted: str) -> str:
    for index, family in enumerate(stock.families):
        if not wanted or fold(family) == fold(wanted):
            return stock.families.pop(index)
    hint = suggest(wanted, stock.families, f"there are still those of {listed(stock.families)}")
    raise Refusal(f'no specialists of the family "{wanted}" are left in this battle', hint)
