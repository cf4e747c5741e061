"""Defining the tables and macros of an exported file. Each becomes an ordinary statement, and none is run."""

import re
from pathlib import Path

from bannerman import limits
from bannerman.commands.exports.chat_macros import Roll20Reader, foundry_lines
from bannerman.commands.exports.documents import Document, FoundryMacro, FoundryTable, Roll20Macro, read_documents
from bannerman.commands.exports.foundry_tables import TableWriter
from bannerman.commands.exports.text import Unsupported, macro_name, one_line
from bannerman.engine import names
from bannerman.evaluator.interpreter import Interpreter
from bannerman.evaluator.resolver import Resolver
from bannerman.evaluator.saved_code import find_macro, parse_cached, saved_macro
from bannerman.events.players import Advisory
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError
from bannerman.language.functions import FUNCTIONS
from bannerman.refusal import Mistake
from bannerman.text.characters import TO_PLAIN
from bannerman.text.english import listed


def import_export(context: Interpreter, path: Path) -> None:
    _Import(context, read_documents(path)).run()


class _Import:
    """The import of one file."""

    def __init__(self, context: Interpreter, documents: list[Document]) -> None:
        self._context, self._documents = context, documents
        self._roll20 = Roll20Reader([each for each in documents if isinstance(each, Roll20Macro)], self._is_known)
        self._titles: dict[str, str] = {}
        """The title of each table or macro that is imported, by the name that it gets here."""
        self._tables: dict[str, TableWriter] = {}
        self._table_names: dict[str, str] = {}
        """The name that each table gets here, by its id in Foundry."""
        self._remarks: list[str] = []

    def run(self) -> None:
        for document in self._documents:
            try:
                self._take(document)
            except Unsupported as reason:
                if isinstance(document, FoundryTable) and len(self._documents) == 1:
                    raise Mistake(f'the table "{_title(document)}" cannot be imported: {reason}') from None
                self._remarks.append(f'Not imported: "{_title(document)}", as {reason}.')
        # A row may link to a table that comes later in the file.
        for name, table in self._tables.items():
            self._context.check_limits()
            self._define_table(name, table)
        calls = listed((f"/{name}" for name in self._titles), most=50)
        self._context.report(Advisory(f"Imported {calls}." if calls else "Nothing was imported."))
        for remark in self._remarks:
            self._context.report(Advisory(remark))

    def _take(self, document: Document) -> None:
        """Define a macro, or prepare a table, which is defined once all the names are known."""
        if isinstance(document, FoundryTable):
            table = TableWriter(document)
            name = self._free_name(document)
            self._tables[name] = table
            self._table_names |= {document.id: name} if document.id else {}
        else:
            lines = self._lines_of(document)
            name = self._free_name(document)
            self._define_macro(name, document, lines)
        self._titles[name] = _title(document)

    def _free_name(self, document: Document) -> str:
        """Return the name that a table or macro gets here, and refuse one that is taken."""
        name, title, hint = macro_name(document.name), _title(document), "rename it, and export it again"
        is_reserved = name in (*self._context.catalog.vocabulary.first_words, "else", *FUNCTIONS)
        if not name or is_reserved:
            reason = f'"{name}" is taken by a statement or a function here' if name else "its name has no letters"
            if len(self._documents) > 1:
                raise Unsupported(f"{reason}; {hint}")
            raise Mistake(f'"{title}" cannot be imported: {reason}', hint)
        if name in self._titles:
            raise Mistake(f'"{title}" would be /{name}, which is already taken by "{self._titles[name]}"', hint)
        if saved_macro(self._context, name):
            raise Mistake(f'"{title}" would be /{name}, which is already taken by a macro or a table', hint)
        return name

    def _lines_of(self, macro: FoundryMacro | Roll20Macro) -> list[str]:
        lines = foundry_lines(macro) if isinstance(macro, FoundryMacro) else self._roll20.lines(macro)
        if not lines:
            raise Unsupported("it is empty")
        return lines

    def _is_known(self, name: str) -> bool:
        return names.exists(self._context.game, name) or self._context.scope.variable(name) is not None

    def _define_macro(self, name: str, document: FoundryMacro | Roll20Macro, lines: list[str]) -> None:
        context, program = self._context, "Foundry" if isinstance(document, FoundryMacro) else "Roll20"
        script = "\n".join([f"macro {name} {{", *(f"  {each}" for each in lines), "}"])
        try:
            parsed = self._parse(script, name, program, program.lower())
        except ScriptError as error:
            raise Unsupported(f"a line of it cannot be read: {error.message}") from None
        body = parsed[0].body if len(parsed) == 1 and isinstance(parsed[0], st.Macro) else ()
        if [each.span.text for each in body if isinstance(each, st.Chat)] != lines:
            raise Unsupported("a line of it is not one roll or one message")
        called = re.findall(r"(\w+)\(", " ".join(lines).translate(TO_PLAIN))
        if ours := next((each for each in called if saved_macro(context, each)), None):
            raise Unsupported(f"it would call the macro {ours}, which its own program does not have")
        if mistake := next(Resolver(context, (), is_complete=False).errors(body), None):
            raise Unsupported(f"a roll in it cannot be read: {mistake.message}")
        context.execute_block(parsed)
        saved = context.whole.macros[name]
        saved.help, saved.dialect = f"From {program}: {_title(document)}", program.lower()

    def _define_table(self, name: str, table: TableWriter) -> None:
        try:
            self._context.execute_block(self._parse(table.script(name, self._find_table), name, "Foundry", ""))
        except ScriptError as error:
            problem = f'the table "{self._titles[name]}" cannot be imported: {error.message}'
            raise Mistake(problem, "mend it in Foundry, and export it again") from None
        self._context.whole.macros[name].help = f"From Foundry: {self._titles[name]}"
        if table.notes:
            self._remarks.append(f"In /{name}, {listed(table.notes, most=8)}.")

    def _parse(self, script: str, name: str, program: str, dialect: str) -> st.Block:
        """Parse a definition as it will be parsed when it is called, so that the first call finds it in the cache."""
        return parse_cached(self._context.catalog, script, f"<{name}, from {program}>", 1, dialect)

    def _find_table(self, foundry_id: str, title: str) -> str | None:
        name = self._table_names.get(foundry_id) or macro_name(title)
        is_a_table = name in self._tables or isinstance(find_macro(self._context, name), st.RollTable)
        return name if is_a_table else None


def _title(document: Document) -> str:
    return one_line(document.name[: limits.NAME_CHARACTERS])
