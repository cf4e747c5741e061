"""Finding mistakes in statements without running them: standing orders, and branches not taken."""

from collections.abc import Iterable, Iterator

from bannerman.commands.macros import unknown_macro
from bannerman.dice.dialects import read_modifiers
from bannerman.dice.notation import read_roll
from bannerman.evaluator.interpreter import Interpreter, check_rulebook
from bannerman.evaluator.saved_code import find_macro
from bannerman.event import found_in
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.speech import is_roll20, split_flavor
from bannerman.text.names import fold


def mistakes(run: Interpreter, statements: Iterable[st.Statement], context: st.Block) -> Iterator[ScriptError]:
    """Whatever `context` declares anywhere is taken to exist."""
    everything = list(st.walk(context))
    names = {fold(str(name.text)) for statement in everything for name in st.declared_names(statement)}
    macros = {fold(statement.name) for statement in everything if isinstance(statement, st.Macro)}
    for statement in statements:
        try:
            _inspect(run, statement, names, macros)
        except ScriptError as error:
            yield error


def _inspect(run: Interpreter, statement: st.Statement, names: set[str], macros: set[str]) -> None:
    check_rulebook(statement, run.game.book.name)
    for name in st.used_names(statement):
        if isinstance(name.text, str) and fold(name.text) not in names:
            run.scope.thing(name)
    match statement:
        case st.Valued(verb="call", word=macro) if fold(macro) not in macros and not find_macro(run.state, macro):
            raise ScriptError.of(unknown_macro(run, macro), statement.span)
        case st.Chat(verb="roll", command=command, body=body) if command[0] != "!" and not is_roll20(body.text):
            try:
                _read_every_modifier(read_roll(split_flavor(body.text)[0], run.dialect).root, run.dialect)
            except ScriptError as error:
                raise error.move_into(body) from None


def _read_every_modifier(formula: ast.Node, dialect: str) -> None:
    terms: list[ast.Dice | ast.Group] = [*found_in(formula, ast.Dice), *found_in(formula, ast.Group)]
    for term in terms:
        if term.modifiers:
            read_modifiers(term.modifiers, dialect)
