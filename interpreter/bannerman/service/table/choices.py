"""The orders that a reader can give to a formation. They come from the verbs' declarations, under any rulebook."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from bannerman.completion import candidates
from bannerman.engine import battles, held_orders, names, spares
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.state import Unit
from bannerman.engine.verbs import OWN, SUB_UNIT, Order, Parameter, Trait, Verb, Who
from bannerman.evaluator import orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.refusal import Refusal
from bannerman.service.table.visit import Visit
from bannerman.text.english import counted
from bannerman.text.names import split_number, typed

_AT_EACH_END, _MOST_TOGETHER = 25, 50


class Choice(Struct, frozen=True):
    verb: str
    statement: str
    summary: str
    is_grave: bool
    """Whether an app should ask before it sends this."""
    target: str
    """What it names beside the formation, as a script must write it: an enemy, a friend, a tactic, or nothing."""


class Menu(Struct):
    """All that is offered for one formation."""

    name: str
    description: str
    side: int
    choices: list[Choice]
    standing: list[Choice]
    """The orders that a standing order could give it. They need not be legal yet."""
    measures: dict[str, str]
    """The references that such an order could watch, like `@Stark.1.men`, each with its attribute."""
    is_partial: bool
    """Whether the lines are so long that only the targets near their ends are offered, unless one is asked for."""
    idle: list[str]
    """Its sub units that would have nothing to do in the coming round."""


def menu_for(reader: Visit, formation: str, target: str = "") -> Menu:
    """Return each order that the reader may give to a formation now, or only those that are aimed at `target`.

    A name that the reader does not know is refused.
    """
    with (view := reader.run.interpreter()).speaking(reader.speaker):
        force = names.as_force(view.game, names.lookup(view.game, formation))
        aim = names.as_force(view.game, names.lookup(view.game, target)) if target else None
        name = names.unambiguous(view.game, force)
        verbs = [verb for verb in candidates.order_verbs(view) if _is_given_to(verb, force)]
        legal = [_choice(verb, order) for verb in verbs for order in _legal_orders(view, verb, force, aim)]
        choices = [each for each in legal if each.target or not aim]
        plain = [verb for verb in verbs if len(verb.parameters) == 1 and SUB_UNIT not in verb.parameters[0].marks]
        standing = [_choice(verb, Order(verb.key, (name,))) for verb in plain if choices]
        cards = [view.game.book.card(view.game, unit, False) for unit in force.units[:1]]
        attributes = ["morale" for card in cards if card.morale is not None] + ["men" for card in cards if card.in_line]
        measures = {f"{_reference(name)}.{each}": each for each in attributes}
        side = next((unit.side for unit in force.units if view.game.battle_of(unit)), 0)
        idle = _idle(view.game, force, side) if legal or aim else []
        choices += _for_all_spares(view, [each for each in idle if each.in_line][-_MOST_TOGETHER:], force, aim)
        is_partial = bool(_middles_of_long_lines(view.game, force))
        description = candidates.describe(view.game, replace(force, whole=len(force.units) != 1))
        return Menu(name, description, side, choices, standing, measures, is_partial, [each.name for each in idle])


def _idle(game: Game, force: Force, side: int) -> list[Unit]:
    number = battles.battle_among(game, [force])
    idle = set(held_orders.idle(game.at(number), side) if number else ())
    return [unit for unit in force.units if unit.name in idle]


def _for_all_spares(view: Interpreter, idle: list[Unit], army: Force, aim: Force | None) -> Iterator[Choice]:
    """Yield the flanks and the reserve for all of a formation's idle spares, each as one statement for each spare."""
    forces = [Selection(unit.name, view.game.formations[unit.formation], [unit], whole=False) for unit in idle]
    if not forces or len(army.units) == 1:
        return
    for verb in (spares.flank, spares.reserve):
        for order in _legal_orders(view, verb, forces[0], aim):
            each = (Order(verb.key, (*order.arguments[:-1], names.unambiguous(view.game, one))) for one in forces)
            summary = f"An order for {counted(len(forces), 'idle spare')}"
            if (choice := _choice(verb, order)).target or not aim:
                yield replace(choice, statement="\n".join(map(verb.spell, each)), summary=summary)


def _reference(name: str) -> str:
    """Write a name as a reference. After `@`, a name of several words needs quotes."""
    stem, number = split_number(name)
    written = f'"{stem}"' if " " in stem else typed(stem)
    return f"@{written}" if number is None else f"@{written}.{number}"


def _is_given_to(verb: Verb, force: Force) -> bool:
    own = [each for each in verb.parameters if OWN in each.marks]
    return verb.who is Who.COMMANDER and bool(own) and not (SUB_UNIT in own[0].marks and len(force.units) > 1)


def _legal_orders(view: Interpreter, verb: Verb, force: Force, aim: Force | None) -> Iterator[Order]:
    name = names.unambiguous(view.game, force)
    places = [[name] if OWN in each.marks else _arguments(view.game, each, force, aim) for each in verb.parameters]
    for order in (Order(verb.key, arguments) for arguments in product(*places)):
        with suppress(Refusal):
            orders.check(view, verb, names.arguments_of(view.game, verb, order))
            yield order


def _choice(verb: Verb, order: Order) -> Choice:
    others = (text for each, text in zip(verb.parameters, order.arguments, strict=True) if OWN not in each.marks)
    target = " ".join(typed(text) for text in others if text)
    return Choice(verb.key, verb.spell(order), verb.summary, Trait.GRAVE in verb.traits, target)


def _arguments(game: Game, parameter: Parameter, force: Force, aim: Force | None) -> list[str]:
    """Return the words or names to try for one parameter of an order."""
    if aim:
        return [] if parameter.kind == "word" else [names.unambiguous(game, aim)]
    if parameter.kind == "word":
        return [word for sort in parameter.marks for word in game.book.words(game.figures).get(sort, ())]
    battle, left_out = battles.battle_among(game, [force]), _middles_of_long_lines(game, force)
    others = candidates.forces(game, wholes=SUB_UNIT not in parameter.marks)
    offered = (each for each in others if each.whole or each.units[0].id not in left_out)
    return [names.unambiguous(game, each) for each in offered if battles.battle_among(game, [each]) == battle]


def _middles_of_long_lines(game: Game, force: Force) -> set[int]:
    """Return the sub units that are not offered. Checking an order reads the whole line, so all would take long."""
    number = battles.battle_among(game, [force])
    sides = game.campaign.battles[number].sides if number else ()
    return {member for side in sides for member in list(side.line)[_AT_EACH_END:-_AT_EACH_END]}
