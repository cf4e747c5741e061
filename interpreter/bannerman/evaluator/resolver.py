"""Finding mistakes without running anything, in every branch, macro and standing order.

It finds unknown names, macros and attributes, verbs of another rulebook, and formulas that cannot be read.
"""

from collections.abc import Collection, Iterable, Iterator

from bannerman.dice.dialects import TITLES, read_modifiers
from bannerman.dice.notation import read_roll
from bannerman.engine import tracked
from bannerman.engine.attributes import SHARED
from bannerman.engine.commander_attributes import COMMANDER_ATTRIBUTES
from bannerman.engine.verbs import Verb, Who
from bannerman.evaluator import library
from bannerman.evaluator.catalog import Catalog
from bannerman.evaluator.interpreter import Interpreter, check_rulebook
from bannerman.evaluator.saved_code import find_macro, reachable, unknown_macro
from bannerman.evaluator.scope import GAME_REFERENCES, LISTS
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, formula_at, pointing_at
from bannerman.language.functions import is_built_in, no_such_function
from bannerman.language.habits import refuse_if_mistaken
from bannerman.language.source import Span
from bannerman.language.speech import TABLE_ROLL, is_roll20, split_flavor
from bannerman.refusal import Mistake, UnknownName
from bannerman.text.names import fold, split_number, typed
from bannerman.text.spelling import Correction, closest, did_you_mean, suggest


class Resolver:
    """Checks statements against the game. Whatever they declare anywhere is taken to exist everywhere."""

    def __init__(
        self,
        context: Interpreter,
        statements: st.Block,
        also_declared: Collection[str] = (),
        *,
        is_complete: bool = True,
    ) -> None:
        self._context = context
        self._rulebook = context.game.book.name
        self._dialect = context.dialect
        self._names = {name: name for name in also_declared}
        """As written, by folded name."""
        self._macros = set(also_declared)
        of_the_books = (name for book in context.catalog.books.values() for name in book.attributes)
        self._attributes = {*COMMANDER_ATTRIBUTES, *SHARED, *of_the_books, *tracked.names_for(context.scope.draft)}
        self._holds_troops: dict[str, bool] = {}
        """For each variable that the statements set, whether it is only ever a loop's, over a formation."""
        self.is_complete = is_complete
        """False if running the statements may declare more: by computed names, or in a file that they import."""
        for statement in reachable(context, statements):
            self._declare(statement)

    def _declare(self, statement: st.Statement) -> None:
        for name in declared_names(self._context.catalog, statement):
            if isinstance(name, str):
                self._names[fold(name)] = name
            else:
                self.is_complete = False
        for node in st.nodes(statement) if "for" in statement.span.plain.lower() else ():
            if isinstance(node, ast.Loop):
                is_of_troops = isinstance(node.items, ast.Bare)
                self._holds_troops[node.variable] = is_of_troops and self._holds_troops.get(node.variable, True)
        match statement:
            case st.Macro(name=name):
                self._macros.add(fold(name))
                self._holds_troops |= {each.name: False for each in statement.parameters}
            case st.Assignment(word=name):
                self._holds_troops[name] = False
            case st.Valued(verb="track", word=name):
                self._attributes.add(name)
            case st.Unread(names=names):
                self._macros.update(map(fold, names))
            case st.Every(period=period):
                for name in {"first", "second", "unit"}.intersection(st.EVENT_LOCALS.get(period, ())):
                    self._holds_troops.setdefault(name, True)
            case st.Order(verb="import" | "rules") if not library.base_of(self._context.catalog, (statement,)):
                script = self._library_script(statement)
                self.is_complete &= bool(script)
                for imported in st.walk(script):
                    self._declare(imported)

    def _library_script(self, statement: st.Order) -> st.Block:
        """Return the script of the library that `import` or `rules` names, or nothing if it names something else."""
        name = statement.subject
        return library.script(self._context.catalog, fold(str(name.text))) if library.is_named_by(name) else ()

    def errors(self, statements: Iterable[st.Statement], *, all_declared: bool = False) -> Iterator[ScriptError]:
        """Yield the first mistake in each statement. With `all_declared`, a name that is unknown now is a mistake."""
        for statement in statements:
            try:
                if not isinstance(statement, st.Unread):
                    self._resolve(statement, all_declared or self.is_complete)
            except ScriptError as error:
                yield error

    def _resolve(self, statement: st.Statement, knows_all_names: bool) -> None:
        context = self._context
        verb = context.catalog.verbs[statement.verb]
        if self._rulebook:
            check_rulebook(verb, statement, self._rulebook)
        for name in used_names(verb, statement) if knows_all_names else ():
            if isinstance(name.text, str) and fold(name.text) not in self._names:
                self._require_name(name.text, name.span, name.number)
        match statement:
            case st.Order(verb="rules"):
                # What a file builds on is not known until it is read.
                self._rulebook = library.base_of(context.catalog, self._library_script(statement) or (statement,))
            case st.Order(verb="dialect", names=(st.Name(text=str(dialect)),)) if fold(dialect) in TITLES:
                self._dialect = fold(dialect)
            case st.Valued(verb="call", word=macro) if knows_all_names:
                if not self._has_macro(macro):
                    raise ScriptError.of(unknown_macro(context, macro, self._macros), statement.span)
            case st.Chat(verb="roll", body=body) if on_a_table := TABLE_ROLL.fullmatch(body.text):
                if knows_all_names and not self._has_macro(table := on_a_table[2].strip()):
                    raise ScriptError.of(no_such_function(table, self._macros), body)
            case st.Chat(verb="roll", command=command, body=body) if command[0] != "!" and not is_roll20(body.text):
                dialect = body.source.dialect or self._dialect
                with formula_at(body):
                    read_every_modifier(read_roll(split_flavor(body.text)[0], dialect).root, dialect)
            case st.Set(target=st.Name(text=ast.Reference(head=head, path=path))):
                with pointing_at(statement.span):
                    self._require_attribute(head, (*path, statement.attribute))
        for node in st.nodes(statement):
            with pointing_at(node.span):
                refuse_if_mistaken(node)
                match node:
                    case ast.Reference():
                        self._require_attribute(node.head, node.path)
                    case ast.Faulty():
                        raise Mistake(node.problem, node.hint)
                    case ast.Call() if knows_all_names and not (is_built_in(node) or self._has_macro(node.name)):
                        raise no_such_function(node.name, self._macros, len(node.arguments))
                    case ast.Loop(items=ast.Bare(span, words), last=None) if knows_all_names:
                        if fold(words) not in LISTS:
                            self._require_name(words, span)

    def _require_name(self, text: str, span: Span, number: int | None = None) -> None:
        stem = split_number(text)[0]
        if fold(stem) in self._names:
            return
        with pointing_at(span):
            try:
                self._context.scope.lookup(text, number)
            except UnknownName as unknown:
                if not isinstance(unknown.hint, Correction) and self._names:
                    match = closest(stem, self._names.values())
                    unknown.hint = did_you_mean(stem, [typed(match)]) if match else "check how it was declared"
                raise

    def _has_macro(self, name: str) -> bool:
        return fold(name) in self._macros or find_macro(self._context, name) is not None

    def _is_surely_troops(self, head: str) -> bool:
        """Return whether `@HEAD` must mean troops, and not a variable, which may hold a record with any key."""
        if head in self._holds_troops:
            return self._holds_troops[head]
        return head not in GAME_REFERENCES and (head in self._names or not self._context.scope.may_be_variable(head))

    def _require_attribute(self, head: str, path: tuple[str, ...]) -> None:
        """Refuse `@HEAD.PATH` if it reads troops, and its first word is no attribute under any rulebook."""
        name = next((part for part in path if not part.isdecimal()), "")
        if name and name not in self._attributes and self.is_complete and self._is_surely_troops(fold(head)):
            hint = suggest(name, sorted(self._attributes), "status shows what a formation has")
            raise Mistake(f'a formation has nothing called "{name}"', hint)


def require_rights(context: Interpreter, statements: Iterable[st.Statement], *, supposed: bool = False) -> None:
    """Refuse a verb that the speaker may not give, wherever it stands. Orders are checked when they are given."""
    for statement in statements:
        verb = context.catalog.verbs[statement.verb]
        is_checked_when_given = verb.plan and verb.who is Who.COMMANDER
        with pointing_at(statement.span):
            if isinstance(statement, st.Order) and verb.key == "import" and not library.is_named_by(statement.subject):
                context.require(Who.GAME_MASTER, "import a file")
            elif not (is_checked_when_given or (supposed and verb.who in (Who.HOST, Who.COMMANDER))):
                context.require(verb.who, f"use {verb.words}")
        require_rights(context, st.children(statement), supposed=supposed or isinstance(statement, st.Odds))


def declared_names(catalog: Catalog, statement: st.Statement) -> list[str | ast.Node]:
    """Return the names that a statement may bring into the game, leaders among them."""
    if isinstance(statement, st.Unread):
        return list(statement.names)
    if isinstance(statement, st.Order) and statement.verb == "rename":
        return [name.text for name in statement.names[1:] if name]
    if not isinstance(statement, st.Declaration) or catalog.verbs[statement.verb].subject != "new":
        return []
    leaders = (item.value for item in statement.items if isinstance(item, st.Leader))
    return [name.text for name in (statement.name, *leaders) if isinstance(name, st.Name)]


def used_names(verb: Verb, statement: st.Statement) -> list[st.Name]:
    """Return the names in a statement of the formations and commanders that must already exist."""
    names: Iterable[st.Name | None] = ()
    match statement:
        case st.Order() if verb.plan:
            names = (name for name, each in zip(statement.names, verb.parameters, strict=True) if each.kind != "word")
        case st.Order() if verb.subject == "known":
            names = statement.names
        case st.Declaration():
            names = (statement.name if verb.subject == "known" else None, statement.parent)
        case st.Deploy():
            names = statement.sides[0] + statement.sides[1]
        case st.Set(target=name) | st.Bonus(target=name):
            names = (name,)
    return [name for name in names if name]


def read_every_modifier(formula: ast.Node, dialect: str) -> None:
    """Refuse a formula that has a dice modifier which the dialect does not know."""
    for term in st.nodes(formula):
        if isinstance(term, ast.Dice | ast.Group) and term.modifiers:
            read_modifiers(term.modifiers, dialect)
