"""Following a roster's counts of troops. Each changes by as much as it has in the sheet, so losses in play are kept."""

from msgspec.structs import replace

from bannerman.engine import recruiting, roster, tracked
from bannerman.engine.recruiting import sort_of
from bannerman.engine.state import Formation, Imported
from bannerman.engine.troops import kind_of, total
from bannerman.evaluator.interpreter import Interpreter
from bannerman.events.field import Troops
from bannerman.events.players import Advisory
from bannerman.events.table import Overridden
from bannerman.values.value import as_number


def described(sort: Troops) -> str:
    return " ".join(filter(None, [sort.race, kind_of(sort), f"of level {sort.level}" if sort.level else ""]))


def label(sort: Troops) -> str:
    """Return how a sort is listed among what a sheet has for a formation."""
    return f"its {described(sort)}"


def recount(context: Interpreter, formation: Formation, before: Imported, now: list[Troops]) -> list[Troops]:
    """Make the changes between two versions of a formation's rows. Returns the counts to compare with next time."""
    old, new = ({sort_of(each): each.count for each in troops} for troops in (before.troops, now))
    gone = [
        each for each in old if each not in new and label(each) in before.present and not _is_support(context, each)
    ]
    for sort, count in new.items():
        # A row that has gone has become this one if it had the same count or the same kind.
        alike = (each for each in gone if each in old and (old[each] == count or kind_of(each) == kind_of(sort)))
        if sort not in old and not _is_support(context, sort) and (former := next(alike, None)):
            _require_between_battles(context, formation)
            recruiting.retrain(context.game, formation, former, sort)
            _report(context, formation, "troops", described(former), described(sort), "the roster")
            old[sort] = old.pop(former)
            before.present.remove(label(former))
        if count != old.get(sort, 0):
            _require_between_battles(context, formation)
            _change(context, formation, replace(sort, count=count), old.get(sort, 0))
    return [replace(sort, count=count) for sort, count in (old | new).items()]


def _is_support(context: Interpreter, sort: Troops) -> bool:
    """Whether these belong to a formation and to none of its sub units, as mages do in War and Dragon Combat."""
    attribute = context.game.book.attributes.get(sort.kind)
    return attribute is not None and attribute.write is not None


def _require_between_battles(context: Interpreter, formation: Formation) -> None:
    roster.require_between_battles(context.game, context.game.select(formation).units, "change with the roster")


def _in_play(context: Interpreter, formation: Formation, sort: Troops) -> int:
    game = context.game
    if _is_support(context, sort):
        return total(each for each in game.book.troops_of(game, formation) if each.kind == sort.kind)
    return sum(recruiting.count_in(game, unit, sort) for unit in recruiting.own_sub_units(game, formation))


def _change(context: Interpreter, formation: Formation, troops: Troops, before: int) -> None:
    game, sort = context.game, sort_of(troops)
    has = _in_play(context, formation, sort)
    if has == troops.count:
        # The sheet has caught up with play, and taking the same losses again would double them.
        text = (
            f"{formation.name} already has the {has:,} {described(sort)} that the roster now gives, so it is unchanged."
        )
        context.report(Advisory(text))
        return
    difference = max(-has, troops.count - before)
    if _is_support(context, sort):
        attribute, force = game.book.attributes[sort.kind], game.select(formation)
        assert attribute.write
        attribute.write(game, force, as_number(attribute.read(game, force)) + difference)
    elif difference > 0:
        recruiting.add(game, formation, replace(sort, count=difference))
    else:
        emptied = recruiting.remove(game, formation, replace(sort, count=-difference))
        if emptied:
            tracked.forget(context.whole, {unit.id for unit in emptied})
    reason = f"the roster went from {before:,} to {troops.count:,}"
    _report(context, formation, described(sort), str(has), str(has + difference), reason)


def _report(context: Interpreter, formation: Formation, what: str, before: str, after: str, reason: str) -> None:
    context.game.report(Overridden(formation.name, what, before, after, reason), formation.army)
