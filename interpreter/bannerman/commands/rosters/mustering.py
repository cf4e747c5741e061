"""Mustering armies from a spreadsheet. A new row becomes a declaration, and a changed cell a `set`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from bannerman.commands.commanders import commander_called
from bannerman.commands.muster import read_item
from bannerman.commands.rosters.cells import Cell, Row
from bannerman.commands.rosters.errors import troop_errors, with_other_errors
from bannerman.commands.rosters.memory import Key, Memory, as_remembered, following
from bannerman.commands.rosters.recounting import label, recount
from bannerman.commands.rosters.rows import FormationRows, agreed, by_formation, by_leader, read_rows
from bannerman.commands.rosters.tracking import TrackedCells
from bannerman.engine import names, roster
from bannerman.engine.game import Selection
from bannerman.engine.recruiting import sort_of
from bannerman.engine.state import Formation, Named, Unit
from bannerman.evaluator.interpreter import Interpreter, check_rulebook
from bannerman.events.field import Troops
from bannerman.events.players import Advisory
from bannerman.events.table import Overridden
from bannerman.language import expressions as ast
from bannerman.language import statements as st
from bannerman.language.errors import ScriptError, pointing_at
from bannerman.refusal import Mistake
from bannerman.text.english import listed, with_article
from bannerman.text.names import fold
from bannerman.values.value import Value

_MODIFIERS = ("int", "str", "deception")
_OF_A_LEADER = (*_MODIFIERS, "military", "leader family")
_OF_A_DRAGON = ("age", "bonded", "kills", "veteran")


def import_roster(context: Interpreter, path: Path) -> None:
    unread: list[str] = []
    rows = read_rows(context, path, unread)
    formations, leaders = by_formation(rows), by_leader(rows)
    whole = [each for each in formations if not each.number]
    memory = Memory(context, path.name, whole, list(leaders))
    tracked_cells = TrackedCells(context, memory, unread)
    try:
        for row in (each for each in rows if "leader" not in each):
            if stray := next((row[each] for each in _OF_A_LEADER if row.says_something(each)), None):
                raise stray.wrong("this belongs to a leader, and the row has none")
        _Muster(context, memory).run(whole, leaders)
        tracked_cells.read(formations, rows)
    except ScriptError as error:
        raise with_other_errors(context, error, rows) from None
    if gone := list(memory.save()):
        context.report(Advisory(f"No longer in the roster, but still in the game: {listed(gone, most=50)}."))
    elif memory.is_unchanged:
        context.report(Advisory("The roster has not changed since it was last imported."))
    if memory.too_late:
        places = listed(dict.fromkeys(memory.too_late), most=20)
        context.report(Advisory(f"Not changed, as they have been disbanded or merged: {places}."))
    if unread:
        context.report(Advisory(f"Not read from the roster: {listed(dict.fromkeys(unread), most=20)}."))


class _Muster:
    def __init__(self, context: Interpreter, memory: Memory) -> None:
        self._context, self._game, self._memory = context, context.game, memory

    def run(self, formations: list[FormationRows], leaders: dict[str, list[Row]]) -> None:
        for name, rows in leaders.items():
            self._commander(("", name), rows)
        uses = Counter([*leaders, *(fold(each.cell.span.text) for each in formations)])
        # Only a unit may take a name that is in use, so it waits for an army or a dragon of that name.
        first = {fold(each.cell.span.text) for each in formations if not each.unit or each.is_a_dragon}
        for each in sorted(formations, key=lambda each: not each.is_a_dragon and each.key[1] in first):
            with pointing_at(each.cell.span):
                if self._memory.before(each.key):
                    self._update(each)
                else:
                    self._raise(each, is_shared=uses[each.key[1]] > 1)
        for each in formations:
            if (player := agreed(each.rows, "player")) and self._has_changed(each.key, "player", player):
                self._execute(st.Order(player.span, "player", (player.name, self._name(each.key, each.cell))))

    def _execute(self, statement: st.Statement) -> None:
        check_rulebook(self._context.catalog.verbs[statement.verb], statement, self._game.book.name)
        self._context.execute_block((statement,))

    def _name(self, key: Key, cell: Cell) -> st.Name:
        """Return the name that it has in the game, where it may have been renamed or have a namesake."""
        thing = self._memory.holder(self._memory.ids[key])
        if not thing:
            raise cell.wrong(f"{cell.span.text} has been disbanded or merged", "take it out of the roster")
        named = Selection(thing.name, thing, list[Unit]()) if isinstance(thing, Formation) else thing
        return st.Name(cell.span, names.unambiguous(self._game, named))

    def _leader(self, cell: Cell) -> st.Name:
        return self._name(("", fold(cell.span.text)), cell)

    def _has_changed(self, key: Key, column: str, cell: Cell) -> bool:
        """Remember a name, and return whether it is a change that can be made."""
        name = fold(cell.span.text)
        return self._memory.swap(key, column, name) != as_remembered(name) and self._memory.can_change(key)

    def _set(self, key: Key, attribute: str, cell: Cell, value: Value) -> None:
        node = ast.Text(cell.span, str(value).lower() if isinstance(value, bool) else str(value))
        written = ast.Number(cell.span, value) if type(value) is int else node
        self._execute(
            st.Set(cell.span, "set", self._name(key, cell), attribute, written, ast.Text(cell.span, "the roster"))
        )

    def _follow(self, key: Key, column: str, cell: Cell, value: Value, attribute: str = "") -> None:
        """Remember a cell, and if it has changed since the last import, set its attribute."""
        before = self._memory.swap(key, column, value)
        if self._memory.before(key) and before != as_remembered(value) and self._memory.can_change(key):
            scope, attribute = self._context.scope, attribute or column
            in_play = scope.read(scope.thing(self._name(key, cell)), attribute)
            if (after := following(before, value, in_play)) != in_play:
                self._set(key, attribute, cell, after)

    def _commander(self, key: Key, rows: list[Row]) -> None:
        leader = rows[0]["leader"]
        cells = {column: cell for column in _OF_A_LEADER if (cell := agreed(rows, column))}
        if key not in self._memory.ids:
            items = [st.Item(cells[each].span, each, cells[each].modifier) for each in _MODIFIERS if each in cells]
            if (military := cells.get("military")) and military.flag:
                items.append(st.Item(military.span, "military"))
            if family := cells.get("leader family"):
                items.append(st.Item(family.span, "family", family.name))
            if items or not names.find(self._game, leader.span.text):
                self._execute(st.Declaration(leader.span, "commander", leader.name, None, tuple(items)))
            self._memory.ids[key] = commander_called(self._context, leader.name)
        self._memory.entry(key)
        for column, cell in cells.items():
            if column in _MODIFIERS:
                self._follow(key, column, cell, cell.modifier.value)
            else:
                self._follow(
                    key, column, cell, cell.flag if column == "military" else cell.span.text, column.split()[-1]
                )

    def _raise(self, formation: FormationRows, *, is_shared: bool) -> None:
        """`is_shared` says whether something else in the sheet has a unit's name."""
        cell, leader = formation.cell, agreed(formation.rows, "leader")
        army = self._name((formation.key[0], ""), formation.army) if formation.unit else None
        is_a_namesake = is_shared and not formation.is_a_dragon and names.find(self._game, cell.span.text)
        name = st.Name(cell.span, f"{cell.span.text} ({formation.army.span.text})") if is_a_namesake else cell.name
        if formation.is_a_dragon:
            items: list[st.Item | st.Troops] = [*_dragons_items(formation)]
            items += [st.Leader(leader.span, "rider", self._leader(leader))] if leader else []
            self._execute(st.Declaration(cell.span, "dragon", name, army, tuple(items)))
        else:
            items = [each for row in formation.rows for each in self._troops(row, keeps_zero=False)]
            items += [st.Leader(leader.span, "led", self._leader(leader))] if leader else []
            items += (st.Item(family.span, "family", family.name) for family in formation.families)
            if items or army or not names.find(self._game, cell.span.text):
                self._execute(st.Declaration(cell.span, "unit" if army else "army", name, army, tuple(items)))
        raised = self._context.scope.formation(name).formation if army else self._context.scope.army(name)
        if is_a_namesake:
            names.give_up(self._game, raised)
            roster.rename(self._game, raised, cell.span.text)
            names.declare(self._game, Named(raised.name, raised.kind, raised.id))
        self._memory.ids[formation.key] = raised.id
        self._memory.entry(formation.key).troops = self._counts(formation)
        self._follow_cells(formation)

    def _update(self, formation: FormationRows) -> None:
        key, before, entry = formation.key, self._memory.before(formation.key), self._memory.entry(formation.key)
        assert before
        counts, thing = self._counts(formation), self._memory.holder(self._memory.ids[key])
        if not isinstance(thing, Formation):
            self._memory.too_late += [formation.cell.span.text] if counts != before.troops else []
            entry.troops = counts
        elif (thing.kind == "dragon") != formation.is_a_dragon:
            raise formation.cell.wrong(
                f"{thing.name} is {with_article(thing.kind)} in the game", "give this another name"
            )
        else:
            if formation.unit and before.key[0] != key[0] and thing.army != self._memory.ids[key[0], ""]:
                army = self._name((key[0], ""), formation.army)
                self._execute(st.Order(formation.army.span, "transfer", (self._name(key, formation.cell), army)))
            entry.troops = recount(self._context, thing, before, counts)
        self._follow_cells(formation)

    def _follow_cells(self, formation: FormationRows) -> None:
        key, is_new = formation.key, not self._memory.before(formation.key)
        if leader := agreed(formation.rows, "leader"):
            # It is remembered by its id, as the sheet may follow a commander's new name.
            number = self._memory.ids["", fold(leader.span.text)]
            has_changed = self._memory.swap(key, "leader", number) != as_remembered(number)
            if has_changed and not is_new and self._memory.can_change(key):
                self._set(key, "leader", leader, str(self._leader(leader).text))
        for item in _dragons_items(formation) if formation.is_a_dragon else ():
            cell = formation.rows[0][item.key]
            if item.key == "veteran":
                self._follow(key, "veteran", cell, 1, "experience")
            else:
                self._follow(key, item.key, cell, cell.number.value)
        for family in formation.families:
            if self._has_changed(key, f"family {fold(family.span.text)}", family) and not is_new:
                self._add_family(self._game.formations[self._memory.ids[key]], family.span.text)

    def _add_family(self, formation: Formation, family: str) -> None:
        game = self._game
        if not game.book.has_commanders:
            raise Mistake("this rulebook has no use for leaders or families")
        roster.require_between_battles(game, game.select(formation).units, "change with the roster")
        game.book.add_family(formation, family)
        game.report(Overridden(formation.name, "new family", "none", family, "the roster"), formation.army)

    def _counts(self, formation: FormationRows) -> list[Troops]:
        """Return its count of each sort of troops, which may be 0, and note that each is in the sheet."""
        counts: Counter[Troops] = Counter()
        for row in () if formation.is_a_dragon else formation.rows:
            for item in self._troops(row, keeps_zero=True):
                troops = self._game.book.as_raised(self._game, read_item(self._context, item))
                counts[sort_of(troops)] += troops.count
        for sort in counts:
            self._memory.note_present(formation.key, label(sort))
        return [replace(sort, count=count) for sort, count in counts.items()]

    def _troops(self, row: Row, *, keeps_zero: bool) -> Iterator[st.Troops]:
        if stray := next((row[each] for each in _OF_A_DRAGON if row.says_something(each)), None):
            raise stray.wrong("this belongs to a dragon, and the row is not one")
        about = [row[each] for each in ("kind", "race", "level") if each in row]
        if "count" not in row:
            if about:
                raise about[0].wrong("these troops have no count")
            return
        if "race" in row and (error := next(troop_errors(self._context, row), None)):
            raise error
        if keeps_zero or row["count"].number.value:
            level = row["level"].number if "level" in row else None
            yield st.Troops((about[0] if about else row["count"]).span, row["count"].number, row.troop_words, level)


def _dragons_items(formation: FormationRows) -> list[st.Item]:
    row, *more = formation.rows
    kind = next(each["kind"] for each in formation.rows if each.is_a_dragon)
    if not formation.unit or more or ("count" in row and row["count"].number.value != 1):
        raise kind.wrong("each dragon needs one row of its own, with its name under unit")
    if stray := next((row[each] for each in ("race", "level", "family") if each in row), None):
        raise stray.wrong("a dragon has no such thing", "a rider's family goes in a column called leader family")
    items = [st.Item(row[each].span, each, row[each].number) for each in ("age", "bonded", "kills") if each in row]
    items += [st.Item(row["veteran"].span, "veteran")] if "veteran" in row and row["veteran"].flag else []
    return items
