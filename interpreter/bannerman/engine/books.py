"""Finding the rulebooks: each is a folder here with a `book.py`."""

from functools import cache
from importlib import import_module
from pathlib import Path

from bannerman.engine.game import AnyBook

DEFAULT = "dragons"


@cache
def names() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in Path(__file__).parents[1].glob("rulebooks/*/book.py")))


@cache
def load(name: str) -> AnyBook:
    if name not in names():
        raise KeyError(name)
    book: AnyBook = import_module(f"bannerman.rulebooks.{name}.book").BOOK
    return book
