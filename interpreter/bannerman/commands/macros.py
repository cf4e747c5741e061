"""Defining and calling macros."""

from msgspec import structs

from bannerman.dice.compiler import expression
from bannerman.engine import audiences, rights
from bannerman.engine.state import GUEST, SavedMacro
from bannerman.engine.verbs import Trait, Who, command, compiled
from bannerman.evaluator import library, orders, tables
from bannerman.evaluator.blocks import Jump, Step
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.progress import GivenOrder
from bannerman.evaluator.saved_code import find_macro, to_save, unknown_macro
from bannerman.events.referee import Returned
from bannerman.events.table import Defined
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source
from bannerman.refusal import Mistake
from bannerman.text.names import fold
from bannerman.values.value import Value, show


@command(
    "macro NAME(PARAMETERS) { … }",
    "macro volley(bonus = 0) { /r 2d6 + @bonus }",
    Trait.DEFINES,
    topic="Values and macros",
    who=Who.AUTHOR,
)
def define(context: Interpreter, statement: st.Macro) -> None:
    """Save some statements under a name, to run later with /NAME."""
    key = fold(statement.name)
    if key in (*context.catalog.vocabulary.first_words, "else"):
        raise Mistake(f'a macro cannot be called "{statement.name}": that is a statement', "choose another name")
    if isinstance(statement, st.RollTable):
        tables.check(context, statement)
    known, author = context.whole.macros.get(rights.own_key(context.speaker, key)), context.speaker
    if author.role == "guest":
        if known and known.script.strip() == statement.span.text:
            return
        rights.require_may_define(author, statement.name, taken=known is not None and known.author.role != "guest")
        context.report(Defined(f"/{statement.name}"))
    saved = SavedMacro(*to_save(statement), GUEST if author.role == "guest" else author)
    saved.allowed, saved.help = known is not None and known.allowed, library.comment_on(statement)
    if context.calls.imports and context.calls.imports[-1] in library.names():
        saved.sharing = "library"
    elif known and known.sharing == "shared":
        saved.sharing = "shared"
    context.whole.macros[rights.own_key(author, key)] = saved


define_table = structs.replace(
    define,
    key="table",
    usage="table NAME FORMULA { ROWS }",
    summary="Make a random table; /NAME rolls on it, and NAME() gives the text of the row rolled",
    example='table weather 1d6 { 1-2: "storm"; 3-6: "clear" }',
)


@compiled("/NAME ARGUMENTS", "/volley 2", key="call", aliases=("m",))
def call_macro(statement: st.Valued, catalog: Catalog) -> Step:
    """Run a macro; /macro NAME and /m NAME do the same."""
    call = ast.Call(statement.span, statement.word, statement.values)

    def step(context: Interpreter) -> None:
        scope, calls = context.scope, context.calls
        if not (macro := scope.macros.get(call) or context.bind(call, True)):
            raise ScriptError.of(unknown_macro(context, call.name), call.span)
        scope.macros[call] = macro
        macro(context.roller)
        if calls.returned is not None and not calls.depth:
            _report_returned(context, call.name, calls.returned)
        if not calls.depth and context.caller.role == "player" and not context.trace.orders:
            # A later march takes the place of a drafted one. Two payments are two deeds, unless they are the same.
            found = find_macro(context, call.name)
            army, *values = [each.span.text for each in call.arguments] or [""]
            parts = [f"march {army}"] if found and library.is_a_march(found) else [f"{call.name} {army}", *values]
            setting = fold(", ".join(parts))
            orders.note_order(context, 0, GivenOrder(catalog.verbs["call"], [], setting=setting))

    return step


def _report_returned(context: Interpreter, name: str, value: Value) -> None:
    if (macro := find_macro(context, name)) and not isinstance(macro, st.RollTable):
        # An answer such as a route would give away a player's plans. One that came of dice is public, like a roll.
        is_private = context.speaker.role == "player" and not context.dice.thrown
        audience = audiences.only(context.speaker) if is_private else None
        context.report(Returned(macro.name, show(value), audience=audience))


call_as_function = structs.replace(
    call_macro,
    key="function",
    usage="NAME(ARGUMENTS)",
    summary="Run a macro inside an expression, and use its result",
    example="print volley(2)",
    aliases=(),
)


@compiled("return VALUE", "macro upkeep(force) { return @force.men / 100 }")
def give_back(statement: st.Valued, catalog: Catalog) -> Step:
    """End a macro, and give its result."""
    value = expression(statement.values[0]) if statement.values else None

    def step(context: Interpreter) -> Jump:
        context.calls.returned = value(context.roller) if value else None
        return statement

    return step


@command("#NAME", "#volley", Trait.TALKS, key="hash call", topic="Chat", who=Who.ANYONE)
def hash_call(context: Interpreter, statement: st.Chat) -> None:
    """Run a macro as Roll20 does; in the other dialects, # starts a comment."""
    if context.dialect != "roll20":
        return
    span = statement.body
    if not find_macro(context, name := span.text.split()[0]):
        mistake = unknown_macro(context, name)
        raise Mistake(mistake.message, f"{mistake.hint}; in the roll20 dialect a comment needs a space after its #")
    match context.catalog.parser.parse(Source(f"/{span.text}", span.source.name, span.line)):
        case (only,):
            context.execute(only)
        case _:
            raise Mistake("a # call stands alone on its line")


VERBS = [define, define_table, call_macro, call_as_function, give_back, hash_call]
