"""Mustering armies from a spreadsheet. A new row becomes a declaration, and a changed cell a `set`."""

from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from bannerman.commands.commanders import commander_called
from bannerman.commands.muster import raise_formation
from bannerman.commands.rosters.cells import Cell, Row
from bannerman.commands.rosters.errors import with_other_errors
from bannerman.commands.rosters.memory import Memory, as_remembered, value_after_change
from bannerman.commands.rosters.rows import FormationRows, Key, agreed, by_formation, by_leader, read_rows
from bannerman.commands.rosters.tracking import TrackedCells
from bannerman.commands.rosters.troops import TroopReader, label, recount, report_change, require_between_battles
from bannerman.commands.rosters.values import tracked_columns
from bannerman.engine import names, roster
from bannerman.engine.game import Selection
from bannerman.engine.recruiting import sort_of
from bannerman.engine.state import Commander, Formation, Named, Unit
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.field import Troops
from bannerman.events.players import Advisory
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.refusal import Mistake
from bannerman.text.english import listed, with_article
from bannerman.text.names import fold
from bannerman.values.value import Number, Value

_MODIFIERS = ("int", "str", "deception")
_OF_A_LEADER = (*_MODIFIERS, "military", "leader family")


def import_roster(context: Interpreter, path: Path) -> None:
    """Create what is new in a roster, apply what has changed since the last import, and report what was left alone."""
    unread: list[str] = []
    rows = read_rows(context, path, unread)
    formations, leaders = by_formation(rows), by_leader(rows)
    whole = [each for each in formations if not each.number]
    memory = Memory(context, path.name, whole, list(leaders))
    tracked_cells, troops = TrackedCells(context, memory, unread), TroopReader(context)
    of_leaders = [
        heading for heading, (holders, _) in tracked_columns(context.whole).items() if holders == "commanders"
    ]
    try:
        for row in (each for each in rows if "leader" not in each):
            row.refuse_any((*_OF_A_LEADER, *of_leaders), "this belongs to a leader, and the row has none")
        _Muster(context, memory, troops).run(whole, leaders)
        tracked_cells.read(formations, leaders)
    except ScriptError as error:
        raise with_other_errors(context, error, rows, troops) from None
    if gone := list(memory.save()):
        context.report(Advisory(f"No longer in the roster, but still in the game: {listed(gone, most=50)}."))
    elif memory.is_unchanged:
        context.report(Advisory("The roster has not changed since it was last imported."))
    if memory.no_longer_in_play:
        places = listed(dict.fromkeys(memory.no_longer_in_play), most=20)
        context.report(Advisory(f"Not changed, as they have been disbanded or merged: {places}."))
    if unread:
        context.report(Advisory(f"Not read from the roster: {listed(dict.fromkeys(unread), most=20)}."))


class _Muster:
    """Creates or updates the commanders and formations of one roster."""

    def __init__(self, context: Interpreter, memory: Memory, troops: TroopReader) -> None:
        self._context, self._game, self._memory, self._troops = context, context.game, memory, troops

    def run(self, formations: list[FormationRows], leaders: dict[str, list[Row]]) -> None:
        for name, rows in leaders.items():
            self._commander(("", name), rows)
        uses = Counter([*leaders, *(fold(each.cell.text) for each in formations)])
        # Only a unit may take a name that is in use, so it waits for an army or a dragon of that name.
        first = {fold(each.cell.text) for each in formations if not each.unit or each.is_a_dragon}
        for each in sorted(formations, key=lambda each: not each.is_a_dragon and each.key[1] in first):
            with pointing_at(each.cell.span):
                if self._memory.before(each.key):
                    self._update(each)
                else:
                    self._raise(each, is_shared=uses[each.key[1]] > 1)
        for each in formations:
            if (player := agreed(each.rows, "player")) and self._has_changed(each.key, "player", player):
                self._context.execute(st.Order(player.span, "player", (player.name, self._name(each.key, each.cell))))

    def _in_play(self, key: Key, cell: Cell) -> Formation | Commander:
        if thing := self._memory.holder(self._memory.ids[key]):
            return thing
        raise cell.error(f"{cell.text} has been disbanded or merged", "take it out of the roster")

    def _name(self, key: Key, cell: Cell) -> st.Name:
        """Return the name that it has in the game, where it may have been renamed or have a namesake."""
        thing = self._in_play(key, cell)
        named = Selection(thing.name, thing, list[Unit]()) if isinstance(thing, Formation) else thing
        return st.Name(cell.span, names.unambiguous(self._game, named))

    def _leader(self, cell: Cell) -> st.Name:
        return self._name(("", fold(cell.text)), cell)

    def _has_changed(self, key: Key, column: str, cell: Cell) -> bool:
        """Remember a name, and return whether it is a change that can be made."""
        name = fold(cell.text)
        return self._memory.swap(key, column, name) != as_remembered(name) and self._memory.can_change(key)

    def _set(self, key: Key, attribute: str, cell: Cell, value: Value) -> None:
        node = ast.Text(cell.span, str(value).lower() if isinstance(value, bool) else str(value))
        written = ast.Number(cell.span, value) if type(value) is int else node
        reason = ast.Text(cell.span, "the roster")
        self._context.execute(st.Set(cell.span, "set", self._name(key, cell), attribute, written, reason))

    def _follow(self, key: Key, column: str, cell: Cell, value: Value, attribute: str = "") -> None:
        """Remember a cell, and if it has changed since the last import, set its attribute."""
        before = self._memory.swap(key, column, value)
        if self._memory.before(key) and before != as_remembered(value) and self._memory.can_change(key):
            scope, attribute = self._context.scope, attribute or column
            in_play = scope.read(scope.thing(self._name(key, cell)), attribute)
            if (after := value_after_change(before, value, in_play)) != in_play:
                self._set(key, attribute, cell, after)

    def _commander(self, key: Key, rows: list[Row]) -> None:
        """Create the commander that these rows name, or apply the changes in their cells."""
        leader = rows[0]["leader"]
        cells = {column: cell for column in _OF_A_LEADER if (cell := agreed(rows, column))}
        if key not in self._memory.ids:
            items = [_item(each, cells[each], cells[each].modifier()) for each in _MODIFIERS if each in cells]
            if (military := cells.get("military")) and military.flag():
                items.append(st.Item(military.span, "military"))
            if family := cells.get("leader family"):
                items.append(st.Item(family.span, "family", family.name))
            if items or not names.find(self._game, leader.text):
                self._context.execute(st.Declaration(leader.span, "commander", leader.name, None, tuple(items)))
            self._memory.ids[key] = commander_called(self._context, leader.name)
        self._memory.entry(key)
        for column, cell in cells.items():
            if column in _MODIFIERS:
                self._follow(key, column, cell, cell.modifier())
            elif column == "military":
                self._follow(key, column, cell, cell.flag())
            else:
                self._follow(key, column, cell, cell.text, "family")

    def _raise(self, formation: FormationRows, *, is_shared: bool) -> None:
        """Create an army, a unit or a dragon. `is_shared` says whether something else in the sheet has its name."""
        context, cell, leader = self._context, formation.cell, agreed(formation.rows, "leader")
        is_a_namesake = is_shared and not formation.is_a_dragon and names.find(self._game, cell.text)
        name = st.Name(cell.span, f"{cell.text} ({formation.army.text})") if is_a_namesake else cell.name
        army_key, troops = (formation.key[0], ""), self._troops_of(formation)
        if formation.is_a_dragon:
            items = _dragons_items(formation)
            items += [st.Leader(leader.span, "rider", self._leader(leader))] if leader else []
            context.execute(st.Declaration(cell.span, "dragon", name, self._name(army_key, formation.army), (*items,)))
            raised = context.scope.formation(name).formation
        else:
            items = [st.Leader(leader.span, "led", self._leader(leader))] if leader else []
            items += (st.Item(family.span, "family", family.name) for family in formation.families)
            army = self._in_play(army_key, formation.army) if formation.unit else None
            assert not isinstance(army, Commander)
            statement = st.Declaration(cell.span, "unit" if army else "army", name, None, (*items,))
            some_troops = [each for each in troops if each.count]
            if some_troops or items or army or not names.find(self._game, cell.text):
                raised = raise_formation(context, statement, army, some_troops)
            else:
                raised = context.scope.army(name)
        if is_a_namesake:
            names.give_up(self._game, raised)
            roster.rename(self._game, raised, cell.text)
            names.declare(self._game, Named(raised.name, raised.kind, raised.id))
        self._memory.ids[formation.key] = raised.id
        self._memory.entry(formation.key).troops = self._counts(formation.key, troops)
        self._follow_cells(formation)

    def _update(self, formation: FormationRows) -> None:
        """Apply the changes in the rows of a formation that an earlier import created."""
        key, before, entry = formation.key, self._memory.before(formation.key), self._memory.entry(formation.key)
        assert before
        counts, thing = self._counts(key, self._troops_of(formation)), self._memory.holder(self._memory.ids[key])
        if not isinstance(thing, Formation):
            self._memory.no_longer_in_play += [formation.cell.text] if counts != before.troops else []
            entry.troops = counts
        elif (thing.kind == "dragon") != formation.is_a_dragon:
            problem = f"{thing.name} is {with_article(thing.kind)} in the game"
            raise formation.cell.error(problem, "give this another name")
        else:
            if formation.unit and before.key[0] != key[0] and thing.army != self._memory.ids[key[0], ""]:
                army = self._name((key[0], ""), formation.army)
                self._context.execute(
                    st.Order(formation.army.span, "transfer", (self._name(key, formation.cell), army))
                )
            entry.troops = recount(self._context, thing, before, counts)
        self._follow_cells(formation)

    def _follow_cells(self, formation: FormationRows) -> None:
        """Remember a formation's leader, families and dragon's record, and apply those that have changed."""
        key, is_new = formation.key, not self._memory.before(formation.key)
        if leader := agreed(formation.rows, "leader"):
            # It is remembered by its id, as the sheet may follow a commander's new name.
            number = self._memory.ids["", fold(leader.text)]
            has_changed = self._memory.swap(key, "leader", number) != as_remembered(number)
            if has_changed and not is_new and self._memory.can_change(key):
                self._set(key, "leader", leader, str(self._leader(leader).text))
        for item in _dragons_items(formation) if formation.is_a_dragon else ():
            cell = formation.rows[0][item.key]
            if item.key == "veteran":
                self._follow(key, "veteran", cell, 1, "experience")
            else:
                self._follow(key, item.key, cell, cell.number())
        for family in formation.families:
            if self._has_changed(key, f"family {fold(family.text)}", family) and not is_new:
                self._add_family(self._game.formations[self._memory.ids[key]], family.text)

    def _add_family(self, formation: Formation, family: str) -> None:
        if not self._game.book.has_commanders:
            raise Mistake("this rulebook has no use for leaders or families")
        require_between_battles(self._context, formation)
        self._game.book.add_family(formation, family)
        report_change(self._context, formation, "new family", "none", family)

    def _troops_of(self, formation: FormationRows) -> list[Troops]:
        return [] if formation.is_a_dragon else list(filter(None, map(self._troops.troops_in, formation.rows)))

    def _counts(self, key: Key, troops: list[Troops]) -> list[Troops]:
        """Add up a formation's troops by sort, and note that each sort is in the sheet."""
        counts: dict[Troops, int] = {}
        for each in troops:
            sort = sort_of(self._game.book.as_raised(self._game, each))
            counts[sort] = counts.get(sort, 0) + each.count
            self._memory.note_present(key, label(sort))
        return [replace(sort, count=count) for sort, count in counts.items()]


def _item(key: str, cell: Cell, number: Number) -> st.Item:
    return st.Item(cell.span, key, ast.Number(cell.span, number))


def _dragons_items(formation: FormationRows) -> list[st.Item]:
    """Return the items of a `dragon` statement for a dragon's row, and refuse cells that a dragon cannot have."""
    row, *more = formation.rows
    kind = next(each["kind"] for each in formation.rows if each.is_a_dragon)
    if not formation.unit or more or ("count" in row and row["count"].number() != 1):
        raise kind.error("each dragon needs one row of its own, with its name under unit")
    if stray := next((row[each] for each in ("race", "level", "family") if each in row), None):
        raise stray.error("a dragon has no such thing", "a rider's family goes in a column called leader family")
    items = [_item(each, row[each], row[each].number()) for each in ("age", "bonded", "kills") if each in row]
    items += [st.Item(row["veteran"].span, "veteran")] if "veteran" in row and row["veteran"].flag() else []
    return items
