"""The whole state of a session, loaded a row at a time.

A statement works on live objects. What it changed is found afterwards, by encoding the rows that it
touched; that one difference serves for saving, for undo, and for failing without a trace.
"""

from fractions import Fraction
from functools import cache
from typing import Any, Generic, TypeAlias

from msgspec import Struct, json

from bannerman.dice.source import Stream
from bannerman.dice.values import Value
from bannerman.engine import books
from bannerman.engine.game import AnyBook
from bannerman.engine.state import BattleSummary, Commander, Formation, Present, SceneT, UnitT, World
from bannerman.storage.campaign_file import RowKey, Rows
from bannerman.storage.tables import Overlay, RowSource, Shelf, decode

Stored: TypeAlias = tuple[str, str]
"""A value as its type and its text, which keeps fractions and huge numbers exact in JSON."""

GAME, NOTES = "game", "notes"
_SECRET = "secret "


def stored(value: Value, *, secret: bool = False) -> Stored:
    kind = "truth" if isinstance(value, bool) else "text" if isinstance(value, str) else "number"
    return _SECRET + kind if secret else kind, str(value)


def is_secret(value: Stored) -> bool:
    return value[0].startswith(_SECRET)


def restored(value: Stored) -> Value:
    kind, text = value[0].removeprefix(_SECRET), value[1]
    if kind == "number":
        return Fraction(text) if "/" in text else int(text)
    return text == "True" if kind == "truth" else text


class Settings(Struct, omit_defaults=True):
    rulebook: str = books.DEFAULT
    dialect: str = "foundry"
    house_rules: dict[str, str | None] = {}
    """The cells that differ from the book; None for one that was taken out."""
    last: Stored | None = None

    @property
    def shown_house_rules(self) -> dict[str, str]:
        return {name: value or "none" for name, value in self.house_rules.items()}


class Named(Struct):
    name: str
    kind: str
    id: int


class SavedMacro(Struct):
    name: str
    script: str
    origin: str
    line: int


class State(World[UnitT, SceneT], Generic[UnitT, SceneT], kw_only=True):
    settings: Settings
    names: dict[str, Named] = {}
    declared: dict[int, str] = {}
    """The commanders who were declared and not assumed: a name close to one of these is a slip."""
    variables: dict[str, Stored] = {}
    macros: dict[str, SavedMacro] = {}
    notes: dict[str, dict[str, Stored]] = {}
    """What looking leaves behind, such as `@odds`. Undo passes over it."""


AnyState: TypeAlias = State[Any, Any]


def _shelves(book: AnyBook) -> dict[str, tuple[type[int] | type[str], Any]]:
    return {
        "units": (int, book.unit_type),
        "formations": (int, Formation),
        "commanders": (int, Commander),
        "recovering": (int, bool),
        "battles": (int, BattleSummary),
        "names": (str, Named),
        "declared": (int, str),
        "variables": (str, Stored),
        "macros": (str, SavedMacro),
        NOTES: (str, dict[str, Stored]),
    }


def attach(state: AnyState, source: RowSource) -> AnyState:
    """Let the state fetch from `source` whatever rows it does not hold."""
    for name, (key_type, row_type) in _shelves(books.load(state.settings.rulebook)).items():
        table: Shelf[Any, Any] = Shelf(source, name, key_type, row_type)
        table.update(getattr(state, name))
        setattr(state, name, table)
    return state


def first_rows(key: str) -> Rows:
    now = Present(scene=books.load(books.DEFAULT).scene_type())
    rows = {"settings": Settings(), "now": now, "dice": Stream(key), "first seed": key}
    return {(GAME, name): json.encode(row) for name, row in rows.items()}


class Draft:
    """The state as one statement sees and changes it. Dropping it changes nothing."""

    def __init__(self, source: RowSource) -> None:
        self.source = source
        self._as_found = {name: source.fetch(GAME, name) for name in ("settings", "now", "dice")}
        settings: Settings = decode(source, self._as_found["settings"], Settings)
        if settings.rulebook not in books.names():
            raise source.damaged()
        now = decode(source, self._as_found["now"], _present_type(settings.rulebook))
        self.stream: Stream = decode(source, self._as_found["dice"], Stream)
        self.state = attach(State(settings=settings, now=now), source)

    def changes(self) -> dict[RowKey, bytes | None]:
        state = self.state
        heads = {
            "settings": json.encode(state.settings),
            "now": json.encode(state.now),
            "dice": json.encode(self.stream),
        }
        rows: dict[RowKey, bytes | None] = {(GAME, k): data for k, data in heads.items() if data != self._as_found[k]}
        for name in _shelves(books.load(state.settings.rulebook)):
            rows |= getattr(state, name).changes()
        return rows

    def copy(self) -> "Draft":
        return Draft(Overlay(self.changes(), self.source))


@cache
def _present_type(rulebook: str) -> Any:
    return Present[books.load(rulebook).scene_type]  # type: ignore[misc]
