"""The scripts that come with Bannerman: macros and armies to import, and each rulebook's figures."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

from bannerman.engine import figures
from bannerman.engine.figures import SharedFigures
from bannerman.engine.state import SavedMacro
from bannerman.evaluator.catalog import Catalog
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.source import Source, Span, read_source
from bannerman.text.names import fold

_FOLDER = Path(import_module("bannerman.stdlib").__path__[0])


def names() -> list[str]:
    return sorted(each.stem for each in _FOLDER.glob("*.war"))


def is_named_by(name: st.Name) -> bool:
    """Return whether a name means a script of the library. The name of a file has quotes."""
    return isinstance(name.text, str) and not name.span.plain.startswith('"') and fold(name.text) in names()


def is_a_march(macro: st.Macro) -> bool:
    """Return whether it is the library's `march` or `halt`, which a later order undoes. Any other may spend gold."""
    return macro.span.source.name == "stdlib/march.war"


def is_library_code(span: Span) -> bool:
    """Return whether this text is part of one of the library's scripts."""
    return span.source.folder is None and is_origin(span.source.name)


def is_origin(source_name: str) -> bool:
    return source_name.startswith("stdlib/")


def path(name: str) -> Path:
    return _FOLDER / f"{name}.war"


@cache
def script(catalog: Catalog, name: str) -> st.Block:
    return catalog.parser.parse(Source(path(name).read_text("utf-8"), f"stdlib/{name}.war"))


def as_book_name(text: str) -> str:
    return fold(text).replace(" ", "")


def base_of(catalog: Catalog, statements: st.Block) -> str:
    """Return the built-in rulebook that a script starts by choosing, if it does."""
    match statements:
        case (st.Order(verb="rules", names=(st.Name(text=str(book)),)), *_) if as_book_name(book) in catalog.books:
            return as_book_name(book)
    return ""


@cache
def rulebooks(catalog: Catalog) -> list[str]:
    """Return the names of the scripts that `rules` can load. Only likely ones are parsed, as parsing is slow."""
    likely = (name for name in names() if "\nrules " in path(name).read_text("utf-8"))
    return [name for name in likely if base_of(catalog, script(catalog, name))]


def macros(catalog: Catalog) -> Iterator[tuple[str, st.Macro]]:
    """Yield each macro that is no helper, after the name of the script that has it."""
    for name in names():
        for each in script(catalog, name):
            if isinstance(each, st.Macro) and not is_helper(each):
                yield name, each


def is_helper(macro: st.Macro) -> bool:
    """Return whether a macro is for the library's own use, so that help and completion leave it out."""
    return macro.name.startswith("_") and is_library_code(macro.span)


def summary(name: str) -> str:
    """Return the first sentence of the comment that a script starts with."""
    first_line = path(name).read_text("utf-8").partition("\n")[0]
    return first_line.removeprefix("# ").partition(". ")[0].removesuffix(".")


def how_to_load(catalog: Catalog, name: str) -> str:
    return f"{'rules' if name in rulebooks(catalog) else 'import'} {name}"


def contents(catalog: Catalog) -> list[list[str]]:
    """List how each script is loaded, and what it is for."""
    return [[how_to_load(catalog, name), summary(name)] for name in names()]


def settings(catalog: Catalog, name: str) -> Iterator[st.Assignment]:
    """Yield the statements that give a script's figures their starting values."""
    for each in script(catalog, name):
        if isinstance(each, st.Assignment) and isinstance(each.values[0], ast.Number):
            yield each


def is_imported(catalog: Catalog, saved: Mapping[str, SavedMacro], name: str) -> bool:
    """Return whether any macro of this script is among the saved ones."""
    own = (saved.get(fold(each.name)) for each in script(catalog, name) if isinstance(each, st.Macro))
    return any(each and each.origin == f"stdlib/{name}.war" for each in own)


@cache
def kinds(catalog: Catalog) -> dict[str, str]:
    """Return the kinds of troops that need no import, each with the kind that it fights as."""
    declared = (each for each in script(catalog, "kinds") if isinstance(each, st.Order) and each.names[1])
    return {str(each.subject.text): str(each.names[1] and each.names[1].text) for each in declared}


def comment_on(statement: st.Statement) -> str:
    """Return the line of comment above a statement."""
    text, end = statement.span.source.text, statement.span.line_start - 1
    above = text[text.rfind("\n", 0, end) + 1 : end].strip() if end > 0 else ""
    return above.removeprefix("#").strip() if above.startswith("#") else ""


@cache
def book_cells(catalog: Catalog, rulebook: str) -> Mapping[str, str]:
    """Return a rulebook's own figures as text, by name."""
    cells: dict[str, str] = {}
    for statement in catalog.parser.parse(read_source(catalog.books[rulebook].folder / "figures.war")):
        if isinstance(statement, st.HouseRule):
            cells |= {item.key: item.value.value for item in statement.changes if isinstance(item.value, ast.Text)}
        elif isinstance(statement, st.Declaration):
            cells |= declared_cells(str(statement.name.text), statement)
    return cells


def declared_cells(row: str, statement: st.Declaration) -> dict[str, str]:
    """Return the figures that a declaration sets: `race orc: 1d4` sets `races.orc.die`."""
    items = (item for item in statement.items if isinstance(item, st.Item))
    return {f"{statement.verb}s.{row}.{item.key or 'die'}": str(item.value) for item in items}


def cells_in_force(catalog: Catalog, rulebook: str, house_rules: Mapping[str, str | None]) -> dict[str, str]:
    """Return a rulebook's figures as text, with the house rules applied."""
    cells = {**book_cells(catalog, rulebook), **house_rules}
    return {name: value for name, value in cells.items() if value is not None}


@lru_cache(maxsize=32)
def figures_in_force(catalog: Catalog, rulebook: str, house_rules: tuple[tuple[str, str | None], ...]) -> SharedFigures:
    book = catalog.books[rulebook]
    result: SharedFigures = figures.read(book.figures_type, cells_in_force(catalog, rulebook, dict(house_rules)))
    book.check_figures(result)
    return result
