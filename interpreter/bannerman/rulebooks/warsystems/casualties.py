"""What a row of the results table does to the two groups."""

from fractions import Fraction
from functools import lru_cache

from msgspec import structs

from bannerman.engine import field
from bannerman.engine.troops import share_out
from bannerman.events.field import FIGHTING, Left, Status, Troops
from bannerman.rulebooks.warsystems.events import Casualties, ContingentLoss
from bannerman.rulebooks.warsystems.figures import FALLS_BACK, HOLDS, ROUTS, Effect, Result
from bannerman.rulebooks.warsystems.state import Group, WarGame


def inflict(
    game: WarGame, row: Result, winner: Group, loser: Group, winners_healing: Fraction, losers_healing: Fraction
) -> None:
    by_the_table = _by_the_table(row, winner.men, loser.men)
    lost = _capped(by_the_table, winner.men, loser.men)
    _suffer(game, winner, row.winner, lost[0], winners_healing, won=True)
    _suffer(game, loser, row.loser, lost[1], losers_healing, won=False)
    if lost != by_the_table:
        game.cite("losses")


def _capped(lost: tuple[int, int], winners_men: int, losers_men: int) -> tuple[int, int]:
    """Neither loses more men than its enemy has, and the loser loses at least one."""
    return min(lost[0], losers_men), min(lost[1] or 1, winners_men)


def _by_the_table(row: Result, winners_men: int, losers_men: int) -> tuple[int, int]:
    return _percent_of(winners_men, row.winner.losses), _percent_of(losers_men, row.loser.losses)


def _percent_of(men: int, percent: int) -> int:
    return (men * percent + 50) // 100


def _suffer(game: WarGame, group: Group, effect: Effect, lost: int, healing: Fraction, *, won: bool) -> None:
    before = group.contingents
    status: Status | None = "destroyed" if lost == group.men else "routed" if effect.ground == ROUTS else None
    returned = _heal(group, lost, healing) if healing and not status else 0
    group.contingents, shares = _thinned(before, lost - returned)
    group.men -= lost - returned
    group.tire("severe" if effect.ground == ROUTS else effect.fatigue)
    if effect.ground not in (HOLDS, FALLS_BACK, ROUTS):
        group.ground += int(effect.ground)
    game.explain(_report, group, effect, won, before, shares, lost, healing if not status else 0)
    if status:
        if group.status == FIGHTING:
            field.leave(game, group, status)
        group.status = status
        game.report(Left(group.name, status))
        if status == "routed" and game.referee:
            game.referee.unit_routed(group)


@lru_cache(maxsize=16384)
def _thinned(contingents: tuple[Troops, ...], lost: int) -> tuple[tuple[Troops, ...], tuple[int, ...]]:
    """What is left, and what each lost."""
    shares = share_out(lost, [each.count for each in contingents])
    left = (structs.replace(each, count=each.count - loss) for each, loss in zip(contingents, shares, strict=True))
    return tuple(each for each in left if each.count), tuple(shares)


def _report(
    game: WarGame,
    group: Group,
    effect: Effect,
    won: bool,
    before: tuple[Troops, ...],
    shares: tuple[int, ...],
    lost: int,
    healing: Fraction | int,
) -> None:
    details = [ContingentLoss(each, loss) for each, loss in zip(before, shares, strict=True)]
    men, rate, returned = group.men + sum(shares), str(healing or ""), lost - sum(shares)
    game.report(
        Casualties(group.name, won, effect.losses, men, lost, rate, returned, details, effect.fatigue, effect.ground)
    )


def _heal(group: Group, lost: int, healing: Fraction) -> int:
    returned, carried = divmod(lost * healing + Fraction(*group.healing_carried), 1)
    group.healing_carried = carried.as_integer_ratio()
    return returned
