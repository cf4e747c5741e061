"""What `@X.morale` and the other attributes read, and what `set` writes."""

from typing import TypeAlias

from bannerman import limits
from bannerman.engine import roster
from bannerman.engine.attributes import (
    FLAGS,
    as_flag,
    as_within,
    at_liberty,
    change_men,
    leader_attribute,
    mean,
    only_unit,
    read_men,
    status_attribute,
)
from bannerman.engine.changes import Change
from bannerman.engine.rulebook import FOR_EACH, Attribute
from bannerman.engine.troops import resized
from bannerman.events.field import FIGHTING, STATUSES, Status
from bannerman.refusal import Mistake, Refusal
from bannerman.rulebooks.dragons import leaving, muster, outcome, overturns, recovery
from bannerman.rulebooks.dragons.figures import Figures
from bannerman.rulebooks.dragons.state import (
    Dragon,
    DragonsForce,
    DragonsFormation,
    DragonsGame,
    DragonsScene,
    SubUnit,
    cut_morale,
    experience,
    max_morale,
)
from bannerman.values.value import Value, as_whole

DragonsAttribute: TypeAlias = Attribute[SubUnit, DragonsFormation, DragonsScene, Figures]

OWN_STATUSES: tuple[Status, ...] = tuple(status for status in STATUSES if status not in ("routed", "destroyed"))
_MANY = 1_000_000


def _read_morale(game: DragonsGame, selection: DragonsForce) -> Value:
    if len(units := selection.units) == 1:
        return units[0].morale
    return mean([unit.morale for unit in units if unit.status == FIGHTING] or [unit.morale for unit in units])


def _read_starting_morale(game: DragonsGame, selection: DragonsForce) -> Value:
    for unit in selection.units:
        if unit.battle and not unit.starting_morale:
            problem = f"{unit.name} was deployed by an earlier version of Bannerman, which did not note its morale"
            raise Refusal(problem, f"log {unit.battle} shows the field as that battle opened")
    return mean(unit.starting_morale for unit in selection.units)


def _read_score(game: DragonsGame, selection: DragonsForce) -> Value:
    deployed = [unit for unit in selection.units if game.battle_of(unit)]
    return mean(outcome.counted_morale(deployed) if deployed else (unit.morale for unit in selection.units))


def _change_morale(game: DragonsGame, selection: DragonsForce, change: Change) -> None:
    for unit in at_liberty(selection):
        most = max_morale(game.figures, unit) + (unit.heartened_by if unit.status == FIGHTING else 0)
        unit.morale = max(0, min(most, change.whole(unit.morale, "morale")))
        _after_morale(game, unit)


def _write_morale(game: DragonsGame, selection: DragonsForce, value: Value) -> None:
    morale = as_whole(value, "morale", 0)
    for unit in selection.units:
        most = max_morale(game.figures, unit)
        if morale > most + (unit.heartened_by if unit.status == FIGHTING else 0):
            raise Refusal(f"{unit.name} has a maximum morale of {most}", "set its max_morale first")
        unit.morale = morale
        _after_morale(game, unit)


def _after_morale(game: DragonsGame, unit: SubUnit) -> None:
    game.campaign.recovering[unit.id] = True
    leaving.rout_if_spent(game, unit)


def _write_max_morale(game: DragonsGame, selection: DragonsForce, value: Value) -> None:
    for unit in selection.units:
        # The maximum stops at 0, so measure it from where no penalty can reach.
        unit.max_morale_change = _MANY
        unit.max_morale_change += as_within(value, "maximum morale", 0, 100) - max_morale(game.figures, unit)
        cut_morale(game.figures, unit)
        _after_morale(game, unit)


def _flag(field: str, meaning: str) -> DragonsAttribute:
    def write(game: DragonsGame, selection: DragonsForce, value: Value) -> None:
        marked = as_flag(value, "defeated" if field == "defeated" else "retreated")
        for unit in selection.units:
            setattr(unit, field, marked if field == "defeated" else int(marked))
            if marked:
                cut_morale(game.figures, unit)
            _after_morale(game, unit)

    return Attribute(
        meaning, lambda game, selection: any(getattr(unit, field) for unit in selection.units), write, options=FLAGS
    )


def _write_men(game: DragonsGame, selection: DragonsForce, value: Value) -> None:
    unit = only_unit(selection, "a count of men")
    if unit.dragon:
        raise Mistake(f"{unit.name} is a dragon, and has no men")
    men = as_within(value, "a count of men", 1, limits.MEN_IN_AN_ARMY)
    roster.require_room(game, selection.formation, men - unit.men, 0)
    unit.men, unit.contingents = men, tuple(resized(unit.contingents, men))


def _after_status(game: DragonsGame, unit: SubUnit) -> None:
    if unit.status in ("wounded", "badly wounded", "fled") and not unit.dragon:
        raise Mistake(f"only a dragon can be {unit.status}")
    if unit.status == "wounded":
        recovery.start_healing(game, unit)
    if unit.status == FIGHTING and not unit.morale:
        raise Refusal(f"{unit.name} has no morale to fight with", "set its morale first")
    game.campaign.recovering[unit.id] = True


def _dragon(selection: DragonsForce) -> Dragon:
    dragon = selection.units[0].dragon if len(selection.units) == 1 else None
    if not dragon:
        raise Mistake(f"{selection.name} is not a dragon")
    return dragon


def _of_dragon(field: str, meaning: str) -> DragonsAttribute:
    return Attribute(
        meaning,
        lambda game, selection: int(getattr(_dragon(selection), field)),
        lambda game, selection, value: setattr(_dragon(selection), field, as_within(value, field, 0, _MANY)),
    )


def _read_experience(game: DragonsGame, selection: DragonsForce) -> Value:
    _dragon(selection)
    return experience(selection.units[0])


def _write_experience(game: DragonsGame, selection: DragonsForce, value: Value) -> None:
    dragon, level = _dragon(selection), as_within(value, "experience", -1, 1)
    if level >= 0 and selection.units[0].defeated:
        raise Refusal(f"{selection.name} is defeated, which makes its experience -1", "set defeated to false first")
    dragon.fled, dragon.seasoned = level < 0, level != 0


def _support(field: str, meaning: str) -> DragonsAttribute:
    def write(game: DragonsGame, selection: DragonsForce, value: Value) -> None:
        formation = selection.formation
        in_its_units = muster.count_support(game, formation, field) - getattr(formation, field)
        setattr(formation, field, as_within(value, field, in_its_units, _MANY) - in_its_units)
        army = game.formations[formation.army]
        setattr(overturns.stock_of(game, army), field, getattr(overturns.full_stock(game, army), field))

    return Attribute(meaning, lambda game, selection: muster.count_support(game, selection.formation, field), write)


def _read_overturns(game: DragonsGame, selection: DragonsForce) -> Value:
    return overturns.stock_of(game, game.formations[selection.formation.army]).uses


def _write_overturns(game: DragonsGame, selection: DragonsForce, value: Value) -> None:
    if selection.formation.army not in game.campaign.commitments:
        raise Refusal(f"{selection.name} is not in a battle, and overturns are counted afresh for each")
    stock = overturns.stock_of(game, game.formations[selection.formation.army])
    uses = as_within(value, "overturns", 0, 100)
    stock.mages = stock.mages and uses > 0
    stock.families = (stock.families + ["the game master's grant"] * uses)[: uses - stock.mages]


ATTRIBUTES: dict[str, DragonsAttribute] = {
    "men": Attribute("Its men; mages and dragons are not counted", read_men, _write_men, change=change_men(_write_men)),
    "soldiers": Attribute("Its soldiers", read_men),
    "status": status_attribute(_after_status, OWN_STATUSES),
    "morale": Attribute(
        "The mean morale of what it has on the field, or else of all of it",
        _read_morale,
        _write_morale,
        change=_change_morale,
    ),
    "score": Attribute(
        "The mean morale of all that it deployed; what has left counts 0, unless it withdrew", _read_score
    ),
    "starting_morale": Attribute(
        "The mean morale that it brought to its last battle, before a dragon added any", _read_starting_morale
    ),
    "max_morale": Attribute(
        "The morale that it recovers to",
        lambda game, selection: mean(max_morale(game.figures, unit) for unit in selection.units),
        _write_max_morale,
        change=FOR_EACH,
    ),
    "defeated": _flag("defeated", "Whether any of it has been defeated"),
    "retreated": _flag("retreats", "Whether any of it has used its retreat"),
    "overturns": Attribute(
        "How many rolls its army's specialists and mages can still overturn", _read_overturns, _write_overturns
    ),
    "mages": _support("mages", "Its mages"),
    "scorpions": _support("scorpions", "Its scorpions"),
    "leader": leader_attribute("Its leader, or none", outcome.take_command),
    "rider": leader_attribute("A dragon's rider", outcome.take_command),
    "kills": _of_dragon("kills", "The dragons that a dragon has beaten"),
    "age": _of_dragon("age", "A dragon's age"),
    "bonded": _of_dragon("bonded", "A dragon's years with its rider"),
    "experience": Attribute("A dragon's experience: -1, 0 or 1", _read_experience, _write_experience, signed=True),
}
