"""What rosters said when they were last imported, so that importing one again makes only its changes."""

import re
from collections.abc import Iterator
from fractions import Fraction

from msgspec import structs

from bannerman.commands.rosters.rows import FormationRows, Key
from bannerman.engine import names
from bannerman.engine.state import Commander, Formation, Imported
from bannerman.evaluator.interpreter import Interpreter
from bannerman.text.english import listed
from bannerman.values.value import Value, as_written

ITSELF = "its row"


class Memory:
    """Compares a roster with the one that was imported before.

    A formation is recognised by its names in the sheet. The file's name is only a hint, as it changes with each
    download.
    """

    def __init__(self, context: Interpreter, file: str, formations: list[FormationRows], leaders: list[str]) -> None:
        self._game, self._table, self._file = context.game, context.whole.imported, file
        self._before = dict(self._table.items())
        self._now: dict[int, Imported] = {}
        self.no_longer_in_play: list[str] = []
        """What has changed in the sheet, but is no longer in the game."""
        by_key = {entry.key: number for number, entry in sorted(self._before.items())}
        keys = [*(each.key for each in formations), *(("", name) for name in leaders)]
        self.ids = {key: by_key[key] for key in keys if key in by_key}
        """The formation or commander that each part of the sheet stands for."""
        self._match_renamed([key for key in keys if not all(key)], set(self._before))
        with_rows = (self.ids[each.key] for each in formations if each.rows and each.key in self.ids)
        self._same_roster = {file, *(self._before[number].roster for number in with_rows)}
        own = {number for number, entry in self._before.items() if entry.roster in self._same_roster}
        self._match_renamed([key for key in keys if all(key)], own)

    def _match_renamed(self, keys: list[Key], candidates: set[int]) -> None:
        """Match by the name in the game, for a sheet that has followed a `rename` or has moved a unit."""
        free = candidates - set(self.ids.values())
        for key in (each for each in keys if each not in self.ids):
            for named in names.all_called(self._game, key[1] or key[0]):
                if named.id in free and list(map(bool, self._before[named.id].key)) == list(map(bool, key)):
                    self.ids[key] = named.id
                    free.remove(named.id)
                    break

    def before(self, key: Key) -> Imported | None:
        """Return what the last import said about a formation or a commander, if anything."""
        return self._before.get(self.ids.get(key, 0))

    def entry(self, key: Key) -> Imported:
        """Return what will be remembered. It keeps what has left the sheet, which is not added if it returns."""
        number = self.ids[key]
        if number not in self._now:
            old = self._before.get(number, Imported(self._file, key))
            is_own = old.roster in self._same_roster
            roster, present = (self._file, [ITSELF]) if is_own else (old.roster, list(old.present))
            self._now[number] = Imported(roster, key, old.troops, dict(old.cells), present)
        return self._now[number]

    def note_present(self, key: Key, what: str) -> None:
        """Note that the sheet has this for a formation or a commander, so that its removal can be reported."""
        entry = self.entry(key)
        if entry.roster == self._file and what not in entry.present:
            entry.present.append(what)

    def swap(self, key: Key, column: str, value: Value) -> str | None:
        """Remember a cell, and return what it was."""
        self.note_present(key, f"its {column}")
        cells = self.entry(key).cells
        before, cells[column] = cells.get(column), as_remembered(value)
        return before

    def holder(self, number: int) -> Formation | Commander | None:
        """Return a formation or a commander, unless it has been disbanded or merged away."""
        thing = self._game.formations.get(number) or self._game.commanders.get(number)
        return thing if thing and any(each.id == number for each in names.all_called(self._game, thing.name)) else None

    def can_change(self, key: Key) -> bool:
        """Return whether it is still in the game. If it is not, the change that was meant for it is noted."""
        if self.holder(self.ids[key]):
            return True
        self.no_longer_in_play.append(key[1] or key[0])
        return False

    def save(self) -> Iterator[str]:
        """Store what the sheet says, and yield what has gone from it."""
        for number, old in self._before.items():
            if old.roster not in self._same_roster:
                continue
            now, thing = self._now.get(number), self.holder(number)
            if not now and not thing:
                del self._table[number]
            elif not now:
                self._table[number] = structs.replace(old, roster=self._file, present=[])
            if thing and (gone := [each for each in old.present if not (now and each in now.present)]):
                yield thing.name if ITSELF in gone else f"{thing.name} ({listed(gone)})"
        self._table.update(self._now)

    @property
    def is_unchanged(self) -> bool:
        return all(
            (old := self._before.get(number)) and structs.replace(old, roster=now.roster) == now
            for number, now in self._now.items()
        )


def as_remembered(value: Value) -> str:
    """Return a value as the text that is stored for it."""
    return str(value) if type(value) in (int, Fraction) else as_written(value)


def value_after_change(before: str | None, value: Value, in_play: Value) -> Value:
    """Return what a value becomes when its cell changes. A number changes by as much as its cell has."""
    if before is None or not re.fullmatch(r"-?\d+(?:/\d+)?", before) or value == in_play:
        return value
    if isinstance(value, bool) or not isinstance(value, int | Fraction) or not isinstance(in_play, int | Fraction):
        return value
    result = in_play + value - Fraction(before)
    return int(result) if result.denominator == 1 else result
