"""The history of statements, with what `undo` and `redo` need."""

import re
from typing import TypeAlias

from msgspec import Raw, Struct

from bannerman.refusal import Refusal
from bannerman.storage import patches
from bannerman.storage.patches import Patch
from bannerman.storage.records import Record
from bannerman.storage.rows import Overlay, Rows, RowSource

_COMMENT = re.compile(r"# .*")
_AFTER_THE_ANSWERS = re.compile(r"((?:answer .*\n)*)((?s:.*))")

SavedRows: TypeAlias = list[tuple[str, str, Raw]]
"""Rows inside another record, with `null` for one that does not exist."""


class Entry(Struct, omit_defaults=True):
    """One statement in the history."""

    script: str
    """The text that does the same again, for `save`."""
    secret: bool = False
    """Whether its text is for the game master alone."""
    public: bool = False
    """Whether its text is for everyone, even once there are players."""
    speaker: str = ""
    """What goes before a statement to give it under the same name."""
    battle: int = 0
    """The battle that it belongs to."""
    current: int = 0
    """The battle that it took as the current one, if it needed one."""
    opened: int = 0
    rounds: list[int] = []
    """The places in the log where it fought or undid a round."""
    news: list[int] = []
    """The places in the log of its announcements."""


class Change(Struct):
    """The other version of the rows that a statement changed: the old one, or the new one once it is undone."""

    rows: SavedRows
    below: int
    """The next entry on the same stack."""
    patches: list[tuple[str, str, Patch]] = []
    """Long rows, each as its difference from the version that is in the game."""

    def rows_over(self, game: RowSource, *, only: str = "") -> Rows:
        """Return its rows, or `only` those of one kind, with each patch applied to the game's version."""
        rows = unsaved([row for row in self.rows if only in ("", row[0])])
        for kind, key, patch in self.patches:
            if only in ("", kind):
                rows[kind, key] = patches.applied(patch, game.fetch(kind, key))
        return rows


class Head(Struct, omit_defaults=True):
    """The length of the history, and the tops of the stacks for undo and redo."""

    entries: int = 0
    last_change: int = 0
    """The last entry that changed the game, and did not only look at it."""
    to_undo: int = 0
    to_redo: int = 0
    published: bool = False
    """Whether a seal, a stir or a reveal lies below all that can be undone."""


HEAD, ENTRY, CHANGE = Record(Head), Record(Entry), Record(Change)


def saved(rows: Rows) -> SavedRows:
    return [(kind, key, Raw(data or b"null")) for (kind, key), data in rows.items()]


def unsaved(rows: SavedRows) -> Rows:
    return {(kind, key): None if bytes(data) == b"null" else bytes(data) for kind, key, data in rows}


def only_rolled(changes: Rows) -> bool:
    """Whether these are the changes of a statement that did no more than throw dice."""
    return all(key == ("game", "dice") or key[0] == "last rolls" for key in changes)


class History:
    def __init__(self, rows: Overlay) -> None:
        self._rows = rows

    @property
    def head(self) -> Head:
        data = self._rows.fetch("history", "head")
        return HEAD.decode(data) if data else Head()

    def entries_to_replay(self) -> list[Entry]:
        """Return every entry, written so that each `undo` in a script takes back what it took back here.

        Before format 3, a player's roll and a refused message were steps for `undo`, which now passes over both.
        """
        rows = self._rows.scan("entries")
        entries = {number: ENTRY.decode(rows[number]) for number in sorted(rows, key=int)}
        steps = self._rows.scan("changes")
        stacks: dict[str, list[str]] = {"undo": [], "redo": []}
        undone = set[str]()
        for number, entry in entries.items():
            if stacks.get(entry.script):
                step = stacks[entry.script].pop()
                stacks["redo" if entry.script == "undo" else "undo"].append(step)
                undone.add(step)
                if _COMMENT.fullmatch(entries[step].script):
                    entry.script = f"# {entry.script}"
            elif number in steps:
                stacks["undo"].append(number)
        for number in undone:
            entry, change = entries[number], CHANGE.decode(steps[number])
            if entry.speaker and not change.patches and only_rolled(unsaved(change.rows)):
                entry.script = _AFTER_THE_ANSWERS.sub(r"\1if true {\n\2\n}", entry.script, count=1)
        return list(entries.values())

    def record(self, entry: Entry, changes: Rows, *, published: bool = False) -> None:
        """Write a statement's changes. Undo cannot take back one that is `published`, or anything before it."""
        head = self.head
        number = head.entries + 1
        if published:
            head.to_undo, head.published = 0, True
        elif changes:
            self._write_change(number, changes, head.to_undo)
            head.to_undo = number
        if changes or published:
            head.to_redo, head.last_change = 0, number
        self._rows.write(changes)
        self._append(head, entry)

    def record_without_undo(self, entry: Entry, changes: Rows) -> None:
        """Write changes that undo passes over, and that leave redo as it is."""
        if any(patches.may_be_a_base(self._rows.fetch(*key)) for key in changes):
            self.record(entry, changes)
            return
        self._rows.write(changes)
        self._append(self.head, entry)

    def next_to_undo(self, count: int) -> list[Entry]:
        entries, number = list[Entry](), self.head.to_undo
        while number and len(entries) < count:
            entries.append(ENTRY.decode(self._rows.fetch("entries", str(number))))
            number = CHANGE.decode(self._rows.fetch("changes", str(number))).below
        return entries

    def undo(self) -> Entry:
        head = self.head
        if not (number := head.to_undo):
            if head.published:
                problem = "undo cannot go back past seal, stir or reveal, as the players may have seen it"
                raise Refusal(problem, "put things right with set, which shows in the log, or with undo round")
            raise Refusal("there is nothing to undo", "undo takes back a statement that changed the game or threw dice")
        head.to_undo, head.to_redo = self._exchange(number, head.to_redo), number
        return self._stepped(head, number, "undo")

    def redo(self) -> Entry:
        head = self.head
        if not (number := head.to_redo):
            raise Refusal("there is nothing to redo", "redo follows undo, until something else changes the game")
        head.to_redo, head.to_undo = self._exchange(number, head.to_undo), number
        return self._stepped(head, number, "redo")

    def _exchange(self, number: int, other_stack: int) -> int:
        """Put a change's rows into the game, move it to the other stack, and return the entry that was below it."""
        change = CHANGE.decode(self._rows.fetch("changes", str(number)))
        rows = change.rows_over(self._rows)
        self._write_change(number, rows, other_stack)
        self._rows.write(rows)
        return change.below

    def _write_change(self, number: int, rows: Rows, below: int) -> None:
        others = {key: self._rows.fetch(*key) for key in rows}
        patched = [(*key, patch) for key, data in rows.items() if (patch := patches.between(data, others[key]))]
        for kind, key, _ in patched:
            del others[kind, key]
        change = Change(saved(others), below, patched)
        self._rows.write({("changes", str(number)): CHANGE.encode(change)})

    def _stepped(self, head: Head, number: int, script: str) -> Entry:
        head.last_change = head.entries + 1
        self._append(head, Entry(script))
        return ENTRY.decode(self._rows.fetch("entries", str(number)))

    def _append(self, head: Head, entry: Entry) -> None:
        head.entries += 1
        self._rows.write({("history", "head"): HEAD.encode(head), ("entries", str(head.entries)): ENTRY.encode(entry)})
