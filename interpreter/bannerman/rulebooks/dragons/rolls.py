"""The rolls of the book, and their modifiers. Nothing here changes the game."""

from enum import IntEnum
from functools import lru_cache

from msgspec import Struct

from bannerman.dice.source import Dice, Throw
from bannerman.engine.state import Commander, Formation
from bannerman.rulebooks.dragons.events import Bonus, Check
from bannerman.rulebooks.dragons.state import DragonsGame, SubUnit

NOBODY = Commander(id=0, name="")


class Winner(IntEnum):
    FIRST = 1
    NEITHER = 0
    SECOND = -1


FIRST, NEITHER, SECOND = Winner


class Modifier(Struct, frozen=True):
    total: int
    bonuses: tuple[Bonus, ...]

    def check(self, name: str, dice: list[Throw]) -> Check:
        return Check(name, dice, self.bonuses, sum(die.face for die in dice) // len(dice) + self.total)


def modifier(*parts: tuple[int, str]) -> Modifier:
    bonuses = tuple(Bonus(amount, reason) for amount, reason in parts if amount)
    return Modifier(sum(bonus.amount for bonus in bonuses), bonuses)


def leader_of(game: DragonsGame, formation: Formation) -> int:
    return formation.leader or game.formations[formation.army].leader


def if_free(game: DragonsGame, commander: int) -> int:
    return commander if commander and game.commanders[commander].status == "free" else 0


def commander_of(game: DragonsGame, unit: SubUnit) -> Commander:
    return game.commanders[unit.commander] if unit.commander else NOBODY


def battle_modifier(game: DragonsGame, unit: SubUnit, first_flank: bool = False) -> Modifier:
    commander, figures = commander_of(game, unit), game.figures
    return _battle_modifier(
        commander.intelligence,
        figures.military_bonus if commander.military else 0,
        figures.dragon_bonus if unit.dragon else 0,
        figures.flank_bonus if first_flank else 0,
    )


@lru_cache(maxsize=256)
def _battle_modifier(intelligence: int, military: int, dragon: int, flank: int) -> Modifier:
    return modifier((intelligence, "Int"), (military, "military"), (dragon, "dragon"), (flank, "flank"))


def strength_modifier(game: DragonsGame, unit: SubUnit) -> Modifier:
    return _strength_modifier(commander_of(game, unit).strength, game.figures.dragon_bonus if unit.dragon else 0)


@lru_cache(maxsize=256)
def _strength_modifier(strength: int, dragon: int) -> Modifier:
    return modifier((strength, "Str"), (dragon, "dragon"))


def opposed_roll(dice: Dice, sides: int, edge: int) -> Winner:
    """`edge` is the first party's modifier less the second's."""
    first = dice.roll(sides)
    if first in (1, sides):
        return SECOND if first == 1 else FIRST
    second = dice.roll(sides)
    if second in (1, sides):
        return FIRST if second == 1 else SECOND
    return _higher(first + edge, second)


def dragon_roll(dice: Dice, sides: int, edge: int, target_dice: int) -> Winner:
    """The target has no naturals: it answers with the mean of its dice."""
    dragon = dice.roll(sides)
    if dragon in (1, sides):
        return SECOND if dragon == 1 else FIRST
    return _higher(dragon + edge, dice.total((sides,) * target_dice) // target_dice)


def plain_contest(dice: Dice, sides: int, edge: int) -> Winner:
    """For duels, withdrawals and enlisting, where naturals mean nothing."""
    return _higher(dice.roll(sides) + edge, dice.roll(sides))


def reaches(dice: Dice, sides: int, needed: int) -> bool:
    return dice.roll(sides) >= needed


def fatality(dice: Dice, sides: int, lives: int, lightly_wounded: int) -> str:
    face = dice.roll(sides)
    return "dead" if face < lives else "badly wounded" if face < lightly_wounded else "wounded"


def contest(
    game: DragonsGame, first: tuple[str, Modifier], second: tuple[str, Modifier]
) -> tuple[Winner, tuple[Check, Check] | None]:
    """A plain contest between two named parties, with their checks if there is a report to write."""
    winner = game.dice.decide(plain_contest, game.figures.die, first[1].total - second[1].total)
    if not game.recording:
        return winner, None
    one, other = game.dice.report()
    return winner, (first[1].check(first[0], [one]), second[1].check(second[0], [other]))


def _higher(first: int, second: int) -> Winner:
    return FIRST if first > second else SECOND if second > first else NEITHER
