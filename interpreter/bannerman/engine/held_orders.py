"""Orders that wait for the round, so that nobody gains by answering last."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress

from msgspec import structs

from bannerman.engine import audiences, battles, field, names, players, reopening, spares
from bannerman.engine.draft import Draft
from bannerman.engine.game import Game, Selection
from bannerman.engine.names import Argument
from bannerman.engine.public_field import PublicField
from bannerman.engine.state import Battle, HeldOrder, Scene, Speaker
from bannerman.engine.verbs import OWN, Order, Plan, Stage, Verb
from bannerman.events.field import FIGHTING
from bannerman.events.players import HeldOrderLapsed
from bannerman.events.record import ORDERS, Move
from bannerman.refusal import Refusal
from bannerman.text.english import listed


def as_held(verb: Verb, arguments: Sequence[Argument], plan: Plan, game: Game, speaker: Speaker) -> HeldOrder:
    """Return a legal order as data. It names who carries it out, even if the speaker left that open."""
    texts: list[str | None] = []
    narrowed = False
    for parameter, argument in zip(verb.parameters, arguments, strict=True):
        texts.append(argument if argument is None or isinstance(argument, str) else argument.name)
        if OWN in parameter.marks:
            texts[-1] = texts[-1] or plan.actors[0].name
            named = names.as_force(game, names.lookup(game, texts[-1] or "")).units
            narrowed = len(plan.actors) < sum(unit.status == FIGHTING for unit in named)
    units, player = [unit.id for unit in plan.actors], speaker.name if speaker.role == "player" else ""
    return HeldOrder(verb.key, tuple(texts), plan.actors[0].side, units, verb.stage is Stage.ASSIGN, player, narrowed)


def hold(battle: Battle[Scene], order: HeldOrder) -> None:
    take_back(battle, set(order.units), lambda earlier: True)
    battle.held.append(order)


def take_back(
    battle: Battle[Scene], units: Collection[int] | None, chosen: Callable[[HeldOrder], bool]
) -> list[HeldOrder]:
    """Take these sub units, or all, out of the chosen orders. Returns the parts that were taken out."""
    taken = []
    for order in filter(chosen, battle.held):
        if gone := [member for member in order.units if units is None or member in units]:
            order.narrowed |= len(gone) < len(order.units)
            taken.append(structs.replace(order, units=gone))
            order.units = [member for member in order.units if units is not None and member not in units]
    battle.held = [order for order in battle.held if order.units]
    return taken


def spell(game: Game, verbs: Mapping[str, Verb], order: HeldOrder) -> str:
    text = verbs[order.verb].spell(Order(order.verb, order.arguments))
    present = [game.units[member].name for member in order.units if member in game.units] if order.narrowed else []
    return f"{text} (only {listed(present, most=8)})" if present else text


def idle(game: Game, side: int) -> list[str]:
    """Name the sub units and dragons that would have nothing to do, if the round were fought with these orders."""
    battle = game.battle
    ordered = {member for order in battle.held if order.side == side for member in order.units}
    busy = spares.assigned(game, side)
    free = [each for each in battle.sides[side].line if not game.units[each].opponent and each not in busy | ordered]
    departures = (order for order in battle.held if order.side == side and not order.assigns and order.verb != "pair")
    leaving = {member for order in departures for member in order.units} & battle.sides[side].line.keys()
    unordered = spares.surplus(game, side) - len(leaving) - len(busy)
    directed = ordered | spares.in_force(game).keys()
    rovers = [each for each in battle.sides[side].roving if each not in directed]
    return [game.units[member].name for member in (*(free[-unordered:] if unordered > 0 else ()), *rovers)]


def carry_out(game: Game, verbs: Mapping[str, Verb], departures: list[HeldOrder], held: list[HeldOrder]) -> None:
    """Carry out held orders, each stage for both sides before the next.

    `departures` come from standing orders, and lapse in private.
    """
    lines = [member for side in game.battle.sides for member in (*side.line, *side.roving)]
    place = {member: index for index, member in enumerate(lines)}
    for stage in Stage:
        orders = [each for each in (*departures, *held) if verbs[each.verb].stage is stage]
        if stage is Stage.ASSIGN:
            orders.sort(key=lambda each: each.side)
        else:
            orders.sort(key=lambda each: min(place.get(member, 0) for member in each.units))
        if stage is Stage.PAIR:
            orders = _uncontested(game, verbs, orders)
        if orders:
            with game.move(move := Move(ORDERS)):
                plans = (
                    _plan(game, verbs, order, move, in_private=any(order is each for each in departures))
                    for order in orders
                )
                obey_together(filter(None, plans))
        if stage is not Stage.WITHDRAW:
            field.end_if_a_side_is_gone(game)
        if not game.in_battle:
            return


def obey_together(plans: Iterable[Plan]) -> None:
    """Carry out each plan as it comes, but make all the rolls before any that rolls takes effect."""
    rolled = []
    for plan in plans:
        (plan.roll or plan.carry_out)()
        rolled += [plan] if plan.roll else []
    for plan in rolled:
        plan.carry_out()


def _plan(game: Game, verbs: Mapping[str, Verb], order: HeldOrder, move: Move, *, in_private: bool) -> Plan | None:
    """Plan an order and add it to the move, or return None if it can no longer be obeyed."""
    verb, units = verbs[order.verb], set(order.units)
    assert verb.plan
    game = game.at(game.number)
    game.obeys_held_order = True
    if in_private and not any(member in game.units and game.units[member].status == FIGHTING for member in units):
        return None
    try:
        arguments = names.arguments_of(game, verb, Order(order.verb, order.arguments))
        for index, (parameter, force) in enumerate(zip(verb.parameters, arguments, strict=True)):
            if OWN in parameter.marks and isinstance(force, Selection):
                own = [unit for unit in force.units if unit.id in units or unit.status != FIGHTING]
                arguments[index] = structs.replace(force, units=own)
        plan = verb.plan(game, *arguments)
    except Refusal as refusal:
        audience = audiences.of_side(game, order.side) if in_private else None
        game.report(HeldOrderLapsed(spell(game, verbs, order), refusal.message, audience=audience))
        return None
    if game.events is not None:
        move.orders.append(PublicField(game).order(verb, arguments, plan, was_held=True))
    return plan


def _wanted_by(game: Game, pairing: HeldOrder) -> frozenset[int]:
    """Return the sub units of both sides that a pairing would bring together."""
    with suppress(Refusal):
        enemy = names.as_force(game, names.lookup(game, pairing.arguments[1] or ""))
        return frozenset(
            [*pairing.units, *(unit.id for unit in enemy.units if unit.status == FIGHTING and unit.in_line)]
        )
    return frozenset(pairing.units)


def rivals_of(game: Game, pairing: HeldOrder) -> list[HeldOrder]:
    """Return the same side's other held pairings that want a sub unit which this one wants."""
    others = (each for each in game.battle.held if (each.verb, each.side) == (pairing.verb, pairing.side))
    wanted = _wanted_by(game, pairing)
    return [each for each in others if each is not pairing and wanted & _wanted_by(game, each)]


def _uncontested(game: Game, verbs: Mapping[str, Verb], pairings: list[HeldOrder]) -> list[HeldOrder]:
    """Drop the pairings that want the same sub unit. Two that want each other count as one."""
    pairs = {_wanted_by(game, order): order for order in reversed(pairings)}
    claims = Counter(member for pair in pairs for member in pair)
    kept = []
    for order in pairings:
        if any(claims[member] > 1 for member in _wanted_by(game, order)):
            game.report(HeldOrderLapsed(spell(game, verbs, order), "another pairing wants the same sub unit"))
        elif pairs[_wanted_by(game, order)] is order:
            kept.append(order)
    return kept


def why_not_due(draft: Draft, game: Game, *, needs_ready: bool) -> str:
    """Say why a battle's round is not due yet, or nothing if it is. Without `needs_ready`, an order is enough."""
    battle = game.battle
    if reopening.is_locked(draft, battle):
        return f"its round was undone. Write battle {battle.number}; round to fight it again, or reopen for new orders"
    if battle.question or players.silent(game):
        return f"it waits for {battles.waiting_for(game)}"
    not_ready = [name or "the game master" for name in players.not_ready(game) if name or needs_ready]
    if not_ready and (needs_ready or reopening.is_reopened(draft, battle)):
        return f"it waits for {listed(not_ready)} to say ready"
    return ""
