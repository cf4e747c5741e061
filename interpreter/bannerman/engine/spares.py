"""Pairing, and the orders that a spare sub unit can be given."""

from itertools import chain
from typing import Annotated, TypeAlias

from bannerman.engine.field import fighting, first_army
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.state import Assignment, Formation, Side, Unit, UnitT
from bannerman.engine.verbs import OWN, SUB_UNIT, Plan, Stage, Who, order
from bannerman.events.field import FIGHTING, OrderGiven, OrderLapsed, Paired
from bannerman.refusal import Incomplete, Refusal
from bannerman.text.english import counted, listed, with_article
from bannerman.text.names import typed

RESERVE, FLANK, REINFORCE = "reserve", "flank", "reinforce"

SubUnit: TypeAlias = Annotated[Force, SUB_UNIT]
OwnSubUnit: TypeAlias = Annotated[Force, OWN, SUB_UNIT]


@order("deploy UNIT vs ENEMY", "deploy Stark.1 vs Lannister.2", key="pair", who=Who.COMMANDER, stage=Stage.PAIR)
def pair(game: Game, first: OwnSubUnit, second: SubUnit) -> Plan:
    """Choose which enemy an unengaged sub unit fights."""
    one = single(game, first)
    _require_free(game, one, "can be paired")
    other = single(game, second)
    if one.side == other.side:
        hint = f"to reinforce it, write deploy {typed(one.name)} to {typed(other.name)}"
        raise Refusal(f"{one.name} and {other.name} are on the same side", hint)
    _require_free(game, other, "can be paired")

    def carry_out() -> None:
        join(game, one, other)
        game.report(Paired(one.name, other.name))

    return Plan(carry_out, [one])


def join(game: Game, one: Unit, other: Unit) -> None:
    one.opponent, other.opponent = other.id, one.id
    orders = game.battle.orders
    for unit in (one, other):
        if lapsed := orders.pop(unit.id, None):
            game.report(OrderLapsed(unit.name, lapsed.kind, "it now has an opponent"))


@order("deploy UNIT to FRIEND", "deploy Stark.3 to Stark.1", key="reinforce", who=Who.COMMANDER, stage=Stage.ASSIGN)
def reinforce(game: Game, spares: OwnSubUnit, beside: SubUnit) -> Plan:
    """Send a spare sub unit to fight beside a friend."""
    units = _spare(game, _in_line(game, spares))
    friend = single(game, beside)
    if friend.side != units[0].side:
        hint = f"to pair them, write deploy {typed(units[0].name)} vs {typed(friend.name)}"
        raise Refusal(f"{friend.name} is an enemy, and only a friend can be reinforced", hint)
    if friend in units:
        raise Refusal(f"{friend.name} cannot reinforce itself", "name the friend that it should fight beside")
    return _assign(game, units, Assignment(REINFORCE, friend.id), friend.name)


@order("reserve UNIT", "reserve Stark.3", who=Who.COMMANDER, stage=Stage.ASSIGN)
def reserve(game: Game, spares: OwnSubUnit) -> Plan:
    """Keep a spare sub unit out of the fighting."""
    return _assign(game, _spare(game, _in_line(game, spares)), Assignment(RESERVE), "")


@order("flank ENEMY with UNIT", "flank Lannister.1 with Stark.3", who=Who.COMMANDER, stage=Stage.ASSIGN)
def flank(game: Game, enemy: SubUnit, flankers: OwnSubUnit | None) -> Plan:
    """Attack one end of the enemy line with a spare sub unit."""
    target = _in_line(game, enemy)[0]
    enemy_side = game.battle.sides[target.side]
    assignment = Assignment(FLANK, formation=enemy.formation.id) if enemy.whole else Assignment(FLANK, target.id)
    if flank_target(game, assignment, enemy_side) not in ends(enemy_side) and not game.obeys_held_order:
        choices = listed((typed(game.units[end].name) for end in dict.fromkeys(ends(enemy_side))), "or")
        raise Refusal(f"{enemy.name} is not at an end of its line, and a flank strikes an end", f"flank {choices}")
    units = _in_line(game, flankers) if flankers else [_last_idle(game, 1 - target.side)]
    if units[0].side == target.side:
        raise Refusal(f"{units[0].name} and {enemy.name} are on the same side", "name an end of the enemy line")
    return _assign(game, _spare(game, units), assignment, enemy.name)


def ends(side: Side) -> tuple[int, ...]:
    return (next(iter(side.line)), next(reversed(side.line))) if side.line else ()


def flank_target(game: Game, assignment: Assignment, enemy: Side) -> int:
    """Return the sub unit that a flank strikes, or 0. It stays a target when arrivals take its place at the end."""
    if assignment.unit:
        return assignment.unit if assignment.unit in enemy.line else 0
    for member in chain(ends(enemy), reversed(enemy.line)):
        unit = game.units[member]
        if assignment.formation in (unit.army, unit.formation):
            return member
    return 0


def _has_lapsed(game: Game, unit: Unit, assignment: Assignment) -> bool:
    if assignment.kind == FLANK:
        return not flank_target(game, assignment, game.battle.sides[1 - unit.side])
    if assignment.formation:
        return all(each.status != FIGHTING for each in game.select(game.formations[assignment.formation]).units)
    return bool(assignment.unit) and game.units[assignment.unit].status != FIGHTING


def in_force(game: Game) -> dict[int, Assignment]:
    """Return the orders by sub unit, without those whose target has gone. These lapse when the round begins."""
    orders = game.battle.orders.items()
    return {number: each for number, each in orders if not _has_lapsed(game, game.units[number], each)}


def drop_lapsed(game: Game) -> None:
    """Cancel and report the orders whose target has gone."""
    orders = game.battle.orders
    for number, assignment in list(orders.items()):
        if _has_lapsed(game, unit := game.units[number], assignment):
            del orders[number]
            game.report(OrderLapsed(unit.name, assignment.kind, f"{target_name(game, assignment)} is no longer there"))


def target_name(game: Game, assignment: Assignment) -> str:
    if assignment.formation:
        return game.formations[assignment.formation].name
    return game.units[assignment.unit].name if assignment.unit else ""


def surplus(game: Game, side: int) -> int:
    """Return how many more sub units a side has in line than its enemy."""
    sides = game.battle.sides
    return len(sides[side].line) - len(sides[1 - side].line)


def assigned(game: Game, side: int) -> set[int]:
    """Return the sub units in a side's line whose orders still hold, or will once they are disclosed."""
    battle = game.battle
    busy = in_force(game).keys() & battle.sides[side].line.keys()
    for held in battle.held:
        if held.side == side:
            busy = busy | (battle.sides[side].line.keys() & held.units) if held.assigns else busy.difference(held.units)
    return busy


def can_take_an_order(game: Game, side: int) -> list[Unit]:
    """Return the sub units that `reserve`, `flank` and `deploy … to` would accept, one at a time."""
    busy, spare = assigned(game, side), surplus(game, side)
    free = [unit for member in game.battle.sides[side].line if not (unit := game.units[member]).opponent]
    return [unit for unit in free if len(busy | {unit.id}) <= spare]


def single(game: Game, selection: Selection[UnitT, Formation]) -> UnitT:
    """Return the one sub unit that a formation has in the line. Refuse if it has more, or none."""
    units = _in_line(game, selection)
    if len(units) > 1:
        hint = f"name one, such as {typed(units[0].name)}"
        raise Refusal(f"{selection.name} has {len(units):,} sub units on the field, and one is needed here", hint)
    return units[0]


def _in_line(game: Game, selection: Selection[UnitT, Formation]) -> list[UnitT]:
    units = fighting(game, selection)
    if ground := [unit for unit in units if unit.in_line]:
        return ground
    kind = game.formations[units[0].formation].kind
    raise Refusal(
        f"{units[0].name} is {with_article(kind)}, and {kind}s are not in the line",
        f"use {listed(game.book.roving_verbs, 'or')}",
    )


def _require_free(game: Game, unit: Unit, what: str) -> None:
    if unit.opponent:
        problem = f"{unit.name} is paired with {game.units[unit.opponent].name}, and only a free sub unit {what}"
        raise Refusal(problem, "a pair lasts until one of the two leaves the field; status shows who is spare")


def _require_surplus(game: Game, side: int) -> None:
    if surplus(game, side) <= 0:
        sides = game.battle.sides
        lines = f"its side has {len(sides[side].line)} in line against {len(sides[1 - side].line)}"
        raise Refusal(
            f"{sides[side].names[0]} has no spare sub unit: {lines}",
            "only the side with more sub units can flank, reinforce or reserve; round fights on as it stands",
        )


def _last_idle(game: Game, side: int) -> Unit:
    _require_surplus(game, side)
    busy = assigned(game, side)
    leaving = {member for held in game.battle.held for member in held.units}
    line = game.preferred([game.units[member] for member in game.battle.sides[side].line])
    for unit in reversed(line):
        if not unit.opponent and unit.id not in busy and unit.id not in leaving:
            return unit
    raise Incomplete("every spare sub unit already has an order", "to change one's order, add with UNIT")


def _spare(game: Game, units: list[Unit]) -> list[Unit]:
    """Return the same sub units, or refuse unless all of them can be spared."""
    side = units[0].side
    _require_surplus(game, side)
    for unit in units:
        _require_free(game, unit, "is spare")
    others = assigned(game, side) - {unit.id for unit in units}
    if len(others) + len(units) > surplus(game, side):
        busy = listed((game.units[number].name for number in sorted(others)), most=3)
        raise Refusal(
            f"{first_army(game, side).name}'s side has only {counted(surplus(game, side), 'spare sub unit')}",
            f"{busy} already had an order; give this one there instead" if others else "name one sub unit",
        )
    return units


def _assign(game: Game, units: list[Unit], assignment: Assignment, target: str) -> Plan:
    def carry_out() -> None:
        drop_lapsed(game)
        for unit in units:
            game.battle.orders[unit.id] = assignment
            game.report(OrderGiven(unit.name, assignment.kind, target))

    return Plan(carry_out, units)
