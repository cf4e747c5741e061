"""Cutting troops into sub units, and moving them between formations."""

from msgspec import structs

from bannerman.engine import roster
from bannerman.engine.troops import MAGES, SCORPIONS, share_out
from bannerman.engine.verbs import Plan
from bannerman.events.field import READY, SOLDIERS, Troops
from bannerman.refusal import Mistake, Refusal
from bannerman.rulebooks.dragons.state import Dragon, DragonsForce, DragonsFormation, DragonsGame, SubUnit, cut_morale
from bannerman.text.spelling import suggest

TROOP_WORDS = ["men", "mages", "scorpions"]
_OTHER_BOOK = "races, levels, clerics, paladins and terrain belong to the other rulebook: rules warsystems"


def read_troops(game: DragonsGame, troops: Troops) -> Troops:
    if troops.race not in ("", "human", "humans"):
        known = f"it has men, mages and scorpions; {_OTHER_BOOK}"
        raise Mistake(f'this rulebook has no troops called "{troops.race}"', suggest(troops.race, TROOP_WORDS, known))
    if troops.level or troops.kind not in ("", SOLDIERS, MAGES, SCORPIONS):
        raise Mistake(f"this rulebook has no use for {'levels' if troops.level else troops.kind}", _OTHER_BOOK)
    return Troops(troops.count, troops.kind or SOLDIERS, name=troops.name)


def read_terrain(game: DragonsGame, terrain: str) -> str:
    hint = f'to name the place, write at "{terrain}"; terrain belongs to the other rulebook: rules warsystems'
    raise Mistake("this rulebook has no use for terrain", hint)


def sizes(game: DragonsGame, men: int) -> list[int]:
    """Thousands, and the remainder joins the last."""
    size = game.figures.sub_unit
    full = max(0, men // size - 1)
    return [size] * full + [men - size * full] if men else []


def cut(game: DragonsGame, formation: DragonsFormation, men: int) -> list[SubUnit]:
    roster.make_room(game, formation, men, men // game.figures.sub_unit)
    return [SubUnit(men=size, morale=game.figures.morale) for size in sizes(game, men)]


def raise_troops(game: DragonsGame, formation: DragonsFormation, troops: list[Troops]) -> list[Troops]:
    men, formation.mages, formation.scorpions = _count(troops)
    _require_enough(game, formation, men)
    roster.enrol(game, formation, cut(game, formation, men))
    formation.raised_as = _named_kinds(troops)
    return troops


def _named_kinds(troops: list[Troops]) -> list[Troops]:
    soldiers = [each for each in troops if each.kind == SOLDIERS]
    return soldiers if any(each.name for each in soldiers) else []


def troops_of(game: DragonsGame, formation: DragonsFormation) -> list[Troops]:
    """Losses are taken to fall evenly on the kinds that it was raised with."""
    men = sum(game.units[member].men for member in formation.numbered.values())
    kinds = formation.raised_as or [Troops(1, SOLDIERS)]
    counts = share_out(men, [each.count for each in kinds])
    troops = [structs.replace(each, count=count) for each, count in zip(kinds, counts, strict=True)]
    return [
        each for each in (*troops, Troops(formation.mages, MAGES), Troops(formation.scorpions, SCORPIONS)) if each.count
    ]


def add_dragon(game: DragonsGame, formation: DragonsFormation, dragon: Dragon) -> None:
    roster.make_room(game, formation, 0, 1)
    roster.enrol(game, formation, [SubUnit(in_line=False, morale=game.figures.dragon_morale, dragon=dragon)])


def require_one_saddle(game: DragonsGame, army: DragonsFormation, rider: int) -> None:
    for formation in (game.formations[number] for number in army.attached):
        if (
            formation.kind == "dragon"
            and formation.leader == rider
            and game.select(formation).units[0].status != "dead"
        ):
            raise Refusal(f"{game.commanders[rider].name} already rides {formation.name}", "name another rider")


def split(game: DragonsGame, formation: DragonsFormation, donor: DragonsForce, troops: list[Troops]) -> list[Troops]:
    """The men come off the end of the line, and keep the worst that those sub units have been through."""
    men, formation.mages, formation.scorpions = _count(troops)
    _require_enough(game, formation, men)
    units: list[SubUnit] = roster.own_troops(donor, "split")
    roster.require_between_battles(game, units, "split")
    kinds = troops_of(game, donor.formation)
    source, present = donor.formation, sum(unit.men for unit in units)
    for wanted, has, what in (
        (men, present, "men"),
        (formation.mages, source.mages, MAGES),
        (formation.scorpions, source.scorpions, SCORPIONS),
    ):
        if wanted > has:
            raise Refusal(f"{donor.name} has only {has:,} {what} of its own, not {wanted:,}")
    if present > men:
        _require_enough(game, source, present - men)
    source.mages -= formation.mages
    source.scorpions -= formation.scorpions
    drawn_on: list[SubUnit] = []
    while sum(unit.men for unit in drawn_on) < men:
        drawn_on.append(units.pop())
    left = sum(unit.men for unit in drawn_on) - men
    taken = _like_the_worst(game, drawn_on, men)
    if units and 0 < left < game.figures.sub_unit:
        drawn_on.append(units.pop())
        left += drawn_on[-1].men
    _recut(game, source, drawn_on[::-1], _like_the_worst(game, drawn_on[-2:], left))
    _recut(game, formation, [], taken)
    formation.raised_as = _named_kinds(troops)
    source.raised_as = _named_kinds(_without(kinds, troops))
    return troops


def _without(kinds: list[Troops], taken: list[Troops]) -> list[Troops]:
    left = ((each, each.count - sum(other.count for other in taken if other.name == each.name)) for each in kinds)
    return [structs.replace(each, count=count) for each, count in left if count > 0]


def plan_merge(game: DragonsGame, source: DragonsForce, target: DragonsForce) -> Plan:
    roster.require_between_battles(game, roster.own_troops(source, "merge"), "merge")
    joining, staying = roster.troops_to_merge(source, target)
    roster.require_between_battles(game, staying, "merge")
    return Plan(lambda: _merge(game, source, target, joining, staying), joining + staying)


def _merge(
    game: DragonsGame, source: DragonsForce, target: DragonsForce, joining: list[SubUnit], staying: list[SubUnit]
) -> None:
    merged = _like_the_worst(game, staying + joining, sum(unit.men for unit in staying + joining))
    if source.whole:
        target.formation.raised_as = _named_kinds(troops_of(game, target.formation) + troops_of(game, source.formation))
    roster.strike_off(game, joining)
    roster.make_room(game, target.formation, sum(unit.men for unit in joining), len(merged) - len(staying))
    _recut(game, target.formation, staying, merged)
    if source.whole:
        old, new = source.formation, target.formation
        new.mages += old.mages
        new.scorpions += old.scorpions
        new.families += old.families
        old.mages, old.scorpions, old.families = 0, 0, []


def _like_the_worst(game: DragonsGame, units: list[SubUnit], men: int) -> list[SubUnit]:
    worst = SubUnit(
        status=next((unit for unit in units if unit.status != READY), units[0]).status,
        morale=min(unit.morale for unit in units),
        max_morale_change=min(unit.max_morale_change for unit in units),
        retreats=max(unit.retreats for unit in units),
        defeated=any(unit.defeated for unit in units),
    )
    cut_morale(game.figures, worst)
    return [structs.replace(worst, men=size) for size in sizes(game, men)]


def _recut(game: DragonsGame, formation: DragonsFormation, old: list[SubUnit], new: list[SubUnit]) -> None:
    """The new sub units take the numbers, and the places in line, of the old."""
    for before, after in zip(old, new, strict=False):
        after.id, after.name, after.army, after.formation = (before.id, before.name, before.army, before.formation)
        game.units[after.id], after.bonuses = after, before.bonuses
    roster.strike_off(game, old[len(new) :])
    roster.enrol(game, formation, new[len(old) :])
    game.campaign.recovering.update((unit.id, True) for unit in new)


def _count(troops: list[Troops]) -> tuple[int, ...]:
    return tuple(sum(each.count for each in troops if each.kind == kind) for kind in (SOLDIERS, MAGES, SCORPIONS))


def _require_enough(game: DragonsGame, formation: DragonsFormation, men: int) -> None:
    least = game.figures.sub_unit
    if formation.kind == "unit" and men < least:
        problem = f"a named unit needs at least {least} men, and {formation.name} would have {men}"
        raise Mistake(problem, "a smaller force can be an army of its own, and deploy as an ally with and")
