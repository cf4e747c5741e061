"""Finding where a script declares and uses its names."""

import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from bannerman.catalog import catalog
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.source import Span
from bannerman.language.speech import ADDRESSEES
from bannerman.text.names import fold

Kind: TypeAlias = Literal["troops", "macro", "variable", "player"]
"""Commanders share one set of names with troops, and tables with macros."""

_WORD = r"(?:[\w']|[^\x00-\x9f≤≥≠])+"
_REFERENCE = re.compile(
    rf'@(?:\{{\s*([^|{{}}]*?(?=\s*\|)|[^|{{}}.\[@]+?(?=\s*[.\[}}]))\s*|"([^"]*)"|({_WORD}(?:(?:-\w+)+(?=\.\w))?))(?=([.|]\w)?)'
)
_CALL = re.compile(r"1t\[\s*([^\[\]]+?)\s*\]|\b([^\W\d]\w*)\(")
_FORMULA_IN_SPEECH = re.compile(r"\[\[.*?\]\]+|@\{[^{}]*\}|\[(roll|dice)\b.*?\[/\1\]", re.I)
_BEFORE_A_PARAMETER = r"(?:[(,]|\b(?:any|to|from|with|at|into|against)\b)\s*(?:any\s+)?@?"
_NAMES_OF_OTHER_THINGS = ("rules", "dialect", "import", "kind", "battle", "race", "gamemaster aka")


class Symbol(Struct, frozen=True):
    """One thing that a script names."""

    kind: Kind
    name: str
    """Folded."""
    scope: str = ""
    """For a parameter or a loop's variable: which macro or loop it belongs to."""


class Mention(Struct, frozen=True):
    """One place where a name is written."""

    span: Span
    """Of the name alone, without quotes."""
    kinds: tuple[Kind, ...]
    """It stands for the first of these that the script declares."""
    declared_by: st.Statement | None = None
    scope: str = ""
    form: Literal["name", "reference", "enclosed"] = "name"
    """How a name with spaces would have to be written there."""


def mentions_in(statements: st.Block) -> list[Mention]:
    return [mention for statement in statements for mention in _in_statement(statement, {})]


def _in_statement(statement: st.Statement, scopes: dict[str, str]) -> Iterator[Mention]:
    """Yield the mentions in a statement. `scopes` gives the scope of each local that is visible there."""
    inner = scopes
    match statement:
        case st.Macro(name=name, parameters=parameters):
            yield from _located(statement.span, name, Mention(statement.span, ("macro",), statement), r"\s")
            inner = {parameter.name: _scope_of(statement) for parameter in parameters}
            for parameter in inner:
                yield from _located(statement.span, parameter, _local(statement), _BEFORE_A_PARAMETER)
            inner |= _locals_of(statement)
            if isinstance(statement, st.RollTable):
                yield from _in_formula(statement.formula, scopes) if statement.formula else ()
                yield from (each for row in statement.rows for each in _in_node(row.text, scopes, holds_names=False))
        case st.Every(period=period):
            given = dict.fromkeys(st.EVENT_LOCALS.get(period, ()), _scope_of(statement))
            inner = scopes | given | _locals_of(statement)
        case st.Conditional(verb="when"):
            inner = scopes | _locals_of(statement)
        case st.For(loop=ast.Loop(variable=variable)):
            yield from _located(statement.span, variable, _local(statement), r"\s@?")
            inner = scopes | {variable: _scope_of(statement)}
        case st.Assignment(word=name):
            declares = statement.verb == "local" or not (name in scopes or statement.keys)
            mention = Mention(statement.span, ("variable",), statement if declares else None, scopes.get(name, ""))
            yield from _located(statement.span, name, mention, r"\s@?")
        case st.Valued(verb="call", word=name):
            yield from _located(statement.span, name, Mention(statement.span, ("macro",)), r"^/?\s*(?:m(?:acro)?\s+)?")
        case st.Valued(verb="help", word=name) if name:
            yield from _located(statement.span, name.removeprefix("/"), Mention(statement.span, ("macro",)), r"\s/?")
        case st.Chat(command="w" | "whisper", body=body):
            yield from _addressees(body)
            yield from _in_speech(body, scopes)
        case st.Chat(verb="hash call", body=body):
            yield Mention(body.part(0, len(body.plain.split()[0])), ("macro",))
        case st.Chat(verb=verb, body=body):
            yield from (_in_formula if verb == "roll" else _in_speech)(body, scopes)
    for each, kinds, declares in _names_of(statement):
        if isinstance(each.text, ast.Node):
            yield from _references(each.span, scopes)
        elif kinds:
            yield _narrowed(Mention(each.span, kinds, statement if declares else None))
    for part in st.parts(statement):
        if isinstance(part, st.Statement):
            yield from _in_statement(part, inner)
        elif isinstance(part, ast.Node | st.Item | st.Troops):
            holds_names = isinstance(statement, st.For) or statement.verb in ("call", "let", "local", "set", "return")
            called = statement.word if isinstance(statement, st.Valued) and statement.verb == "call" else ""
            visible = inner if isinstance(statement, st.Macro) else scopes
            yield from _in_node(part, visible, holds_names=holds_names, argument_of=called)


def _locals_of(statement: st.Statement) -> dict[str, str]:
    declared = (each for each in st.walk([statement]) if isinstance(each, st.Assignment) and each.verb == "local")
    return dict.fromkeys((each.word for each in declared), _scope_of(statement))


def _local(statement: st.Statement) -> Mention:
    return Mention(statement.span, ("variable",), statement, _scope_of(statement))


def _scope_of(statement: st.Statement) -> str:
    return fold(statement.name) if isinstance(statement, st.Macro) else str(id(statement))


def _addressees(body: Span) -> Iterator[Mention]:
    if found := ADDRESSEES.match(body.plain):
        names = body.part(*found.span(found.lastindex or 0))
        for name in re.finditer(r"[^,]+" if found[1] else r".+", names.plain):
            span = names.part(*name.span()).stripped()
            yield Mention(span, ("player",), form="reference" if found[3] else "enclosed")


def _names_of(statement: st.Statement) -> Iterator[tuple[st.Name, tuple[Kind, ...], bool]]:
    """Yield each name in a statement, with what it may stand for and whether the statement declares it."""
    verb = catalog().verbs.get(statement.verb)
    names = [part for part in st.parts(statement) if isinstance(part, st.Name)]
    kinds: list[tuple[Kind, ...]] = [("troops",)] * len(names)
    match statement:
        case _ if verb is None or verb.key in _NAMES_OF_OTHER_THINGS:
            kinds = []
        case st.Deploy(sides=sides):
            kinds = kinds[: sum(map(len, sides))]
        case st.Order(names=given) if verb and verb.plan:
            parameters = (each for each, name in zip(verb.parameters, given, strict=False) if name)
            kinds = [() if each.kind == "word" else ("troops",) for each in parameters]
        case st.Order(verb="player" | "confirm"):
            kinds[:1] = [("player",)]
        case st.As() | st.Announce() | st.Order(verb="player aka" | "player discord" | "player leaves"):
            kinds = [("player",)]
        case st.Order(verb="delegate"):
            kinds[1] = ("player",)
        case st.Order(verb="allow" | "share"):
            kinds = [("variable", "macro")]
        case st.Order(verb="bonus clear"):
            kinds = kinds[:1]
    declares = verb is not None and (verb.subject == "new" or verb.key in ("player", "player aka", "player discord"))
    for index, name in enumerate(names):
        is_new = index == 1 if statement.verb == "rename" else declares and not index
        yield name, kinds[index] if index < len(kinds) else (), is_new
    for item in (part for part in st.parts(statement) if isinstance(part, st.Item)):
        if isinstance(item.value, st.Name):
            yield item.value, ("troops",) if isinstance(item, st.Leader) else (), True


def _narrowed(mention: Mention) -> Mention:
    """Return a mention with its span narrowed to the name, without `@`, quotes or a sub unit's number."""
    found = re.match(r'@?"\s*(.*?)(?:\.\d+)?\s*"|@?(.*?)(?:\s*\.\d+)?$', mention.span.plain)
    assert found and found.lastindex
    form: Literal["name", "enclosed"] = "enclosed" if found.lastindex == 1 else "name"
    return replace(mention, span=mention.span.part(*found.span(found.lastindex)), form=form)


def _in_node(node: Struct, scopes: dict[str, str], *, holds_names: bool, argument_of: str = "") -> Iterator[Mention]:
    """Yield the mentions in an expression. Quoted text counts as a name only where it is compared, kept or passed."""
    match node:
        case ast.Comparison(_, ast.Bare(span=name), "==", value) if argument_of:
            yield _narrowed(Mention(name, ("variable", "troops"), scope=fold(argument_of)))
            yield from _in_node(value, scopes, holds_names=True)
            return
        case ast.Comprehension(span=span, loops=loops):
            scopes = scopes | dict.fromkeys((loop.variable for loop in loops), str(id(node)))
            for loop in loops:
                declared = Mention(span, ("variable",), st.Statement(loop.span, "for"), scopes[loop.variable])
                yield from _located(loop.span, loop.variable, declared, r"\s@?")
        case ast.Index(span=span) if span.plain.startswith("@{") and span.plain.endswith("}"):
            yield from _references(span, scopes)
            return
        case ast.Reference(span=span) | ast.Embedded(span=span):
            yield from _in_formula(span, scopes)
        case ast.Bare(span=span):
            yield _narrowed(Mention(span, ("troops",)))
        case ast.Text(span=span) if holds_names and span.plain.startswith('"'):
            yield _narrowed(Mention(span, ("troops", "player")))
        case ast.Call(span=span, name=name):
            yield from _located(span, name, Mention(span, ("macro",)), r"(?:^|\[\s*)")
    holds_names = isinstance(node, ast.Comparison | ast.Among | ast.Call | ast.Joined | ast.List | ast.Loop)
    for part in st.parts(node):
        if isinstance(part, ast.Node):
            called = node.name if isinstance(node, ast.Call) else ""
            yield from _in_node(part, scopes, holds_names=holds_names, argument_of=called)


def _in_speech(span: Span, scopes: dict[str, str]) -> Iterator[Mention]:
    for found in _FORMULA_IN_SPEECH.finditer(span.plain):
        yield from _in_formula(span.part(*found.span()), scopes)


def _in_formula(span: Span, scopes: dict[str, str]) -> Iterator[Mention]:
    yield from _references(span, scopes)
    for found in _CALL.finditer(span.plain):
        yield Mention(span.part(*found.span(found.lastindex or 0)), ("macro",))


def _references(span: Span, scopes: dict[str, str]) -> Iterator[Mention]:
    for found in _REFERENCE.finditer(span.plain):
        group = next(number for number in (1, 2, 3) if found[number] is not None)
        scope = scopes.get(fold(found[group]), "")
        kinds: tuple[Kind, ...] = ("troops", "variable") if found[4] and not scope else ("variable", "troops")
        yield Mention(span.part(*found.span(group)), kinds, None, scope, "reference" if group == 3 else "enclosed")


def _located(span: Span, word: str, mention: Mention, before: str) -> Iterator[Mention]:
    """Yield the mention at the first place where the word follows `before`, as the tree keeps no span for a word."""
    places = (found for found in re.finditer(rf"{before}({_WORD}(?:-(?=[^\W\d]){_WORD})*)", span.plain[:2000], re.I))
    if found := next((each for each in places if fold(each[1]) == fold(word)), None):
        yield replace(mention, span=span.part(*found.span(1)))
