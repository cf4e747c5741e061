"""Campaign time."""

from bannerman.engine.game import AnyGame
from bannerman.events.field import TimePassed
from bannerman.refusal import Refusal


def advance(game: AnyGame, weeks: int, real_days: int) -> None:
    if game.open_battle:
        raise Refusal("time cannot pass while a battle is open", "finish it with fight, or retreat")
    now = game.now
    more_weeks, now.days = divmod(now.days + real_days, game.figures.real_days_in_a_week)
    now.weeks += weeks + more_weeks
    game.report(TimePassed(weeks + more_weeks, real_days, now.weeks, now.days))
    if game.book.recover:
        game.book.recover(game, weeks + more_weeks)
