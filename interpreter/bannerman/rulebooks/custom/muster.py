"""Raising, splitting, merging and resting troops under a custom rulebook."""

from collections.abc import Sequence
from functools import partial

from bannerman.engine import roster, tactics
from bannerman.engine.cutting import Cutter
from bannerman.engine.roster import OUT_OF_THE_WAR
from bannerman.engine.state import Formation
from bannerman.engine.verbs import Plan
from bannerman.events.field import FIGHTING, READY, SOLDIERS, Card, Recovered, Troops
from bannerman.refusal import Mistake
from bannerman.rulebooks.custom.figures import Figures
from bannerman.rulebooks.custom.state import CustomForce, CustomGame, CustomScene, CustomUnit, max_morale
from bannerman.text.names import typed


def read_troops(game: CustomGame, troops: Troops) -> Troops:
    if troops.race not in ("", "human", "humans"):
        words = " ".join(filter(None, [troops.race, troops.name or troops.kind.replace(SOLDIERS, "")]))
        hint = f"name the kind first: kind {typed(words)}: soldiers"
        raise Mistake(f'this rulebook has no troops called "{words}"', hint)
    if troops.level:
        raise Mistake("this rulebook has no use for levels", "track level = 1 for units gives each sub unit one")
    return Troops(troops.count, troops.kind or SOLDIERS, name=troops.name)


def read_terrain(game: CustomGame, terrain: str) -> str:
    hint = f'write at "{terrain}", which the rule can read as @battle.place'
    raise Mistake("this rulebook has no use for terrain", hint)


def made_of(game: CustomGame, unit: CustomUnit) -> Sequence[Troops]:
    """Return its men by kind. Troops of one kind are not counted again after each loss, which keeps trials quick."""
    if len(unit.contingents) == 1 and unit.men:
        only = unit.contingents[0]
        return [Troops(unit.men, only.kind, name=only.name)]
    return unit.contingents if unit.men else ()


def _cutter(game: CustomGame) -> Cutter[CustomUnit, Formation, CustomScene, Figures]:
    worst_of = partial(_worst_of, game.figures)
    return Cutter(game, game.figures.sub_unit, worst_of, lambda formation, unit, troops: unit.set_contingents(troops))


def _worst_of(figures: Figures, units: list[CustomUnit]) -> CustomUnit:
    return CustomUnit(
        status=next((unit.status for unit in units if unit.status != READY), READY),
        morale=min(unit.morale for unit in units),
        tactic=next((unit.tactic for unit in reversed(units) if unit.tactic), ""),
        max_morale_change=min(unit.max_morale_change for unit in units),
    )


def sub_unit_size(game: CustomGame, formation: Formation) -> int:
    return game.figures.sub_unit


def raise_troops(game: CustomGame, formation: Formation, troops: list[Troops]) -> list[Troops]:
    _cutter(game).enrol(formation, troops, CustomUnit(morale=game.figures.morale))
    return troops


def split(game: CustomGame, formation: Formation, donor: CustomForce, troops: list[Troops]) -> list[Troops]:
    units = roster.own_troops(donor, "split")
    roster.require_between_battles(game, units, "split")
    return _cutter(game).split(formation, donor, units, troops)


def plan_merge(game: CustomGame, source: CustomForce, target: CustomForce) -> Plan:
    return _cutter(game).plan_merge(source, target)


def why_unfit(game: CustomGame, unit: CustomUnit) -> str:
    if why := roster.why_out_of_the_war(unit):
        return why
    if not unit.men:
        return "has no men"
    return "" if min(unit.morale, max_morale(game.figures, unit)) else "has no morale"


def recover(game: CustomGame, unit: CustomUnit, weeks: int) -> bool:
    if unit.status in OUT_OF_THE_WAR:
        return False
    before, most = unit.morale, max_morale(game.figures, unit)
    unit.morale = min(most, unit.morale + weeks * game.figures.recovery)
    if unit.morale != before:
        game.report(Recovered(Card(unit.name, unit.status, unit.men, True, unit.morale, most)), unit.army)
    return unit.morale < most


def card(game: CustomGame, unit: CustomUnit, full: bool) -> Card:
    """Return the card of a sub unit. It shows morale as dots only if the score measures morale."""
    shown = Card(unit.name, unit.status, unit.men, opponent=game.units[unit.opponent].name if unit.opponent else "")
    most, formation = max_morale(game.figures, unit), game.formations[unit.formation]
    if game.figures.score == "morale":
        shown.morale, shown.max_morale = unit.morale, most
    elif unit.morale < most and unit.men:
        shown.notes.append(f"morale {unit.morale:,} of {most:,}")
    if full and formation.leader and formation.kind != "army":
        shown.notes.append(f"led by {game.commanders[formation.leader].name}")
    if unit.held_by:
        shown.notes.append(f"held by {unit.held_by}")
    if full and unit.status not in OUT_OF_THE_WAR:
        shown.notes += tactics.last_used(unit)
        shown.notes += ["cannot deploy (has no morale)"] if unit.status != FIGHTING and not unit.morale else []
    return shown
