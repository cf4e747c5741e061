"""The scripts in stdlib/: macros and armies to import, and each rulebook's figures."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path

from bannerman.engine import books, figures
from bannerman.language import statements as st
from bannerman.language.expressions import Text
from bannerman.language.script import parse_script
from bannerman.language.source import Source, read_source

_FOLDER = Path(import_module("bannerman.stdlib").__path__[0])


def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.war"))


@cache
def script(name: str) -> st.Block:
    return parse_script(Source((_FOLDER / f"{name}.war").read_text("utf-8"), f"stdlib/{name}.war"))


def macros() -> Iterator[tuple[str, st.Macro]]:
    """Each macro, after the name of the script that has it."""
    for name in names():
        yield from ((name, statement) for statement in script(name) if isinstance(statement, st.Macro))


def comment_on(statement: st.Statement) -> str:
    """The line of comment above a statement."""
    above = statement.span.source.text[: statement.span.start].rstrip().rpartition("\n")[2]
    return above.removeprefix("#").strip() if above.startswith("#") else ""


@cache
def book_cells(rulebook: str) -> Mapping[str, str]:
    cells: dict[str, str] = {}
    for statement in parse_script(read_source(Path(__file__).parents[1] / "rulebooks" / rulebook / "figures.war")):
        if isinstance(statement, st.HouseRule):
            cells |= {item.key: item.value.value for item in statement.changes if isinstance(item.value, Text)}
        elif isinstance(statement, st.Declaration):
            cells |= race_cells(str(statement.name.text), statement)
    return cells


def race_cells(race: str, statement: st.Declaration) -> dict[str, str]:
    items = (item for item in statement.items if isinstance(item, st.Item))
    return {f"races.{race}.{item.key or 'die'}": str(item.value) for item in items}


def cells_in_force(rulebook: str, house_rules: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in {**book_cells(rulebook), **house_rules}.items() if value is not None}


@lru_cache(maxsize=32)
def figures_in_force(rulebook: str, house_rules: tuple[tuple[str, str | None], ...]) -> object:
    book = books.load(rulebook)
    result = figures.read(book.figures_type, cells_in_force(rulebook, dict(house_rules)))
    book.check_figures(result)
    return result
