"""Variables, conditions and loops."""

from bannerman import limits
from bannerman.dice.values import show
from bannerman.engine.campaign import stored
from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.events.table import Printed
from bannerman.language import statements as st
from bannerman.language.expressions import Comparison, Reference
from bannerman.refusal import Mistake, Refusal


@verb("let")
def let(run: Interpreter, statement: st.Valued) -> None:
    value = run.evaluate(statement.values[0])
    if statement.word in run.scope.locals:
        run.scope.locals[statement.word] = value
        run.scope.secret_locals |= {statement.word} if run.scope.read_a_secret else set()
    else:
        run.state.variables[statement.word] = stored(value, secret=run.scope.read_a_secret)


@verb("print")
def print_value(run: Interpreter, statement: st.Valued) -> None:
    text = show(run.evaluate(statement.values[0]))
    run.work += len(text) // 100
    run.report(Printed(text, secret=run.scope.read_a_secret))


@verb("assert")
def assert_holds(run: Interpreter, statement: st.Valued) -> None:
    condition = statement.values[0]
    if not run.holds(condition):
        sides = (condition.left, condition.right) if isinstance(condition, Comparison) else ()
        facts = [f"{side.span.text} is {show(run.evaluate(side))}" for side in sides if isinstance(side, Reference)]
        raise Refusal("the assert failed: this does not hold", ", and ".join(facts))


@verb("if")
def choose(run: Interpreter, statement: st.Conditional) -> None:
    run.execute_block(
        next((body for condition, body in statement.branches if run.holds(condition)), statement.otherwise)
    )


@verb("repeat")
def repeat(run: Interpreter, statement: st.Conditional) -> None:
    ((count, body),) = statement.branches
    times = run.whole(count, "the number of times", 0)
    if times > limits.LOOP_STEPS:
        raise Mistake(f"this would pass the limit of {limits.LOOP_STEPS:,} loop steps")
    for _ in range(times):
        run.count_pass()
        run.execute_block(body)


@verb("while")
def loop(run: Interpreter, statement: st.Conditional) -> None:
    ((condition, body),) = statement.branches
    most_work = run.work_done() + limits.WHILE_WORK
    while run.holds(condition):
        run.count_pass()
        if run.work_done() > most_work:
            problem = f"this while has passed the limit of {limits.WHILE_WORK:,} steps of work"
            raise Mistake(problem, "check that its condition can become false")
        run.execute_block(body)


@verb("for")
def visit(run: Interpreter, statement: st.For) -> None:
    selection, names = run.scope.formation(statement.formation), run.scope.locals
    shadowed = {statement.variable: names[statement.variable]} if statement.variable in names else {}
    for name in [unit.name for unit in selection.units if unit.in_line or not selection.is_army]:
        run.count_pass()
        names[statement.variable] = name
        run.execute_block(statement.body)
    names.pop(statement.variable, None)
    names |= shadowed
