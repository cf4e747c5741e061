"""Campaign time."""

from bannerman.engine.game import Game
from bannerman.events.field import TimePassed


def advance(game: Game, weeks: int, real_days: int) -> None:
    counters, recovering = game.campaign.counters, game.campaign.recovering
    more_weeks, counters.days = divmod(counters.days + real_days, game.figures.real_days_in_a_week)
    weeks += more_weeks
    counters.weeks += weeks
    game.report(TimePassed(weeks, real_days, counters.weeks, counters.days))
    for member in sorted(recovering):
        unit = game.units.get(member)
        if not (unit and (game.battle_of(unit) or game.book.recover(game, unit, weeks))):
            del recovering[member]
    if weeks:
        game.book.pass_a_week(game)
