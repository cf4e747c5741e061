"""Finding which of a player's earlier orders words such as "cancel the retreat" may be about."""

from collections.abc import Iterator, Sequence

from bannerman.chat.plain.reader import Plain, one_line
from bannerman.engine import open_lines, players
from bannerman.evaluator.context import Context
from bannerman.text.names import typed

_MOST_UNITS_NAMED = _MOST_EARLIER_ORDERS = 3


def offers(view: Context, plain: Plain) -> list[str]:
    """Return what a line that takes an order back may mean, or nothing if it leaves nothing to take back."""
    campaign, player, cancellation = view.whole.campaign, view.speaker.name, plain.cancellation
    earlier = list(_earlier_orders(view))[::-1]
    named = {unit.id for force in cancellation.troops for unit in force.units} if cancellation else set()
    if cancellation and cancellation.form == "replace order":
        if not earlier or any(named.intersection(units) for _, units in earlier):
            return []
        ways = [*(_cancel(view, units) for _, units in earlier[:_MOST_EARLIER_ORDERS]), []]
    elif not (
        open_lines.of_player(campaign, player)
        or any(player in campaign.battles[number].readiness for number in players.battles_of(campaign, player))
    ):
        return []
    elif cancellation and cancellation.troops:
        ways = [[f"cancel {typed(force.name)}" for force in cancellation.troops]]
    else:
        alike = [units for text, units in earlier if cancellation and cancellation.deeds.intersection(text.split())]
        ways = [_cancel(view, units) for units in alike] or [["cancel"]]
    return list(dict.fromkeys(one_line([*way, *plain.statements]) for way in ways))


def has_drafted(view: Context, calls: set[str]) -> bool:
    """Return whether the speaker has a draft that makes one of these calls, each a slash and a macro's name."""
    lines = open_lines.of_player(view.whole.campaign, view.speaker.name).values()
    return any(calls.intersection(line.statements.split()) for line in lines)


def _earlier_orders(view: Context) -> Iterator[tuple[str, Sequence[int]]]:
    """Yield the words and the sub units of each of the speaker's held orders and drafts."""
    campaign, player = view.whole.campaign, view.speaker.name
    for number in players.battles_of(campaign, player):
        yield from ((each.verb, each.units) for each in campaign.battles[number].held if each.player == player)
    for line in open_lines.of_player(campaign, player).values():
        if line.statements and any(line.troops):
            yield line.statements, line.troops[0]


def _cancel(view: Context, members: Sequence[int]) -> list[str]:
    """Return statements that cancel the orders of some sub units: one for each, or for each formation of many."""
    units = list(filter(None, map(view.game.units.get, members)))
    meant = units if len(units) <= _MOST_UNITS_NAMED else [view.game.formations[unit.formation] for unit in units]
    return list(dict.fromkeys(f"cancel {typed(each.name)}" for each in meant))
