"""Compiling a block of statements to one closure."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from msgspec import structs

from bannerman.engine.state import GAME_MASTER
from bannerman.engine.verbs import Who
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.context import Context
from bannerman.evaluator.saved_code import called_by, find_macro
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.refusal import Refusal
from bannerman.text.names import fold

if TYPE_CHECKING:
    from bannerman.evaluator.interpreter import Interpreter

_TICKS_OF_A_CHANGE = 40

Jump: TypeAlias = st.Statement | None
"""The `break`, `continue` or `return` that ended a block early."""
Step: TypeAlias = Callable[["Interpreter"], Jump]


@lru_cache(maxsize=4096)
def compile_statement(catalog: Catalog, statement: st.Statement) -> Step:
    """Return the closure that runs a statement. It checks no rights."""
    compile_it = catalog.verbs[statement.verb].compile
    assert compile_it
    return compile_it(statement, catalog)


@lru_cache(maxsize=512)
def compile_block(catalog: Catalog, block: st.Block) -> Step:
    """Return the closure that runs a block, and gives back the jump that ended it early, if any."""
    steps = [_step(catalog, statement) for statement in block]
    ticks = sum(2 + sum(ast.ticks_of(part) for part in st.parts(each) if isinstance(part, ast.Node)) for each in block)

    def run(context: "Interpreter") -> Jump:
        context.scope.fuel -= ticks
        for step in steps:
            if (jump := step(context)) is not None:
                if context.scope.must_conceal:
                    conceal_variables(context, block, steps.index(step) + 1)
                return jump
        return None

    return run


def _step(catalog: Catalog, statement: st.Statement) -> Step:
    """Return the closure for one statement of a block, which skips the checks of rights where they are needless.

    They are needless for what anyone may do, and for setting a local or a variable that has just been checked.
    """
    verb = catalog.verbs[statement.verb]
    if verb.compile and verb.who is Who.ANYONE:
        return compile_statement(catalog, statement)
    if verb.prepare and isinstance(statement, st.Set | st.Bonus) and (local := _only_local_in(statement)) is not None:
        return _repeated(verb.prepare, statement, local)
    if not isinstance(statement, st.Assignment):
        return lambda context: context.check_and_run(statement)
    assign, name = compile_statement(catalog, statement), statement.word

    def step(context: "Interpreter") -> Jump:
        scope = context.scope
        return assign(context) if name in scope.locals or name in scope.writable else context.check_and_run(statement)

    return step


def _only_local_in(statement: st.Set | st.Bonus) -> str | None:
    """Return the variable that names the statement's target, "" for a plain name, or None for any other target."""
    target = statement.target.text
    if isinstance(statement, st.Set) and statement.keys:
        return None
    if isinstance(target, str):
        return ""
    return fold(target.head) if isinstance(target, ast.Reference) and not target.path else None


def _repeated(
    prepare: Callable[["Interpreter", st.Statement], Callable[[], None]], statement: st.Statement, local: str
) -> Step:
    """Return a closure for `set` or `bonus` that, in a trial for the odds, checks each target only once."""

    def step(context: "Interpreter") -> Jump:
        scope = context.scope
        target = scope.locals.get(local) if local else ""
        if not (scope.is_in_a_trial and type(target) is str and context.speaker is context.caller is GAME_MASTER):
            return context.check_and_run(statement)
        scope.fuel -= _TICKS_OF_A_CHANGE
        try:
            if not (carry_out := scope.prepared.get((statement, target))):
                carry_out = scope.prepared[statement, target] = prepare(context, statement)
            carry_out()
        except Refusal as refusal:
            raise ScriptError.of(refusal, statement.span) from None
        return None

    return step


def conceal_variables(context: Context, block: st.Block, start: int = 0) -> None:
    """Mark as secret every variable that the block, from statement `start` on, could set.

    Once a secret decides whether a block runs, even a variable that it leaves alone could give the secret away.
    """
    scope, variables = context.scope, context.whole.variables
    if start == len(block) or (id(block), start) in scope.concealed:
        return
    scope.concealed[id(block), start] = block
    blocks, seen = [block[start:]], set[str]()
    while blocks:
        assigned, called = _assigned_and_called(blocks.pop())
        context.meter.work += 1 + len(assigned) + len(called)
        for name in assigned:
            if name in variables and name not in scope.locals:
                scope.note_concealed(name, variables[name])
                variables[name] = structs.replace(variables[name], secret=True)
                context.forget_views()
        blocks += ((macro,) for name in called - seen if (macro := find_macro(context, name)))
        seen |= called


@lru_cache(maxsize=4096)
def _assigned_and_called(block: st.Block) -> tuple[frozenset[str], frozenset[str]]:
    """Return the shared variables that a block may set, and the names that it calls."""
    return frozenset(_shared_targets(block, frozenset())), frozenset[str]().union(*map(called_by, st.walk(block)))


def _shared_targets(block: st.Block, local: frozenset[str]) -> Iterator[str]:
    """Yield the name in each `let`, unless it is sure to be a local by then."""
    for statement in block:
        match statement:
            case st.Assignment(verb="local", word=name):
                local |= {name}
            case st.Assignment(word=name) if name not in local:
                yield name
            case st.Macro(parameters=parameters, body=body) if not isinstance(statement, st.RollTable):
                yield from _shared_targets(body, frozenset(each.name for each in parameters))
            case st.For(loop=loop, body=body):
                yield from _shared_targets(body, local | {loop.variable})
            case st.Conditional(branches=branches, otherwise=otherwise):
                for body in (*(each for _, each in branches), otherwise):
                    yield from _shared_targets(body, local)
            case _:
                for inner in st.children(statement):
                    yield from _shared_targets((inner,), local)
