"""Finding where a name is declared, renaming it, and the outline of a script."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from bannerman.catalog import catalog
from bannerman.language import statements as st
from bannerman.language.source import Span
from bannerman.refusal import Refusal
from bannerman.service.checking import statements_of
from bannerman.service.editing.imports import is_in_the_library
from bannerman.service.editing.script_file import Edit, Place, ScriptFile
from bannerman.service.editing.symbols import Mention, Symbol, mentions_in
from bannerman.text.names import fold, typed

_LONGEST_DETAIL = 80


class Found(Struct, frozen=True):
    """A mention, with the file that it is in."""

    file: ScriptFile
    mention: Mention

    @property
    def place(self) -> Place:
        return self.file.place(self.mention.span)


class Heading(Struct):
    """One entry in a script's outline."""

    name: str
    verb: str
    detail: str
    place: Place
    name_place: Place


class Index:
    """The declarations and uses of every name in a script, which is the first file, and in those that it imports."""

    def __init__(self, files: list[ScriptFile]) -> None:
        self.files = files
        found = [Found(file, each) for file in files for each in mentions_in(statements_of(file.sections))]
        self._declarations: dict[Symbol, Found] = {}
        # A leader is declared by being named, unless a statement of their own does it.
        for each in sorted(found, key=lambda each: _is_a_leader(each.mention)):
            if each.mention.declared_by:
                self._declarations.setdefault(_symbols(each.mention)[0], each)
        self._uses = defaultdict[Symbol, list[Found]](list)
        self._own: list[tuple[Mention, Symbol]] = []
        for each in found:
            symbols = _symbols(each.mention)
            symbol = next((one for one in symbols if one in self._declarations), symbols[0])
            self._uses[symbol].append(each)
            self._own += [(each.mention, symbol)] if each.file is files[0] else []

    def at(self, offset: int) -> tuple[Symbol, Place] | None:
        """Return the symbol at this offset of the script, and the place of its name there."""
        file = self.files[0]
        source = file.sections[file.section_at(file.cursor(offset)[0])].source
        for mention, symbol in self._own:
            if mention.span.source.first_line == source.first_line:
                place = file.place(mention.span)
                if place.start - (mention.form == "reference") <= offset <= place.end:
                    return symbol, place
        return None

    def declaration(self, symbol: Symbol) -> Found | None:
        return self._declarations.get(symbol)

    def outline(self) -> Iterator[Heading]:
        file = self.files[0]
        named = {
            id(each.mention.declared_by): each.mention.span
            for each in self._declarations.values()
            if not (each.mention.scope or _is_a_leader(each.mention))
        }
        for outer in statements_of(file.sections):
            for statement in outer.body if isinstance(outer, st.Unread) else (outer,):
                whole = statement.span
                if span := whole if isinstance(statement, st.Deploy | st.Every) else named.get(id(statement)):
                    name, line = _first_line(span), _first_line(whole)
                    detail = "" if line == name else line
                    yield Heading(name, statement.verb, detail, file.place(whole), file.place(span))

    def rename(self, symbol: Symbol, new_name: str) -> list[Edit]:
        """Return the edits that rename a symbol. It is refused if the scripts would not then mean the same."""
        name = " ".join(new_name.strip().removeprefix("@").strip('"').split())
        self.require_renamable(symbol)
        if symbol.kind in ("macro", "variable") and not re.fullmatch(r"[^\W\d][\w-]*", name):
            raise Refusal(f'"{name}" cannot be the name of a {symbol.kind}', "use letters, digits and _")
        if not name or '"' in fold(name) or fold(name) in st.TAKEN_NAMES or re.search(r"\.\d+$", name):
            raise Refusal(f'"{name}" cannot be a name')
        taken = {each.name for each in self._declarations if (each.kind == "macro") == (symbol.kind == "macro")}
        taken |= set(catalog().vocabulary.first_words) if symbol.kind == "macro" else set()
        if fold(name) in taken - {symbol.name}:
            raise Refusal(f'the name "{name}" is taken', "choose another")
        edits = [Edit(each.place, _written(name, each.mention)) for each in self._uses[symbol]]
        renamed = Index([ScriptFile(edited(file, edits), file.path) for file in self.files])
        if _shape(renamed) != _shape(self):
            raise Refusal(f'"{name}" would be read as something else in some of its places', "choose another")
        return edits

    def require_renamable(self, symbol: Symbol) -> None:
        if not self.declaration(symbol):
            raise Refusal("this name is not declared in the script, or in a script that it imports")
        if any(is_in_the_library(each.file) for each in self._uses[symbol]):
            raise Refusal("this name belongs to the library")
        if any(section.errors for file in self.files for section in file.sections):
            raise Refusal("a line that cannot be read may use this name", "mend the errors of syntax first")


def _symbols(mention: Mention) -> list[Symbol]:
    name = fold(mention.span.text)
    return [Symbol(kind, name, mention.scope if kind == "variable" else "") for kind in mention.kinds]


def _is_a_leader(mention: Mention) -> bool:
    statement = mention.declared_by
    return isinstance(statement, st.Declaration) and mention.span.start >= statement.name.span.end


def _first_line(span: Span) -> str:
    return span.text.partition("\n")[0][:_LONGEST_DETAIL].rstrip(" {")


def _written(name: str, mention: Mention) -> str:
    """Return a name as it must be written in the place of this mention."""
    if mention.form == "enclosed":
        return name
    return f'"{name}"' if mention.form == "reference" and not re.fullmatch(r"\w+", name) else typed(name)


def edited(file: ScriptFile, edits: list[Edit]) -> str:
    """Return the text of a file with its edits applied."""
    pieces, done = [], 0
    for edit in sorted((each for each in edits if each.place.file is file), key=lambda each: each.place.start):
        pieces += [file.text[done : edit.place.start], edit.text]
        done = edit.place.end
    return "".join([*pieces, file.text[done:]])


def _shape(index: Index) -> tuple[list[str], list[int]]:
    """Return what a rename must leave alone: the verbs, and how often each symbol is used."""
    verbs = [each.verb for file in index.files for each in st.walk(statements_of(file.sections))]
    return verbs, [len(uses) for uses in index._uses.values()]
