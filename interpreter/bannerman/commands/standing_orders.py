"""`when`: orders that wait for their moment. evaluator/referee.py checks them."""

from collections.abc import Iterator
from operator import itemgetter

from bannerman.dice.roller import Roller
from bannerman.dice.source import RandomDice
from bannerman.dice.values import as_truth
from bannerman.engine import battles
from bannerman.engine.game import Force, Selection
from bannerman.engine.state import StandingOrder
from bannerman.engine.values import stored
from bannerman.engine.verbs import Trait, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.resolver import Resolver
from bannerman.evaluator.saved_code import holds_secrets, to_save, wording_of
from bannerman.event import Notice, found_in
from bannerman.events.table import StandingOrderGiven
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.text.english import counted


@command(
    "when",
    "when CONDITION: STATEMENT",
    "Give a standing order, which fires once",
    "when @Stark.1.men < 50: retreat Stark.1",
    topic="Battle",
)
def give(run: Interpreter, statement: st.Conditional) -> None:
    ((condition, body),) = statement.branches
    number = run.mid_round or battles.battle_among(run.game, _forces_named(run, statement)) or run.current_battle()
    game = run.game.at(number)
    # Mistakes are found now, and not in the middle of a later round.
    outer, run.mid_round = run.mid_round, number
    try:
        as_truth(Roller(RandomDice(0), run.dialect, run.scope).evaluate(condition))
    finally:
        run.mid_round = outer
    _check_body(run, body)
    battles.require_not_paused(game, (), "when")
    values = {name: stored(value) for name, value in run.scope.locals.items()}
    # Its wording shows these values, and one of them may have come from a hidden roll.
    secret = holds_secrets(run, body) or not run.scope.secret_locals.isdisjoint(values)
    standing_order = StandingOrder(*to_save(statement), values, secret)
    run.draft.standing_orders(game.battle.number)[game.new_id()] = standing_order
    run.acted_in = number
    game.report(StandingOrderGiven(*wording_of(run.catalog, standing_order), secret=secret))


def _forces_named(run: Interpreter, statement: st.Conditional) -> Iterator[Force]:
    """In the order written."""
    names = [(name.span.start, name.text) for name in found_in(statement.branches, st.Name)]
    names += [(reference.span.start, reference) for reference in found_in(statement.branches, ast.Reference)]
    for _, name in sorted(names, key=itemgetter(0)):
        text = name if isinstance(name, str) else name.head
        held = None if isinstance(name, str) else run.scope.variable(text)
        if isinstance(thing := run.scope.thing_called(held if isinstance(held, str) else text), Selection):
            yield thing


def _check_body(run: Interpreter, body: st.Block) -> None:
    statements = list(st.walk(body))
    for each in statements:
        verb = run.catalog.verbs[each.verb]
        if verb.traits & (Trait.PLAYS | Trait.STANDS_ALONE):
            hint = "it is carried out in the middle of a round"
            raise ScriptError(f"a standing order cannot give {verb.words}", each.span, hint)
    if mistake := next(Resolver(run, body).errors(statements, all_declared=True), None):
        raise mistake


@command(
    "when clear",
    "when clear",
    "Cancel every standing order in the current battle",
    "when clear",
    Trait.NEEDS_TRUST,
    topic="Battle",
)
def cancel(run: Interpreter, statement: st.Order) -> None:
    game = run.game.at(run.current_battle())
    standing = run.draft.standing_orders(game.battle.number)
    game.report(Notice(f"{counted(len(standing), 'standing order')} cancelled."))
    standing.clear()


VERBS = [give, cancel]
