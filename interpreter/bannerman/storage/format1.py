"""Reading a campaign of format 1 as the rows of format 2.

It works on plain JSON, and names every kind and field itself, so that it does not change as the engine does.
Format 1 kept one battle, with its agenda, question and scene, in the single row `now`.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from msgspec import MsgspecError, Raw, json

from bannerman.storage.format2 import as_row
from bannerman.storage.rows import Damaged, RowKey, Rows
from bannerman.text.english import listed
from bannerman.text.names import fold

TABLES = ("state", "journal", "events")
SCHEMA = (
    "CREATE TABLE state (shelf TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL,"
    " PRIMARY KEY (shelf, key)) WITHOUT ROWID",
    "CREATE TABLE journal (id INTEGER PRIMARY KEY, script TEXT NOT NULL, secret INTEGER NOT NULL,"
    " battle INTEGER NOT NULL, standing TEXT, other_side BLOB)",
    "CREATE INDEX journal_by_standing ON journal (standing, id) WHERE standing IS NOT NULL",
    "CREATE TABLE events (id INTEGER PRIMARY KEY, battle INTEGER NOT NULL, json BLOB NOT NULL)",
    "CREATE INDEX events_by_battle ON events (battle, id)",
)

_NOW = ("game", "now")
_AN_ARMYS_BUSINESS = (
    *("raised", "changed_army", "merged", "recovered", "rested", "enlisted", "overridden", "dragon_joined"),
    *("commander_declared", "commander_assumed", "choices_set", "standing_order_given", "faces_left", "undone"),
)
_MATTERS = {"overturn": "may overturn the roll that {} lost", "flee": "may have {} try to flee"}

State: TypeAlias = dict[RowKey, Any]
"""Rows of format 1, decoded."""


def migrate(database: sqlite3.Connection) -> Rows:
    try:
        state = {(shelf, key): json.decode(data) for shelf, key, data in database.execute("SELECT * FROM state")}
        journal = database.execute("SELECT * FROM journal ORDER BY id").fetchall()
        batches = database.execute("SELECT * FROM events ORDER BY id").fetchall()
        rows = _converted(state, state, _battle_numbers(state, state)) | _history(state, journal) | _log(state, batches)
    except (MsgspecError, LookupError, TypeError, ValueError, AttributeError, RecursionError):
        raise Damaged from None
    return rows | {("file", "revision"): b"1"}


# The state


def _battle_numbers(state: State, keys: Iterable[RowKey]) -> set[int]:
    latest = state[_NOW]["battle"]
    return {int(key) for shelf, key in keys if shelf == "battles"} | ({latest["number"]} if latest else set())


def _converted(state: State, keys: Iterable[RowKey], battles: set[int]) -> Rows:
    """Return the new rows for these keys and battles, and all that come from the row `now`."""
    rows: dict[RowKey, Any] = {key: state.get(key) for key in keys if key != _NOW and key[0] != "battles"}
    rows |= {key: None for key, value in rows.items() if key[0] == "recovering" and not value}
    settings = {"rulebook": "dragons"} | state["game", "settings"]
    last = rows["last rolls", "game master"] = settings.pop("last", None)
    rows["last rolls", "guest"] = None if last is None or _is_secret(last) else last
    rows["game", "settings"] = settings
    if odds := rows.pop(("notes", "odds"), None):
        facts = {name: [kind.removeprefix("secret "), text] for name, (kind, text) in odds.items()}
        rows["last odds", "game master"] = {"facts": facts, "secret": any(map(_is_secret, odds.values()))}
    rows |= {("battles", str(number)): _finished_battle(state, number) for number in battles}
    return {key: as_row(value) for key, value in (rows | _from_now(state)).items()}


def _is_secret(value: list[str]) -> bool:
    return value[0].startswith("secret ")


def _finished_battle(state: State, number: int) -> dict[str, Any] | None:
    if (summary := state.get(("battles", str(number)))) is None:
        return None
    results = [f"won by {listed(names)}" for names in summary["sides"]]
    return {
        "scene": {},
        "number": number,
        "sides": [{"names": names} for names in summary["sides"]],
        "place": summary["place"],
        "week": summary["week"],
        "round": max(1, summary["rounds"]),
        "rounds_begun": summary["rounds"],
        "over": True,
        "winner": results.index(summary["result"]) if summary["result"] in results else None,
    }


def _from_now(state: State) -> dict[RowKey, object]:
    now = state[_NOW]
    old, duel = now["battle"], now["scene"].get("duel")
    fighting = {key: _with_new_fields(now[key]) for key in ("scene", "agenda", "question", "cited", "victor")}
    counters = {key: now[key] for key in ("last_id", "weeks", "days")} | {"battles": old["number"] if old else 0}
    rows: dict[RowKey, object] = {("game", "counters"): counters}
    rows["game", "contest"] = fighting | {"contestants": duel["order"] if duel else []}
    if not old:
        return rows
    number = str(old["number"])
    battle = _finished_battle(state, old["number"]) or {}
    sides = [names | side for names, side in zip(battle["sides"], old["sides"], strict=True)]
    battle |= {key: value for key, value in old.items() if key != "standing"} | {"sides": sides}
    rows["battles", number] = battle
    if not old["over"]:
        committed = dict(reversed(list(_commitments(state, sides))))
        battle |= fighting | {"committed": sorted(committed)}
        rows["game", "contest"] = {"scene": {}}
        rows["open battles", number] = True
        rows |= {("commitments", str(who)): {"battle": old["number"], "side": side} for who, side in committed.items()}
        # Keys below 0 come before those of any standing order that is given later.
        standing = enumerate(old["standing"], -len(old["standing"]))
        rows |= {(f"standing orders/{number}", str(key)): order for key, order in standing}
    return rows


def _commitments(state: State, sides: list[Any]) -> Iterator[tuple[int, int]]:
    """Yield each army and free commander in the open battle, with its side."""
    for index, side in enumerate(sides):
        formations = {*side["armies"], *(state["units", str(member)]["formation"] for member in side["deployed"])}
        leaders = {state["formations", str(number)]["leader"] for number in formations} - {0}
        free = (leader for leader in leaders if state["commanders", str(leader)]["status"] == "free")
        yield from ((who, index) for who in (*side["armies"], *free))


def _with_new_fields(value: Any) -> Any:
    """Add to questions and dragons' cards the words that the report used to supply."""
    if isinstance(value, list):
        return [_with_new_fields(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "answers" in value and "kind" in value:
        return value | {"matter": _MATTERS[value["kind"]].format(value["unit"])}
    if value.get("in_line") is False:
        return value | {"kind": "dragon"}
    return {key: _with_new_fields(item) for key, item in value.items()}


# The history and the log


def _history(state: State, journal: list[Any]) -> Rows:
    rows = {
        ("entries", str(number)): as_row({"script": script, "secret": bool(secret), "battle": battle})
        for number, script, secret, battle, _, _ in journal
    }
    published = max((entry[0] for entry in journal if entry[4] == "published"), default=0)
    to_undo = [entry for entry in reversed(journal) if entry[4] == "done" and entry[0] > published]
    to_redo = [entry for entry in journal if entry[4] == "undone"]
    head = {
        "entries": journal[-1][0] if journal else 0,
        "last_change": max((entry[0] for entry in journal if entry[4] or entry[1] in ("undo", "redo")), default=0),
        "to_undo": to_undo[0][0] if to_undo else 0,
        "to_redo": to_redo[0][0] if to_redo else 0,
        "published": bool(published),
    }
    return rows | _stack(dict(state), to_undo) | _stack(dict(state), to_redo) | {("history", "head"): as_row(head)}


def _stack(state: State, entries: list[Any]) -> Rows:
    """Step through the undos or the redos in the old form, and note what each step changes in the new."""
    rows = Rows()
    for entry, below in zip(entries, [*(entry[0] for entry in entries[1:]), 0], strict=False):
        other_side = {(shelf, key): value for shelf, key, value in json.decode(entry[5])}
        numbers = _battle_numbers(state, other_side) | _battle_numbers({_NOW: state[_NOW]} | other_side, ())
        present = _converted(state, other_side, numbers)
        state.update(other_side)
        other = _converted(state, other_side, numbers)
        changed = {key: other.get(key) for key in present | other if present.get(key) != other.get(key)}
        saved = [(*key, Raw(data or b"null")) for key, data in changed.items()]
        rows["changes", str(entry[0])] = as_row({"rows": saved, "below": below})
    return rows


def _with_audience(state: State, event: dict[str, Any]) -> dict[str, Any]:
    """Give a muster or the like an audience, so that it is hidden from other armies once there are players."""
    if event["type"] not in _AN_ARMYS_BUSINESS or event.get("secret"):
        return event
    named = state.get(("names", fold(event.get("army", ""))))
    audience = {"armies": [named["id"]] if named else [], "once_there_are_players": True}
    return event | {"audience": audience}


def _log(state: State, batches: list[Any]) -> Rows:
    rows = Rows()
    for number, battle, data in batches:
        events = [_with_audience(state, event) for event in json.decode(data)]
        events = _with_new_fields(events) if b'"in_line":false' in data or b'"answers"' in data else events
        rows[f"events/{battle}", str(number)] = as_row(
            [event | {"in_battle": battle} for event in events] if battle > 0 else events
        )
    head = {"batches": batches[-1][0] if batches else 0, "battles": max([0, *(batch[1] for batch in batches)])}
    return rows | {("history", "log"): as_row(head)}
