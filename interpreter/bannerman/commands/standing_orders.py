"""`when`: orders that wait for their moment. evaluator/referee.py checks them."""

from collections.abc import Iterator
from operator import itemgetter

from bannerman import limits
from bannerman.dice.roller import Roller
from bannerman.dice.source import RandomDice
from bannerman.dice.values import as_truth
from bannerman.engine import audiences, battles, players, rights
from bannerman.engine.game import Force, Game, Selection
from bannerman.engine.state import StandingOrder, Unit
from bannerman.engine.values import stored
from bannerman.engine.verbs import OWN, Trait, Who, command
from bannerman.evaluator import orders
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.resolver import Resolver, require_rights
from bannerman.evaluator.saved_code import to_save, wording_of
from bannerman.event import Notice, found_in
from bannerman.events.table import StandingOrderGiven
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.refusal import Forbidden, Refusal
from bannerman.text.english import counted
from bannerman.text.names import fold


@command(
    "when",
    "when CONDITION: STATEMENT",
    "Give a standing order, which fires once",
    "when @Stark.1.men < 50: retreat Stark.1",
    topic="Battle",
    who=Who.COMMANDER,
)
def give(run: Interpreter, statement: st.Conditional) -> None:
    ((condition, body),) = statement.branches
    number = (
        run.mid_round or battles.battle_among(run.scope.game, _forces_named(run, statement)) or run.current_battle()
    )
    game = run.game.at(number)
    _try_condition(run, number, condition)
    _check_body(run, body)
    battles.require_not_paused(game, (), "when")
    orders.require_open_to_orders(run, game)
    _require_room(run, game)
    actors = [unit for force in _actors(run, body) for unit in force.units if unit.battle == game.battle.number]
    # Its wording shows these values, and one of them may have come from a hidden roll.
    values, secret = {name: stored(value) for name, value in run.scope.locals.items()}, run.scope.hides_from_caller
    standing_order = StandingOrder(
        *to_save(statement),
        values,
        secret and bool(values),
        rights=run.speaker,
        giver=run.caller,
        side=_side(run, game, body, actors),
        units=[unit.id for unit in actors],
    )
    run.whole.standing_orders(game.battle.number)[game.new_id()] = standing_order
    orders.note_order(run, number)
    run.acted_in = number
    audience = audiences.of_standing_order(game, standing_order)
    game.report(StandingOrderGiven(*wording_of(run.catalog, standing_order), audience=audience))


def _require_room(run: Interpreter, game: Game) -> None:
    if run.caller.role == "player":
        given = sum(each.giver == run.caller for each in run.whole.standing_orders(game.battle.number).values())
        if given >= limits.PLAYERS_STANDING_ORDERS:
            problem = f"{run.caller.name} has reached the limit of {given} standing orders in one battle"
            raise Refusal(problem, "cancel takes them back")


def _forces_named(run: Interpreter, statement: st.Conditional) -> Iterator[Force]:
    """In the order written."""
    names = [(name.span.start, name.text) for name in found_in(statement.branches, st.Name)]
    names += [(reference.span.start, reference) for reference in found_in(statement.branches, ast.Reference)]
    for _, name in sorted(names, key=itemgetter(0)):
        text = name if isinstance(name, str) else name.head
        is_variable = not isinstance(name, str) and (fold(text) in run.scope.locals or not run.scope.exists(text))
        held = run.scope.variable(text) if is_variable else None
        if isinstance(thing := run.scope.thing_called(held if isinstance(held, str) else text), Selection):
            yield thing


def _try_condition(run: Interpreter, battle: int, condition: ast.Node) -> None:
    """Mistakes are found now, and not in the middle of a later round."""
    outer = run.mid_round, run.scope.secrets_read
    thrown_before, run.mid_round = run.scope.thrown_before, battle
    run.scope.thrown_before = run.dice.thrown if run.caller.role == "player" else None
    try:
        as_truth(Roller(RandomDice(0), run.dialect, run.scope).evaluate(condition))
    finally:
        run.mid_round, run.scope.secrets_read, run.scope.thrown_before = *outer, thrown_before


def _check_body(run: Interpreter, body: st.Block) -> None:
    statements = list(st.walk(body))
    for each in statements:
        verb = run.catalog.verbs[each.verb]
        if verb.traits & (Trait.PLAYS | Trait.STANDS_ALONE):
            hint = "it is carried out in the middle of a round"
            raise ScriptError(f"a standing order cannot give {verb.words}", each.span, hint)
    require_rights(run, body)
    if mistake := next(Resolver(run, body).errors(statements, all_declared=True), None):
        raise mistake


def _actors(run: Interpreter, body: st.Block) -> Iterator[Force]:
    """The formations that its orders are given to, as far as that can be told beforehand."""
    for statement in st.walk(body):
        if isinstance(statement, st.Order):
            for parameter, name in zip(run.catalog.verbs[statement.verb].parameters, statement.names, strict=False):
                if name and OWN in parameter.marks and (force := _force_if_known(run, name)):
                    with pointing_at(name.span):
                        yield (
                            force
                            if run.options.supposing
                            else rights.own_part(run.game, run.speaker, run.whole.settings, force)
                        )


def _force_if_known(run: Interpreter, name: st.Name) -> Force | None:
    try:
        return run.scope.formation(name)
    except ScriptError:
        return None


def _side(run: Interpreter, game: Game, body: st.Block, actors: list[Unit]) -> int | None:
    """A player's is their side's. Anybody else's is a side's only if it does nothing but order that side."""
    if run.caller.role == "player":
        side = players.side_of(game.campaign, game.battle, run.caller.name)
        if side is None:
            raise Forbidden(
                f"{run.caller.name} is not in battle {game.number}", "a standing order is for one's own battle"
            )
        return side
    sides = {unit.side for unit in actors}
    only_orders = all(run.catalog.verbs[each.verb].plan or each.verb == "if" for each in st.walk(body))
    return sides.pop() if len(sides) == 1 and only_orders else None


@command("when clear", "when clear", "Cancel every standing order in the current battle", "when clear", topic="Battle")
def cancel(run: Interpreter, statement: st.Order) -> None:
    game = run.game.at(run.current_battle())
    standing = run.draft.standing_orders(game.battle.number)
    game.report(Notice(f"{counted(len(standing), 'standing order')} cancelled.", audience=audiences.GAME_MASTER_ALONE))
    standing.clear()


VERBS = [give, cancel]
