"""Defining and calling macros, and importing scripts."""

import os
from pathlib import Path

from msgspec import structs

from bannerman import limits
from bannerman.dice.compiler import expression
from bannerman.engine import rights
from bannerman.engine.state import GUEST, SavedMacro
from bannerman.engine.verbs import Trait, Who, command, compiled
from bannerman.evaluator import library, tables
from bannerman.evaluator.blocks import Jump, Step
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.saved_code import find_macro, to_save, unknown_macro
from bannerman.events.referee import Returned
from bannerman.events.table import Defined
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.source import Source, is_a_roster, read_source
from bannerman.refusal import Mistake
from bannerman.text.characters import printable
from bannerman.text.english import listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest
from bannerman.values.value import Value, show


@command(
    "macro",
    "macro NAME(PARAMETERS) { … }",
    "Define a macro",
    "macro volley(bonus = 0) { /r 2d6 + @bonus }",
    Trait.DEFINES,
    topic="Values and macros",
    who=Who.AUTHOR,
)
def define(context: Interpreter, statement: st.Macro) -> None:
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
    saved = SavedMacro(
        *to_save(statement),
        GUEST if author.role == "guest" else author,
        known is not None and known.allowed,
        library.comment_on(statement),
    )
    if context.calls.imports and context.calls.imports[-1] in library.names():
        saved.sharing = "library"
    elif known and known.sharing == "shared":
        saved.sharing = "shared"
    context.whole.macros[rights.own_key(author, key)] = saved


define_table = structs.replace(
    define,
    key="table",
    usage="table NAME FORMULA { ROWS }",
    summary="Define a table: /NAME rolls on it, and NAME() is the row's text",
    example='table weather 1d6 { 1-2: "storm"; 3-6: "clear" }',
)


def _call(statement: st.Valued, catalog: Catalog) -> Step:
    call = ast.Call(statement.span, statement.word, statement.values)

    def step(context: Interpreter) -> None:
        scope, calls = context.scope, context.calls
        if not (macro := scope.macros.get(call) or context.bind(call, True)):
            raise ScriptError.of(unknown_macro(context, call.name), call.span)
        scope.macros[call] = macro
        macro(context.roller)
        if calls.returned is not None and not calls.depth:
            _report_returned(context, call.name, calls.returned)

    return step


def _report_returned(context: Interpreter, name: str, value: Value) -> None:
    if (macro := find_macro(context, name)) and not isinstance(macro, st.RollTable):
        context.report(Returned(macro.name, show(value)))


call = structs.replace(
    compiled("call", "/NAME ARGUMENTS", "Call a macro; also /macro NAME and /m NAME", "/volley 2")(_call),
    aliases=("m",),
)
call_as_function = structs.replace(
    call,
    key="function",
    usage="NAME(ARGUMENTS)",
    summary="In an expression: what a macro returns",
    example="print volley(2)",
    aliases=(),
)


@compiled(
    "return", "return VALUE", "End a macro, and give its value", "macro upkeep(force) { return @force.men / 100 }"
)
def give_back(statement: st.Valued, catalog: Catalog) -> Step:
    value = expression(statement.values[0]) if statement.values else None

    def step(context: Interpreter) -> Jump:
        context.calls.returned = value(context.roller) if value else None
        return statement

    return step


@command(
    "hash call",
    "#NAME",
    "Call a macro, in the roll20 dialect; elsewhere a comment",
    "#volley",
    Trait.TALKS,
    topic="Chat",
    who=Who.ANYONE,
)
def hash_call(context: Interpreter, statement: st.Chat) -> None:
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


@command(
    "import",
    'import "FILE"',
    "Run another script, read a roster, or load a script of the library by its name",
    "import skirmish",
    topic="Values and macros",
    who=Who.AUTHOR,
)
def import_script(context: Interpreter, statement: st.Order) -> None:
    context.check_limits()
    written = context.scope.text_of(statement.subject)
    if library.is_named_by(statement.subject):
        if library.base_of(context.catalog, library.script(context.catalog, fold(written))):
            raise Mistake(f"{fold(written)} is a rulebook", f"write rules {fold(written)}, before the first army")
        identity, script = fold(written), library.script(context.catalog, fold(written))
    else:
        path = _path_of(context, statement, written)
        context.require(Who.GAME_MASTER, "import a file")
        context.trace.replay[statement.span] = f'import "{printable(os.path.realpath(path))}"'
        if is_a_roster(path):
            from bannerman.commands.rosters import import_roster

            import_roster(context, path)
            return
        source = read_source(path)
        context.meter.work += len(source.text)
        identity, script = os.path.realpath(path), context.catalog.parser.parse(source)
    run_script(context, statement, identity, script)


def run_script(context: Interpreter, statement: st.Order, identity: str, script: st.Block) -> None:
    """Run the script that an `import` or a `rules` names."""
    written = context.scope.text_of(statement.subject)
    if identity in context.calls.imports:
        raise Mistake(f'"{written}" is already being imported: this cycle would pass any limit', "take one import out")
    if len(context.calls.imports) >= limits.NESTING:
        raise Mistake(f"imports are nested here past the limit of {limits.NESTING} levels")
    context.calls.imports.append(identity)
    try:
        with context.local_values({}):
            secrets_read = context.scope.secrets_read
            for each in script:
                context.execute_block((each,))
                # Each statement of a file starts afresh, as it would in a run.
                context.scope.secrets_read = secrets_read
    except ScriptError as error:
        error.note_caller("imported at" if statement.verb == "import" else "loaded at", statement.span)
        raise
    finally:
        context.calls.imports.pop()


def _path_of(context: Interpreter, statement: st.Order, written: str) -> Path:
    if isinstance(statement.subject.text, str) and not statement.subject.span.plain.startswith('"'):
        known = f'the library has {listed(library.names())}; a file needs quotes, like import "{written}.war"'
        raise Mistake(f'the library has no script called "{written}"', suggest(written, library.names(), known))
    return path_of_file(statement, written)


def path_of_file(statement: st.Order, written: str) -> Path:
    folder = statement.span.source.folder
    if folder is None:
        # Saved code may come from somebody else's campaign.
        raise Mistake(
            "a macro, a standing order or a message to the bot cannot import a file",
            "import it at the top of a script, or attach it to /gm",
        )
    literal = statement.subject.span.text[1:-1] if isinstance(statement.subject.text, str) else written
    if "\0" in literal:
        raise Mistake(f'"{literal}" cannot be the name of a file')
    if os.path.exists(path := folder / literal) and not os.path.isfile(path):  # noqa: PTH110, PTH113 - these never raise
        # Reading a pipe or a device could wait for ever.
        raise Mistake(f'cannot read "{path}": it is not an ordinary file', "name a script or a roster")
    return path


VERBS = [define, define_table, call, call_as_function, give_back, hash_call, import_script]
