"""Reading the troops in a roster's rows, and changing a formation's troops when the sheet changes.

Each count changes by as much as it has in the sheet, so losses in play are kept.
"""

from msgspec.structs import replace

from bannerman import limits
from bannerman.commands.muster import HIGHEST_LEVEL, read_troops
from bannerman.commands.rosters.cells import Cell, Row
from bannerman.engine import recruiting, roster, tracked
from bannerman.engine.recruiting import sort_of
from bannerman.engine.state import Formation, Imported
from bannerman.engine.troops import kind_of, total
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.field import Troops
from bannerman.events.players import Advisory
from bannerman.events.table import Overridden
from bannerman.refusal import Refusal
from bannerman.values.value import as_number

_OF_A_DRAGON = ("age", "bonded", "kills", "veteran")


class TroopReader:
    """Reads the troops in rows. A long roster has few kinds, so each is looked up once."""

    def __init__(self, context: Interpreter) -> None:
        self._context = context
        self._kinds: dict[tuple[str, int], Troops] = {}

    def troops_in(self, row: Row) -> Troops | None:
        """Return a row's troops, whose count may be 0, or None if it gives none."""
        row.refuse_any(_OF_A_DRAGON, "this belongs to a dragon, and the row is not one")
        if "count" in row:
            level = row["level"].number_within("a level", 1, HIGHEST_LEVEL) if "level" in row else 0
            count = row["count"].number_within("a count", 0, limits.MEN_IN_AN_ARMY)
            return replace(self.kind_in(row, level), count=count)
        if stray := _describing_cell(row):
            raise stray.error("these troops have no count")
        return None

    def kind_in(self, row: Row, level: int = 0) -> Troops:
        """Return one man of a row's kind and race."""
        if "race" in row:
            # An unknown race would otherwise pass for a part of the kind's name.
            self._read(row["race"], row.text("race"), 0)
        return self._read(_describing_cell(row) or row["count"], row.troop_words, level)

    def _read(self, cell: Cell, words: str, level: int) -> Troops:
        if (words, level) not in self._kinds:
            try:
                self._kinds[words, level] = read_troops(self._context, 1, words, level)
            except Refusal as refusal:
                raise cell.error(refusal.message, refusal.hint) from None
        return self._kinds[words, level]


def _describing_cell(row: Row) -> Cell | None:
    return row.get("kind") or row.get("race") or row.get("level")


def described(sort: Troops) -> str:
    return " ".join(filter(None, [sort.race, kind_of(sort), f"of level {sort.level}" if sort.level else ""]))


def label(sort: Troops) -> str:
    """Return how a sort is listed among what a sheet has for a formation."""
    return f"its {described(sort)}"


def recount(context: Interpreter, formation: Formation, before: Imported, now: list[Troops]) -> list[Troops]:
    """Apply the changes between two versions of a formation's rows, and return the counts to remember."""
    old, new = ({sort_of(each): each.count for each in troops} for troops in (before.troops, now))
    gone = [
        each for each in old if each not in new and label(each) in before.present and not _is_support(context, each)
    ]
    for sort, count in new.items():
        # A row that has gone has become this one if it had the same count or the same kind.
        alike = (each for each in gone if each in old and (old[each] == count or kind_of(each) == kind_of(sort)))
        if sort not in old and not _is_support(context, sort) and (former := next(alike, None)):
            require_between_battles(context, formation)
            recruiting.retrain(context.game, formation, former, sort)
            report_change(context, formation, "troops", described(former), described(sort))
            old[sort] = old.pop(former)
            before.present.remove(label(former))
        if count != old.get(sort, 0):
            require_between_battles(context, formation)
            _change(context, formation, replace(sort, count=count), old.get(sort, 0))
    return [replace(sort, count=count) for sort, count in (old | new).items()]


def _is_support(context: Interpreter, sort: Troops) -> bool:
    """Whether these belong to a formation and to none of its sub units, as mages do in War and Dragon Combat."""
    attribute = context.game.book.attributes.get(sort.kind)
    return attribute is not None and attribute.write is not None


def require_between_battles(context: Interpreter, formation: Formation) -> None:
    roster.require_between_battles(context.game, context.game.select(formation).units, "change with the roster")


def _in_play(context: Interpreter, formation: Formation, sort: Troops) -> int:
    game = context.game
    if _is_support(context, sort):
        return total(each for each in game.book.troops_of(game, formation) if each.kind == sort.kind)
    return sum(recruiting.count_in(game, unit, sort) for unit in recruiting.own_sub_units(game, formation))


def _change(context: Interpreter, formation: Formation, troops: Troops, before: int) -> None:
    """Change a formation's count of one sort of troops by as much as the sheet's count has changed."""
    game, sort = context.game, sort_of(troops)
    has = _in_play(context, formation, sort)
    # An exported roster counts prisoners too.
    with_prisoners = total(each for each in game.book.troops_of(game, formation) if sort_of(each) == sort)
    if troops.count in (has, with_prisoners):
        # The sheet has caught up with play, and taking the same losses again would double them.
        same = f"{formation.name} already has the {troops.count:,} {described(sort)} that the roster now gives"
        context.report(Advisory(f"{same}, so it is unchanged."))
        return
    difference = max(-has, troops.count - before)
    if _is_support(context, sort):
        attribute, force = game.book.attributes[sort.kind], game.select(formation)
        assert attribute.write
        attribute.write(game, force, as_number(attribute.read(game, force)) + difference)
    elif difference > 0:
        recruiting.add(game, formation, replace(sort, count=difference))
    elif emptied := recruiting.remove(game, formation, replace(sort, count=-difference)):
        tracked.forget(context.whole, {unit.id for unit in emptied})
    reason = f"the roster went from {before:,} to {troops.count:,}"
    report_change(context, formation, described(sort), str(has), str(has + difference), reason)


def report_change(
    context: Interpreter, formation: Formation, what: str, before: str, after: str, reason: str = "the roster"
) -> None:
    context.game.report(Overridden(formation.name, what, before, after, reason), formation.army)
