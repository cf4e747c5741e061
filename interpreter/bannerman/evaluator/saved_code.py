"""Finding and parsing macros, events and standing orders, which are saved as their own text."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache

from bannerman.engine import rights
from bannerman.engine.state import SavedCode, SavedMacro, StandingOrder
from bannerman.engine.values import StoredValue, restored
from bannerman.engine.verbs import Trait
from bannerman.evaluator import library
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.context import Context
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.formula import nodes_in
from bannerman.language.source import Source
from bannerman.refusal import Mistake, UnknownName
from bannerman.storage.rows import Damaged
from bannerman.text.names import fold
from bannerman.values.value import Container


def to_save(statement: st.Statement) -> tuple[str, str, int]:
    """Return a statement's text, file and line. The text is indented so that errors keep their columns."""
    span = statement.span
    return " " * min(span.column - 1, 200) + span.text, span.source.name, span.line


@lru_cache(maxsize=4096)
def parse_cached(catalog: Catalog, script: str, origin: str, line: int, dialect: str) -> st.Block:
    source = Source(script, origin, line)
    source.dialect = dialect
    return catalog.parser.parse(source)


def parse_saved(catalog: Catalog, code: SavedCode) -> st.Statement:
    match parse_cached(
        catalog, code.script, code.origin, code.line, code.dialect if isinstance(code, SavedMacro) else ""
    ):
        case (statement,):
            return statement
    raise Damaged


def saved_macro(context: Context, name: str) -> SavedMacro | None:
    macros = context.scope.draft.macros
    return macros.get(rights.own_key(context.speaker, name)) or macros.get(fold(name))


def find_macro(context: Context, name: str) -> st.Macro | None:
    code = saved_macro(context, name)
    macro = parse_saved(context.catalog, code) if code else None
    return macro if isinstance(macro, st.Macro) else None


def macro_names(context: Context) -> list[str]:
    return context.scope.own_and_shared(context.scope.draft.macros)


def all_macros(context: Context) -> list[st.Macro]:
    """Return the macros that help and completion show."""
    found = (find_macro(context, name) for name in macro_names(context))
    return [macro for macro in found if macro and not library.is_helper(macro)]


def signature(macro: st.Macro, *, with_defaults: bool = True) -> str:
    """Return how a macro is called, like `/march FORCE to PLACE`."""

    def shown(parameter: st.Parameter) -> str:
        if parameter.default is None:
            return parameter.name.upper()
        return f"[{parameter.name} = {parameter.default.span.text}]" if with_defaults else f"[{parameter.name}]"

    joints = (f" {each.joining_word} " if each.joining_word else ", " for each in macro.parameters)
    parameters = "".join(joint + shown(each) for joint, each in zip(joints, macro.parameters, strict=True))
    return f"/{macro.name}{parameters.removeprefix(',')}"


def may_read(context: Context, name: str) -> bool:
    """Return whether the speaker may see the source of a macro that they can call."""
    saved = saved_macro(context, name)
    return saved is not None and rights.may_read(context.speaker, saved)


def usage_of(context: Context, macro: st.Macro) -> str:
    """Return its signature, without the defaults if the speaker may not read its source."""
    return signature(macro, with_defaults=may_read(context, macro.name))


def unknown_macro(context: Context, name: str, not_yet_defined: Collection[str] = ()) -> Mistake:
    """Return the error for a call of no macro, with a hint at the library's script or at a likely spelling."""
    catalog = context.catalog
    homes = {each: each for each in library.names()} | {fold(each.name): home for home, each in library.macros(catalog)}
    if home := homes.get(fold(name)):
        hint = f"it is in the library: write {library.how_to_load(catalog, home)} first"
    else:
        from bannerman.language.diagnosis import likely_verb

        known = [*sorted({*macro_names(context), *not_yet_defined}), *catalog.vocabulary.first_words]
        hint = likely_verb(name, known, "/") or "help lists the statements and the macros"
    return UnknownName(name, f'no statement or macro is called "{name}"', hint)


def how_to_call(context: Context, line: str) -> str:
    """Return a hint if a line starts with the name of a macro or a library script, and has no slash."""
    word = fold(line.split()[0])
    if macro := find_macro(context, word):
        return f"a macro is called with a slash: write {usage_of(context, macro)}"
    for home, macro in library.macros(context.catalog):
        if fold(macro.name) == word:
            load = library.how_to_load(context.catalog, home)
            return f"it is in the library: write {load}, and then {signature(macro)}"
    load = library.how_to_load(context.catalog, word)
    return f"it is in the library: write {load}, and help {word} lists its macros" * (word in library.names())


def reachable(context: Context, block: st.Block) -> Iterator[st.Statement]:
    """Yield the statements of a block, and of the macros that it calls."""
    blocks, seen = [block], set[str]()
    while blocks:
        for statement in st.walk(blocks.pop()):
            yield statement
            for name in called_by(statement) - seen:
                seen.add(name)
                if macro := find_macro(context, name):
                    blocks.append(macro.body)


def returns_a_secret(context: Context, saved: SavedMacro) -> bool:
    """Return whether a macro is the game master's secret, and so is what it returns. A table's row is not."""
    is_open = rights.may_call(saved, context.whole.settings) or saved.author.role == "player"
    return not (is_open or isinstance(parse_saved(context.catalog, saved), st.RollTable))


def listed_values(context: Context, macro: st.Macro, parameter: st.Parameter) -> Container | None:
    """Return the values that a script lists for a parameter, such as `@march_places` for `place` of /march."""
    known = context.scope.variable(f"{macro.name}_{parameter.name}s")
    return known if isinstance(known, Container) else None


def called_by(statement: st.Statement) -> frozenset[str]:
    """Return the folded names that the statement itself calls, with those of built-in functions."""
    called = frozenset([fold(statement.word)] if isinstance(statement, st.Valued) and statement.verb == "call" else [])
    # Most statements call no function. Caching those too would keep thousands of old messages in memory.
    has_brackets = "(" in statement.span.plain or "t[" in statement.span.plain
    return called | _functions_in(statement) if has_brackets else called


@lru_cache(maxsize=4096)
def _functions_in(statement: st.Statement) -> frozenset[str]:
    return frozenset(fold(node.name) for node in nodes_in(statement) if isinstance(node, ast.Call | ast.Function))


def holds_secrets(context: Context, block: st.Block) -> bool:
    """Return whether quoting a block could give away a tactic, a whisper or the dice."""
    return any(
        Trait.SECRET in context.catalog.verbs[statement.verb].traits
        or (isinstance(statement, st.Chat) and statement.may_be_hidden)
        for statement in reachable(context, block)
    )


def event_body(catalog: Catalog, event: SavedCode) -> st.Block:
    if not isinstance(statement := parse_saved(catalog, event), st.Every):
        raise Damaged
    return statement.body


def parse_standing_order(catalog: Catalog, standing_order: StandingOrder) -> tuple[ast.Node, st.Block]:
    """Return the condition and the body of a standing order."""
    match parse_saved(catalog, standing_order):
        case st.Conditional(verb="when", branches=((condition, body),)):
            return condition, body
    raise Damaged


def condition_and_action(catalog: Catalog, standing_order: StandingOrder) -> tuple[str, str]:
    """Return a standing order's condition and body as text, with the parameters of its macro filled in."""
    condition, body = parse_standing_order(catalog, standing_order)
    return with_values_filled_in(condition, body, standing_order.values)


def with_values_filled_in(condition: ast.Node, body: st.Block, values: dict[str, StoredValue]) -> tuple[str, str]:
    """Return the text of a condition and of a block, with these values in place of their names."""

    def value(found: re.Match[str]) -> str:
        held = values.get(fold(found[1]))
        if held is None or isinstance(restored(held), Container):
            return found[0]
        return ("@" if found[2] else "") + held[1] + found[2]

    def filled(text: str) -> str:
        return " ".join(re.sub(r"@(\w+)(\.?)", value, text).split())

    return filled(condition.span.text), "; ".join(filled(statement.span.text) for statement in body)


def standing_order_text(catalog: Catalog, standing_order: StandingOrder) -> str:
    condition, action = condition_and_action(catalog, standing_order)
    return f"when {condition}: {action}"
