"""A campaign as one statement sees and changes it, and how each of its parts is stored.

A statement works on live objects. What it changed is found afterwards, by encoding the rows that it
touched; that one difference serves for saving, for undo, and for failing without a trace.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal, TypeAlias, cast

from msgspec import Struct

from bannerman.dice.source import Stream, fingerprint
from bannerman.engine.campaign import Campaign, CampaignOf
from bannerman.engine.rulebook import AnyRulebook
from bannerman.engine.state import (
    Battle,
    Checkpoint,
    Commander,
    Commitment,
    Counters,
    Encounter,
    Formation,
    Imported,
    LastOdds,
    Named,
    OpenLine,
    Player,
    Recurring,
    RoundsSeen,
    SavedMacro,
    Scene,
    Settings,
    StandingOrder,
    Unit,
    Variable,
)
from bannerman.engine.values import macro_with_sharing, variable_from_pair
from bannerman.storage.journal import Journal
from bannerman.storage.records import Record, Table, overwrite
from bannerman.storage.rows import Damaged, Overlay, Rows, RowSource

GAME = "game"
NEVER_UNDONE = ("last odds", "rounds seen", "hints given", "fields shown")
SETTINGS, COUNTERS, STREAM, TEXT = Record(Settings), Record(Counters), Record(Stream), Record(str)
STANDING_ORDER = Record(StandingOrder)
_FLAG = Record(bool)

AnyTable: TypeAlias = Table[Any, Any]
TableName: TypeAlias = Literal[
    "units",
    "formations",
    "commanders",
    "battles",
    "open battles",
    "commitments",
    "recovering",
    "names",
    "declared",
    "players",
    "seats",
    "open lines",
    "variables",
    "macros",
    "recurring",
    "delayed",
    "tracked",
    "kinds",
    "imported",
    "last rolls",
    "checkpoints",
    "last odds",
    "rounds seen",
    "hints given",
    "fields shown",
]


@cache
def tables_under(book: AnyRulebook) -> dict[TableName, tuple[type[int] | type[str], Record[Any]]]:
    """The type of key and the record of each table."""
    return {
        "units": (int, Record(book.unit_type)),
        "formations": (int, Record(book.formation_type)),
        "commanders": (int, Record(Commander)),
        "battles": (int, Record(Battle[book.scene_type])),  # type: ignore[name-defined]
        "open battles": (int, _FLAG),
        "commitments": (int, Record(Commitment)),
        "recovering": (int, _FLAG),
        "names": (str, Record(Named)),
        "declared": (int, TEXT),
        "players": (str, Record(Player)),
        "seats": (str, TEXT),
        "open lines": (int, Record(OpenLine)),
        "variables": (str, Record(Variable, variable_from_pair)),
        "macros": (str, Record(SavedMacro, macro_with_sharing)),
        "recurring": (str, Record(Recurring)),
        "delayed": (int, Record(Recurring)),
        "tracked": (str, Record(Variable)),
        "kinds": (str, TEXT),
        "imported": (int, Record(Imported)),
        "last rolls": (str, Record(Variable, variable_from_pair)),
        "checkpoints": (str, Record(Checkpoint, lambda old: old | {"misses_outside_changes": True})),
        "last odds": (str, Record(LastOdds)),
        "rounds seen": (int, Record(RoundsSeen)),
        "hints given": (str, _FLAG),
        "fields shown": (int, TEXT),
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
    """Dropping it changes nothing."""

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
        table = self.table
        self.campaign: Campaign = CampaignOf(
            counters=counters,
            contest=contest,
            units=table("units"),
            formations=table("formations"),
            commanders=table("commanders"),
            battles=table("battles"),
            open_battles=table("open battles"),
            commitments=table("commitments"),
            recovering=table("recovering"),
            names=table("names"),
            open_lines=table("open lines"),
        )

    def change_rulebook(self, name: str) -> None:
        """Only while there are no troops, as each rulebook has its own sort."""
        self.settings.rulebook, self.book = name, self.books[name]
        for kind in ("units", "formations", "battles"):
            del self._tables[kind]
        self._open(self.campaign.counters, Encounter(scene=self.book.scene_type()))

    def table(self, kind: TableName) -> AnyTable:
        return self.table_of_rows(kind)

    def table_of_rows(self, kind: str) -> AnyTable:
        """Return a table whose name is known only at run time, such as that of a saved row."""
        if (table := self._tables.get(kind)) is None:
            is_by_battle = kind.startswith("standing orders/")
            layout = (int, STANDING_ORDER) if is_by_battle else tables_under(self.book)[cast(TableName, kind)]
            table = self._tables[kind] = Table(self.source, kind, *layout)
            if self.journals:
                table.watch(self._note_use)
        return table

    @property
    def declared(self) -> dict[int, str]:
        """The commanders who were declared and not assumed: a name close to one of these is a slip."""
        return self.table("declared")

    @property
    def players(self) -> dict[str, Player]:
        """By folded name."""
        return self.table("players")

    @property
    def seats(self) -> dict[str, str]:
        """Each account, by `PLATFORM:PLAYER`."""
        return self.table("seats")

    @property
    def variables(self) -> dict[str, Variable]:
        """These and the macros are by `rights.own_key`."""
        return self.table("variables")

    @property
    def macros(self) -> dict[str, SavedMacro]:
        return self.table("macros")

    @property
    def recurring(self) -> dict[str, Recurring]:
        """By folded name."""
        return self.table("recurring")

    @property
    def delayed(self) -> dict[int, Recurring]:
        """What `after` has set, by its id, as several may have one name."""
        return self.table("delayed")

    @property
    def tracked(self) -> dict[str, Variable]:
        """engine/tracked.py says what the keys are."""
        return self.table("tracked")

    @property
    def kinds_of_troops(self) -> dict[str, str]:
        """The class that each fights as."""
        return self.table("kinds")

    @property
    def imported(self) -> dict[int, Imported]:
        """By the id of the formation or commander."""
        return self.table("imported")

    @property
    def last_rolls(self) -> dict[str, Variable]:
        """By reader. One who has no row has seen nothing since the last open roll, which is filed under the guests."""
        return self.table("last rolls")

    @property
    def last_odds(self) -> dict[str, LastOdds]:
        """By who asked."""
        return self.table("last odds")

    @property
    def checkpoints(self) -> dict[str, Checkpoint]:
        return self.table("checkpoints")

    @property
    def rounds_seen(self) -> dict[int, RoundsSeen]:
        return self.table("rounds seen")

    @property
    def fields_shown(self) -> dict[int, str]:
        """A hash of each fight as the sealed record last left it, by battle."""
        return self.table("fields shown")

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

    def standing_orders(self, battle: int) -> dict[int, StandingOrder]:
        """By an id that grows in the order given."""
        return self.table_of_rows(f"standing orders/{battle}")

    def _headers(self) -> Iterator[tuple[str, Record[Any], Struct]]:
        yield "settings", SETTINGS, self.settings
        yield "counters", COUNTERS, self.campaign.counters
        yield "contest", contest_under(self.book), self.campaign.contest
        yield "dice", STREAM, self.stream

    def changes(self) -> Rows:
        """The rows that differ from the source."""
        rows = Rows()
        for name, record, value in self._headers():
            if record.differs(data := record.encode(value), self._stored[name]):
                rows[GAME, name] = data
        for table in self._tables.values():
            rows |= table.changes()
        return rows

    @contextmanager
    def keeping(self, journal: Journal) -> Iterator[Journal]:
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

    def revert(self, *, but: Collection[TableName]) -> None:
        """Take back all that the fighting has changed, in place. The settings, the dice and these tables stay."""
        overwrite(self.campaign.counters, COUNTERS.decode(self._stored["counters"]))
        overwrite(self.campaign.contest, contest_under(self.book).decode(self._stored["contest"]))
        for kind, table in self._tables.items():
            if kind not in but:
                table.revert()

    def copy(self) -> "Draft":
        return Draft(Overlay(self.source, self.changes()), self.books)

    def kinds(self) -> list[str]:
        """The tables that hold the present state of the game."""
        by_battle = (f"standing orders/{number}" for number in self.campaign.open_battles)
        of_the_past = ("checkpoints", "rounds seen", "fields shown")
        return [*(kind for kind in tables_under(self.book) if kind not in of_the_past), *by_battle]

    def snapshot(self) -> Overlay:
        """The present state, needing neither the campaign file nor its lock."""
        rows = Overlay(self.source, self.changes())
        return Overlay(
            rows={(kind, key): data for kind in (GAME, *self.kinds()) for key, data in rows.scan(kind).items()}
        )
