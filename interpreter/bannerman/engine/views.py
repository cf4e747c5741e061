"""A campaign as somebody other than the game master may know it.

Their text runs against this, so it cannot give away what it does not hold. A table that is not named in
`_FILTERS` is empty. The view follows the campaign as that changes, and nothing is ever written to it.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias, cast

from msgspec import structs

from bannerman.dice.source import Stream
from bannerman.engine import names, players, rights, tracked
from bannerman.engine.draft import GAME, AnyTable, Draft
from bannerman.engine.state import (
    GUEST,
    Battle,
    Commander,
    Formation,
    Named,
    OpenLine,
    Player,
    Recurring,
    SavedMacro,
    Scene,
    Speaker,
    StandingOrder,
    Unit,
    Variable,
)
from bannerman.storage.rows import Overlay, Rows
from bannerman.text.names import fold

_PUBLIC = ("open battles", "commitments", "kinds")

Filter: TypeAlias = Callable[[Any, Any], Any]
"""From a key and its row to the row as the reader knows it, or None."""


class _FilteredTable(Mapping[Any, Any]):
    def __init__(self, table: AnyTable, keep: Filter) -> None:
        self.kind, self.record, self.key_of = table.kind, table.record, table.key_of
        self._table = table
        self._keep = keep

    def get(self, key: Any, default: Any = None) -> Any:
        row = self._table.get(key)
        known = None if row is None else self._keep(key, row)
        return default if known is None else known

    def __getitem__(self, key: Any) -> Any:
        if (row := self.get(key)) is None:
            raise KeyError(key)
        return row

    def __iter__(self) -> Iterator[Any]:
        return (key for key, row in sorted(self._table.items(), key=itemgetter(0)) if self._keep(key, row) is not None)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class View(Draft):
    """A read-only draft that holds only what one player or guest may know."""

    def __init__(self, whole: Draft, reader: Speaker) -> None:
        self._whole = whole
        self._all = whole.campaign
        self._reader = reader
        self._plays_in: dict[int, bool] = {}
        self._leaders: set[int] | None = None
        self._tables = {}
        self.source, self.books, self.book = self, whole.books, whole.book
        self.settings = whole.settings
        self._open(whole.campaign.counters, whole.campaign.contest)

    def forget(self) -> None:
        """Drop what was worked out about the reader. Call it when players or armies may have changed."""
        self._plays_in, self._leaders = {}, None

    def table_of_rows(self, kind: str) -> AnyTable:
        if (table := self._tables.get(kind)) is None:
            table = self._whole.table_of_rows(kind)
            if kind not in _PUBLIC:
                battle = kind.partition("/")[2]
                keep = partial(self._standing_order, battle) if battle else partial(_FILTERS.get(kind, _nothing), self)
                table = cast(AnyTable, _FilteredTable(table, keep))
            self._tables[kind] = table
        return table

    # The dice

    @property
    def stream(self) -> Stream:  # type: ignore[override]
        """The dice, of which the reader knows only the number of entered faces."""
        return Stream("", entered=[1] * len(self._whole.stream.entered))

    @property
    def seal_hash(self) -> str:
        return self._whole.seal_hash

    # Troops

    @property
    def _player(self) -> str | None:
        return self._reader.name if self._reader.role == "player" else None

    def _is_in(self, army: int) -> bool:
        if army not in self._plays_in:
            self._plays_in[army] = self._player in players.in_army(self._all, army)
        return self._plays_in[army]

    def _is_on(self, battle: int, side: int | None) -> bool:
        return side is not None and any(map(self._is_in, self._all.battles[battle].sides[side].armies))

    def _shares_secrets_of(self, army: int) -> bool:
        commitment = self._all.commitments.get(army)
        return self._is_in(army) or (commitment is not None and self._is_on(commitment.battle, commitment.side))

    def knows_muster_of(self, army: int) -> bool:
        return not self.settings.has_players or self._is_in(army)

    def _holds(self, captive: Unit | Commander) -> bool:
        captor = self._all.names.get(fold(captive.held_by)) if captive.held_by else None
        return captor is not None and self._is_in(captor.id)

    def _sees(self, unit: Unit) -> bool:
        commitment, contest = self._all.commitments.get(unit.army), self._all.contest
        return (
            (commitment is not None and commitment.battle == unit.battle)
            or self.knows_muster_of(unit.army)
            or (contest.question is not None and unit.id in contest.contestants)
            or self._holds(unit)
        )

    def _unit(self, key: int, unit: Unit) -> Unit | None:
        if not self._sees(unit):
            return None
        if unit.commander and unit.commander not in self.campaign.commanders:
            unit = structs.replace(unit, commander=0)
        deployed = unit.army in self._all.commitments and self._all.commitments[unit.army].battle == unit.battle
        shared = self._is_in(unit.army) or (deployed and self._shares_secrets_of(unit.army))
        return unit if shared else cast(Unit, self.book.without_secrets(unit))

    def _formation(self, key: int, formation: Formation) -> Formation | None:
        known = formation if self._shares_secrets_of(formation.army) else self.book.without_choices(formation)
        if self.knows_muster_of(formation.army):
            return known
        members = {
            member: self._all.units[member] for member in formation.members if self._sees(self._all.units[member])
        }
        if not members and formation.kind != "army":
            return None
        if not self._stands_in_the_open(formation):
            known = self.book.formation_type(
                id=key, name=known.name, kind=known.kind, army=known.army, player=known.player
            )
            if self._all.contest.question and not members.keys().isdisjoint(self._all.contest.contestants):
                known.bonuses = formation.bonuses
        holders = {unit.formation for unit in members.values()}
        return structs.replace(
            known,
            members=list(members),
            numbered={number: member for number, member in formation.numbered.items() if member in members},
            attached=[number for number in formation.attached if number in holders],
        )

    def _stands_in_the_open(self, formation: Formation) -> bool:
        """Whether its leader and its support can be seen: it is on a field, or in a contest."""
        commitment, contest = self._all.commitments.get(formation.army), self._all.contest
        if contest.question and formation.kind != "army" and not set(contest.contestants).isdisjoint(formation.members):
            return True
        return commitment is not None and (
            formation.kind == "army"
            or any(self._all.units[member].battle == commitment.battle for member in formation.members)
        )

    def _commander(self, key: int, commander: Commander) -> Commander | None:
        if not self.settings.has_players or key in self._all.commitments or self._holds(commander):
            return commander
        if self._leaders is None:
            formations = (each for each in self._all.formations.values() if each.members or each.kind == "army")
            self._leaders = {
                each.leader for each in formations if self._is_in(each.army) or self._stands_in_the_open(each)
            }
        return commander if key in self._leaders else None

    def _name(self, key: str, named: Named) -> Named | None:
        if named.kind == "army" or not self.settings.has_players:
            return named
        commanders, formations = self.campaign.commanders, self.campaign.formations
        namesakes = names.in_row(named)
        return names.as_row([each for each in namesakes if each.id in commanders or each.id in formations])

    def knows(self, formation: Formation) -> bool:
        return bool(formation.members) or self.knows_muster_of(formation.army) or self._stands_in_the_open(formation)

    def copy(self) -> Draft:
        """Return a copy that can be changed. It lacks the same values, and must not take them to be unset."""
        return _CopyOfAView(Overlay(self, self.changes()), self)

    def knows_values_of(self, holder: Formation | Unit | Commander) -> bool:
        if not isinstance(holder, Commander):
            return self.knows_muster_of(holder.army)
        return not self.settings.has_players or any(
            self._is_in(each.army) for each in names.led_by(self._all, holder.id)
        )

    def _tracked(self, key: str, value: Variable) -> Variable | None:
        prefix, _, name = key.rpartition(":")
        if not prefix.isdecimal():
            return value
        seen, number = self.campaign, int(prefix)
        holder = seen.units.get(number) or seen.formations.get(number) or seen.commanders.get(number)
        return value if holder and tracked.is_known(self, holder, name) else None

    # Orders

    def _battle(self, key: int, battle: Battle[Scene]) -> Battle[Scene]:
        if not (battle.held or battle.readiness):
            return battle
        own = next((side for side in (0, 1) if self._is_on(key, side)), None)
        friends = set() if own is None else players.on_side(self._all, battle.sides[own])
        heard_from = sorted(battle.readiness.keys() - {""})
        readiness = {name: battle.readiness[name] if name in friends else "ready" for name in heard_from}
        return structs.replace(battle, held=[each for each in battle.held if each.side == own], readiness=readiness)

    def _open_line(self, key: int, line: OpenLine) -> OpenLine | None:
        """Show a line to its writer. Others know only that the writer is waited for."""
        if line.player == self._player:
            return line
        return OpenLine(line.player, line.rounds) if line.is_waited_for and line.rounds else None

    def _standing_order(self, battle: str, key: int, order: StandingOrder) -> StandingOrder | None:
        return order if not order.secret and self._is_on(int(battle), order.side) else None

    # Names of their own

    def _is_own(self, key: str) -> bool:
        return self._player is not None and key.rpartition(":")[0] == self._reader.key

    def _macro(self, key: str, macro: SavedMacro) -> SavedMacro | None:
        return macro if (self._is_own(key) if ":" in key else rights.may_call(macro, self.settings)) else None

    def _variable(self, key: str, variable: Variable) -> Variable | None:
        if ":" in key:
            return variable if self._is_own(key) else None
        return variable if not variable.secret and (variable.allowed or not self.settings.has_players) else None

    def _recurring(self, key: object, event: Recurring) -> Recurring | None:
        """Hide the events that are no rules of the fighting, once there are players.

        A rule is kept for the odds, and nothing shows it. One that rests on a secret is blank.
        """
        if not event.is_a_rule:
            return None if event.secret or self.settings.has_players else event
        return Recurring("", "", 0, event.id, "", event.period, {}, True) if event.secret else event

    # As rows, for a copy or a snapshot

    def changes(self) -> Rows:
        return {}

    def fetch(self, kind: str, key: str) -> bytes | None:
        if kind == GAME:
            return self.scan(kind).get(key)
        table = self.table_of_rows(kind)
        row = table.get(table.key_of(key))
        return None if row is None else table.record.encode(row)

    def scan(self, kind: str) -> dict[str, bytes]:
        if kind == GAME:
            return {name: record.encode(value) for name, record, value in self._headers()}
        table = self.table_of_rows(kind)
        return {str(key): table.record.encode(row) for key, row in table.items()}


def _nothing(view: View, key: object, row: object) -> None:
    return None


_FILTERS: dict[str, Callable[[View, Any, Any], Any]] = {
    "units": View._unit,
    "formations": View._formation,
    "commanders": View._commander,
    "names": View._name,
    "battles": View._battle,
    "players": lambda view, key, player: player if player.name == view._player else Player(player.name),
    "open lines": View._open_line,
    "variables": View._variable,
    "macros": View._macro,
    "tracked": View._tracked,
    "recurring": View._recurring,
    "delayed": View._recurring,
    "last rolls": lambda view, key, roll: roll if key in (view._reader.key, GUEST.key) else None,
    "last odds": lambda view, key, odds: odds if key == view._reader.key else None,
}


class _CopyOfAView(Draft):
    def __init__(self, source: Overlay, view: View) -> None:
        super().__init__(source, view.books)
        self._view = view

    def knows(self, formation: Formation) -> bool:
        return formation.id > self._view.campaign.counters.last_id or self._view.knows(formation)

    def knows_values_of(self, holder: Formation | Unit | Commander) -> bool:
        return holder.id > self._view.campaign.counters.last_id or self._view.knows_values_of(holder)
