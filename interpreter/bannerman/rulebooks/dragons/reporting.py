"""Reporting the rolls that have just been made. The trials of the odds skip all of this."""

from bannerman.engine.rounds import CAPTAINS_FLANK
from bannerman.engine.spares import FLANK
from bannerman.engine.state import Commander
from bannerman.events.field import Status
from bannerman.rulebooks.dragons import events
from bannerman.rulebooks.dragons.rolls import FIRST, NEITHER, Modifier, Party, Winner
from bannerman.rulebooks.dragons.state import DragonsGame, SubUnit, max_morale


def _checks(game: DragonsGame, first: Party, second: Party) -> tuple[events.Check, events.Check]:
    thrown, split = game.dice.report(), 1 + len(first[1].dice)
    return first[1].check(first[0], thrown[:split]), second[1].check(second[0], thrown[split:])


def engagement(game: DragonsGame, first: SubUnit, second: SubUnit, role: str) -> None:
    fewer, more = sorted(-(-unit.men // game.figures.men_per_roll) for unit in (first, second))
    by_captain = role == CAPTAINS_FLANK
    game.report(events.Engaged(first.name, second.name, FLANK if by_captain else role, more, fewer, by_captain))


def opposed_roll(
    game: DragonsGame, first: SubUnit, own: Modifier, second: SubUnit, other: Modifier, winner: Winner, damage: int
) -> None:
    thrown, split = game.dice.report(), 1 + len(own.dice)
    answer, answering_dice = thrown[split:], game.figures.dice_against_dragon if first.dragon else 1
    natural = not answer or (not first.dragon and answer[0].face in (1, game.figures.die))
    checks = own.check(first.name, thrown[:split]), other.check(second.name, answer, answering_dice) if answer else None
    name = "" if winner is NEITHER else (first if winner is FIRST else second).name
    game.report(events.OpposedRoll(*checks, name, natural, bool(name) and not damage, "" if answer else second.name))
    if winner is NEITHER:
        game.cite("ties")


def morale_lost(game: DragonsGame, unit: SubUnit, damage: int) -> None:
    game.report(events.MoraleLost(unit.name, damage, unit.morale, max_morale(game.figures, unit), unit.heartened_by))


def overturn(game: DragonsGame, loser: SubUnit, means: str, family: str) -> None:
    cancelled = game.figures.overturn == "cancel"
    game.report(events.Overturned(loser.name, game.formations[loser.army].name, means, family, cancelled))
    if not cancelled:
        game.cite("overturn")
    if means == "scorpion":
        game.cite("scorpions")


def rout(game: DragonsGame, unit: SubUnit, strength: Modifier, escaped: bool) -> None:
    game.report(events.RoutRoll(strength.check(unit.name, game.dice.report()), game.figures.escape_over, escaped))


def withdrawal(game: DragonsGame, own: Party, enemy: Party, succeeded: bool) -> None:
    game.report(events.WithdrawalRoll(*_checks(game, own, enemy), succeeded))
    game.cite("withdrawal")


def enlisting(game: DragonsGame, men: int, captor: Party, prisoners: Party, won_over: bool) -> None:
    game.report(events.EnlistRoll(prisoners[0], men, *_checks(game, captor, prisoners), won_over))


def initiative(game: DragonsGame, first: Party, second: Party, winner: Winner) -> None:
    name = "" if winner is NEITHER else (first if winner is FIRST else second)[0]
    game.report(events.Initiative(*_checks(game, first, second), name))


def exchange(game: DragonsGame, first: Party, second: Party, winner: Winner, hit_points: int) -> None:
    loser = "" if winner is NEITHER else (second if winner is FIRST else first)[0]
    game.report(events.Exchange(*_checks(game, first, second), loser, hit_points, game.figures.hit_points))


def flight(game: DragonsGame, unit: SubUnit, strength: Modifier, fled: bool) -> None:
    game.report(events.FleeRoll(strength.check(unit.name, game.dice.report()), game.figures.flee_needs, fled))


def dragons_fate(game: DragonsGame, dragon: SubUnit, fate: Status) -> None:
    (die,) = game.dice.report()
    game.report(events.FatalityRoll(dragon.name, die, fate, game.figures.dragon_lives))
    if die.face == game.figures.lightly_wounded - 1 and fate == "badly wounded":
        game.cite("fatality_bands")


def riders_fate(game: DragonsGame, rider: Commander, lives: bool) -> None:
    (die,) = game.dice.report()
    game.report(events.FatalityRoll(rider.name, die, "alive" if lives else "dead", game.figures.rider_lives, True))
