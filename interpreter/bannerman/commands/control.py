"""Variables, conditions and loops."""

import re
from collections.abc import Sequence

from msgspec import structs

from bannerman import limits
from bannerman.commands.overrides import change_of
from bannerman.engine import names, rights
from bannerman.engine.game import Force, Game
from bannerman.engine.state import Variable
from bannerman.engine.values import Slot
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import reachable
from bannerman.events.table import Defined, Printed
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.expressions import Bare, Chain, Comparison, Reference
from bannerman.refusal import AssertFailed, Mistake
from bannerman.text.english import with_article
from bannerman.text.names import fold
from bannerman.values.operators import calculate
from bannerman.values.value import Value, as_number, show


@command(
    "let",
    "let NAME = VALUE",
    "Set a variable, read as @NAME; += and -= change it",
    "let levy = 2d6 * 100",
    Trait.SECRET | Trait.DEFINES,
    topic="Values and macros",
    who=Who.AUTHOR,
)
def let(context: Interpreter, statement: st.Valued) -> None:
    name, scope, variables = statement.word, context.scope, context.whole.variables
    if name == "player" and (context.caller.role != "game master" or context.whole.settings.has_players):
        raise Mistake("@player is the caller's name, and cannot be set", "choose another name")
    value = context.evaluate(statement.values[0])
    if isinstance(statement, st.Changing):
        before = scope.reference(Reference(statement.span, name, ()))
        is_text = isinstance(before, str) and statement.operator == "+=" and not statement.is_percent
        value = calculate("+", before, value) if is_text else change_of(statement, value).applied_to(as_number(before))
    if name in scope.locals:
        scope.locals[name] = value
        return
    key, by_guest = rights.own_key(context.speaker, name), context.speaker.role == "guest"
    known = variables.get(key)
    if context.speaker.role != "game master":
        if named := names.find(scope.game, name):
            raise Mistake(
                f'"{named.name}" is already the name of {with_article(named.kind)}', "choose another for the variable"
            )
        rights.require_may_define(context.speaker, name, taken=known is not None and not known.by_guest)
    secret = scope.secrets_read is not None and context.speaker.role == "game master"
    variables[key] = Variable(Slot(value), secret, by_guest, allowed=known is not None and known.allowed)
    if by_guest and not (known and context.calls.depth):
        context.report(Defined(f"@{name}"))


def _conceal_variables(context: Interpreter, *blocks: st.Block) -> None:
    """Once a secret decides whether these blocks run, even a variable that they leave alone could give it away."""
    if context.scope.secrets_read is not None and context.speaker.role == "game master":
        variables = context.whole.variables
        for each in (statement for block in blocks for statement in reachable(context, block)):
            context.meter.work += 1
            if (
                isinstance(each, st.Valued)
                and each.verb == "let"
                and each.word not in context.scope.locals
                and each.word in variables
            ):
                variables[each.word] = structs.replace(variables[each.word], secret=True)


@command(
    "print",
    "print VALUE",
    "Show a value on a line by itself",
    "print @Stark.men",
    Trait.TALKS,
    topic="Values and macros",
    who=Who.ANYONE,
)
def print_value(context: Interpreter, statement: st.Valued) -> None:
    text = show(context.evaluate(statement.values[0]))
    context.meter.work += len(text) // 100
    context.report(Printed(text))


@command(
    "assert",
    'assert CONDITION "PROBLEM"',
    "Stop with an error unless it holds; its words may be left out",
    "assert @Stark.men > 0",
    Trait.TALKS,
    topic="Values and macros",
    who=Who.ANYONE,
)
def assert_holds(context: Interpreter, statement: st.Valued) -> None:
    condition = statement.values[0]
    if not context.holds(condition):
        sides = (condition.left, condition.right) if isinstance(condition, Comparison) else ()
        facts = [f"{side.span.text} is {show(context.evaluate(side))}" for side in sides if isinstance(side, Reference)]
        problem = (
            show(context.evaluate(statement.values[1]))
            if statement.values[1:]
            else "the assert failed: this does not hold"
        )
        raise AssertFailed(problem, ", and ".join(facts))


@command(
    "if",
    "if CONDITION { … } else { … }",
    "Choose what to do",
    'if @Stark.status == fighting { print "to arms" }',
    topic="Values and macros",
    who=Who.ANYONE,
)
def choose(context: Interpreter, statement: st.Conditional) -> None:
    chosen = next((body for condition, body in statement.branches if context.holds(condition)), statement.otherwise)
    _conceal_variables(context, statement.otherwise, *(body for _, body in statement.branches))
    context.execute_block(chosen)


@command(
    "repeat",
    "repeat COUNT { … }",
    "Do something several times",
    "repeat 2 { /r 1d20 }",
    topic="Values and macros",
    who=Who.ANYONE,
)
def repeat(context: Interpreter, statement: st.Conditional) -> None:
    ((count, body),) = statement.branches
    times = context.whole_number(count, "the number of times", 0)
    _conceal_variables(context, body)
    if times > limits.LOOP_STEPS:
        raise Mistake(f"this would pass the limit of {limits.LOOP_STEPS:,} loop steps")
    for _ in range(times):
        context.count_pass()
        context.execute_block(body)


@command(
    "while",
    "while CONDITION { … }",
    "Do something for as long as a condition holds",
    "while @battle.winner == none { round }",
    topic="Values and macros",
    who=Who.ANYONE,
)
def loop(context: Interpreter, statement: st.Conditional) -> None:
    ((condition, body),) = statement.branches
    most_work = context.work_done() + limits.WHILE_WORK
    while context.holds(condition):
        context.count_pass()
        if context.work_done() > most_work:
            problem = f"this while has passed the limit of {limits.WHILE_WORK:,} steps of work"
            raise Mistake(problem, "check that its condition can become false")
        context.execute_block(body)
    _conceal_variables(context, body)


@command(
    "for",
    "for NAME in FORMATION { … }",
    "Visit each sub unit; or a list like A, B, a range like 1..3, or armies",
    "for u in Stark { print @u.men }",
    topic="Values and macros",
    who=Who.ANYONE,
)
def visit(context: Interpreter, statement: st.For) -> None:
    items, values = _items(context, statement), context.scope.locals
    shadowed = {statement.variable: values[statement.variable]} if statement.variable in values else {}
    _conceal_variables(context, statement.body)
    for item in items:
        context.count_pass()
        values[statement.variable] = item
        context.execute_block(statement.body)
    values.pop(statement.variable, None)
    values |= shadowed


def _items(context: Interpreter, statement: st.For) -> Sequence[Value]:
    scope, (first, *rest) = context.scope, statement.items
    if statement.is_range:
        low, high = (context.whole_number(node, "an end of the range") for node in statement.items)
        if high - low >= limits.LOOP_STEPS:
            raise Mistake(f"this would pass the limit of {limits.LOOP_STEPS:,} loop steps")
        return range(low, high + 1)
    if rest:
        return [context.evaluate(node) for node in statement.items]
    if isinstance(first, Bare) and fold(first.words) == "armies" and not scope.exists(first.words):
        return [each.name for each in names.all_formations(scope.game) if each.kind == "army"]
    if isinstance(first, Chain) and re.fullmatch(r"\d+ ?- ?\d+", first.span.plain):
        raise ScriptError("this is a subtraction, and not a range", first.span, "write it like 1..3")
    name = (
        first
        if isinstance(first, Reference)
        else first.words
        if isinstance(first, Bare)
        else show(context.evaluate(first))
    )
    force = scope.formation(st.Name(first.span, name))
    if context.whole.settings.has_players:
        name = names.unambiguous(scope.game, force)
        own_names = [each.name for each in _visited(scope.game, force)]
        scope.note_if_secret(
            own_names,
            lambda seen: [each.name for each in _visited(seen.game, names.as_force(seen.game, seen.lookup(name)))],
        )
    return [scope.name_for(each) for each in _visited(scope.game, force)]


def _visited(game: Game, force: Force) -> list[Force]:
    return [names.single_unit(game, unit) for unit in force.units if unit.in_line or not force.is_army]


VERBS = [let, print_value, assert_holds, choose, repeat, loop, visit]
