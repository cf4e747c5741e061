"""Running what the game master has set to happen every week, round or battle."""

from functools import partial
from operator import attrgetter

from bannerman.dice.source import ImpossibleFace
from bannerman.engine.audiences import GAME_MASTER_ALONE
from bannerman.engine.state import GAME_MASTER, Recurring
from bannerman.engine.values import restored
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.progress import Trigger
from bannerman.evaluator.saved_code import parse_saved
from bannerman.evaluator.watching import rollback_on_failure, watching
from bannerman.events.referee import RecurringFailed, RecurringRan
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.storage.rows import Damaged
from bannerman.text.names import fold


def due(context: Interpreter, period: str) -> list[Recurring]:
    return sorted((each for each in context.whole.recurring.values() if each.period == period), key=attrgetter("id"))


def run_all(context: Interpreter, period: str, battle: int = 0) -> None:
    """In the order given, with the game master's rights, whoever set the time or the battle going."""
    if not (events := due(context, period)):
        return
    scope = context.scope
    could_return, context.calls.may_return = context.calls.may_return, False
    outer_scope = scope.secrets_read, scope.locals, scope.thrown_before
    trigger = Trigger(battle, partial(watching, context), is_recurring=True)
    try:
        with context.speaking(GAME_MASTER), context.triggered(trigger):
            for event in (each for each in events if fold(each.name) in context.whole.recurring):
                scope.locals = {name: restored(value) for name, value in event.values.items()}
                scope.secrets_read, scope.thrown_before = GAME_MASTER_ALONE if event.secret else None, None
                _run_one(context, event)
    finally:
        context.calls.may_return = could_return
        scope.secrets_read, scope.locals, scope.thrown_before = outer_scope


def _run_one(context: Interpreter, event: Recurring) -> None:
    """Run an event whole. One that fails changes nothing and is reported, and the game goes on."""
    statement, reported = parse_saved(context.catalog, event), context.whole_game.events
    if not isinstance(statement, st.Every):
        raise Damaged
    first = len(reported or ())
    context.report(RecurringRan(event.period, event.name))
    try:
        with rollback_on_failure(context), context.own_limits():
            context.execute_block(statement.body)
    except ScriptError as error:
        if isinstance(error.refusal, ImpossibleFace):
            raise
        context.report(RecurringFailed(event.name, error.message, str(error.span)))
    if reported is not None and len(reported) == first + 1:
        reported.pop()
