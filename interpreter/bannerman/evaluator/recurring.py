"""Running the events that the game master has set with `every` and `after`."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache, partial
from operator import attrgetter
from typing import NoReturn

from bannerman import limits
from bannerman.dice.source import ImpossibleFace
from bannerman.engine.audiences import GAME_MASTER_ALONE
from bannerman.engine.state import GAME_MASTER, Recurring, SavedCode
from bannerman.engine.values import restored
from bannerman.engine.verbs import Trait, Verb
from bannerman.evaluator.blocks import Step, compile_block
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.progress import Trigger
from bannerman.evaluator.rollback import guard_statement, rollback_on_failure
from bannerman.evaluator.saved_code import event_body
from bannerman.events.referee import RecurringFailed, RecurringRan
from bannerman.language.errors import ScriptError
from bannerman.refusal import AssertFailed, Forbidden, Mistake, Refusal, Runaway, UnknownName
from bannerman.text.names import fold
from bannerman.values.value import Value

_NOTHING = nullcontext()
_ORDER = attrgetter("is_of_the_rulebook", "id")


class RuleNeedsSecret(Exception):
    """Raised when a rule of the fighting, in a trial on somebody's view, asks for what the view does not hold."""


class FailedWithoutRollback(Exception):
    """Raised when an event fails in a trial that kept no way to take it back."""


def due(context: Interpreter, period: str) -> list[Recurring]:
    """Return the events of a period, in the order given, but with the rulebook's own last."""
    return sorted([each for each in context.whole.recurring.values() if each.period == period], key=_ORDER)


def weeks_until_due(context: Interpreter) -> int:
    """Return how many weeks can pass before an event must run, or 0 if none waits for a week."""
    if due(context, "week"):
        return 1
    now, delayed = context.whole.campaign.counters.weeks, context.whole.delayed
    context.meter.work += len(delayed) // 20
    return min((max(1, each.week - now) for each in delayed.values()), default=0)


def run_weekly(context: Interpreter) -> None:
    now, delayed = context.whole.campaign.counters.weeks, context.whole.delayed
    arrived = (each for each in delayed.values() if each.week <= now)
    run(context, sorted([*due(context, "week"), *arrived], key=_ORDER))


def run(context: Interpreter, events: list[Recurring], battle: int = 0, given: Mapping[str, Value] = {}) -> None:
    """Run events with the game master's rights, whoever set the time or the battle going. Each is handed `given`."""
    if not events:
        return
    is_speaking = context.speaker is context.caller is GAME_MASTER
    if battle and is_speaking and context.options.mode.skips_rollback:
        _run_in_a_trial(context, events, battle, given)
        return
    scope, dice = context.scope, context.dice
    outer = context.trace.acted_in, dice.before_private_roll, scope.preferred_ids
    outer_scope = scope.secrets_read, scope.locals, scope.thrown_before, scope.unknown_to_caller
    scope.thrown_before = None
    guard = None if battle and context.options.mode.skips_rollback else partial(_guard, context, events[0])
    try:
        with _NOTHING if is_speaking else context.speaking(GAME_MASTER):
            for event in events:
                if _claim(context, event):
                    scope.locals = _locals_of(event, given)
                    scope.keep_meanings(event.meant)
                    scope.secrets_read = GAME_MASTER_ALONE if event.secret else None
                    with context.triggered(Trigger(battle, guard, None, True, _is_the_rulebook(context, event))):
                        if _stops_the_round(context, event):
                            _run_rule(context, event, is_for_game_master=is_speaking)
                        elif event.period == "merge":
                            _run_before_merge(context, event, is_for_game_master=is_speaking)
                        else:
                            _run_or_roll_back(context, event)
    finally:
        context.trace.acted_in, dice.before_private_roll, scope.preferred_ids = outer
        scope.secrets_read, scope.locals, scope.thrown_before, scope.unknown_to_caller = outer_scope


def _run_in_a_trial(context: Interpreter, events: list[Recurring], battle: int, given: Mapping[str, Value]) -> None:
    """Run events for the odds. Nothing is reported or taken back, and what has been looked up stays known."""
    scope, trace = context.scope, context.trace
    outer = context.trigger, trace.acted_in, scope.locals, scope.runs_saved_code, scope.is_in_a_trial
    scope.runs_saved_code = scope.is_in_a_trial = True
    statements_run = trace.statements_run
    context.calls.depth += 1
    try:
        for event in events:
            if trace.statements_run != statements_run and not _claim(context, event):
                continue
            context.trigger, body = _compiled(
                context.catalog, event.script, event.origin, event.line, battle, _is_the_rulebook(context, event)
            )
            scope.locals = _locals_of(event, given) if event.values else {**given}
            before = context.work_done()
            try:
                body(context)
            except ScriptError as error:
                if _stops_the_round(context, event):
                    _stop_the_round(context, event, error, is_for_game_master=True)
                _raise_if_not_its_fault(context, event, error)
                _require_quick_in_odds(context, event, context.work_done() - before)
                raise FailedWithoutRollback from None
            work = context.work_done() - before
            context.meter.work -= work
            if work > limits.RULE_WORK:
                _require_quick_in_odds(context, event, work)
    finally:
        context.calls.depth -= 1
        context.trigger, trace.acted_in, scope.locals, scope.runs_saved_code, scope.is_in_a_trial = outer


@lru_cache(maxsize=256)
def _compiled(
    catalog: Catalog, script: str, origin: str, line: int, battle: int, is_the_rulebook: bool
) -> tuple[Trigger, Step]:
    body = event_body(catalog, SavedCode(script, origin, line))
    return Trigger(battle, None, None, True, is_the_rulebook), compile_block(catalog, body)


def _locals_of(event: Recurring, given: Mapping[str, Value]) -> dict[str, Value]:
    return {**{name: restored(value) for name, value in event.values.items()}, **given}


def _is_the_rulebook(context: Interpreter, event: Recurring) -> bool:
    return context.whole.book.is_scripted and (event.is_of_the_rulebook or event.is_a_rule)


def _stops_the_round(context: Interpreter, event: Recurring) -> bool:
    """Return whether the fighting cannot go on if this event fails."""
    return event.is_a_rule and (event.is_of_the_rulebook or context.whole.book.is_scripted)


def _claim(context: Interpreter, event: Recurring) -> bool:
    """Return whether an event is still to run, as an earlier one may have stopped it. A one-off event is removed."""
    if event.week:
        return context.whole.delayed.pop(event.id, None) is not None
    return fold(event.name) in context.whole.recurring and event.id not in context.meter.events_given_up


def _guard(context: Interpreter, event: Recurring, verb: Verb) -> AbstractContextManager[None]:
    if event.is_a_rule and Trait.PLAYS in verb.traits:
        raise Mistake(f"every {event.period} cannot give {verb.words}", "it runs in the middle of the fighting")
    return guard_statement(context, verb)


def _run_rule(context: Interpreter, event: Recurring, *, is_for_game_master: bool) -> None:
    """Run a rule of a rulebook. If it fails, so does the statement that set the fighting going."""
    try:
        with context.own_limits():
            context.execute_block(event_body(context.catalog, event))
            work = context.work_done()
    except ScriptError as error:
        _stop_the_round(context, event, error, is_for_game_master=is_for_game_master)
    _require_quick_in_odds(context, event, work)


def _run_before_merge(context: Interpreter, event: Recurring, *, is_for_game_master: bool) -> None:
    """Run an `every merge` event. If it fails, so does the merge, and a player is told only an `assert`'s reason."""
    try:
        with context.own_limits():
            context.execute_block(event_body(context.catalog, event))
    except ScriptError as error:
        if isinstance(error.refusal, AssertFailed):
            raise Refusal(error.message) from None
        if is_for_game_master:
            raise
        raise Refusal("a rule for merges has failed", "the game master must mend it") from None


def _stop_the_round(
    context: Interpreter, event: Recurring, error: ScriptError, *, is_for_game_master: bool
) -> NoReturn:
    """Raise the error of a rule that has failed, hiding its line and reason from all but the game master."""
    _raise_if_not_its_fault(context, event, error)
    if context.options.mode.is_on_a_view or not is_for_game_master:
        # Its line, and why it failed, may hold a secret.
        problem = f'the rule "{event.name}" has failed at {error.span}, so the round cannot be fought'
        raise Refusal(problem, "the game master must mend it") from None
    error.notes.append(f'in the rule "{event.name}"; the fighting has stopped, and nothing has changed')
    raise error


def _require_quick_in_odds(context: Interpreter, event: Recurring, work: int) -> None:
    if work > limits.RULE_WORK and event.is_a_rule and context.whole_game.events is None:
        problem = f"a rule of the fighting passes the limit of {limits.RULE_WORK:,} steps of work for odds"
        raise Mistake(problem, "the battle itself can be fought")


def _run_or_roll_back(context: Interpreter, event: Recurring) -> None:
    """Run an event. If it fails, take back its changes and report the failure, and let the game go on."""
    mode, reported = context.options.mode, context.whole_game.events
    first, work = len(reported or ()), 0
    if reported is not None:
        context.report(RecurringRan(event.period, event.name))
    try:
        with _NOTHING if mode.skips_rollback else rollback_on_failure(context), context.own_limits():
            try:
                context.execute_block(event_body(context.catalog, event))
            finally:
                work = context.work_done()
    except ScriptError as error:
        _note_failure(context, event, error, is_slow=event.is_a_rule and work > limits.RULE_WORK)
    _require_quick_in_odds(context, event, work)
    if reported is not None and len(reported) == first + 1:
        reported.pop()


def _raise_if_not_its_fault(context: Interpreter, event: Recurring, error: ScriptError) -> None:
    """Pass on a failure that comes of a wrong entered face, of events that multiply, or of a view without a secret."""
    if isinstance(error.refusal, ImpossibleFace | Runaway):
        # Without its place, as a player may have set the fighting going.
        raise error.refusal from None
    if context.options.mode.is_on_a_view and event.is_a_rule and isinstance(error.refusal, UnknownName | Forbidden):
        raise RuleNeedsSecret from None


def _note_failure(context: Interpreter, event: Recurring, error: ScriptError, *, is_slow: bool) -> None:
    _raise_if_not_its_fault(context, event, error)
    if context.options.mode.skips_rollback and not is_slow:
        raise FailedWithoutRollback from None
    because = error.message
    if is_slow:
        context.meter.events_given_up.add(event.id)
        because += ", and it is left out until the fighting next stops"
    context.report(RecurringFailed(event.name, because, str(error.span)))
