"""Variables, conditions and loops."""

from bannerman import limits
from bannerman.dice.values import show
from bannerman.engine.values import stored
from bannerman.engine.verbs import Trait, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.table import Printed
from bannerman.language import statements as st
from bannerman.language.expressions import Comparison, Reference
from bannerman.refusal import Mistake, Refusal


@command(
    "let",
    "let NAME = VALUE",
    "Set a variable, read as @NAME",
    "let levy = 2d6 * 100",
    Trait.SECRET,
    topic="Values and macros",
)
def let(run: Interpreter, statement: st.Valued) -> None:
    value = run.evaluate(statement.values[0])
    if statement.word in run.scope.locals:
        run.scope.locals[statement.word] = value
        run.scope.secret_locals |= {statement.word} if run.scope.read_a_secret else set()
    else:
        run.draft.variables[statement.word] = stored(value, secret=run.scope.read_a_secret)


@command("print", "print VALUE", "Show a value on a line by itself", "print @Stark.men", topic="Values and macros")
def print_value(run: Interpreter, statement: st.Valued) -> None:
    text = show(run.evaluate(statement.values[0]))
    run.work += len(text) // 100
    run.report(Printed(text, secret=run.scope.read_a_secret))


@command(
    "assert",
    "assert CONDITION",
    "Stop with an error unless it holds",
    "assert @Stark.men > 0",
    topic="Values and macros",
)
def assert_holds(run: Interpreter, statement: st.Valued) -> None:
    condition = statement.values[0]
    if not run.holds(condition):
        sides = (condition.left, condition.right) if isinstance(condition, Comparison) else ()
        facts = [f"{side.span.text} is {show(run.evaluate(side))}" for side in sides if isinstance(side, Reference)]
        raise Refusal("the assert failed: this does not hold", ", and ".join(facts))


@command(
    "if",
    "if CONDITION { … } else { … }",
    "Choose what to do",
    'if @Stark.status == fighting { print "to arms" }',
    topic="Values and macros",
)
def choose(run: Interpreter, statement: st.Conditional) -> None:
    run.execute_block(
        next((body for condition, body in statement.branches if run.holds(condition)), statement.otherwise)
    )


@command(
    "repeat", "repeat COUNT { … }", "Do something several times", "repeat 2 { /r 1d20 }", topic="Values and macros"
)
def repeat(run: Interpreter, statement: st.Conditional) -> None:
    ((count, body),) = statement.branches
    times = run.whole(count, "the number of times", 0)
    if times > limits.LOOP_STEPS:
        raise Mistake(f"this would pass the limit of {limits.LOOP_STEPS:,} loop steps")
    for _ in range(times):
        run.count_pass()
        run.execute_block(body)


@command(
    "while",
    "while CONDITION { … }",
    "Do something for as long as a condition holds",
    "while @battle.winner == none { round }",
    topic="Values and macros",
)
def loop(run: Interpreter, statement: st.Conditional) -> None:
    ((condition, body),) = statement.branches
    most_work = run.work_done() + limits.WHILE_WORK
    while run.holds(condition):
        run.count_pass()
        if run.work_done() > most_work:
            problem = f"this while has passed the limit of {limits.WHILE_WORK:,} steps of work"
            raise Mistake(problem, "check that its condition can become false")
        run.execute_block(body)


@command(
    "for",
    "for NAME in FORMATION { … }",
    "Visit each sub unit",
    "for u in Stark { print @u.men }",
    topic="Values and macros",
)
def visit(run: Interpreter, statement: st.For) -> None:
    selection, names = run.scope.formation(statement.formation), run.scope.locals
    shadowed = {statement.variable: names[statement.variable]} if statement.variable in names else {}
    for name in [unit.name for unit in selection.units if unit.in_line or not selection.is_army]:
        run.count_pass()
        names[statement.variable] = name
        run.execute_block(statement.body)
    names.pop(statement.variable, None)
    names |= shadowed


VERBS = [let, print_value, assert_holds, choose, repeat, loop, visit]
