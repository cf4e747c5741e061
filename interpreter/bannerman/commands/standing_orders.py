"""`when`, which gives a standing order. evaluator/referee.py carries it out once its condition holds."""

from collections.abc import Iterator
from operator import itemgetter

from msgspec import json

from bannerman import limits
from bannerman.dice.roller import Roller
from bannerman.dice.source import RandomDice
from bannerman.engine import audiences, battles, players, rights
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.state import StandingOrder, Unit
from bannerman.engine.verbs import OWN, Trait, Who, command
from bannerman.evaluator import orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.progress import GivenOrder, Trigger
from bannerman.evaluator.resolver import Resolver, require_rights
from bannerman.evaluator.saved_code import reachable, to_save, with_values_filled_in
from bannerman.event import Notice, found_in
from bannerman.events.table import StandingOrderGiven
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.refusal import Forbidden, Refusal
from bannerman.text.english import counted
from bannerman.values.value import as_truth


@command(
    "when CONDITION: STATEMENT",
    "when @Stark.1.men < 50: retreat Stark.1",
    Trait.ORDER,
    topic="Battle",
    who=Who.COMMANDER,
)
def give(context: Interpreter, statement: st.Conditional) -> None:
    """Give a standing order, which is carried out once, when its condition becomes true."""
    ((condition, body),) = statement.branches
    named = _forces_named(context, statement)
    number = context.mid_round or battles.battle_among(context.scope.game, named) or context.current_battle()
    game = context.game.at(number)
    _try_condition(context, number, condition)
    _check_body(context, body)
    battles.require_not_paused(game, (), "when")
    _require_room(context, game)
    forces = list(_actors(context, body))
    for force in forces if context.caller.role == "player" else ():
        if (other := battles.battle_among(game, [force])) not in (0, number):
            problem = f"{force.name} is in battle {other}, and this condition is about battle {number}"
            raise Refusal(problem, "a standing order watches and acts in one battle")
    actors = [unit for force in forces for unit in force.units if unit.battle == game.battle.number]
    verbs = [context.catalog.verbs[each.verb] for each in reachable(context, body)]
    if grave := [verb for verb in verbs if Trait.GRAVE in verb.traits]:
        orders.require_confirmed(context, f"this standing order would give {grave[0].words}")
    # Its wording shows these values, and one of them may have come from a hidden roll.
    values, secret = (context.locals_to_keep(), context.scope.hides_from_caller)
    context.account.spend_characters(len(statement.span.text) + len(json.encode(values)))
    standing_order = StandingOrder(
        *to_save(statement),
        values,
        secret and bool(values),
        rights=context.speaker,
        giver=context.caller,
        side=_side(context, game, body, actors),
        units=[unit.id for unit in actors],
        is_unconfirmed=context.options.message.is_unconfirmed,
    )
    context.whole.standing_orders(game.battle.number)[game.new_id()] = standing_order
    orders.note_order(context, number, GivenOrder([*grave, give][0], standing_order.units, is_standing=True))
    context.trace.acted_in = number
    audience = audiences.of_standing_order(game, standing_order)
    game.report(StandingOrderGiven(*with_values_filled_in(condition, body, values), audience=audience))


def _require_room(context: Interpreter, game: Game) -> None:
    if context.caller.role == "player":
        given = sum(each.giver == context.caller for each in context.whole.standing_orders(game.battle.number).values())
        if given >= limits.PLAYERS_STANDING_ORDERS:
            problem = f"{context.caller.name} has reached the limit of {given} standing orders in one battle"
            raise Refusal(problem, "cancel takes them back")


def _forces_named(context: Interpreter, statement: st.Conditional) -> Iterator[Force]:
    """Yield the formations that a standing order names, in the order written."""
    written = found_in(statement.branches, st.Name)
    names: list[tuple[int, str | ast.Reference]] = [
        (each.span.start, each.text) for each in written if isinstance(each.text, str)
    ]
    names += [(reference.span.start, reference) for reference in found_in(statement.branches, ast.Reference)]
    for _, name in sorted(names, key=itemgetter(0)):
        text = name if isinstance(name, str) else name.head
        is_variable = not isinstance(name, str) and context.scope.may_be_variable(text)
        held = context.scope.variable(text) if is_variable else None
        if isinstance(thing := context.scope.thing_called(held if isinstance(held, str) else text), Selection):
            yield thing


def _try_condition(context: Interpreter, battle: int, condition: ast.Node) -> None:
    """Evaluate a condition with throwaway dice, so that a mistake shows now and not in a later round."""
    scope = context.scope
    outer = scope.secrets_read, scope.thrown_before
    scope.thrown_before = context.dice.thrown if context.caller.role == "player" else None
    try:
        with context.triggered(Trigger(battle)):
            as_truth(Roller(RandomDice(0), context.dialect, scope).evaluate(condition))
    finally:
        scope.secrets_read, scope.thrown_before = outer


def _check_body(context: Interpreter, body: st.Block) -> None:
    statements = list(st.walk(body))
    for each in statements:
        verb = context.catalog.verbs[each.verb]
        if verb.traits & (Trait.PLAYS | Trait.STANDS_ALONE):
            hint = "it is carried out in the middle of a round"
            raise ScriptError(f"a standing order cannot give {verb.words}", each.span, hint)
    require_rights(context, body)
    context.scope.require_clear_names(body)
    if mistake := next(Resolver(context, body).errors(statements, all_declared=True), None):
        raise mistake


def _actors(context: Interpreter, body: st.Block) -> Iterator[Force]:
    """Yield the formations that a standing order gives orders to, as far as that can be told beforehand."""
    for statement in st.walk(body):
        if isinstance(statement, st.Order):
            for parameter, name in zip(context.catalog.verbs[statement.verb].parameters, statement.names, strict=False):
                if name and OWN in parameter.marks and (force := _force_if_known(context, name)):
                    with pointing_at(name.span):
                        if not context.is_supposing:
                            force = rights.own_part(context.game, context.speaker, context.whole.settings, force)
                        yield force


def _force_if_known(context: Interpreter, name: st.Name) -> Force | None:
    try:
        return context.scope.formation(name)
    except ScriptError:
        return None


def _side(context: Interpreter, game: Game, body: st.Block, actors: list[Unit]) -> int | None:
    """Return the side that may see a standing order.

    That is the giver's side for a player. For anybody else there is one only if it does nothing but order that side.
    """
    if context.caller.role == "player":
        side = players.side_of(game.campaign, game.battle, context.caller.name)
        if side is None:
            hint = "you can give standing orders only in your own battle"
            raise Forbidden(f"{context.caller.name} is not in battle {game.number}", hint)
        return side
    sides = {unit.side for unit in actors}
    only_orders = all(context.catalog.verbs[each.verb].plan or each.verb == "if" for each in st.walk(body))
    return sides.pop() if len(sides) == 1 and only_orders else None


@command("when clear", "when clear", Trait.ORDER, topic="Battle")
def cancel(context: Interpreter, statement: st.Order) -> None:
    """Cancel every standing order in the current battle."""
    game = context.game.at(context.current_battle())
    standing = context.draft.standing_orders(game.battle.number)
    game.report(Notice(f"{counted(len(standing), 'standing order')} cancelled.", audience=audiences.GAME_MASTER_ALONE))
    standing.clear()


VERBS = [give, cancel]
