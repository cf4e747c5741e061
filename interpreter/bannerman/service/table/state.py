"""How the war stands for one reader, and the orders that they can give. Both are drawn from that reader's view."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from msgspec import Struct

from bannerman.completion import candidates
from bannerman.engine import battles, field, names, players
from bannerman.engine.game import Force
from bannerman.engine.verbs import OWN, SUB_UNIT, Order, Parameter, Trait, Verb, Who
from bannerman.evaluator import orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.field import Array, Question
from bannerman.refusal import Refusal
from bannerman.service.table import clock, ordering, turns
from bannerman.service.table.replies import Part
from bannerman.service.table.visit import Visit


class BattleState(Struct):
    number: int
    title: str
    round: int
    sides: list[Array]
    question: Question | None
    silent: list[str]
    turn: str
    """For `Offer.turns`. It is empty in a battle with no players."""
    ends_at: float | None
    """The deadline, by `Host.now`."""
    paused_with: float | None
    """While deadlines are paused there is no `ends_at`, and these are the seconds that are left."""


class State(Struct):
    battles: list[BattleState]
    orders: list[Part]
    """Their receipts, and the questions that wait for them."""


class Choice(Struct, frozen=True):
    order: Order
    statement: str
    summary: str
    is_grave: bool
    """An app should ask before it sends one that is."""


def state_for(reader: Visit) -> State:
    view, shown = reader.run.interpreter(), []
    waits = {wait.number: wait for wait in turns.all_waits(view)}
    with view.speaking(reader.speaker):
        for battle in battles.open_battles(view.game):
            game, wait = view.game.at(battle.number), waits.get(battle.number)
            sides = [field.array(game, side, [*side.line, *side.roving]) for side in battle.sides]
            turn = wait and clock.turn_of(reader.run, wait)
            time = (turn.ends_at(wait), turn.paused_with(wait)) if wait and turn else (None, None)
            waiting = battle.question, players.silent(game), wait.turn if wait else "", *time
            shown.append(BattleState(battle.number, battle.title, battle.round, sides, *waiting))
    return State(shown, [] if reader.speaker.role == "guest" else ordering.list_orders(reader))


def choices_for(reader: Visit, formation: str) -> list[Choice]:
    """Return each order that the reader may give to a formation now. A name that they do not know is refused."""
    with (view := reader.run.interpreter()).speaking(reader.speaker):
        force = names.as_force(view.game, names.lookup(view.game, formation))
        verbs = (verb for verb in candidates.order_verbs(view) if verb.who is Who.COMMANDER)
        return [choice for verb in verbs for choice in _legal_orders(view, verb, force)]


def _legal_orders(view: Interpreter, verb: Verb, force: Force) -> Iterator[Choice]:
    own = next((each for each in verb.parameters if OWN in each.marks), None)
    if own is None or (SUB_UNIT in own.marks and len(force.units) > 1):
        return
    places = [[force.name] if each is own else _arguments(view, each, force) for each in verb.parameters]
    for order in (Order(verb.key, arguments) for arguments in product(*places)):
        with suppress(Refusal):
            orders.check(view, verb, names.arguments_of(view.game, verb, order))
            yield Choice(order, verb.spell(order), verb.summary, Trait.GRAVE in verb.traits)


def _arguments(view: Interpreter, parameter: Parameter, force: Force) -> list[str]:
    game = view.game
    if parameter.kind == "word":
        return [word for sort in parameter.marks for word in game.book.words(game.figures).get(sort, ())]
    battle = battles.battle_among(game, [force])
    others = candidates.forces(game, wholes=SUB_UNIT not in parameter.marks)
    return [each.name for each in others if battles.battle_among(game, [each]) == battle]
