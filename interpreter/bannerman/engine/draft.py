"""A campaign as one statement sees and changes it, and how each of its parts is stored.

A statement works on live objects. What it changed is found afterwards, by encoding the rows that it
touched; that one difference serves for saving, for undo, and for failing without a trace.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, Generic, TypeAlias

from msgspec import Struct

from bannerman.dice.source import Stream, fingerprint
from bannerman.engine import state
from bannerman.engine.rulebook import AnyRulebook
from bannerman.engine.state import (
    Campaign,
    CampaignOf,
    Commander,
    Counters,
    Encounter,
    Formation,
    Scene,
    Settings,
    Unit,
    Variable,
)
from bannerman.engine.values import checkpoint_without_outside_changes, macro_with_sharing, variable_from_pair
from bannerman.storage.journal import Journal
from bannerman.storage.records import Held, Key, Record, Table, overwrite
from bannerman.storage.rows import Damaged, Overlay, Rows, RowSource

GAME = "game"
NEVER_UNDONE = ("last odds", "rounds seen", "hints given", "fields shown")
_OF_THE_PAST = ("checkpoints", "rounds seen", "fields shown")
_CHANGED_ONLY_BY_STATEMENTS = ("variables", "macros", "recurring", "kinds", "players")
SETTINGS, COUNTERS, STREAM, TEXT = Record(Settings), Record(Counters), Record(Stream), Record(str)
STANDING_ORDER = Record(state.StandingOrder)
_FLAG = Record(bool)

AnyTable: TypeAlias = Table[Any, Any]
_Layouts: TypeAlias = dict[str, tuple[type[int] | type[str], Record[Any]]]
_DECLARED: _Layouts = {}


class _Stored(Generic[Key, Held]):
    """The declaration of a table of the campaign. As an attribute of a draft, it gives that draft's table."""

    def __init__(self, kind: str, key_type: type[Key], record: Record[Held]) -> None:
        self._kind = kind
        _DECLARED[kind] = key_type, record

    def __get__(self, draft: "Draft", owner: type) -> Table[Key, Held]:
        return draft.table_of_rows(self._kind)


@cache
def tables_under(book: AnyRulebook) -> _Layouts:
    """Return the type of key and the record of each table. Three of them hold the rulebook's own types."""
    return {
        "units": (int, Record(book.unit_type)),
        "formations": (int, Record(book.formation_type)),
        "battles": (int, Record(state.Battle[book.scene_type])),  # type: ignore[name-defined]
        **_DECLARED,
    }


@cache
def contest_under(book: AnyRulebook) -> Record[Encounter[Scene]]:
    return Record(Encounter[book.scene_type])  # type: ignore[name-defined]


def first_rows(book: AnyRulebook, seed: str) -> Rows:
    return {
        (GAME, "settings"): SETTINGS.encode(Settings(book.name)),
        (GAME, "counters"): COUNTERS.encode(Counters()),
        (GAME, "contest"): contest_under(book).encode(Encounter(scene=book.scene_type())),
        (GAME, "dice"): STREAM.encode(Stream(seed)),
        (GAME, "first seed"): TEXT.encode(seed),
    }


class Draft:
    """A working copy of the campaign, which loads rows as they are used. Dropping it changes nothing."""

    # The rules reach these through `campaign`.
    commanders = _Stored("commanders", int, Record(Commander))
    open_battles = _Stored("open battles", int, _FLAG)
    commitments = _Stored("commitments", int, Record(state.Commitment))
    recovering = _Stored("recovering", int, _FLAG)
    names = _Stored("names", str, Record(state.Named))
    open_lines = _Stored("open lines", int, Record(state.OpenLine))

    declared = _Stored("declared", int, TEXT)
    """The commanders who were declared and not assumed. A name close to one of these is a slip."""
    players = _Stored("players", str, Record(state.Player))
    """By folded name."""
    seats = _Stored("seats", str, TEXT)
    """Each account, by `PLATFORM:PLAYER`."""
    variables = _Stored("variables", str, Record(Variable, variable_from_pair))
    """These and the macros are by `rights.own_key`."""
    macros = _Stored("macros", str, Record(state.SavedMacro, macro_with_sharing))
    recurring = _Stored("recurring", str, Record(state.Recurring))
    """By folded name."""
    delayed = _Stored("delayed", int, Record(state.Recurring))
    """What `after` has set, by its id, as several may have one name."""
    tracked = _Stored("tracked", str, Record(Variable))
    """engine/tracked.py says what the keys are."""
    kinds_of_troops = _Stored("kinds", str, TEXT)
    """The class that each fights as."""
    imported = _Stored("imported", int, Record(state.Imported))
    """By the id of the formation or commander."""
    last_rolls = _Stored("last rolls", str, Record(Variable, variable_from_pair))
    """By reader. One who has no row has seen nothing since the last open roll, which is filed under the guests."""
    last_odds = _Stored("last odds", str, Record(state.LastOdds))
    """By who asked."""
    checkpoints = _Stored("checkpoints", str, Record(state.Checkpoint, checkpoint_without_outside_changes))
    rounds_seen = _Stored("rounds seen", int, Record(state.RoundsSeen))
    hints_given = _Stored("hints given", str, _FLAG)
    fields_shown = _Stored("fields shown", int, TEXT)
    """A hash of each fight as the sealed record last left it, by battle."""

    unseen: Collection[int] = ()
    """In a copy of somebody's view: the armies of which they know only the name."""
    journals: tuple[Journal, ...] = ()

    def __init__(self, source: RowSource, books: Mapping[str, AnyRulebook]) -> None:
        self.source = source
        self.books = books
        self._stored = {name: source.fetch(GAME, name) for name in ("settings", "counters", "contest", "dice")}
        self._tables: dict[str, AnyTable] = {}
        self.settings = SETTINGS.decode(self._stored["settings"])
        self.stream = STREAM.decode(self._stored["dice"])
        if self.settings.rulebook not in books:
            raise Damaged
        self.book = books[self.settings.rulebook]
        self._open(COUNTERS.decode(self._stored["counters"]), contest_under(self.book).decode(self._stored["contest"]))

    def _open(self, counters: Counters, contest: Encounter[Scene]) -> None:
        self.campaign: Campaign = CampaignOf(
            counters=counters,
            contest=contest,
            units=self.table_of_rows("units"),
            formations=self.table_of_rows("formations"),
            battles=self.table_of_rows("battles"),
            commanders=self.commanders,
            open_battles=self.open_battles,
            commitments=self.commitments,
            recovering=self.recovering,
            names=self.names,
            open_lines=self.open_lines,
        )

    def change_rulebook(self, name: str) -> None:
        """Switch to another rulebook. There must be no troops yet, as each rulebook has its own sort."""
        self.settings.rulebook, self.book = name, self.books[name]
        for kind in ("units", "formations", "battles"):
            del self._tables[kind]
        self._open(self.campaign.counters, Encounter(scene=self.book.scene_type()))

    def table_of_rows(self, kind: str) -> AnyTable:
        """Return a table whose name is known only at run time, such as that of a saved row."""
        if (table := self._tables.get(kind)) is None:
            is_by_battle = kind.startswith("standing orders/")
            layout = (int, STANDING_ORDER) if is_by_battle else _DECLARED.get(kind) or tables_under(self.book)[kind]
            table = self._tables[kind] = Table(self.source, kind, *layout)
            if self.journals:
                table.watch(self._note_use)
        return table

    @property
    def seal_hash(self) -> str:
        return fingerprint(self.stream.seal) if self.stream.seal else ""

    def knows(self, formation: Formation) -> bool:
        """Whether anything can be said of a formation, beyond its name and its player."""
        return formation.id not in self.unseen

    def knows_muster_of(self, army: int) -> bool:
        return True

    def knows_values_of(self, holder: Formation | Unit | Commander) -> bool:
        """Whether the reader may know its tracked values that are not shared."""
        return True

    def standing_orders(self, battle: int) -> dict[int, state.StandingOrder]:
        """Return a battle's standing orders, by an id that grows in the order given."""
        return self.table_of_rows(f"standing orders/{battle}")

    def _headers(self) -> Iterator[tuple[str, Record[Any], Struct]]:
        yield "settings", SETTINGS, self.settings
        yield "counters", COUNTERS, self.campaign.counters
        yield "contest", contest_under(self.book), self.campaign.contest
        yield "dice", STREAM, self.stream

    def changes(self) -> Rows:
        """Return the rows that differ from the source."""
        rows = Rows()
        for name, record, value in self._headers():
            if record.differs(data := record.encode(value), self._stored[name]):
                rows[GAME, name] = data
        for table in self._tables.values():
            rows |= table.changes()
        return rows

    @contextmanager
    def journaling(self, journal: Journal) -> Iterator[Journal]:
        """Show a journal each row as it is looked up. A change to a row that was looked up earlier goes unnoticed."""
        outer = self.journals
        self.journals = (*outer, journal)
        for table in () if outer else self._tables.values():
            table.watch(self._note_use)
        try:
            yield journal
        finally:
            self.journals = outer
            for table in () if outer else self._tables.values():
                table.watch(None)

    def _note_use(self, kind: str, key: int | str, row: object) -> None:
        for journal in self.journals:
            if (kind, key) not in journal.before:
                journal.note(kind, key, row)

    def revert(self) -> None:
        """Take back all that the fighting has changed, in place. What only a statement can change is left alone."""
        overwrite(self.campaign.counters, COUNTERS.decode(self._stored["counters"]))
        overwrite(self.campaign.contest, contest_under(self.book).decode(self._stored["contest"]))
        for kind, table in self._tables.items():
            if kind not in _CHANGED_ONLY_BY_STATEMENTS:
                table.revert()

    def copy(self) -> "Draft":
        return Draft(Overlay(self.source, self.changes()), self.books)

    def kinds(self) -> list[str]:
        """List the tables that hold the present state of the game."""
        by_battle = (f"standing orders/{number}" for number in self.campaign.open_battles)
        return [*(kind for kind in tables_under(self.book) if kind not in _OF_THE_PAST), *by_battle]

    def snapshot(self) -> Overlay:
        """Return a copy of the present state, which needs neither the campaign file nor its lock."""
        rows = Overlay(self.source, self.changes())
        return Overlay(
            rows={(kind, key): data for kind in (GAME, *self.kinds()) for key, data in rows.scan(kind).items()}
        )
