"""Raising, splitting and merging troops under War and Dragon Combat."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import groupby

from bannerman.engine import roster
from bannerman.engine.cutting import Cutter, sizes
from bannerman.engine.troops import MAGES, SCORPIONS, cut, resized, total, united
from bannerman.engine.verbs import Plan
from bannerman.events.field import READY, SOLDIERS, Troops
from bannerman.refusal import Mistake, Refusal
from bannerman.rulebooks.dragons.figures import Figures
from bannerman.rulebooks.dragons.state import (
    Dragon,
    DragonsForce,
    DragonsFormation,
    DragonsGame,
    DragonsScene,
    SubUnit,
    cut_morale,
)
from bannerman.text.names import split_number
from bannerman.text.spelling import suggest

TROOP_WORDS = ["men", "mages", "scorpions"]
_OTHER_BOOK = "races, levels, clerics, paladins and terrain belong to another rulebook: rules warsystems"


def read_troops(game: DragonsGame, troops: Troops) -> Troops:
    if {troops.race, troops.name} & {"dragon", "dragons"}:
        hint = "raise the army without it, and then add it: dragon NAME joins ARMY: rider NAME"
        raise Mistake("a dragon needs a name and a rider, so it is added by itself", hint)
    if troops.race not in ("", "human", "humans"):
        known = f"it has men, mages and scorpions; {_OTHER_BOOK}"
        raise Mistake(f'this rulebook has no troops called "{troops.race}"', suggest(troops.race, TROOP_WORDS, known))
    if troops.level or troops.kind not in ("", SOLDIERS, MAGES, SCORPIONS):
        what = "levels" if troops.level else troops.name or troops.kind
        raise Mistake(f"this rulebook has no use for {what}", _OTHER_BOOK)
    return Troops(troops.count, troops.kind or SOLDIERS, name=troops.name)


def read_terrain(game: DragonsGame, terrain: str) -> str:
    hint = f'to name the place, write at "{terrain}"; terrain belongs to another rulebook: rules warsystems'
    raise Mistake("this rulebook has no use for terrain", hint)


def _cutter(game: DragonsGame) -> Cutter[SubUnit, DragonsFormation, DragonsScene, Figures]:
    return Cutter(game, game.figures.sub_unit, partial(_worst_of, game), set_troops)


def set_troops(formation: DragonsFormation, unit: SubUnit, troops: list[Troops]) -> None:
    """Set a sub unit's troops. Plain men are not listed, which keeps saves small and trials quick."""
    unit.set_contingents(troops)
    if not formation.raised_as and not any(each.name for each in troops):
        unit.contingents = ()


def made_of(game: DragonsGame, unit: SubUnit) -> Sequence[Troops]:
    if unit.contingents or not unit.men:
        return unit.contingents
    formation = game.formations[unit.formation]
    if not formation.raised_as:
        return [Troops(unit.men, SOLDIERS)]
    number = split_number(unit.name)[1] or 1
    part = _cut_as_raised(tuple(formation.raised_as), game.figures.sub_unit)[number - 1 : number]
    return resized(part[0] if part else united(formation.raised_as), unit.men)


@lru_cache(maxsize=64)
def _cut_as_raised(troops: tuple[Troops, ...], size: int) -> list[list[Troops]]:
    return cut(troops, sizes(size, total(troops)))


def enrol_new(game: DragonsGame, formation: DragonsFormation, troops: list[Troops]) -> list[SubUnit]:
    return _cutter(game).enrol(formation, troops, SubUnit(morale=game.figures.morale))


def sub_unit_size(game: DragonsGame, formation: DragonsFormation) -> int:
    return game.figures.sub_unit


def add_troops(game: DragonsGame, formation: DragonsFormation, troops: Troops) -> None:
    enrol_new(game, formation, [troops])


def raise_troops(game: DragonsGame, formation: DragonsFormation, troops: list[Troops]) -> list[Troops]:
    men, formation.mages, formation.scorpions = _count(troops)
    _require_enough(game, formation, men)
    enrol_new(game, formation, [each for each in troops if each.kind == SOLDIERS])
    return troops


def troops_of(game: DragonsGame, formation: DragonsFormation) -> list[Troops]:
    line = [each for member in formation.numbered.values() for each in made_of(game, game.units[member])]
    men = [Troops(total(same), SOLDIERS, name=name) for name, same in groupby(line, key=lambda each: each.name)]
    support = Troops(formation.mages, MAGES), Troops(formation.scorpions, SCORPIONS)
    return men + [each for each in support if each.count]


def count_support(game: DragonsGame, formation: DragonsFormation, kind: str) -> int:
    """Return the mages or the scorpions of a formation and of the units attached to it."""
    return sum(int(getattr(game.formations[number], kind)) for number in (formation.id, *formation.attached))


def add_dragon(game: DragonsGame, formation: DragonsFormation, dragon: Dragon) -> None:
    roster.require_room(game, formation, 0, 1)
    roster.enrol(game, formation, [SubUnit(in_line=False, morale=game.figures.dragon_morale, dragon=dragon)])


def require_no_other_dragon(game: DragonsGame, army: DragonsFormation, rider: int) -> None:
    for formation in (game.formations[number] for number in army.attached):
        is_ridden = formation.kind == "dragon" and formation.leader == rider
        if is_ridden and game.select(formation).units[0].status != "dead":
            raise Refusal(f"{game.commanders[rider].name} already rides {formation.name}", "name another rider")


def split(game: DragonsGame, formation: DragonsFormation, donor: DragonsForce, troops: list[Troops]) -> list[Troops]:
    """Move men off the end of the donor's line. They keep the worst state of the sub units that they left."""
    men, formation.mages, formation.scorpions = _count(troops)
    _require_enough(game, formation, men)
    units: list[SubUnit] = roster.own_troops(donor, "split")
    roster.require_between_battles(game, units, "split")
    source, staying = donor.formation, sum(unit.men for unit in units) - men
    for what in (MAGES, SCORPIONS):
        if (wanted := getattr(formation, what)) > (has := getattr(source, what)):
            raise Refusal(f"{donor.name} has only {has:,} {what} of its own, not {wanted:,}")
    if staying > 0:
        _require_enough(game, source, staying)
    taken = _cutter(game).split(formation, donor, units, [each for each in troops if each.kind == SOLDIERS])
    source.mages -= formation.mages
    source.scorpions -= formation.scorpions
    return taken + [each for each in troops if each.kind != SOLDIERS]


def plan_merge(game: DragonsGame, source: DragonsForce, target: DragonsForce) -> Plan:
    troops = _cutter(game).plan_merge(source, target)

    def merge() -> None:
        troops.carry_out()
        if source.whole:
            old, new = source.formation, target.formation
            new.mages += old.mages
            new.scorpions += old.scorpions
            new.families += old.families
            old.mages, old.scorpions, old.families = 0, 0, []

    return Plan(merge, troops.actors)


def _worst_of(game: DragonsGame, units: list[SubUnit]) -> SubUnit:
    worst = SubUnit(
        status=next((unit for unit in units if unit.status != READY), units[0]).status,
        morale=min(unit.morale for unit in units),
        max_morale_change=min(unit.max_morale_change for unit in units),
        retreats=max(unit.retreats for unit in units),
        defeated=any(unit.defeated for unit in units),
    )
    cut_morale(game.figures, worst)
    return worst


def _count(troops: list[Troops]) -> tuple[int, ...]:
    """Return the numbers of soldiers, mages and scorpions."""
    return tuple(sum(each.count for each in troops if each.kind == kind) for kind in (SOLDIERS, MAGES, SCORPIONS))


def _require_enough(game: DragonsGame, formation: DragonsFormation, men: int) -> None:
    least = game.figures.sub_unit
    if formation.kind == "unit" and men < least:
        problem = f"a named unit needs at least {least} men, and {formation.name} would have {men}"
        raise Mistake(problem, "a smaller force can be an army of its own, and fight as an ally: deploy A and B vs C")
