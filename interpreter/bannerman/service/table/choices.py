"""The orders that a reader can give to a formation. They come from the verbs' declarations, under any rulebook."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from msgspec import Struct

from bannerman.completion import candidates
from bannerman.engine import battles, names
from bannerman.engine.game import Force
from bannerman.engine.verbs import OWN, SUB_UNIT, Order, Parameter, Trait, Verb, Who
from bannerman.evaluator import orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.refusal import Refusal
from bannerman.service.table.visit import Visit
from bannerman.text.names import typed


class Choice(Struct, frozen=True):
    verb: str
    statement: str
    summary: str
    is_grave: bool
    """An app should ask before it sends one that is."""
    target: str
    """What it names beside the formation, as a script must write it: an enemy, a friend, a tactic, or nothing."""


class Menu(Struct):
    """All that is offered for one formation."""

    name: str
    description: str
    side: int
    choices: list[Choice]
    standing: list[Choice]
    """What a standing order could give it. These need not be legal yet."""
    measures: list[str]
    """The attributes that such an order could watch."""


def menu_for(reader: Visit, formation: str) -> Menu:
    """Return each order that the reader may give to a formation now. A name that they do not know is refused."""
    with (view := reader.run.interpreter()).speaking(reader.speaker):
        force = names.as_force(view.game, names.lookup(view.game, formation))
        name = names.unambiguous(view.game, force)
        verbs = [verb for verb in candidates.order_verbs(view) if _is_given_to(verb, force)]
        choices = [choice for verb in verbs for choice in _legal_orders(view, verb, force)]
        plain = [verb for verb in verbs if len(verb.parameters) == 1 and SUB_UNIT not in verb.parameters[0].marks]
        standing = [_choice(verb, Order(verb.key, (name,))) for verb in plain if choices]
        cards = [view.game.book.card(view.game, unit, False) for unit in force.units[:1]]
        measures = ["morale" for card in cards if card.morale is not None] + ["men" for card in cards if card.in_line]
        side = next((unit.side for unit in force.units if view.game.battle_of(unit)), 0)
        return Menu(name, candidates.describe(view.game, force), side, choices, standing, measures)


def _is_given_to(verb: Verb, force: Force) -> bool:
    own = [each for each in verb.parameters if OWN in each.marks]
    return verb.who is Who.COMMANDER and bool(own) and not (SUB_UNIT in own[0].marks and len(force.units) > 1)


def _legal_orders(view: Interpreter, verb: Verb, force: Force) -> Iterator[Choice]:
    name = names.unambiguous(view.game, force)
    places = [[name] if OWN in each.marks else _arguments(view, each, force) for each in verb.parameters]
    for order in (Order(verb.key, arguments) for arguments in product(*places)):
        with suppress(Refusal):
            orders.check(view, verb, names.arguments_of(view.game, verb, order))
            yield _choice(verb, order)


def _choice(verb: Verb, order: Order) -> Choice:
    others = (text for each, text in zip(verb.parameters, order.arguments, strict=True) if OWN not in each.marks)
    target = " ".join(typed(text) for text in others if text)
    return Choice(verb.key, verb.spell(order), verb.summary, Trait.GRAVE in verb.traits, target)


def _arguments(view: Interpreter, parameter: Parameter, force: Force) -> list[str]:
    game = view.game
    if parameter.kind == "word":
        return [word for sort in parameter.marks for word in game.book.words(game.figures).get(sort, ())]
    battle = battles.battle_among(game, [force])
    others = candidates.forces(game, wholes=SUB_UNIT not in parameter.marks)
    return [names.unambiguous(game, each) for each in others if battles.battle_among(game, [each]) == battle]
