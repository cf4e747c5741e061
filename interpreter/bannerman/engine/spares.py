"""Pairing, and the orders that a spare sub unit can be given."""

from typing import Any

from bannerman.engine.field import fighting, first_army
from bannerman.engine.game import AnyGame, Selection
from bannerman.engine.state import FIGHTING, Order, Side, Unit
from bannerman.events.field import OrderGiven, OrderLapsed, Paired
from bannerman.refusal import Refusal
from bannerman.text.english import counted, listed
from bannerman.text.names import typed

RESERVE, FLANK, REINFORCE = "reserve", "flank", "reinforce"


def pair(game: AnyGame, first: Selection[Any], second: Selection[Any]) -> None:
    one, other = single(game, first), single(game, second)
    if one.side == other.side:
        hint = f"to reinforce it, write deploy {typed(one.name)} to {typed(other.name)}"
        raise Refusal(f"{one.name} and {other.name} are on the same side", hint)
    for unit in (one, other):
        _require_free(game, unit, "can be paired")
    join(game, one, other)
    game.report(Paired(one.name, other.name))


def join(game: AnyGame, one: Unit, other: Unit) -> None:
    one.opponent, other.opponent = other.id, one.id
    for unit in (one, other):
        if order := game.battle.orders.pop(unit.id, None):
            game.report(OrderLapsed(unit.name, order.kind, "it now has an opponent"))


def reserve(game: AnyGame, selection: Selection[Any]) -> None:
    _give(game, _in_line(game, selection), Order(RESERVE), "")


def reinforce(game: AnyGame, selection: Selection[Any], friend_selection: Selection[Any]) -> None:
    units, friend = _in_line(game, selection), single(game, friend_selection)
    if friend.side != units[0].side:
        hint = f"to pair them, write deploy {typed(units[0].name)} vs {typed(friend.name)}"
        raise Refusal(f"{friend.name} is an enemy, and only a friend can be reinforced", hint)
    if friend in units:
        raise Refusal(f"{friend.name} cannot reinforce itself", "name the friend that it should fight beside")
    _give(game, units, Order(REINFORCE, friend.id), friend.name)


def flank(game: AnyGame, enemy: Selection[Any], flankers: Selection[Any] | None) -> None:
    targets = _in_line(game, enemy)
    enemy_side = game.battle.sides[targets[0].side]
    units = _in_line(game, flankers) if flankers else [_last_idle(game, 1 - targets[0].side)]
    if units[0].side == targets[0].side:
        raise Refusal(f"{units[0].name} and {enemy.name} are on the same side", "name an end of the enemy line")
    order = Order(FLANK, formation=enemy.formation.id) if enemy.whole else Order(FLANK, targets[0].id)
    if not flank_target(game, order, enemy_side):
        choices = listed((typed(game.units[end].name) for end in dict.fromkeys(ends(enemy_side))), "or")
        raise Refusal(f"{enemy.name} is not at an end of its line, and a flank strikes an end", f"flank {choices}")
    _give(game, units, order, enemy.name)


def ends(side: Side) -> tuple[int, ...]:
    return (next(iter(side.line)), next(reversed(side.line))) if side.line else ()


def flank_target(game: AnyGame, order: Order, enemy: Side) -> int:
    for end in ends(enemy):
        unit = game.units[end]
        if end == order.unit or order.formation in (unit.army, unit.formation):
            return end
    return 0


def drop_lapsed(game: AnyGame) -> None:
    battle = game.battle
    for number, order in list(battle.orders.items()):
        unit = game.units[number]
        if order.kind == FLANK:
            holds = bool(flank_target(game, order, battle.sides[1 - unit.side]))
        elif order.formation:
            holds = any(each.status == FIGHTING for each in game.select(game.formations[order.formation]).units)
        else:
            holds = not order.unit or game.units[order.unit].status == FIGHTING
        if not holds:
            del battle.orders[number]
            game.report(OrderLapsed(unit.name, order.kind, f"{target_name(game, order)} is no longer there"))


def target_name(game: AnyGame, order: Order) -> str:
    if order.formation:
        return game.formations[order.formation].name
    return str(game.units[order.unit].name) if order.unit else ""


def surplus(game: AnyGame, side: int) -> int:
    sides = game.battle.sides
    return len(sides[side].line) - len(sides[1 - side].line)


def can_take_an_order(game: AnyGame, side: int) -> list[Any]:
    """The sub units that `reserve`, `flank` and `deploy … to` would accept, one at a time."""
    battle = game.battle
    free = [unit for member in battle.sides[side].line if not (unit := game.units[member]).opponent]
    ordered = [unit for unit in free if unit.id in battle.orders]
    spare = surplus(game, side)
    return free if len(ordered) < spare else ordered if len(ordered) == spare else []


def single(game: AnyGame, selection: Selection[Any]) -> Any:
    units = _in_line(game, selection)
    if len(units) > 1:
        hint = f"name one, such as {typed(units[0].name)}"
        raise Refusal(f"{selection.name} has {len(units):,} sub units on the field, and one is needed here", hint)
    return units[0]


def _in_line(game: AnyGame, selection: Selection[Any]) -> list[Any]:
    units = fighting(game, selection)
    if ground := [unit for unit in units if unit.in_line]:
        return ground
    raise Refusal(f"{units[0].name} is a dragon, and dragons are not in the line", "use dragon attack or dragon hold")


def _require_free(game: AnyGame, unit: Unit, what: str) -> None:
    if unit.opponent:
        problem = f"{unit.name} is paired with {game.units[unit.opponent].name}, and only a free sub unit {what}"
        raise Refusal(problem, "a pair lasts until one of the two leaves the field; status shows who is spare")


def _require_surplus(game: AnyGame, side: int) -> None:
    if surplus(game, side) <= 0:
        own, enemy = (len(game.battle.sides[index].line) for index in (side, 1 - side))
        raise Refusal(
            f"{first_army(game, side).name} has no spare sub unit: its side has {own} in line against {enemy}",
            "only the side with more sub units can flank, reinforce or reserve; round fights on as it stands",
        )


def _last_idle(game: AnyGame, side: int) -> Any:
    _require_surplus(game, side)
    drop_lapsed(game)
    for member in reversed(game.battle.sides[side].line):
        if not game.units[member].opponent and member not in game.battle.orders:
            return game.units[member]
    raise Refusal("every spare sub unit already has an order", "to change one's order, add with UNIT")


def _give(game: AnyGame, units: list[Unit], order: Order, target: str) -> None:
    side, orders = units[0].side, game.battle.orders
    _require_surplus(game, side)
    for unit in units:
        _require_free(game, unit, "is spare")
    drop_lapsed(game)
    others = orders.keys() & game.battle.sides[side].line.keys() - {unit.id for unit in units}
    if len(others) + len(units) > surplus(game, side):
        busy = listed((game.units[number].name for number in sorted(others)), most=3)
        raise Refusal(
            f"{first_army(game, side).name}'s side has only {counted(surplus(game, side), 'spare sub unit')}",
            f"{busy} already had an order; give this one there instead" if others else "name one sub unit",
        )
    for unit in units:
        orders[unit.id] = order
        game.report(OrderGiven(unit.name, order.kind, target))
