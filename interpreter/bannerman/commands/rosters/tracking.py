"""Setting tracked values from their columns in a roster."""

from bannerman.commands.rosters.cells import Cell, Row
from bannerman.commands.rosters.memory import Memory, as_remembered, value_after_change
from bannerman.commands.rosters.rows import FormationRows, Key, agreed
from bannerman.commands.rosters.values import read_cell, tracked_columns
from bannerman.commands.tracked import set_by_roster
from bannerman.engine import names, tracked
from bannerman.engine.game import Force
from bannerman.engine.state import Commander, Formation
from bannerman.evaluator.interpreter import Interpreter
from bannerman.language import statements as st
from bannerman.language.errors import pointing_at
from bannerman.text.names import split_number


class TrackedCells:
    """Sets tracked values from a roster. Make it before anything is mustered, so that it knows what is new."""

    def __init__(self, context: Interpreter, memory: Memory, unread: list[str]) -> None:
        self._context, self._memory, self._unread = context, memory, unread
        self._last_old_id = context.whole.campaign.counters.last_id

    def read(self, formations: list[FormationRows], leaders: dict[str, list[Row]]) -> None:
        for column, (holders, name) in tracked_columns(self._context.whole).items():
            if holders == "units":
                self._of_sub_units(column, name, formations)
                continue
            owners: dict[Key, list[Row]] = {}
            if holders == "armies":
                for each in formations:
                    owners.setdefault((each.key[0], ""), []).extend(each.rows)
            else:
                owners = {("", leader): own for leader, own in leaders.items()}
            for key, own in owners.items():
                if cell := agreed(own, column):
                    thing = self._memory.holder(self._memory.ids[key])
                    owner = self._context.game.select(thing) if isinstance(thing, Formation) else thing
                    self._follow(key, column, cell, holders, name, [owner] if owner else [])

    def _of_sub_units(self, column: str, name: str, formations: list[FormationRows]) -> None:
        """Set a value that is tracked for units. A row for one numbered sub unit wins over its formation's."""
        game = self._context.game
        cells = [(each, cell) for each in formations if (cell := agreed(each.rows, column))]
        own_rows = {(each.key, each.number) for each, _ in cells if each.number}
        for each, cell in cells:
            if each.key not in self._memory.ids:
                named = st.Name(each.cell.span, split_number(each.cell.text)[0])
                self._memory.ids[each.key] = self._context.scope.formation(named).formation.id
            formation = self._memory.holder(self._memory.ids[each.key])
            numbered = formation.numbered if isinstance(formation, Formation) else {}
            numbers = [each.number] if each.number else [n for n in numbered if (each.key, n) not in own_rows]
            units = [names.single_unit(game, game.units[numbered[n]]) for n in numbers if n in numbered]
            if formation and not (units if each.number else numbered):
                self._unread.append(f"{cell.place}, as there is no such sub unit")
            label = f"{column} in sub unit {each.number}" if each.number else column
            self._follow(each.key, label, cell, "units", name, [*units])

    def _follow(
        self, key: Key, column: str, cell: Cell, holders: tracked.Holders, name: str, things: list[Force | Commander]
    ) -> None:
        """Give what is new the cell's value, and change the rest only if the cell has changed."""
        context, value = self._context, read_cell(self._context, cell, holders, name)
        before = self._memory.swap(key, column, value)
        has_changed = before != as_remembered(value) and self._memory.can_change(key)
        with pointing_at(cell.span):
            for thing in things:
                holder = tracked.holder_in(thing, holders, name)
                if holder.id > self._last_old_id:
                    set_by_roster(context, thing, holders, name, value)
                elif has_changed:
                    after = value_after_change(before, value, tracked.value_of(context.whole, holder, name))
                    set_by_roster(context, thing, holders, name, after)
