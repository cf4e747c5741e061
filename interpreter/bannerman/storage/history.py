"""What has happened: the statements, their events, and the way back for undo."""

import re
from collections.abc import Iterator
from functools import cache, reduce
from importlib import import_module
from itertools import groupby
from operator import itemgetter, or_
from typing import Any

from msgspec import Raw, json

from bannerman.engine import books
from bannerman.engine.campaign import NOTES, Draft
from bannerman.event import Event
from bannerman.events.field import BattleEnded, BattleOpened, RoundBegan, RoundEnded
from bannerman.events.table import Revealed, Sealed, Stirred, Undone
from bannerman.refusal import Refusal
from bannerman.storage.campaign_file import Rows, Store
from bannerman.storage.tables import decode

_DONE, _UNDONE, _PUBLISHED = "done", "undone", "published"
_NO_BATTLE, _SEALS = 0, -1
_SEAL_EVENTS = (Sealed, Stirred, Revealed)


@cache
def event_types() -> list[type[Event]]:
    for name in books.names():
        import_module(f"bannerman.rulebooks.{name}.events")
    return Event.__subclasses__()


@cache
def any_event() -> Any:
    return reduce(or_, event_types())


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store

    def record(self, script: str, secret: bool, battle: int, changes: Rows, events: list[Event]) -> None:
        """Save a statement. `battle` is the one that was open before it."""
        store = self._store
        undoable = {key: data for key, data in changes.items() if key[0] != NOTES}
        way_back = self._rows_now(undoable) if undoable else None
        store.write(changes)
        tagged = list(_by_battle(events, battle))
        standing = _PUBLISHED if any(tag == _SEALS for tag, _ in tagged) else _DONE if undoable else None
        if standing:
            store.query("UPDATE journal SET standing = NULL, other_side = NULL WHERE standing = ?", _UNDONE)
        about = max([battle, *(tag for tag, _ in tagged)])
        row = (script, secret, about, standing, way_back if standing == _DONE else None)
        store.query("INSERT INTO journal VALUES (NULL, ?, ?, ?, ?, ?)", *row)
        for tag, run in groupby(tagged, itemgetter(0)):
            store.query("INSERT INTO events VALUES (NULL, ?, ?)", tag, json.encode([event for _, event in run]))

    def _rows_now(self, rows: Rows) -> bytes:
        return json.encode([(*key, Raw(self._store.fetch(*key) or b"null")) for key in rows])

    def step(self, *, forward: bool) -> tuple[Undone, str]:
        """Undo or redo, by exchanging the rows in the state with those in the journal."""
        store = self._store
        number, script, secret, battle, other_side = self._to_redo() if forward else self._to_undo()
        saved = decode(store, other_side, list[tuple[str, str, Raw]])
        rows = {(shelf, key): None if bytes(data) == b"null" else bytes(data) for shelf, key, data in saved}
        update = "UPDATE journal SET standing = ?, other_side = ? WHERE id = ?"
        store.query(update, _DONE if forward else _UNDONE, self._rows_now(rows), number)
        store.write(rows)
        statement = re.sub(r"\A(?:answer .*\n)+", "", script)
        event = Undone("" if secret else statement, Draft(store).stream.position, redo=forward)
        self.record("redo" if forward else "undo", False, battle, {}, [event])
        return event, statement

    def _last(self, standing: str, order: str) -> list[Any]:
        columns = "id, script, secret, battle, other_side"
        return self._store.query(
            f"SELECT {columns} FROM journal WHERE standing = ? ORDER BY id {order} LIMIT 1", standing
        )

    def _to_undo(self) -> Any:
        done, published = self._last(_DONE, "DESC"), self._last(_PUBLISHED, "DESC")
        if published and (not done or published[0][0] > done[0][0]):
            problem = "undo cannot go back past seal, stir or reveal, as the players may have seen it"
            raise Refusal(problem, "put things right with set, which shows in the log")
        if not done:
            raise Refusal("there is nothing to undo", "undo takes back a statement that changed the game or threw dice")
        return done[0]

    def _to_redo(self) -> Any:
        if undone := self._last(_UNDONE, "ASC"):
            return undone[0]
        raise Refusal("there is nothing to redo", "redo follows undo, until something else changes the game")

    def scripts(self) -> list[str]:
        return [script for (script,) in self._store.query("SELECT script FROM journal ORDER BY id")]

    def last_change(self) -> int:
        """A number that grows whenever the game changes, and not when it is only looked at."""
        changes = (
            "SELECT id FROM journal WHERE standing IS NOT NULL OR script IN ('undo', 'redo') ORDER BY id DESC LIMIT 1"
        )
        return next((int(number) for (number,) in self._store.query(changes)), 0)

    def events(self) -> list[Event]:
        return [event for _, run in self._runs("1") for event in run]

    def battle(self, number: int, round_number: int | None = None) -> list[Event]:
        """A battle's events, with the seals that its dice were thrown under."""
        runs = self._runs("battle = ?", number)
        if round_number is not None:
            return _one_round([event for _, run in runs for event in run], round_number)
        if runs:
            runs += _seals_around(self._runs("battle = ?", _SEALS), runs[0][0], runs[-1][0])
        return [event for _, run in sorted(runs, key=itemgetter(0)) for event in run]

    def _runs(self, condition: str, *parameters: int) -> list[tuple[int, list[Event]]]:
        rows = self._store.query(f"SELECT id, json FROM events WHERE {condition} ORDER BY id", *parameters)
        return [(number, decode(self._store, data, list[any_event()])) for number, data in rows]  # type: ignore[misc]


def _by_battle(events: list[Event], battle: int) -> Iterator[tuple[int, Event]]:
    for event in events:
        if isinstance(event, BattleOpened):
            battle = event.number
        yield _SEALS if isinstance(event, _SEAL_EVENTS) else battle, event
        if isinstance(event, BattleEnded):
            battle = _NO_BATTLE


def _seals_around(seals: list[tuple[int, list[Event]]], first: int, last: int) -> list[tuple[int, list[Event]]]:
    chosen: list[tuple[int, list[Event]]] = []
    for number, run in seals:
        if number > last and (not chosen or isinstance(chosen[-1][1][-1], Revealed)):
            break
        chosen.append((number, run))
        if number < first and isinstance(run[-1], Revealed):
            chosen = []
    return chosen


def _one_round(events: list[Event], wanted: int) -> list[Event]:
    """With the orders before it and, for the last round, the outcome after it."""
    chosen: list[Event] = []
    pending: list[Event] = []
    current = 0
    for event in events:
        pending.append(event)
        if isinstance(event, RoundBegan):
            current = event.number
        if isinstance(event, RoundEnded | BattleEnded):
            chosen += pending if current == wanted else []
            pending = []
    return chosen + (pending if current == wanted and any(isinstance(each, RoundBegan) for each in pending) else [])
