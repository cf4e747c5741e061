"""Defining and calling macros, and importing scripts."""

from pathlib import Path

from bannerman import limits
from bannerman.dice.values import Value
from bannerman.engine.campaign import SavedMacro
from bannerman.evaluator import library
from bannerman.evaluator.interpreter import Interpreter, verb
from bannerman.evaluator.saved_code import find_macro, to_save
from bannerman.evaluator.trust import TRUST_HINT, names_the_library
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.script import parse_script
from bannerman.language.source import Source, Span, read_source
from bannerman.language.vocabulary import FIRST_WORDS
from bannerman.refusal import Mistake, UnknownName
from bannerman.storage.tables import shelf
from bannerman.text.english import counted, listed
from bannerman.text.names import fold
from bannerman.text.spelling import suggest

_MOST_NOTES = 4


@verb("macro")
def define(run: Interpreter, statement: st.Macro) -> None:
    key = fold(statement.name)
    if key in (*FIRST_WORDS, "else"):
        raise Mistake(f'a macro cannot be called "{statement.name}": that is a statement', "choose another name")
    known = find_macro(run.state, key)
    if known and not run.options.trusted and known.span.text != statement.span.text:
        raise Mistake(f'pasted text cannot redefine the macro "{known.name}"', TRUST_HINT)
    run.state.macros[key] = SavedMacro(statement.name, *to_save(statement))


def signature(macro: st.Macro) -> str:
    parameters = (
        name.upper() if default is None else f"[{name} = {default.span.text}]" for name, default in macro.parameters
    )
    return f"/{macro.name} {', '.join(parameters)}".strip()


def unknown_macro(run: Interpreter, name: str) -> Mistake:
    homes = {fold(macro.name): home for home, macro in library.macros()}
    if fold(name) in homes:
        hint = f"it is in the library: write import {homes[fold(name)]} first"
    else:
        known = (f"/{each}" for each in (*shelf(run.state.macros).load_all(), *FIRST_WORDS))
        hint = suggest(f"/{name}", known, "help lists the statements and the macros")
    return UnknownName(name, f'no statement or macro is called "{name}"', hint)


@verb("call")
def call(run: Interpreter, statement: st.Valued) -> None:
    macro = find_macro(run.state, statement.word)
    if not macro:
        raise unknown_macro(run, statement.word)
    run.count_pass()
    if run.macro_depth >= limits.MACRO_DEPTH:
        problem = f"macros call one another here past the limit of {limits.MACRO_DEPTH} deep"
        raise Mistake(problem, "a macro that calls itself needs an if that stops it")
    given = _arguments(run, macro, statement)
    run.scope.secret_locals |= given.keys() if run.scope.read_a_secret else set()
    run.macro_depth += 1
    try:
        with run.local_values(given):
            for name, default in macro.parameters:
                if default and name not in given:
                    given[name] = _argument(run, default)
            run.execute_block(macro.body)
    except ScriptError as error:
        note_caller(error, f"in the macro {macro.name}, called at", statement.span)
        raise
    run.macro_depth -= 1


def note_caller(error: ScriptError, what: str, caller: Span) -> None:
    """However deep the calls go, the last note is the outermost."""
    note = f"{what} {caller}"
    if note not in error.notes:
        error.notes[_MOST_NOTES:] = [note]


def _arguments(run: Interpreter, macro: st.Macro, statement: st.Valued) -> dict[str, Value]:
    names = [name for name, _ in macro.parameters]
    usage = f"call it like {signature(macro)}"
    if len(statement.values) > len(names):
        raise Mistake(f"{macro.name} takes {counted(len(names), 'value')}, not {len(statement.values)}", usage)
    given: dict[str, Value] = {}
    for name, node in zip(names, statement.values, strict=False):
        match node:
            case ast.Comparison(_, ast.Bare(_, word), "==", right) if fold(word) in names:
                name, node = fold(word), right
        if name in given:
            raise ScriptError(f"{name} is given twice", node.span, usage)
        given[name] = _argument(run, node)
    if missing := [name for name, default in macro.parameters if default is None and name not in given]:
        raise Mistake(f"{macro.name} needs a value for {listed(missing)}", usage)
    return given


def _argument(run: Interpreter, node: ast.Node) -> Value:
    """A bare word may be a name that the macro is about to declare."""
    new_name = isinstance(node, ast.Bare) and "." not in node.words and not run.scope.exists(node.words)
    if isinstance(node, ast.Bare) and new_name and run.scope.variable(node.words) is None:
        return node.words
    return run.evaluate(node)


@verb("hash call")
def hash_call(run: Interpreter, statement: st.Chat) -> None:
    if run.dialect != "roll20":
        return
    span = statement.body
    if not find_macro(run.state, name := span.text.split()[0]):
        mistake = unknown_macro(run, name)
        raise Mistake(mistake.message, f"{mistake.hint}; in the roll20 dialect a comment needs a space after its #")
    match parse_script(Source(f"/{span.text}", span.source.name, span.line)):
        case (only,):
            run.execute(only)
        case _:
            raise Mistake("a # call stands alone on its line")


@verb("import")
def import_script(run: Interpreter, statement: st.Order) -> None:
    run.count_pass()
    written = run.scope.text_of(statement.subject)
    if names_the_library(statement):
        identity, script = fold(written), library.script(fold(written))
    else:
        path = _path_of(statement, written)
        source = read_source(path)
        run.work += len(source.text)
        identity, script = str(path.resolve()), None
        if not run.depth:
            run.replay = f'import "{identity}"'
    if identity in run.importing:
        raise Mistake(f'"{written}" is already being imported: this cycle would pass any limit', "take one import out")
    if len(run.importing) >= limits.NESTING:
        raise Mistake(f"imports are nested here past the limit of {limits.NESTING} levels")
    run.importing.append(identity)
    try:
        with run.local_values({}):
            run.execute_block(parse_script(source) if script is None else script)
    except ScriptError as error:
        note_caller(error, "imported at", statement.span)
        raise
    run.importing.pop()


def _path_of(statement: st.Order, written: str) -> Path:
    if isinstance(statement.subject.text, str) and not statement.subject.span.plain.startswith('"'):
        known = f'the library has {listed(library.names())}; a file needs quotes, like import "{written}.war"'
        raise Mistake(f'the library has no script called "{written}"', suggest(written, library.names(), known))
    folder = statement.span.source.folder
    if folder is None:
        # Saved code may come from somebody else's campaign.
        raise Mistake("a macro or a standing order cannot import a file", "import it at the top of the script")
    literal = statement.subject.span.text[1:-1] if isinstance(statement.subject.text, str) else written
    return folder / literal
