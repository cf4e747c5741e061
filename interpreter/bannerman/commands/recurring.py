"""`every` and `stop`. evaluator/recurring.py runs them."""

from bannerman import limits
from bannerman.engine.state import Recurring
from bannerman.engine.values import stored
from bannerman.engine.verbs import Trait, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.resolver import Resolver
from bannerman.evaluator.saved_code import to_save
from bannerman.events.players import Advisory
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.refusal import Mistake, Refusal
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.values.value import show

_WHEN = {"week": "as each week turns", "round": "before each round", "battle": "at the end of each battle"}


@command(
    "every",
    'every week "NAME" { … }',
    "Do something as each week turns; also every round, and every battle",
    'every week "news" { print @campaign.week }',
    Trait.SECRET | Trait.DEFINES,
    topic="Values and macros",
)
def every(context: Interpreter, statement: st.Every) -> None:
    key, known, body = fold(statement.name), context.whole.recurring, list(st.walk(statement.body))
    for each in body:
        verb = context.catalog.verbs[each.verb]
        plays_in_a_battle = statement.period != "week" and Trait.PLAYS in verb.traits
        if plays_in_a_battle or Trait.STANDS_ALONE in verb.traits or verb.key == "advance":
            raise ScriptError(f"every {statement.period} cannot give {verb.words}", each.span, "give it by itself")
    if mistake := next(Resolver(context, statement.body, is_complete=False).errors(body), None):
        raise mistake
    context.scope.require_clear_names(statement.body)
    if not key or (key not in known and len(known) >= limits.RECURRING_EVENTS):
        raise Mistake(
            f"each needs a name, and there may be up to the limit of {limits.RECURRING_EVENTS}", 'stop "NAME" ends one'
        )
    values = {name: stored(value) for name, value in context.scope.locals.items()}
    secret, replaces = context.scope.secrets_read is not None, key in known
    known[key] = Recurring(*to_save(statement), context.game.new_id(), statement.name, statement.period, values, secret)
    context.report(
        Advisory(f'"{statement.name}" runs {_WHEN[statement.period]}{", in place of the earlier one" * replaces}.')
    )


@command(
    "stop",
    'stop "NAME"',
    "End what every began",
    'stop "news"',
    Trait.SECRET | Trait.DEFINES,
    topic="Values and macros",
)
def stop(context: Interpreter, statement: st.Valued) -> None:
    name, known = show(context.evaluate(statement.values[0])), context.whole.recurring
    if not known.pop(fold(name), None):
        names = [f'"{each.name}"' for each in known.values()]
        raise Refusal(
            f'nothing called "{name}" is running', f"there is {listed(names)}" if names else "every begins one"
        )
    context.report(Advisory(f'"{name}" is stopped.'))


VERBS = [every, stop]
