"""The rolls of the book, and their modifiers. Nothing here changes the game."""

from enum import IntEnum
from functools import lru_cache

from msgspec import Struct

from bannerman.dice.source import Dice, Throw
from bannerman.engine.state import Commander, Formation
from bannerman.events.field import Status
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


def opposed_roll(dice: Dice, sides: int, first_modifier: int, second_modifier: int) -> Winner:
    first = dice.roll(sides)
    if first in (1, sides):
        return SECOND if first == 1 else FIRST
    second = dice.roll(sides)
    if second in (1, sides):
        return FIRST if second == 1 else SECOND
    return _higher(first + first_modifier, second + second_modifier)


def dragon_roll(dice: Dice, sides: int, dragon_modifier: int, target_dice: int, target_modifier: int) -> Winner:
    """The target has no naturals: it answers with the mean of its dice."""
    dragon = dice.roll(sides)
    if dragon in (1, sides):
        return SECOND if dragon == 1 else FIRST
    mean = dice.total((sides,) * target_dice) // target_dice
    return _higher(dragon + dragon_modifier, mean + target_modifier)


def plain_contest(dice: Dice, sides: int, first_modifier: int, second_modifier: int) -> Winner:
    """For duels, withdrawals and enlisting, where naturals mean nothing."""
    return _higher(dice.roll(sides) + first_modifier, dice.roll(sides) + second_modifier)


def escapes(dice: Dice, sides: int, strength: int, escape_over: int) -> bool:
    total = dice.roll(sides) + strength
    return total > escape_over


def flees(dice: Dice, sides: int, strength: int, flee_needs: int) -> bool:
    total = dice.roll(sides) + strength
    return total >= flee_needs


def dragons_fate(dice: Dice, sides: int, dragon_lives: int, lightly_wounded: int) -> Status:
    face = dice.roll(sides)
    return "dead" if face < dragon_lives else "badly wounded" if face < lightly_wounded else "wounded"


def rider_survives(dice: Dice, sides: int, rider_lives: int) -> bool:
    return dice.roll(sides) >= rider_lives


def contest(game: DragonsGame, first: Modifier, second: Modifier) -> Winner:
    return game.dice.decide(plain_contest, game.figures.die, first.total, second.total)


def _higher(first: int, second: int) -> Winner:
    return FIRST if first > second else SECOND if second > first else NEITHER
