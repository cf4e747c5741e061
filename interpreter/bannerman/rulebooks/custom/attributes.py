"""The attributes of a custom rulebook, such as `@X.morale`, and how `set` writes them."""

from typing import TypeAlias

from bannerman import limits
from bannerman.dice.source import spell_dice
from bannerman.engine import bonuses, roster
from bannerman.engine.attributes import (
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
from bannerman.engine.state import Formation
from bannerman.engine.troops import resized
from bannerman.events.field import FIGHTING, READY, Status
from bannerman.refusal import Refusal
from bannerman.rulebooks.custom import fighting
from bannerman.rulebooks.custom.figures import Figures
from bannerman.rulebooks.custom.state import CustomForce, CustomGame, CustomScene, CustomUnit, max_morale
from bannerman.text.english import listed
from bannerman.values.value import Unthrown, Value, as_whole

CustomAttribute: TypeAlias = Attribute[CustomUnit, Formation, CustomScene, Figures]

OWN_STATUSES: tuple[Status, ...] = (
    *(FIGHTING, READY, "withdrawn", "retreated", "escaped"),
    *("captured", "surrendered", "routed", "destroyed"),
)
_MOST_MORALE = 1_000_000


def _read_morale(game: CustomGame, force: CustomForce) -> Value:
    if len(force.units) == 1:
        return force.units[0].morale
    return mean(unit.morale for unit in [each for each in force.units if each.status == FIGHTING] or force.units)


def _set_morale(game: CustomGame, unit: CustomUnit, morale: int) -> None:
    unit.morale = max(0, min(morale, max_morale(game.figures, unit)))
    game.campaign.recovering[unit.id] = True
    if not unit.morale:
        game.encounter.scene.spent.append(unit.id)


def _write_morale(game: CustomGame, force: CustomForce, value: Value) -> None:
    """Set morale. In an engagement it is clamped to its limits; outside one, a figure beyond them is refused."""
    is_a_sum = game.encounter.scene.is_engaged
    morale = as_whole(value, "morale", None if is_a_sum else 0)
    for unit in force.units:
        if morale > (most := max_morale(game.figures, unit)) and not is_a_sum:
            raise Refusal(f"{unit.name} has a maximum morale of {most}", "set its max_morale first")
        _set_morale(game, unit, morale)


def _change_morale(game: CustomGame, force: CustomForce, change: Change) -> None:
    for unit in at_liberty(force):
        _set_morale(game, unit, change.whole(unit.morale, "morale"))


def _write_max_morale(game: CustomGame, force: CustomForce, value: Value) -> None:
    for unit in force.units:
        unit.max_morale_change = as_within(value, "maximum morale", 0, _MOST_MORALE) - game.figures.morale
        _set_morale(game, unit, unit.morale)


def _set_men(game: CustomGame, unit: CustomUnit, men: int) -> None:
    if men > unit.men:
        as_within(men, "a count of men", 0, limits.MEN_IN_AN_ARMY)
        roster.require_room(game, game.formations[unit.formation], men - unit.men, 0)
    unit.men = max(0, men)
    if not unit.men:
        game.encounter.scene.spent.append(unit.id)
    elif len(unit.contingents) > 1:
        unit.contingents = tuple(resized(unit.contingents, men))


def _write_men(game: CustomGame, force: CustomForce, value: Value) -> None:
    least = None if game.encounter.scene.is_engaged else 0
    _set_men(game, only_unit(force, "a count of men"), as_whole(value, "a count of men", least))


_share_out_men = change_men(_write_men)


def _change_men(game: CustomGame, force: CustomForce, change: Change) -> None:
    """Apply `+=` or `-=` to men. A sub unit in a battle that loses more men than it has loses them all."""
    if len(force.units) == 1 and game.number:
        _set_men(game, force.units[0], change.whole(force.units[0].men, "a count of men"))
    else:
        _share_out_men(game, force, change)


def _after_status(game: CustomGame, unit: CustomUnit) -> None:
    if unit.status == FIGHTING and not (unit.men and unit.morale):
        lacks = "morale" if unit.men else "men"
        raise Refusal(f"{unit.name} has no {lacks} to fight with", f"set its {lacks} first")
    if unit.status in ("captured", "surrendered") and game.battle_of(unit) and not unit.held_by:
        unit.held_by = game.battle.sides[1 - unit.side].names[0]
    game.campaign.recovering[unit.id] = True


def _read_score(game: CustomGame, force: CustomForce) -> Value:
    if deployed := [unit for unit in force.units if game.battle_of(unit)]:
        return mean([fighting.score(game.figures, deployed)])
    return 0 if game.figures.score == "men" else _read_morale(game, force)


def _read_tactic(game: CustomGame, force: CustomForce) -> Value:
    tactics = {unit.tactic or "none": unit.name for unit in at_liberty(force)}
    if len(tactics) > 1:
        hint = f"name one sub unit, such as {next(iter(tactics.values()))}"
        raise Refusal(f"{force.name} has several tactics: {listed(tactics)}", hint)
    return next(iter(tactics), "none")


def _read_bonus(game: CustomGame, force: CustomForce) -> Value:
    """Return the total of its bonuses, and note that the engagement has used them."""
    if not game.campaign.counters.has_bonuses:
        return 0
    held = bonuses.on(game, force.units[0]) if len(force.units) == 1 else bonuses.on_all(game, force)
    for unit in force.units:
        if unit.bonuses and (number := game.battle_of(unit)):
            in_this_engagement = game.campaign.battles[number].scene.last_bonuses
            if unit.id in in_this_engagement:
                in_this_engagement[unit.id] = bonuses.last_id(unit)
    fixed = sum([each.amount for each in held])
    rolls = [(f"{force.name}, {each.reason}", spell_dice(each.dice).removeprefix("+")) for each in held if each.dice]
    return Unthrown.of(fixed, rolls) if rolls else fixed


ATTRIBUTES: dict[str, CustomAttribute] = {
    "men": Attribute("Its men, of every kind", read_men, _write_men, change=_change_men),
    "status": status_attribute(_after_status, OWN_STATUSES),
    "morale": Attribute(
        "The mean morale of what it has on the field, or else of all of it",
        _read_morale,
        _write_morale,
        change=_change_morale,
    ),
    "max_morale": Attribute(
        "The morale that it recovers to",
        lambda game, force: mean(max_morale(game.figures, unit) for unit in force.units),
        _write_max_morale,
        change=FOR_EACH,
    ),
    "score": Attribute("What the rule called score measures", _read_score),
    "leader": leader_attribute("Its leader, or none"),
    "tactic": Attribute("Its tactic, or none", _read_tactic),
    "bonus": Attribute("The total of its bonuses; each reading throws their dice", _read_bonus),
}
