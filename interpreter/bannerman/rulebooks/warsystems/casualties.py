"""What a row of the results table does to the two groups."""

from fractions import Fraction
from functools import lru_cache
from math import gcd

from msgspec import structs

from bannerman.engine import field
from bannerman.engine.troops import share_out, total
from bannerman.events.field import FIGHTING, Left, Status, Troops
from bannerman.rulebooks.warsystems.events import Casualties, ContingentLoss
from bannerman.rulebooks.warsystems.figures import FALLS_BACK, HOLDS, ROUTS, Effect, Result
from bannerman.rulebooks.warsystems.state import Group, WarGame

_NO_GROUND = {HOLDS, FALLS_BACK, ROUTS}


def inflict(
    game: WarGame,
    row: Result,
    winner: Group,
    loser: Group,
    winners_healing: Fraction | None,
    losers_healing: Fraction | None,
) -> None:
    """Apply a row of the results table to both groups. Each loses a percentage of its men, rounded half up."""
    game.encounter.victor = winner.id
    winners_loss = (winner.men * row.winner.losses + 50) // 100
    losers_loss = (loser.men * row.loser.losses + 50) // 100
    if is_capped := winners_loss > loser.men or not 0 < losers_loss <= winner.men:
        # Neither loses more men than its enemy has, and the loser loses at least one.
        winners_loss, losers_loss = min(winners_loss, loser.men), min(losers_loss or 1, winner.men)
    _suffer(game, winner, row.winner, winners_loss, winners_healing)
    _suffer(game, loser, row.loser, losers_loss, losers_healing)
    if is_capped:
        game.cite("losses")


def _suffer(game: WarGame, group: Group, effect: Effect, lost: int, healing: Fraction | None) -> None:
    before, ground = group.contingents, effect.ground
    status: Status | None = "destroyed" if lost == group.men else "routed" if ground == ROUTS else None
    net_loss = lost if healing is None or status else lost - _heal(group, lost, healing)
    group.contingents = _thinned(before, net_loss)
    group.men -= net_loss
    if ground == ROUTS:
        group.tire("severe")
    elif effect.fatigue != "none":
        group.tire(effect.fatigue)
    if ground not in _NO_GROUND:
        group.ground += int(ground)
    if game.events is not None:
        _report(game, group, effect, before, lost, None if status else healing)
    if status:
        if group.status == FIGHTING:
            field.leave(game, group, status)
        group.status = status
        game.report(Left(group.name, status))
        if status == "routed" and game.referee:
            game.referee.unit_routed(group)


@lru_cache(maxsize=16384)
def _thinned(contingents: tuple[Troops, ...], lost: int) -> tuple[Troops, ...]:
    """Return what is left after a loss that falls on each contingent in proportion."""
    losses = zip(contingents, share_out(lost, [each.count for each in contingents]), strict=True)
    return tuple([structs.replace(each, count=each.count - loss) for each, loss in losses if loss < each.count])


def _heal(group: Group, lost: int, healing: Fraction) -> int:
    """Return how many of the lost the clerics heal, and carry the fraction of a man to the next clash."""
    owed, out_of = group.healing_carried
    whole = healing.denominator * out_of
    returned, left = divmod(lost * healing.numerator * out_of + owed * healing.denominator, whole)
    common = gcd(left, whole)
    group.healing_carried = left // common, whole // common
    return returned


def _report(
    game: WarGame, group: Group, effect: Effect, before: tuple[Troops, ...], lost: int, healing: Fraction | None
) -> None:
    men, won = total(before), game.encounter.victor == group.id
    details = list(map(ContingentLoss, before, share_out(men - group.men, [each.count for each in before])))
    rate, returned = str(healing or ""), group.men + lost - men
    game.report(
        Casualties(group.name, won, effect.losses, men, lost, rate, returned, details, effect.fatigue, effect.ground)
    )
