"""Defining and calling macros, and importing scripts."""

import os
from contextlib import nullcontext, suppress
from pathlib import Path

from msgspec import structs

from bannerman import limits
from bannerman.commands import tables
from bannerman.engine import audiences, rights
from bannerman.engine.state import GUEST, SavedMacro
from bannerman.engine.verbs import Trait, Who, command
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter, Returning
from bannerman.evaluator.saved_code import (
    all_macros,
    find_macro,
    parse_saved,
    saved_macro,
    to_save,
    unknown_macro,
    usage_of,
)
from bannerman.events.referee import Returned
from bannerman.events.table import Defined
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.habits import unknown_function
from bannerman.language.source import Source, is_a_roster, read_source
from bannerman.refusal import AssertFailed, Mistake, Unconfirmed
from bannerman.text.characters import printable
from bannerman.text.english import counted, listed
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


@command(
    "call",
    "/NAME ARGUMENTS",
    "Call a macro; also /macro NAME and /m NAME",
    "/volley 2",
    topic="Values and macros",
    who=Who.ANYONE,
    aliases=("m",),
)
def call(context: Interpreter, statement: st.Valued) -> None:
    saved = saved_macro(context, statement.word)
    macro = parse_saved(context.catalog, saved) if saved else None
    is_a_function = statement.verb == "function"
    if not (saved and isinstance(macro, st.Macro)):
        known = (each.name for each in all_macros(context))
        raise unknown_function(statement.word, known) if is_a_function else unknown_macro(context, statement.word)
    context.count_pass()
    if context.calls.macros >= limits.MACRO_DEPTH:
        problem = f"macros call one another here past the limit of {limits.MACRO_DEPTH} deep"
        raise Mistake(problem, "a macro that calls itself needs an if that stops it")
    given = _arguments(context, macro, statement)
    speaker = rights.for_macro(context.speaker, saved)
    lent = speaker.role == "game master" and context.speaker.role != "game master"
    unknown_to_caller = context.scope.unknown_to_caller
    if lent:
        context.scope.unknown_to_caller = _check_lent_arguments(context, macro, given)
    # A guest's macro speaks under the guest's name, whoever calls it.
    switch = (
        nullcontext() if speaker == context.speaker else context.speaking(speaker, context.caller if lent else speaker)
    )
    context.calls.macros += 1
    could_return, context.calls.may_return = context.calls.may_return, True
    try:
        with switch, context.local_values(given):
            for each in macro.parameters:
                if each.default and each.name not in given:
                    given[each.name] = _argument(context, each.default)
            _run_body(context, macro)
    except ScriptError as error:
        if isinstance(error.refusal, Unconfirmed):
            raise ScriptError.of(Unconfirmed(f"/{macro.name} would give a grave order"), statement.span) from None
        if lent and (context.scope.hides_from_caller or not isinstance(error.refusal, AssertFailed)):
            raise _without_reason(error, macro, statement) from None
        if not rights.may_read(context.speaker, saved):
            raise _without_source(error, macro, statement) from None
        error.note_caller(f"in the macro {macro.name}, called at", statement.span)
        raise
    finally:
        context.calls.macros -= 1
        context.calls.may_return, context.scope.unknown_to_caller = could_return, unknown_to_caller
    is_a_secret = not (rights.may_call(saved, context.whole.settings) or saved.author.role == "player")
    if is_a_secret and context.calls.returned is not None and not isinstance(macro, st.RollTable):
        context.scope.note_secret(audiences.GAME_MASTER_ALONE)
    if is_a_function and lent and context.scope.hides_from_caller:
        raise _without_reason(ScriptError("", statement.span), macro, statement)
    if context.calls.returned is not None and not (
        is_a_function or context.calls.depth or isinstance(macro, st.RollTable)
    ):
        context.report(Returned(macro.name, show(context.calls.returned)))


call_as_function = structs.replace(
    call,
    key="function",
    usage="NAME(ARGUMENTS)",
    summary="In an expression: what a macro returns",
    example="print volley(2)",
    aliases=(),
)


def _run_body(context: Interpreter, macro: st.Macro) -> None:
    with suppress(Returning):
        if isinstance(macro, st.RollTable):
            tables.roll_on(context, macro)
        else:
            context.execute_block(macro.body)
            context.calls.returned = None


@command(
    "return",
    "return VALUE",
    "End a macro, and give its value",
    "macro upkeep(force) { return @force.men / 100 }",
    topic="Values and macros",
    who=Who.ANYONE,
)
def give_back(context: Interpreter, statement: st.Valued) -> None:
    if not context.calls.may_return:
        raise Mistake("return belongs inside a macro", "to show a value, use print")
    context.calls.returned = context.evaluate(statement.values[0]) if statement.values else None
    raise Returning


def _without_reason(error: ScriptError, macro: st.Macro, statement: st.Valued) -> ScriptError:
    """An allowed macro sees everything, so why it failed may be a secret."""
    masked = ScriptError(
        f"/{macro.name} could not be carried out", statement.span, "ask the game master why", certain=False
    )
    masked.half_done = error.half_done
    return masked


def _without_source(error: ScriptError, macro: st.Macro, statement: st.Valued) -> ScriptError:
    """Point at the call, as the caller may not read the macro."""
    moved = ScriptError(f"/{macro.name}: {error.message}", statement.span, certain=error.certain)
    moved.half_done, moved.refusal = error.half_done, error.refusal
    return moved


def _check_lent_arguments(context: Interpreter, macro: st.Macro, given: dict[str, Value]) -> frozenset[str]:
    """Refuse somebody else's troops. Returns the folded texts that name nothing which the caller knows."""
    scope, unknown = context.scope, set[str]()
    for parameter in macro.parameters:
        if not isinstance(text := given.get(parameter.name), str):
            continue
        if not scope.exists(text):
            unknown.add(fold(text))
        elif not (parameter.takes_any or context.is_supposing):
            rights.require_own_argument(scope.game, context.speaker, context.whole.settings, scope.lookup(text))
    return frozenset(unknown)


def _arguments(context: Interpreter, macro: st.Macro, statement: st.Valued) -> dict[str, Value]:
    names = [each.name for each in macro.parameters]
    if len(statement.values) > len(names):
        raise Mistake(
            f"{macro.name} takes {counted(len(names), 'value')}, not {len(statement.values)}", _usage(context, macro)
        )
    given: dict[str, Value] = {}
    for name, node in zip(names, statement.values, strict=False):
        match node:
            case ast.Comparison(_, ast.Bare(_, word), "==", right) if fold(word) in names:
                name, node = fold(word), right
        if name in given:
            raise ScriptError(f"{name} is given twice", node.span, _usage(context, macro))
        given[name] = _argument(context, node)
    if missing := [each.name for each in macro.parameters if each.default is None and each.name not in given]:
        raise Mistake(f"{macro.name} needs a value for {listed(missing)}", _usage(context, macro))
    return given


def _usage(context: Interpreter, macro: st.Macro) -> str:
    return f"call it like {usage_of(context, macro)}"


def _argument(context: Interpreter, node: ast.Node) -> Value:
    """A bare word may be a name that the macro is about to declare."""
    new_name = isinstance(node, ast.Bare) and "." not in node.words and not context.scope.exists(node.words)
    if isinstance(node, ast.Bare) and new_name and context.scope.variable(node.words) is None:
        return node.words
    return context.evaluate(node)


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
    context.count_pass()
    written = context.scope.text_of(statement.subject)
    if library.is_named_by(statement.subject):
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
        identity, script = os.path.realpath(path), None
    if identity in context.calls.imports:
        raise Mistake(f'"{written}" is already being imported: this cycle would pass any limit', "take one import out")
    if len(context.calls.imports) >= limits.NESTING:
        raise Mistake(f"imports are nested here past the limit of {limits.NESTING} levels")
    context.calls.imports.append(identity)
    could_return, context.calls.may_return = context.calls.may_return, False
    try:
        with context.local_values({}):
            secrets_read = context.scope.secrets_read
            for each in context.catalog.parser.parse(source) if script is None else script:
                context.execute_block((each,))
                # Each statement of a file starts afresh, as it would in a run.
                context.scope.secrets_read = secrets_read
    except ScriptError as error:
        error.note_caller("imported at", statement.span)
        raise
    finally:
        context.calls.imports.pop()
        context.calls.may_return = could_return


def _path_of(context: Interpreter, statement: st.Order, written: str) -> Path:
    if isinstance(statement.subject.text, str) and not statement.subject.span.plain.startswith('"'):
        known = f'the library has {listed(library.names())}; a file needs quotes, like import "{written}.war"'
        raise Mistake(f'the library has no script called "{written}"', suggest(written, library.names(), known))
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
