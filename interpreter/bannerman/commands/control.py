"""Printing, conditions and loops."""

from collections.abc import Callable, Iterable
from functools import partial

from bannerman import limits
from bannerman.dice import loops
from bannerman.dice.compiler import as_condition, expression, visited_by
from bannerman.engine.verbs import Trait, Who, command, compiled
from bannerman.evaluator.blocks import Jump, Step, compile_block, conceal_variables
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.table import Printed
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.language.expressions import Comparison, Reference, Text, ticks_of
from bannerman.refusal import AssertFailed, Refusal
from bannerman.values.value import Value, show, size_of

_TICKS_TO_START_A_LOOP = 12


@command("print VALUE", "print @Stark.men", Trait.TALKS, topic="Values and macros", who=Who.ANYONE)
def print_value(context: Interpreter, statement: st.Valued) -> None:
    """Show a value on a line by itself."""
    value = context.evaluate(statement.values[0])
    context.meter.work += size_of(value) // 4
    context.report(Printed(show(value)))


@command('assert CONDITION "PROBLEM"', "assert @Stark.men > 0", Trait.TALKS, topic="Values and macros", who=Who.ANYONE)
def assert_holds(context: Interpreter, statement: st.Valued) -> None:
    """Stop with an error if a condition is false; the "PROBLEM" to show is optional."""
    condition = statement.values[0]
    if not context.holds(condition):
        sides = (condition.left, condition.right) if isinstance(condition, Comparison) else ()
        facts = [f"{side.span.text} is {show(context.evaluate(side))}" for side in sides if isinstance(side, Reference)]
        problem = context.text(statement.values[1]) if statement.values[1:] else "the assert failed: this does not hold"
        failure = AssertFailed(problem, ", and ".join(facts))
        failure.has_fixed_words = bool(statement.values[1:]) and isinstance(statement.values[1], Text)
        raise failure


@compiled("if CONDITION { … } else { … }", 'if @Stark.status == fighting { print "to arms" }')
def choose(statement: st.Conditional, catalog: Catalog) -> Step:
    """Do something only if a condition is true, and something else if it is not."""
    branches = [
        (as_condition(test, expression(test)), compile_block(catalog, body)) for test, body in statement.branches
    ]
    otherwise, whole = compile_block(catalog, statement.otherwise) if statement.otherwise else None, (statement,)

    def step(context: Interpreter) -> Jump:
        chosen = otherwise
        for holds, body in branches:
            if holds(context.roller):
                chosen = body
                break
        if context.scope.must_conceal:
            conceal_variables(context, whole)
        return chosen(context) if chosen else None

    return step


def _loop(
    statement: st.Statement, body: st.Block, catalog: Catalog, variable: str = "", ticks: int = 0
) -> Callable[[Interpreter, Iterable[Value]], Jump]:
    """Return a function that runs a block once for each turn, with the turn's value in the variable, if any."""
    run_body, ticks = compile_block(catalog, body), ticks + loops.TICKS_OF_A_TURN
    may_end_at_any_turn = statement.verb == "while" or any(each.verb in ("break", "return") for each in st.walk(body))

    def run(context: Interpreter, turns: Iterable[Value]) -> Jump:
        scope, jump = context.scope, None
        scope.fuel -= _TICKS_TO_START_A_LOOP
        if scope.must_conceal:
            conceal_variables(context, body)
        own, shadowed = scope.locals, scope.locals.get(variable)
        try:
            for value in turns:
                scope.fuel -= ticks
                if scope.fuel < 0:
                    context.check_limits()
                if variable:
                    own[variable] = value
                if (jump := run_body(context)) is not None and jump.verb != "continue":
                    break
        except Refusal as refusal:
            raise ScriptError.of(refusal, statement.span) from None
        finally:
            loops.put_back(own, variable, shadowed)
        if may_end_at_any_turn and scope.must_conceal:
            conceal_variables(context, body)
        return jump if jump is not None and jump.verb == "return" else None

    return run


@compiled("repeat COUNT { … }", "repeat 2 { /r 1d20 }")
def repeat(statement: st.Conditional, catalog: Catalog) -> Step:
    """Do something several times."""
    ((count, body),) = statement.branches
    run = _loop(statement, body, catalog)

    def step(context: Interpreter) -> Jump:
        times = context.whole_number(count, "the number of times", 0)
        with pointing_at(statement.span):
            loops.require_turns(times)
        return run(context, range(times))

    return step


@compiled("while CONDITION { … }", "while @battle.winner == none { round }")
def while_it_holds(statement: st.Conditional, catalog: Catalog) -> Step:
    """Do something again and again, for as long as a condition is true."""
    ((condition, body),) = statement.branches
    holds = as_condition(condition, expression(condition))
    run = _loop(statement, body, catalog, ticks=ticks_of(condition))

    def step(context: Interpreter) -> Jump:
        meter, outer = context.meter, context.meter.while_ends_at
        meter.while_ends_at = min(outer, context.work_done() + limits.WHILE_WORK)
        try:
            return run(context, iter(partial(holds, context.roller), False))
        finally:
            meter.while_ends_at = outer

    return step


@compiled("for NAME in ITEMS { … }", "for u in Stark { print @u.men }")
def visit(statement: st.For, catalog: Catalog) -> Step:
    """Do something for each item of a list, key of a record, sub unit of a formation, or number in 1..3."""
    visited, run = visited_by(statement.loop), _loop(statement, statement.body, catalog, statement.loop.variable)
    return lambda context: run(context, visited(context.roller))


@compiled("break", "for n in 1..9 { if @n > 2 { break }; print @n }")
def leave(statement: st.Statement, catalog: Catalog) -> Step:
    """Leave a loop early."""
    return lambda context: statement


@compiled("continue", "for n in 1..3 { if @n == 2 { continue }; print @n }")
def go_on(statement: st.Statement, catalog: Catalog) -> Step:
    """Skip to a loop's next turn."""
    return lambda context: statement


VERBS = [print_value, assert_holds, choose, repeat, while_it_holds, visit, leave, go_on]
